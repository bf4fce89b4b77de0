import os from 'node:os';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/box';
import { skipOnWindows } from '../support/skip-on-windows';
import { json, onTerminal, start, transcript, turn, unturn } from './support';

describe('a turn by hand', () => {
  test('is opened, watched as it grows, and closed', () => {
    const box = scratch().repo();
    expect(transcript(box, 'list', 'begin Tidy', 'begin Again')).toMatchInlineSnapshot(`
      "
      $ unturn list
      No turns yet. \`unturn install\` connects your agents; \`unturn run -- CMD\` records any command.
      $ unturn begin Tidy
      Turn 1 "Tidy" is open. Close it with \`unturn end\`.
      $ unturn begin Again
      refusing: Turn 1 is still open. Close it with \`unturn end\`, or drop it with \`unturn abort\`.
      [exit 1]
      "
    `);
    box.sh('sed -i.bak 1,50d a.txt; rm a.txt.bak; echo new >c.txt');
    expect(transcript(box, 'status --fail-if-open', 'end', 'end', 'status --fail-if-open', 'list')).toMatchInlineSnapshot(`
      "
      $ unturn status --fail-if-open
      Workspace  /my project on main
      Store      /home/.unturn/workspaces/<store>
      Recording  on

      Turn 1 "Tidy" is open: 2 files, +1 -50 so far (manual, just now)
        modified  a.txt  +0 -50  --------------------  REWRITE
        added     c.txt  +1 -0   +
      \`unturn end\` closes it; \`unturn abort\` drops it.
      [exit 1]
      $ unturn end
      Recorded turn 1 "Tidy": 2 files, +1 -50.
      REWRITE a.txt
      \`unturn show 1\` shows it; \`unturn undo 1\` takes it back.
      $ unturn end
      refusing: No begun turn is open. Open one with \`unturn begin\`.
      [exit 1]
      $ unturn status --fail-if-open
      Workspace  /my project on main
      Store      /home/.unturn/workspaces/<store>
      Recording  on
      Last turn  1 "Tidy": 2 files, +1 -50 (manual, just now)

      No turn is open.
      $ unturn list
      1  just now  manual  2 files  +1 -50  Tidy  REWRITE a.txt
      "
    `);
  });

  test('leaves the list and keeps the files when it is aborted', () => {
    const box = scratch().repo();
    box.unturn(['begin', 'Try']);
    box.sh('echo more >>b.txt');
    expect(transcript(box, 'abort', 'list --json')).toMatchInlineSnapshot(`
      "
      $ unturn abort
      Dropped turn 1 "Try". Your files stay as they are.
      $ unturn list --json
      []
      "
    `);
    expect(box.read('b.txt')).toBe('b\nmore\n');
  });
});

test('a mark shows between the turns, and can be restored', () => {
  const box = scratch().repo();
  turn(box, 'echo 1 >one.txt', 'One');
  expect(transcript(box, 'mark safe')).toMatchInlineSnapshot(`
    "
    $ unturn mark safe
    Marked "safe". \`unturn restore safe\` comes back here.
    "
  `);
  const marked = box.state();
  turn(box, 'rm a.txt', 'Two');
  expect(transcript(box, 'list', 'list --marks', 'restore unsafe -y', 'restore safe -y')).toMatchInlineSnapshot(`
    "
    $ unturn list
    1  just now  manual  1 file  +1 -0   One
    ── mark "safe" just now
    2  just now  manual  1 file  +0 -60  Two
    $ unturn list --marks
    ── mark "safe" just now
    $ unturn restore unsafe -y
    2> error: There is no turn or mark named "unsafe". See them with \`unturn list\`.
    [exit 2]
    $ unturn restore safe -y
    Restore the workspace to mark "safe": 1 to restore
    2  just now  manual  1 file  +0 -60  Two

    Will be restored
      a.txt

    Done. Restored 1 file. \`unturn oops\` reverses this.
    "
  `);
  expect(box.state()).toEqual(marked);
});

