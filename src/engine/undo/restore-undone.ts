// Which changes of which turns count as undone once a restore is applied.
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import type { OperationMeta } from '../model/operation';
import type { Moment } from '../model/points';
import type { TurnRecord } from '../model/state';
import { markOf, sameMarks, stateOf, withFiles, type FileMark } from '../model/subsets';
import type { TurnMarks } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { markAfter } from '../record/reconcile';
import { readCommitHeader } from '../store/commits';
import { sameEntry } from '../store/entry';
import type { Draft } from './draft';
import type { RestoreRequest } from './plan';

/** The marks that turns had at time `at`, for those whose marks an operation has changed since. */
async function marksAt(ws: Workspace, { ledger }: History, at: number): Promise<Record<number, TurnMarks>> {
  const marks: Record<number, TurnMarks> = {};
  for (const { commit } of (await ledger.list('operations')).filter((operation) => operation.at >= at).reverse()) {
    Object.assign(marks, (await readCommitHeader<OperationMeta>(ws.objects, commit)).meta.undoneBefore);
  }
  return marks;
}

/** Later turns are undone in the files that go back. Earlier ones are as they stood at that moment. */
export async function marksAfter(
  draft: Draft,
  history: History,
  turns: TurnRecord[],
  moment: Moment & { at: number },
  request: RestoreRequest,
  covers: (path: string) => boolean,
): Promise<Record<number, TurnMarks>> {
  const undone: Record<number, TurnMarks> = {};
  const goesBack = (path: string): boolean => covers(path) && !draft.isBlocked(path);
  const partial =
    request.files?.length || request.except?.length || [...draft.skipped.values()].some(({ unchanged }) => !unchanged);
  const { at } = moment;
  const earlierMarks = await marksAt(draft.ws, history, at);
  for (const record of turns) {
    const isLater = record.turn >= moment.nextTurn;
    const hadEnded = (record.endedAt ?? Infinity) <= at && !('beforeStep' in request.to && request.to.turn === record.turn);
    const then = hadEnded ? earlierMarks[record.turn] : undefined;
    if (!isLater && hadEnded && !then && stateOf(record.undone) === 'done') continue;
    if (isLater && !partial && record.state !== 'open') {
      if (record.files && record.undone !== 'all') undone[record.turn] = 'all';
      continue;
    }
    const changes = await changesOf(draft.ws, record);
    const files = new Map<string, FileMark>();
    for (const change of changes) {
      const action = draft.actions.get(change.path);
      const move = action && { path: change.path, before: action.expected, after: action.result };
      if (isLater && goesBack(change.path)) files.set(change.path, true);
      else if (then && goesBack(change.path) && !(move && sameEntry(move.after, change.after)))
        files.set(change.path, markOf(then, change.path));
      else if (move)
        files.set(change.path, await markAfter(draft.ws, record.turn, change, markOf(record.undone, change.path), move));
    }
    const marks = withFiles(record.undone, changes, files);
    if (!sameMarks(marks, record.undone)) undone[record.turn] = marks;
  }
  return undone;
}
