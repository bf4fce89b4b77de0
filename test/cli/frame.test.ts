import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { version } from '../../package.json';
import { CLI, scratch } from '../support/box';
import { json, quoted, transcript, turn, unturn } from './support';

describe('the folder', () => {
  test('is named by -C before or after the command, and paths are relative to it', () => {
    const box = scratch().repo('mkdir sub; echo s >sub/s.txt');
    turn(box, 'echo x >>sub/s.txt; echo x >>b.txt');
    const paths = (args: string[], cwd: string) =>
      JSON.parse(box.unturn([...args, '--dry-run', '--json'], { cwd }).stdout).actions.map((a) => a.path);
    expect(paths(['undo', '--file', 's.txt'], `${box.dir}/sub`)).toEqual(['sub/s.txt']);
    expect(paths(['-C', 'my project/sub', 'undo', '--file', '../b.txt'], box.base)).toEqual(['b.txt']);
    expect(paths(['undo', '--file', '.', '-C', `${box.dir}/sub`], box.base)).toEqual(['sub/s.txt']);
    expect(paths(['-C', box.dir, 'undo', '-C', 'sub', '--file', `${box.dir}/b.txt`], box.base)).toEqual(['b.txt']);
  });

  test('may have been deleted', () => {
    const box = scratch().repo();
    const before = box.state();
    expect(box.unturn(['run', '--', 'rm', '-rf', box.dir]).code).toBe(0);
    expect(box.unturn(['-C', box.dir, 'undo'], { cwd: box.base }).code).toBe(0);
    expect(box.state()).toEqual(before);
  });

  test("may be the shell's own, deleted under it", () => {
    const box = scratch().repo('mkdir sub; echo s >sub/s.txt');
    box.unturn(['begin']);
    box.sh(`cd sub; rm -rf ../sub; ${quoted(unturn('end'))}; ${quoted(unturn('undo', '--file', 's.txt'))}`);
    expect(box.read('sub/s.txt')).toBe('s\n');
  });

  test('is named where it has no history, along with a deleted one below it that has', () => {
    const box = scratch().repo();
    expect(transcript(box, 'undo')).toContain('refusing: No turn has been recorded in /my project. Name the project');
    const before = box.state();
    box.unturn(['run', '--', 'rm', '-rf', box.dir]);
    const { code, stdout } = box.unturn(['undo'], { cwd: box.base });
    expect(code).toBe(1);
    expect(box.unturn(['list'], { cwd: box.base }).stdout).toContain('is gone, but its history is not');
    box.sh(/`(unturn -C .*)`/.exec(stdout)![1]!.replace('unturn', quoted(unturn())), box.base);
    expect(box.state()).toEqual(before);
  });

  test('is not taken for an empty history when its name is mistyped', () => {
    const box = scratch();
    expect(transcript(box, '-C ../my-projetc list')).toMatchInlineSnapshot(`
      "
      $ unturn -C ../my-projetc list
      2> error: /my-projetc does not exist, and has no history. Check the name after -C.
      [exit 2]
      "
    `);
  });
});

