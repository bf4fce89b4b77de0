import { expect, test } from 'vitest';
import { scratch } from '../support/box';
import { json, start, transcript, turn, unturn } from './support';

test('prune keeps the newest turns, and needs no --yes without a terminal', () => {
  const box = scratch().repo();
  for (const n of [1, 2, 3]) turn(box, `echo ${n} >>b.txt`);
  expect(box.unturn(['prune']).stdout).toContain('No turn is older than the newest 20.');
  expect(box.unturn(['prune', '--keep', 1, '--dry-run']).stdout).toBe('Would drop 2 turns (1 to 2).\n');
  expect(box.unturn(['prune', '--keep', 1]).stdout).toContain('Dropped 2 turns (1 to 2).');
  expect(json(box, 'list').map((row) => row.turn)).toEqual([3]);
});

test('forget erases a path, a prompt or everything, but only with --yes', () => {
  const box = scratch().repo('echo .env >.gitignore');
  turn(box, 'echo KEY=dummy >.env; echo x >>b.txt', 'Use the key dummy');
  const files = box.state();
  expect(transcript(box, 'forget .env', 'forget . -y', 'forget .env --turn 1', 'forget .env -y', 'forget --turn 1 -y'))
    .toMatchInlineSnapshot(`
      "
      $ unturn forget .env
      refusing: This erases every recorded version of .env for good. Add --yes to go ahead.
      [exit 1]
      $ unturn forget . -y
      2> error: "." is the whole workspace. Run \`unturn forget\` with no path to erase all of its history.
      [exit 2]
      $ unturn forget .env --turn 1
      2> error: Name a path or --turn, not both. Run \`unturn forget\` once for each.
      [exit 2]
      $ unturn forget .env -y
      Erased .env from the history.
      It is still on disk. Add it to .unturnignore, or the next snapshot records it again.
      If it was ever committed or staged, the vault keeps that copy after git drops it. \`unturn forget --vault\` erases those.
      $ unturn forget --turn 1 -y
      Erased the prompt, answer and commands of turn 1. Its changes can still be undone.
      "
    `);
  expect(box.unturn(['show', 1, '--json']).stdout).not.toContain('dummy');
  expect(transcript(box, 'forget', 'forget -y', 'forget -y', 'list --json')).toMatchInlineSnapshot(`
    "
    $ unturn forget
    refusing: This erases the whole history of /my project (1 turn) for good. Add --yes to go ahead.
    [exit 1]
    $ unturn forget -y
    Erased the history of /my project. Your files are as they were.
    $ unturn forget -y
    /my project has no history.
    $ unturn list --json
    []
    "
  `);
  expect(box.state()).toEqual(files);
});

test('watch says when it is ready, and ends cleanly on a signal', async () => {
  const box = scratch().repo();
  const watcher = start(box, unturn('watch'));
  await watcher.sees('Ready: watching');
  expect(json(box, 'status').recorder).toBe(true);
  expect(box.unturn(['watch', '--until-idle'])).toMatchObject({ code: 0, stdout: expect.stringContaining('Another recorder') });
  watcher.child.kill('SIGTERM');
  expect((await watcher.ended).code).toBe(0);
  expect(json(box, 'status').recorder).toBe(false);
});

test('the background commands work, but help does not list them', () => {
  const box = scratch().repo();
  expect(box.unturn(['warm', '-C', box.dir])).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(box.sh(`ls "$UNTURN_HOME/workspaces"`)).toContain('project');
  expect(box.unturn(['maintain', '-C', box.dir])).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(box.unturn(['--help']).stdout).not.toMatch(/^ +(warm|maintain)/m);
});

test.each([
  [['maintain'], 'Clean-up'],
  [['warm'], 'A snapshot'],
  [['watch', '--until-idle'], 'The recorder'],
])('a failure of %s, which runs in the background, shows in status', (command, what) => {
  const box = scratch().repo();
  turn(box, 'echo x >>b.txt');
  const { store } = json(box, 'status');
  box.sh('mv refs/unturn/state state', store);
  expect(box.unturn(command).code).toBe(3);
  box.sh('mv state refs/unturn/state', store);
  expect(json(box, 'status').failures).toMatchObject([{ message: expect.stringContaining(`${what} failed in the background`) }]);
});
