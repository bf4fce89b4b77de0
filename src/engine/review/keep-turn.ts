import { changesOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import { sameSubset, subsetOf, withFiles, type FileSubset } from '../model/subsets';
import { transact } from '../model/transaction';
import type { Change, TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';
import type { Selection } from '../undo/plan';
import { Selector } from '../undo/selection';

/** Records changes as reviewed. They stay undoable. */
export function setKept(ws: Workspace, turn: number, selection: Selection, kept = true): Promise<void> {
  return transact(ws, async (tx) => {
    const record = await tx.ledger.turn(turn);
    const changes = await changesOf(ws, record);
    const selected = await new Selector(ws, selection).select(turn, changes, record.kept, kept);
    const files = new Map(selected.map(({ change, to }) => [change.path, to]));
    let subsets = withFiles(record.kept, changes, files);
    if (record.state === 'open') {
      // What the turn does next has not been reviewed, so only the hunks it has now count.
      const byHunk = async (change: Change): Promise<[string, FileSubset]> => {
        const [subset, hunks] = [subsetOf(subsets, change.path), await getHunks(ws, turn, change)];
        return [
          change.path,
          subset === true && hunks.length ? Object.fromEntries(hunks.map(({ id }) => [id, true as const])) : subset,
        ];
      };
      subsets = Object.fromEntries((await Promise.all(changes.map(byHunk))).filter(([, subset]) => subset)) as TurnSubset;
    }
    if (!sameSubset(subsets, record.kept)) await tx.ledger.putTurn({ ...record, kept: subsets });
  });
}