describe('a mistake', () => {
  test('gets one line with the way forward', () => {
    const box = scratch().repo();
    turn(box, 'echo x >>b.txt');
    const mistakes = [
      'udno',
      'revert 1',
      'undo --dryrun',
      'undo 7',
      'undo last',
      'undo --file nope',
      'undo --file ../x',
      'undo --hunk 0000',
    ];
    const more = ['restore', 'restore 1 --after --before-step 1', 'prune --keep lots', 'steps 1 2', 'help udno', '-C .'];
    expect(transcript(box, ...mistakes, ...more)).toMatchInlineSnapshot(`
      "
      $ unturn udno
      2> error: Unknown command 'udno'. Did you mean undo?
      [exit 2]
      $ unturn revert 1
      2> error: Unknown command 'revert'. Did you mean undo?
      [exit 2]
      $ unturn undo --dryrun
      2> error: Unknown option '--dryrun'. Did you mean --dry-run?
      [exit 2]
      $ unturn undo 7
      2> error: There is no turn 7. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn undo last
      2> error: "last" is not a turn number or a range such as 3..7. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn undo --file nope
      2> error: No turn changed nope. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn undo --file ../x
      2> error: ../x is outside the workspace /my project. Name its own workspace with -C DIR.
      [exit 2]
      $ unturn undo --hunk 0000
      2> error: No turn has a hunk 0000. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn restore
      2> error: Missing required argument 'turn|mark'. See \`unturn help restore\`.
      [exit 2]
      $ unturn restore 1 --after --before-step 1
      2> error: Option '--after' cannot be used with option '--before-step <step>'. See \`unturn help restore\`.
      [exit 2]
      $ unturn prune --keep lots
      2> error: --keep takes a whole number from 0 up, not "lots".
      [exit 2]
      $ unturn steps 1 2
      2> error: Too many arguments for 'steps'. Expected 1 argument but got 2. See \`unturn help steps\`.
      [exit 2]
      $ unturn help udno
      2> error: Unknown command 'udno'. Did you mean undo?
      [exit 2]
      $ unturn -C .
      2> error: Name a command. See \`unturn help\`.
      [exit 2]
      "
    `);
  });

  test.each([
    [['show', '7'], 2, 'usage'],
    [['list', '--nope'], 2, 'usage'],
    [['oops'], 1, 'refused'],
  ])('in %j is JSON with --json', (args, code, kind) => {
    const done = scratch()
      .repo()
      .unturn([...args, '--json']);
    expect([done.code, JSON.parse(done.stdout).error.kind]).toEqual([code, kind]);
  });
});

test('a missing git is named, with no stack trace', () => {
  const box = scratch().repo();
  const { code, stderr } = box.unturn(['begin'], { env: { PATH: box.home } });
  expect(code).toBe(3);
  expect(stderr).toMatch(/^error: .*git.*Install.*\n$/i);
});

test('control characters in prompts, names and contents are inert', () => {
  const box = scratch().repo();
  const evil = 'x\x1b]0;title\x07\x9b2J\u202ey';
  const outputs = [box.unturn(['begin', evil])];
  fs.writeFileSync(path.join(box.dir, evil), `${evil}\r${evil}\n`);
  const commands = [
    ['status'],
    ['end'],
    ['mark', evil],
    ['list'],
    ['list', '--json'],
    ['show'],
    ['show', '--stat'],
    ['restore', '1', '-y'],
    [evil],
  ];
  for (const args of commands) outputs.push(box.unturn(args));
  for (const { stdout, stderr } of outputs) {
    expect(stdout + stderr).toContain('title');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(json(box, 'show', 1).changes[0].path).toBe(evil);
});

test('a reader that leaves early neither fails a command nor stops an undo half-way', () => {
  const box = scratch().repo();
  turn(box, 'seq 100000 >big.txt');
  expect(box.sh(`set -o pipefail; ${quoted(unturn('show'))} 2>errors | head -1; cat errors; rm errors`)).toMatch(/^Turn 1.*\n$/);
  box.sh(`set -o pipefail; ${quoted(unturn('undo'))} | true`);
  expect(box.exists('big.txt')).toBe(false);
});

test('--version, help and `git unturn` answer', () => {
  const box = scratch().repo();
  expect(box.unturn(['--version']).stdout).toBe(`${version}\n`);
  for (const args of [[], ['--help'], ['help', 'undo'], ['undo', '-h'], ['hook', '--help']]) {
    expect(box.unturn(args)).toMatchObject({ code: 0, stdout: expect.stringContaining('Usage: unturn'), stderr: '' });
  }
  fs.symlinkSync(CLI, path.join(box.home, 'git-unturn'));
  expect(box.sh('PATH="$HOME:$PATH" git unturn list --json')).toBe('[]\n');
});

test('a hook needs no bundle of the other commands, even after -C', () => {
  const box = scratch().repo();
  const dist = path.join(box.base, 'dist');
  fs.cpSync(path.dirname(CLI), dist, { recursive: true, filter: (file) => !path.basename(file).startsWith('commands') });
  const input = JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: 'UserPromptSubmit', prompt: 'Hi' });
  execFileSync(process.execPath, [`${dist}/cli.js`, '-C', box.dir, 'hook', 'claude'], { input, env: box.env });
  expect(json(box, 'list')).toMatchObject([{ label: 'Hi' }]);
});