describe('run', () => {
  test('leaves standard input, standard output and the exit code to the command', () => {
    const box = scratch().repo();
    const { code, stdout, stderr } = box.unturn(['run', '--', 'sh', '-c', 'tee c.txt; exit 7'], { input: 'piped\n' });
    expect([code, stdout]).toEqual([7, 'piped\n']);
    expect(stderr).toContain('Recorded turn 1');
    expect(json(box, 'list')).toMatchObject([{ turn: 1, agent: 'run', state: 'done', files: 1 }]);
  });

  test("passes on flags that look like Unturn's own", () => {
    const box = scratch().repo();
    expect(box.unturn(['run', 'echo', '--json', '-C', 'x', '--help']).stdout).toBe(`--json -C x --help${os.EOL}`);
  });

  test('passes on each word as it is, whatever a shell would make of it', () => {
    const words = ['two words', '%PATH%', '$HOME', 'a&b|c', 'say \\"hi"', 'folder\\', '^', '', 'two\nlines'];
    const print = 'console.log(JSON.stringify(process.argv.slice(1)))';
    expect(
      JSON.parse(
        scratch()
          .repo()
          .unturn(['run', '--', process.execPath, '-e', print, ...words]).stdout,
      ),
    ).toEqual(words);
  });

  test('prints only JSON with --json', () => {
    const box = scratch().repo();
    const { stdout, stderr } = box.unturn(['run', '--json', '--label', 'Talk', '--', 'sh', '-c', 'echo hello; rm b.txt; exit 4']);
    expect(JSON.parse(stdout)).toMatchObject({ turn: 1, label: 'Talk', files: 1, exitCode: 4 });
    expect(stderr).toBe('hello\n');
  });

  test('keeps arguments that may be secrets out of the label', () => {
    const box = scratch().repo();
    box.unturn(['run', '--', 'rm', '-f', 'b.txt']);
    box.unturn(['run', '--', 'env', 'TOKEN=dummy', 'true']);
    expect(json(box, 'list').map((row) => row.label)).toEqual(['rm -f b.txt', 'env …']);
  });

  test.each(['./broken.exe', './a.txt/below'])('records no turn for %s, which is no program', (program) => {
    const box = scratch().repo('echo text >broken.exe');
    const isMissing = process.platform === 'win32' && program.endsWith('below');
    expect(box.unturn(['run', '--', program])).toMatchObject({
      code: isMissing ? 127 : 126,
      stderr: expect.stringContaining(isMissing ? 'was not found' : 'cannot be run'),
    });
    expect(json(box, 'list')).toEqual([]);
  });

  test('says why a file that may not be executed cannot be run', () => {
    skipOnWindows('Windows opens such a file with the program that it belongs to');
    expect(transcript(scratch().repo(), 'run -- ./a.txt', 'list --json')).toMatchInlineSnapshot(`
      "
      $ unturn run -- ./a.txt
      2> error: ./a.txt cannot be run (EACCES). Check that it is a program, and may be executed.
      [exit 126]
      $ unturn list --json
      []
      "
    `);
  });

  test('records no turn for a command that is not there', () => {
    const box = scratch().repo();
    expect(transcript(box, 'run -- no-such-program', 'run --isolate -- no-such-program', 'run', 'list --json'))
      .toMatchInlineSnapshot(`
      "
      $ unturn run -- no-such-program
      2> error: no-such-program was not found. Check its name and your PATH. For pipes and built-ins, use \`unturn run -- sh -c "..."\`.
      [exit 127]
      $ unturn run --isolate -- no-such-program
      2> error: no-such-program was not found. Check its name and your PATH. For pipes and built-ins, use \`unturn run -- sh -c "..."\`.
      [exit 127]
      $ unturn run
      2> error: Missing required argument 'command'. See \`unturn help run\`.
      [exit 2]
      $ unturn list --json
      []
      "
    `);
  });

  test.each(['SIGTERM', 'SIGINT', 'SIGHUP'] as const)('passes %s on, closes the turn, and dies of it too', async (signal) => {
    const box = scratch().repo();
    const running = start(box, unturn('run', '--', 'sh', '-c', 'rm b.txt; echo started; exec sleep 600'));
    await running.sees('started');
    running.child.kill(signal);
    expect(await running.ended).toEqual({ code: null, signal });
    expect(json(box, 'list')).toMatchObject([{ state: 'done', files: 1 }]);
  });

  test('gives the command one Ctrl-C, and records what it does on its way out', async () => {
    const box = scratch().repo();
    const agent = `let count = 0;
      process.on('SIGINT', () => { count++; console.log('interrupted') });
      process.stdin.on('data', () => { fs.writeFileSync('count.txt', String(count)); process.exit(9) });
      console.log('started');`;
    const terminal = onTerminal(box, unturn('run', '--', process.execPath, '-e', agent));
    await terminal.sees('started');
    terminal.type('\x03');
    await terminal.sees('interrupted');
    terminal.type('bye\n');
    expect((await terminal.ended).code).toBe(9);
    expect(box.read('count.txt')).toBe('1');
    expect(json(box, 'list')).toMatchObject([{ state: 'done', files: 1 }]);
  });

  test('closes the turn of a command that deletes its own folder', () => {
    const box = scratch().repo('mkdir sub; echo s >sub/s.txt');
    const before = box.state();
    expect(box.unturn(['run', '--', 'rm', '-rf', `${box.dir}/sub`], { cwd: `${box.dir}/sub` }).code).toBe(0);
    expect(box.unturn(['undo']).code).toBe(0);
    expect(box.state()).toEqual(before);
  });
});

describe('run --isolate', () => {
  test('touches nothing after a failure, and says how to get the work', () => {
    const box = scratch().repo();
    const before = box.state();
    const { code, stderr } = box.unturn(['run', '--isolate', '--', 'sh', '-c', 'rm a.txt; exit 5']);
    expect(code).toBe(5);
    expect(stderr).toMatch(/exited with 5, so your files were not touched\.\n.*unturn/);
    expect(box.state()).toEqual(before);
  });

  test('keeps the work of a command that Ctrl-C ended', async () => {
    const box = scratch().repo();
    const before = box.state();
    const terminal = onTerminal(
      box,
      unturn('run', '--isolate', '--', 'sh', '-c', 'echo work >c.txt; echo started; exec sleep 600'),
    );
    await terminal.sees('started');
    terminal.type('\x03');
    expect((await terminal.ended).code).toBe(130);
    expect(box.state()).toEqual(before);
    expect(box.unturn(['restore', json(box, 'list', '--marks')[0].label, '--yes']).code).toBe(0);
    expect(box.read('c.txt')).toBe('work\n');
  });

  test('is refused when the same lines changed here meanwhile', async () => {
    const box = scratch().repo();
    const running = start(box, unturn('run', '--isolate', '--', 'sh', '-c', 'echo theirs >b.txt; echo started; read go'));
    await running.sees('started');
    box.sh('echo mine >b.txt');
    running.child.stdin.end('go\n');
    expect((await running.ended).code).toBe(1);
    expect(running.output).toContain('b.txt changed here meanwhile');
    expect(box.read('b.txt')).toBe('mine\n');
  });

  test('merges a success in as one turn', () => {
    const box = scratch().repo();
    const reply = json(box, 'run', '--isolate', '--', 'sh', '-c', 'echo chatter; cp b.txt c.txt');
    expect(reply).toMatchObject({ files: 1, exitCode: 0, merged: true });
    expect(box.read('c.txt')).toBe('b\n');
  });
});
