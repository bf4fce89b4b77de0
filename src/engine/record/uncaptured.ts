// What a turn did where the snapshots do not reach, as far as it can be known.
import { childPath, onDisk, statOf, withinAny } from '../base';
import { readChain } from '../model/chain';
import type { OpenTurn, RunningCall } from '../model/state';
import type { Transaction } from '../model/transaction';
import type { Work } from '../model/work';
import type { Workspace } from '../model/workspace';
import type { Write } from '../model/write';
import { diffSnapshots, EMPTY_SNAPSHOT, lookUp, type GapEntry, type Snapshot } from '../store';

function stampOnDisk(root: string, path: string): string | undefined {
  const stat = statOf(onDisk(root, path));
  return typeof stat === 'object' ? `${stat.size} ${stat.ctimeMs}` : stat;
}

/** The paths that a call names and that are not captured, each as it is now. A command's build output and logs are of no interest. */
export async function uncapturedTargets({ ws, latest }: Transaction, call: RunningCall): Promise<RunningCall['uncaptured']> {
  const targets: NonNullable<RunningCall['uncaptured']> = [];
  for (const path of [...call.paths, ...(call.targets ?? [])]) {
    const entry = await lookUp(ws.objects, latest, path);
    if (entry?.kind !== 'gap' || entry.stamp || ['edits-only', 'worktree'].includes(entry.reason)) continue;
    if (call.kind === 'edit' || entry.reason !== 'generated')
      targets.push({ path, reason: entry.reason, stamp: stampOnDisk(ws.root, path) });
  }
  return targets.length ? targets : undefined;
}

/** A write for each of those paths that has changed since, unless `writes` show it already. */
export function changedTargets({ ws, state }: Transaction, writes: Write[]): Write[] {
  const calls = state.open.flatMap(({ record, calls }) => calls.map((call) => ({ turn: record.turn, call })));
  return calls.flatMap(({ turn, call }) =>
    (call.end?.how === 'refused' ? [] : (call.uncaptured ?? [])).flatMap((target): Write[] => {
      const { path, reason, stamp: was } = target;
      const stamp = (target.stamp = stampOnDisk(ws.root, path));
      if (stamp === was || withinAny(writes.map((write) => write.path))(path)) return [];
      const gapWith = (stamp: string | undefined): GapEntry | undefined => (stamp ? { kind: 'gap', reason, stamp } : undefined);
      return [{ path, before: gapWith(was), after: gapWith(stamp), by: [turn], named: true }];
    }),
  );
}

/**
 * A folder can pass its limit in one step and be deleted, or shrink, in a later one. Snapshots report nothing below a gap,
 * so this gives the writes from the folder as the turn last saw it to what is there in `tx.latest`.
 */
export async function writesAcrossGaps(tx: Transaction, { record }: OpenTurn, work: Work, writes: Write[]): Promise<Write[]> {
  const found: Write[] = [];
  for (const { path, before, after, by } of writes) {
    if (before?.kind !== 'gap' || after?.kind === 'gap' || !by.includes(record.turn)) continue;
    const own = work.changes.find((change) => change.path === path);
    if (own?.after?.kind !== 'gap' || own.before?.kind === 'gap') continue;
    const commits = await readChain(tx.ws.objects, record.tip);
    const then = await latestContent(tx.ws, commits.map(({ snapshot }) => snapshot).reverse(), path);
    for (const inner of await diffSnapshots(tx.ws.objects, then, await latestContent(tx.ws, [tx.latest], path)))
      found.push({ ...inner, path: childPath(path, inner.path), by: [record.turn], doubt: inner.after && 'unseen' });
  }
  return found;
}

async function latestContent(ws: Workspace, newestFirst: Snapshot[], path: string): Promise<Snapshot> {
  for (const snapshot of newestFirst) {
    const entry = await lookUp(ws.objects, snapshot, path);
    if (entry?.kind !== 'gap') return entry?.kind === 'folder' ? entry : EMPTY_SNAPSHOT;
  }
  return EMPTY_SNAPSHOT;
}
