// What a plan has to check and to say before it removes a worktree or brings one back.
import { basename } from 'node:path';
import { someOf } from '../base';
import { readHistory } from '../model/history';
import { lastAlive } from '../model/last-alive';
import type { Warning } from '../model/steps/description';
import { withWorkspaceAt, type Workspace } from '../model/workspace';
import type { ItemEdit } from '../project/git-edits';
import { worktreeRootIn } from '../project/git-items';
import { isWorktreeClean, sharedGitDirOf } from '../project/worktrees';
import { listGaps, sameSnapshot, type Snapshot } from '../store';
import type { GitPlanning } from './plan-git';
import { catchUpToPlan } from './planning';

async function uncapturedIn(other: Workspace, snapshot: Snapshot): Promise<string[]> {
  return (await listGaps(other.objects, snapshot)).filter(({ gap }) => gap.reason !== 'generated').map(({ path }) => path);
}

export async function worktreeObstacle(
  ws: Workspace,
  { key, to }: ItemEdit,
  { worktreesUnusedSince = 0 }: GitPlanning,
): Promise<string | undefined> {
  const root = worktreeRootIn(key);
  if (!root || to) return undefined;
  if (!sharedGitDirOf(root)) return 'It is the main worktree.';
  return withWorkspaceAt(ws, root, async (other) => {
    const [{ ledger }, alive] = [await readHistory(other), await lastAlive(other)];
    // Its history must have its files, for an oops to bring them back.
    const now = await catchUpToPlan(other, 'whole');
    const uncaptured = await uncapturedIn(other, now.latest);
    if (uncaptured.length) return `It holds what is not captured, and could not come back: ${someOf(uncaptured)}.`;
    const isUnused =
      sameSnapshot(alive?.snapshot, now.latest) && ((await ledger.newest(1))[0]?.startedAt ?? 0) < worktreesUnusedSince;
    return isUnused || (await isWorktreeClean(root, ws.env)) ? undefined : 'It holds work that is not committed.';
  });
}

/** What the worktree's own history cannot give back. */
export async function aboutWorktreeFiles(ws: Workspace, { key, to }: ItemEdit, { removal }: GitPlanning): Promise<Warning[]> {
  const root = worktreeRootIn(key);
  if (!root || !to || root === ws.root) return [];
  const remains = `uncommitted work in ${basename(root)}`;
  return withWorkspaceAt(ws, root, async (other): Promise<Warning[]> => {
    const alive = await lastAlive(other, removal);
    const never = 'Its files were never recorded, so it gets those of its commit. Whether it held other work is unknown.';
    if (!alive) return [{ kind: 'worktree', remains, message: never }];
    const uncaptured = await uncapturedIn(other, alive.snapshot);
    if (uncaptured.length) return [{ kind: 'worktree', remains, message: `These were not captured: ${someOf(uncaptured)}.` }];
    const stale = `${basename(root)} comes back as its history last saw it. Whether it was edited after that is unknown.`;
    return !removal || alive.isFresh ? [] : [{ kind: 'worktree', remains: removal.byCall ? remains : undefined, message: stale }];
  });
}
