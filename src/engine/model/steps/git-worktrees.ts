// The git step's part that brings a worktree back, with the files that its own history last saw.
import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { onDisk, pathToBytes, runGit, splitPaths, TEMP_PREFIX, type GitTarget } from '../../base';
import { commitOfHead, indexStateOf, type GitPlace } from '../../project/git-items';
import { bringBackObjects, hasObjects, objectsNamedBy, placeOf, swapsBetween } from '../../project/git-objects';
import { writeIndexEntries } from '../../project/index-entries';
import { gitLine } from '../../project/plumbing';
import { Repository } from '../../project/repository';
import { registerWorktree, registrationsOf, sharedGitDirOf } from '../../project/worktrees';
import { diffSnapshots, EMPTY_SNAPSHOT, type Snapshot } from '../../store';
import { lastAlive, type Period } from '../last-alive';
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
  /** The commit that it stood on when its files were recorded. */
  base?: string;
  index?: string;
}

async function stageFiles(other: Workspace, snapshot: Snapshot, folder: string, operation: number): Promise<void> {
  const actions = (await diffSnapshots(other.objects, EMPTY_SNAPSHOT, snapshot))
    .filter(({ after }) => after?.kind !== 'gap')
    .map(({ path, after }): Action => ({ path, action: 'restore', result: after }));
  const staging = { ...other, root: folder };
  await applySwaps(staging, await prepareSwaps(staging, operation, actions));
}

export function prepareWorktree(
  ws: Workspace,
  root: string,
  head: string,
  operation: number,
  removal?: Period,
): Promise<NewWorktree> {
  const temp = join(dirname(root), `${TEMP_PREFIX}${operation}-${basename(root)}`);
  return withWorkspaceAt(ws, root, async (other) => {
    const alive = await lastAlive(other, removal);
    const worktree = { root, head, temp: `${temp}.git`, index: alive?.items?.index };
    if (root === ws.root) return worktree;
    const staged = `${temp}.new`;
    rmSync(staged, { recursive: true, force: true });
    mkdirSync(staged, { recursive: true });
    if (alive) await stageFiles(other, alive.snapshot, staged, operation);
    return { ...worktree, staged, checkOut: alive ? undefined : true, base: alive?.items && commitOfHead(alive.items) };
  });
}

/** Where its branch has moved since its files were recorded, those that it had not changed follow, as in a checkout. */
async function followBranch(git: GitTarget, root: string, base: string): Promise<void> {
  const paths = async (...args: string[]): Promise<string[]> => splitPaths(await runGit(git, args));
  await runGit(git, ['read-tree', base]);
  await runGit(git, ['update-index', '-q', '--refresh']);
  const own = new Set([...(await paths('diff-files', '-z', '--name-only')), ...(await paths('ls-files', '-z', '--others'))]);
  const moved = async (filter: string): Promise<string[]> =>
    (await paths('diff-tree', '-r', '-z', '--name-only', `--diff-filter=${filter}`, base, 'HEAD')).filter(
      (path) => !own.has(path),
    );
  for (const path of await moved('D')) rmSync(onDisk(root, path), { force: true, recursive: true });
  await runGit(git, ['read-tree', 'HEAD']);
  const input = Buffer.concat((await moved('d')).map((path) => pathToBytes(`${path}\0`)));
  await runGit(git, ['checkout-index', '--force', '-z', '--stdin'], input);
}

export async function addWorktree(
  ws: Workspace,
  common: GitPlace,
  { root, head, temp, checkOut, index, base: recordedOn }: NewWorktree,
): Promise<void> {
  await bringBackObjects(ws, common, objectsNamedBy('HEAD', head));
  registerWorktree(common, root, head, temp);
  const { git } = placeOf(ws, new Repository(root, ws.env));
  const commit = await gitLine(git, ['rev-parse', 'HEAD']);
  if (recordedOn && recordedOn !== commit && (await hasObjects(git, [recordedOn]))) await followBranch(git, root, recordedOn);
  await runGit(git, ['read-tree', 'HEAD']);
  if (checkOut) await runGit(git, ['checkout-index', '--all', '--index']);
  const { base, staged } = indexStateOf(index);
  if (!staged.length || base !== commit) return;
  await withWorkspaceAt(ws, root, (other) => bringBackObjects(other, common, objectsNamedBy('index', index)));
  writeIndexEntries(git, await swapsBetween(git, JSON.stringify({ base, staged: [] }), index), 'result');
}

/** Safe to repeat. Its files stay for the caller to move. */
export function unregisterWorktree({ commonDir }: GitPlace, { root, temp }: NewWorktree): void {
  const registrations = [root, join(temp, basename(root))].flatMap((folder) => registrationsOf(commonDir, folder));
  for (const path of [...registrations, temp]) rmSync(path, { recursive: true, force: true });
  if (sharedGitDirOf(root)) rmSync(join(root, '.git'));
}
