// What later turns did to a file, and which of it lies on some lines of an earlier version.
import { changeAt } from '../model/changes';
import { textsOf } from '../model/entries';
import { placeEdits } from '../model/hunks';
import type { TurnRecord } from '../model/state';
import { subsetOf, type FileSubset } from '../model/subsets';
import type { Change } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Entry } from '../store';
import { alignLines, type LineChange } from '../text/form/align';
import type { EditRange } from '../text/hunks';
import { splitLines } from '../text/lines';
import { carryRange, meet } from '../text/ranges';
import type { LineRange } from '../text/types';
import type { Conflict } from './plan';

export interface LaterChange {
  record: TurnRecord;
  change: Change;
  /** What of it is undone, or is drafted to be. */
  undone: FileSubset;
  /** The file is at `change.path` afterwards, and was not renamed away by it. */
  endsHere: boolean;
}

/** Newest first, following the file back through renames. */
export async function laterChanges(
  ws: Workspace,
  start: string,
  turns: TurnRecord[],
  drafted: (record: TurnRecord, path: string) => FileSubset,
): Promise<LaterChange[]> {
  const found: LaterChange[] = [];
  let path = start;
  for (const record of turns.toReversed()) {
    if (record.undone === 'all') continue;
    const change = await changeAt(ws, record, path);
    const undone = change && (drafted(record, change.path) ?? subsetOf(record.undone, change.path));
    if (!change || undone === true) continue;
    found.push({ record, change, undone, endsHere: change.path === path });
    path = change.from ?? path;
  }
  return found;
}

/** Who changed some lines. */
export interface Touches {
  /** The ids of the hunks that still stand. */
  hunks: Map<LaterChange, Set<string>>;
  /** So did someone between the turns. */
  outside: boolean;
}

/** Gives, for lines of the conflict's base and a reach as in `carryRange`, who changed them since. Formatting does not count. */
export async function touchFinder(
  ws: Workspace,
  conflict: Conflict,
  later: LaterChange[],
): Promise<(lines: LineRange, reach: number) => Touches> {
  const steps: { changes: LineChange[]; by?: LaterChange; edits: EditRange[] }[] = [];
  const linesOf = async (entry: Entry | undefined): Promise<string[]> =>
    splitLines((await textsOf(ws, entry))?.[0] ?? Buffer.alloc(0));
  let at = { entry: conflict.base, lines: await linesOf(conflict.base) };
  const stepTo = async (entry: Entry | undefined, by?: LaterChange): Promise<void> => {
    if (sameEntry(at.entry, entry)) return;
    const lines = await linesOf(entry);
    steps.push({
      changes: alignLines(conflict.path, at.lines, lines),
      by,
      edits: by ? await placeEdits(ws, by.record.turn, by.change, true) : [],
    });
    at = { entry, lines };
  };
  for (const by of later.toReversed()) {
    await stepTo(by.change.before);
    await stepTo(by.change.after, by);
  }
  await stepTo(conflict.current);
  return (lines, reach) => {
    const touches: Touches = { hunks: new Map(), outside: false };
    for (const { changes, by, edits } of steps) {
      const { range, touching } = carryRange(lines, changes, reach);
      const real = touching.filter(({ reformatted }) => !reformatted);
      const isStanding = (id: string): boolean => by?.undone !== true && by?.undone?.[id] !== true;
      const ids = edits.filter(({ id, range }) => isStanding(id) && real.some(({ aStart, aEnd }) => meet(range, [aStart, aEnd])));
      if (by && ids.length) touches.hunks.set(by, new Set(ids.map(({ id }) => id)));
      touches.outside ||= !by && real.length > 0;
      lines = range;
    }
    return touches;
  };
}
