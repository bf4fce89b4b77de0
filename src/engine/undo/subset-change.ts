// A plan holds how it changes each turn's subsets, not what they become, so that plans made side by side add up.
import { changesOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import type { TurnRecord } from '../model/state';
import { sameSubset, subsetOf, SURE_PART, withFiles, withHunks, type FileSubset } from '../model/subsets';
import type { Change, TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';

export interface SubsetChange {
  from: TurnSubset;
  to: TurnSubset;
}

async function fileSubsetAfter(
  ws: Workspace,
  turn: number,
  change: Change,
  now: FileSubset,
  from: FileSubset,
  to: FileSubset,
): Promise<FileSubset> {
  if (sameSubset(now, from) || from === true || to === true) return to;
  const hunks = await getHunks(ws, turn, change);
  const subsets = withHunks(change, hunks, withHunks(change, hunks, now, from ?? {}, false), to ?? {}, true);
  if (subsets === true || from?.[SURE_PART] === to?.[SURE_PART]) return subsets;
  const others = Object.entries(subsets ?? {}).filter(([id]) => id !== SURE_PART);
  const all = to?.[SURE_PART] ? [...others, [SURE_PART, true] as const] : others;
  return all.length ? Object.fromEntries(all) : undefined;
}

/** The turn's present subsets with that change made in them. */
export async function undoneAfterChange(ws: Workspace, record: TurnRecord, { from, to }: SubsetChange): Promise<TurnSubset> {
  if (sameSubset(record.undone, from)) return to;
  const changes = await changesOf(ws, record);
  const files = new Map<string, FileSubset>();
  for (const change of changes) {
    const [now, was, wanted] = [record.undone, from, to].map((subsets) => subsetOf(subsets, change.path));
    if (!sameSubset(was, wanted)) files.set(change.path, await fileSubsetAfter(ws, record.turn, change, now, was, wanted));
  }
  return withFiles(record.undone, changes, files);
}
