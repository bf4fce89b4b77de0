// Which changes of which turns count as undone once a restore is applied.
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import type { OperationMeta } from '../model/operation';
import type { Moment } from '../model/points';
import type { TurnRecord } from '../model/state';
import { sameSubset, stateOf, subsetOf, withFiles, type FileSubset } from '../model/subsets';
import type { TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { undoneAfterWrite } from '../record/reconcile';
import { readCommitHeader, sameEntry } from '../store';
import type { PlanDraft } from './draft';
import type { RestoreRequest } from './plan';

/** The subsets that turns had at time `at`, for those whose subsets an operation has changed since. */
async function undoneAt(ws: Workspace, { ledger }: History, at: number): Promise<Record<number, TurnSubset>> {
  const subsets: Record<number, TurnSubset> = {};
  for (const { commit } of (await ledger.list('operations')).filter((operation) => operation.at >= at).reverse()) {
    Object.assign(subsets, (await readCommitHeader<OperationMeta>(ws.objects, commit)).meta.undoneBefore);
  }
  return subsets;
}

/** Later turns are undone in the files that go back. Earlier ones are as they stood at that moment. */
export async function undoneAfterRestore(
  draft: PlanDraft,
  history: History,
  turns: TurnRecord[],
  moment: Moment & { at: number },
  request: RestoreRequest,
  covers: (path: string) => boolean,
): Promise<Record<number, TurnSubset>> {
  const undone: Record<number, TurnSubset> = {};
  const goesBack = (path: string): boolean => covers(path) && !draft.isBlocked(path);
  const partial =
    request.files?.length || request.except?.length || [...draft.skipped.values()].some(({ unchanged }) => !unchanged);
  const { at } = moment;
  const undoneThen = await undoneAt(draft.ws, history, at);
  for (const record of turns) {
    const isLater = record.turn >= moment.nextTurn;
    const hadEnded = (record.endedAt ?? Infinity) <= at && !('beforeStep' in request.to && request.to.turn === record.turn);
    const then = hadEnded ? undoneThen[record.turn] : undefined;
    if (!isLater && hadEnded && !then && stateOf(record.undone) === 'done') continue;
    if (isLater && !partial && record.state !== 'open') {
      if (record.files && record.undone !== 'all') undone[record.turn] = 'all';
      continue;
    }
    const changes = await changesOf(draft.ws, record);
    const files = new Map<string, FileSubset>();
    for (const change of changes) {
      const action = draft.actions.get(change.path);
      const write = action && { path: change.path, before: action.expected, after: action.result };
      if (isLater && goesBack(change.path)) files.set(change.path, true);
      else if (then && goesBack(change.path) && !(write && sameEntry(write.after, change.after)))
        files.set(change.path, subsetOf(then, change.path));
      else if (write)
        files.set(
          change.path,
          await undoneAfterWrite(draft.ws, record.turn, change, subsetOf(record.undone, change.path), write),
        );
    }
    const subsets = withFiles(record.undone, changes, files);
    if (!sameSubset(subsets, record.undone)) undone[record.turn] = subsets;
  }
  return undone;
}
