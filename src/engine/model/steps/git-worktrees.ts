// The git step's part that brings a worktree back, with the files that its own history last saw.
import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { runGit, TEMP_PREFIX } from '../../base';
import { indexStateOf, type GitPlace } from '../../project/git-items';
import { bringBackObjects, objectsNamedBy, placeOf, swapsBetween } from '../../project/git-objects';
import { writeIndexEntries } from '../../project/index-entries';
import { gitLine } from '../../project/plumbing';
import { Repository } from '../../project/repository';
import { registerWorktree, registrationsOf, sharedGitDirOf } from '../../project/worktrees';
import { diffSnapshots, EMPTY_SNAPSHOT, type Snapshot } from '../../store';
import { lastAlive } from '../last-alive';
import { withWorkspaceAt, type Workspace } from '../workspace';
import { applySwaps, prepareSwaps } from './files-apply';
import type { Action } from './files-step';

export interface NewWorktree {
  root: string;
  head: string;
  /** Its files wait here. Absent where they are this workspace's own, which the files step writes. */
  staged?: string;
  /** Where git makes it. */
  temp: string;
  /** No history has its files, so they come from its commit. */
  checkOut?: true;
  index?: string;
}

async function stageFiles(other: Workspace, snapshot: Snapshot, folder: string, operation: number): Promise<void> {
  const actions = (await diffSnapshots(other.objects, EMPTY_SNAPSHOT, snapshot))
    .filter(({ after }) => after?.kind !== 'gap')
    .map(({ path, after }): Action => ({ path, action: 'restore', result: after }));
  const staging = { ...other, root: folder };
  await applySwaps(staging, await prepareSwaps(staging, operation, actions));
}

export function prepareWorktree(ws: Workspace, root: string, head: string, operation: number): Promise<NewWorktree> {
  const temp = join(dirname(root), `${TEMP_PREFIX}${operation}-${basename(root)}`);
  return withWorkspaceAt(ws, root, async (other) => {
    const alive = await lastAlive(other);
    const worktree = { root, head, temp: `${temp}.git`, index: alive?.items?.index };
    if (root === ws.root) return worktree;
    const staged = `${temp}.new`;
    rmSync(staged, { recursive: true, force: true });
    mkdirSync(staged, { recursive: true });
    if (alive) await stageFiles(other, alive.snapshot, staged, operation);
    return { ...worktree, staged, checkOut: alive ? undefined : true };
  });
}

export async function addWorktree(
  ws: Workspace,
  common: GitPlace,
  { root, head, temp, checkOut, index }: NewWorktree,
): Promise<void> {
  await bringBackObjects(ws, common, objectsNamedBy('HEAD', head));
  registerWorktree(common, root, head, temp);
  const { git } = placeOf(ws, new Repository(root, ws.env));
  await runGit(git, ['read-tree', 'HEAD']);
  if (checkOut) await runGit(git, ['checkout-index', '--all', '--index']);
  const { base, staged } = indexStateOf(index);
  if (!staged.length || base !== (await gitLine(git, ['rev-parse', 'HEAD']))) return;
  await withWorkspaceAt(ws, root, (other) => bringBackObjects(other, common, objectsNamedBy('index', index)));
  writeIndexEntries(git, await swapsBetween(git, JSON.stringify({ base, staged: [] }), index), 'result');
}

/** Safe to repeat. Its files stay for the caller to move. */
export function unregisterWorktree({ commonDir }: GitPlace, { root, temp }: NewWorktree): void {
  const registrations = [root, join(temp, basename(root))].flatMap((folder) => registrationsOf(commonDir, folder));
  for (const path of [...registrations, temp]) rmSync(path, { recursive: true, force: true });
  if (sharedGitDirOf(root)) rmSync(join(root, '.git'));
}
