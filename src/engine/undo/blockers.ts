// Who is in the way of a conflict.
import { textsOf } from '../model/entries';
import { versionOf } from '../model/hunks';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Entry } from '../store';
import { countLines } from '../text/hunks';
import { merge } from '../text/merge';
import { touchFinder, type LaterChange, type Touches } from './later-changes';
import type { Conflict, Region } from './plan';

/** What is left of a later turn's change: from `found` to `left`. */
interface Later {
  turn: number;
  found?: Entry;
  left?: Entry;
}

/** A version of the file in a trial: its entry or its merged text. */
type Trial = { entry?: Entry; text?: Buffer } | 'conflict';

const MOST_EXAMINED = 40;

async function tryMerge(
  ws: Workspace,
  path: string,
  from: Trial,
  base: Entry | undefined,
  wanted: Entry | undefined,
): Promise<Trial> {
  if (from === 'conflict') return from;
  const baseText = from.text && (await textsOf(ws, base));
  if (from.text ? base && baseText?.[0].equals(from.text) : sameEntry(from.entry, base) || sameEntry(from.entry, wanted))
    return { entry: wanted };
  const texts = base && wanted && (from.text ?? from.entry) && (await textsOf(ws, base, from.entry, wanted));
  const merged = texts && merge({ path, base: texts[0], ours: from.text ?? texts[1], theirs: texts[2] });
  return merged && merged.kind !== 'conflict' ? { text: merged.bytes } : 'conflict';
}

/** The fewest turns whose undo clears the conflict. Nothing where none would, or where there are too many to try. */
async function fewestThatClear(ws: Workspace, conflict: Conflict, changes: LaterChange[]): Promise<number[] | undefined> {
  if (!changes.length || changes.length > MOST_EXAMINED) return undefined;
  const later: Later[] = [];
  for (const {
    record: { turn },
    change,
    undone,
    endsHere,
  } of changes)
    later.push({ turn, found: change.before, left: endsHere ? (await versionOf(ws, turn, change, undone)).entry : undefined });
  const clears = async (undone: Later[]): Promise<boolean> => {
    let trial: Trial = { entry: conflict.current };
    for (const { found, left } of undone) trial = await tryMerge(ws, conflict.path, trial, left, found);
    return (await tryMerge(ws, conflict.path, trial, conflict.base, conflict.wanted)) !== 'conflict';
  };
  if (!(await clears(later))) return undefined;
  let needed = later;
  for (const candidate of later) {
    const without = needed.filter((other) => other !== candidate);
    if (without.length && (await clears(without))) needed = without;
  }
  return needed.map(({ turn }) => turn);
}

const inOrder = (turns: number[]): number[] => [...new Set(turns)].sort((a, b) => a - b);

/** Fills in everyone in the way, for the conflict and for each of `regions`. */
export async function findBlockers(ws: Workspace, conflict: Conflict, regions: Region[], later: LaterChange[]): Promise<void> {
  const needed = await fewestThatClear(ws, conflict, later);
  const touchesOf = await touchFinder(ws, conflict, later);
  const turnsOf = ({ hunks }: Touches): number[] => Array.from(hunks.keys(), ({ record }) => record.turn);
  for (const region of regions) {
    const [on, beside] = [0, 1].map((reach) => touchesOf(region.base ?? [0, Infinity], reach)) as [Touches, Touches];
    const isOn = on.outside || on.hunks.size > 0;
    const touching = isOn ? [...turnsOf(on), ...turnsOf(beside).filter((turn) => needed?.includes(turn))] : turnsOf(beside);
    const all = later.map(({ record }) => record.turn);
    region.turns = inOrder(region.wholeFile ? (needed ?? all) : touching.length ? touching : (needed ?? []));
    // An earlier undo also changes lines between two turns, so only what no turn's undo clears is someone else's.
    const isOutside = region.wholeFile ? all.length <= MOST_EXAMINED : (isOn ? on : beside).outside;
    if (!needed && (isOutside || !region.turns.length)) region.person = true;
  }
  const texts = await textsOf(ws, conflict.base, conflict.current);
  const counts = texts && countLines(...texts);
  conflict.laterLines = counts && counts.added + counts.deleted;
  conflict.turns = inOrder(needed ?? regions.flatMap(({ turns }) => turns));
}
