// A worktree's uncommitted work is in no snapshot of the workspace that removes it, so its own history takes one first.
import { isInside, realPath } from '../base';
import { transact } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { sharedGitDirOf } from '../project/worktrees';
import { catchUp } from './catch-up';
import type { Target } from './command-paths';
import { closeTurn, openTurn } from './lifecycle';
import { readCommand } from './read-command';

const BY_GIT = /\bworktree\s+remove\b|^ExitWorktree$/;
/** Only a doubled force makes `git clean` remove a repository. */
const CLEANS_NESTED = /\bclean\b.*f.*f/;

export const removesWorktreeByGit = (words: string): boolean => BY_GIT.test(words);

/** Of the repository's `others`, those that a command may remove. It mentions those in `mentioned`, and writes `targets`. */
export function worktreesAtRisk(
  ws: Workspace,
  others: string[],
  words: string,
  mentioned: string[],
  targets: Target[],
): string[] {
  const trees = targets.filter(({ reach }) => reach === 'tree').map(({ path }) => realPath(path));
  return others.filter(
    (root) =>
      (removesWorktreeByGit(words) && (mentioned.length ? mentioned.includes(root) : !!sharedGitDirOf(root))) ||
      (CLEANS_NESTED.test(words) && isInside(ws.root, root)) ||
      trees.some((tree) => isInside(tree, root)),
  );
}

/** In a turn that changes nothing, so that the snapshot stays when another worktree is made at the same path. */
export async function snapshotBeforeRemoval(other: Workspace): Promise<void> {
  const { state } = await catchUp(other, { extent: 'whole', unwatched: true });
  if (state.enabled === false) return;
  await transact(other, async (tx) =>
    closeTurn(
      tx,
      await openTurn(tx, { agent: 'manual', source: 'manual', prompt: 'Before a command that may remove this worktree' }),
    ),
  );
}

/** A command that cannot be read is reported where its step is recorded. */
export async function targetsOf(ws: Workspace, command: string | string[], cwd: string): Promise<Target[]> {
  return readCommand(ws, command, cwd).then(
    ({ targets }) => targets,
    () => [],
  );
}
