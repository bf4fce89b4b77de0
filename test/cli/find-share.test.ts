import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { scratch } from '../support/box';
import { json, start, transcript, turn, unturn } from './support';

function twoTurns() {
  const box = scratch().repo();
  turn(box, 'echo tax >>b.txt', 'Add tax');
  turn(box, 'echo broken >>b.txt; echo K=1 >.env', 'Tidy');
  return box;
}

describe('finding', () => {
  it('reads well', () => {
    const lines = [
      'log b.txt',
      'search TAX',
      'search nothing',
      'blame b.txt',
      'compare 1 --stat',
      'compare 1:before 1',
      'compare 9',
      'blame none',
    ];
    expect(transcript(twoTurns(), ...lines, 'bisect -- test ! -e .env', 'bisect -- true')).toMatchInlineSnapshot(`
      "
      $ unturn log b.txt
      2  just now  manual  2 files  +2 -0  Tidy
        modified  b.txt  +1 -0  +
      1  just now  manual  1 file   +1 -0  Add tax
        modified  b.txt  +1 -0  +
      $ unturn search TAX
      1  just now  manual  1 file  +1 -0  Add tax
        prompt: Add tax
        b.txt: +tax
      $ unturn search nothing
      No turn matches "nothing". The lines of private files are searched only with --private.
      $ unturn blame b.txt
                1  b
      1 Add tax 2  tax
      2 Tidy    3  broken
      $ unturn compare 1 --stat
        added     .env   +1 -0  +
        modified  b.txt  +1 -0  +
      2 files changed
      $ unturn compare 1:before 1
      modified b.txt  +1 -0
      @@ -1,1 +1,2 @@
       b
      +tax
      $ unturn compare 9
      2> error: There is no turn 9. See the turns with \`unturn list\`.
      [exit 2]
      $ unturn blame none
      2> error: none is not a file in this workspace. See its turns with \`unturn log\`.
      [exit 2]
      $ unturn bisect -- test ! -e .env
      Turn 2 "Tidy" broke it: the command passed before and fails after.
      See it with \`unturn show 2\`, or take it back with \`unturn undo 2\`.
      $ unturn bisect -- true
      The command passes on today's files.
      "
    `);
  });

  it('answers in JSON', () => {
    const box = twoTurns();
    expect(json(box, 'blame', 'b.txt')).toMatchObject([{ line: 1, turn: null }, { turn: 1, label: 'Add tax' }, { turn: 2 }]);
    expect(json(box, 'log', 'b.txt')).toMatchObject([{ turn: 2 }, { turn: 1, change: { path: 'b.txt' } }]);
    expect(json(box, 'report', 1).markdown).toContain('> Add tax');
    expect(json(box, 'bisect', '--', 'sh', '-c', 'echo noise; ! grep broken b.txt')).toMatchObject({ turn: 2, outcome: 'found' });
  });

  it('stops a bisect at Ctrl-C and removes its copy', async () => {
    const running = start(twoTurns(), unturn('bisect', '--verbose', '--', 'sh', '-c', 'echo "in $PWD."; sleep 600'));
    await running.sees('my project.');
    running.child.kill('SIGINT');
    expect(await running.ended).toMatchObject({ code: 1 });
    expect(fs.existsSync(/in (.*)\./.exec(running.output)![1])).toBe(false);
  });
});

describe('sharing', () => {
  it('keeps notes out of the patch, and rejects flags that do not go together', () => {
    const box = twoTurns();
    expect(box.unturn(['export', 2])).toMatchObject({
      stdout: expect.stringMatching(/^diff --git.*\+broken\n$/s),
      stderr: expect.stringContaining('.env'),
    });
    for (const flags of [
      ['--commit', '--refs'],
      ['-m', 'alone'],
    ])
      expect(box.unturn(['export', 1, ...flags]).code).toBe(2);
    expect(box.unturn(['export', 1, '--commit', '-m', 'Tax']).code).toBe(0);
    expect(box.sh('git log -1 --format=%s')).toBe('Tax\n');
  });

  it('writes refs after each turn when projectRefs is on', async () => {
    const box = scratch().repo();
    box.sh(`mkdir "$UNTURN_HOME"; echo '{ "projectRefs": true }' >"$UNTURN_HOME/config.json"`);
    turn(box, 'echo X >>a.txt; echo K=1 >.env');
    await expect.poll(() => box.sh('git for-each-ref refs/unturn | wc -l').trim(), { timeout: 60_000 }).toBe('2');
    expect(box.sh('git diff --name-only refs/unturn/0001-before refs/unturn/0001-after')).toBe('a.txt\n');
  });
});

it("shows a private file's lines, and its copy's, only when asked", () => {
  const box = scratch().repo();
  turn(box, 'echo K=hunter2 >.env; cp .env copy; ln -s hunter2 link.pem; echo public >>b.txt');
  for (const command of ['compare 1:before 1', 'search hunter', 'show 1', 'report', 'export 1']) {
    for (const form of [[], ['--json']]) {
      expect(box.unturn([...command.split(' '), ...form])).toMatchObject({
        code: 0,
        stdout: expect.not.stringContaining('hunter2'),
      });
    }
  }
  expect(box.unturn(['compare', '1:before']).stdout).toMatch(/A private file\. --private shows its lines.*\+public/s);
  expect(box.unturn(['search', '.env']).stdout).toContain('path: .env');
  for (const command of ['compare 1:before 1 --private', 'search hunter --private', 'show 1 --file copy'])
    expect(box.unturn(command.split(' ')).stdout).toContain('K=hunter2');
});
