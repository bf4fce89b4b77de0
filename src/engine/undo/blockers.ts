// Which later turns are in the way of a conflict.
import { changeAt } from '../model/changes';
import { textsOf } from '../model/entries';
import { versionOf } from '../model/hunks';
import type { TurnRecord } from '../model/state';
import { subsetOf } from '../model/subsets';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Entry } from '../store';
import { merge } from '../text';
import type { Conflict } from './plan';

interface Later {
  turn: number;
  /** What is left of its change: from `found` to `left`. */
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

/** Newest first, following the file back through renames. */
async function laterChanges(ws: Workspace, conflict: Conflict, turns: TurnRecord[]): Promise<Later[]> {
  const found: Later[] = [];
  let path = conflict.path;
  for (const record of turns.toReversed()) {
    if (record.undone === 'all') continue;
    const change = await changeAt(ws, record, path);
    const subset = change && subsetOf(record.undone, change.path);
    if (!change || subset === true) continue;
    const left = change.path === path ? (await versionOf(ws, record.turn, change, subset)).entry : undefined;
    found.push({ turn: record.turn, found: change.before, left });
    path = change.from ?? path;
  }
  return found;
}

/** The fewest of `turns` whose undo clears the conflict. Where none would, those that wrote over the same lines. */
export async function turnsInTheWay(ws: Workspace, conflict: Conflict, turns: TurnRecord[]): Promise<number[]> {
  const later = await laterChanges(ws, conflict, turns);
  const conflictsOn = async (entry: Entry | undefined): Promise<boolean> =>
    (await tryMerge(ws, conflict.path, { entry }, conflict.base, conflict.wanted)) === 'conflict';
  const clears = async (undone: Later[]): Promise<boolean> => {
    let trial: Trial = { entry: conflict.current };
    for (const { found, left } of undone) trial = await tryMerge(ws, conflict.path, trial, left, found);
    return (await tryMerge(ws, conflict.path, trial, conflict.base, conflict.wanted)) !== 'conflict';
  };
  let needed: Later[] = [];
  if (later.length <= MOST_EXAMINED && (await clears(later))) {
    needed = later;
    for (const candidate of later) {
      const without = needed.filter((other) => other !== candidate);
      if (without.length && (await clears(without))) needed = without;
    }
  } else
    for (const candidate of later)
      if ((await conflictsOn(candidate.left)) && !(await conflictsOn(candidate.found))) needed.push(candidate);
  return needed.map(({ turn }) => turn).sort((a, b) => a - b);
}
