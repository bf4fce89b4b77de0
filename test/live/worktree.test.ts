// Claude Code's own worktrees: a session started in one, and one entered in the middle of a turn.
import path from 'node:path';
import { expect, test } from 'vitest';
import { claude } from './drivers';
import { rig } from './rig';

test('`claude --worktree` has a history of its own, which an undo in the main checkout leaves alone', async () => {
  const { box, ask, unturn, file } = await rig(claude);
  unturn('install', 'claude');
  const root = file('.claude/worktrees/w');
  await ask('In main', [claude.shell('echo main >>a.txt')]);
  await ask('Apart', [claude.write(path.join(root, 'second.py'), 'theirs\n')], ['--worktree', 'w']);

  expect(unturn('list', '--json', '-C', root)).toMatchObject([{ label: 'Apart', files: 1 }]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'In main', files: 1 }]);
  unturn('restore', 1, '--yes');
  expect([box.read('a.txt').includes('main'), box.read('.claude/worktrees/w/second.py')]).toEqual([false, 'theirs\n']);
});

test('a turn is followed through EnterWorktree, and a worktree that the agent removes comes back with its work', async () => {
  const { box, ask, unturn, file } = await rig(claude);
  unturn('install', 'claude');
  const root = file('.claude/worktrees/w');
  const enter = { tool: 'EnterWorktree', input: { name: 'w' } };
  const leave = { tool: 'ExitWorktree', input: { action: 'remove', discard_changes: true } };
  await ask(
    'Try it apart',
    [enter, claude.shell('echo work >work.py'), claude.write(path.join(root, 'more.py'), 'more\n'), leave],
    ['--allowedTools', 'EnterWorktree,ExitWorktree'],
  );

  expect(box.exists('.claude/worktrees/w')).toBe(false);
  expect(unturn('list', '--json', '-C', root)[0]).toMatchObject({ label: 'Try it apart' });
  unturn('restore', 1, '--before-step', 4, '--yes');
  expect(box.sh('git status --porcelain', root)).toBe('?? more.py\n?? work.py\n');
  expect(box.sh('git worktree list')).toContain(root);
});
