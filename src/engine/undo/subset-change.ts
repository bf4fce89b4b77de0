// A plan holds how it changes each turn's marks, not what they become, so that plans made side by side add up.
import { changesOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import type { TurnRecord } from '../model/state';
import { markOf, sameMarks, SURE_PART, withFiles, withHunks, type FileMark } from '../model/subsets';
import type { Change, TurnMarks } from '../model/turn';
import type { Workspace } from '../model/workspace';

export interface MarkChange {
  from: TurnMarks;
  to: TurnMarks;
}

async function fileMarkAfter(
  ws: Workspace,
  turn: number,
  change: Change,
  now: FileMark,
  from: FileMark,
  to: FileMark,
): Promise<FileMark> {
  if (sameMarks(now, from) || from === true || to === true) return to;
  const hunks = await getHunks(ws, turn, change);
  const marks = withHunks(change, hunks, withHunks(change, hunks, now, from ?? {}, false), to ?? {}, true);
  if (marks === true || from?.[SURE_PART] === to?.[SURE_PART]) return marks;
  const others = Object.entries(marks ?? {}).filter(([id]) => id !== SURE_PART);
  const all = to?.[SURE_PART] ? [...others, [SURE_PART, true] as const] : others;
  return all.length ? Object.fromEntries(all) : undefined;
}

/** The turn's present marks with that change made in them. */
export async function marksAfterChange(ws: Workspace, record: TurnRecord, { from, to }: MarkChange): Promise<TurnMarks> {
  if (sameMarks(record.undone, from)) return to;
  const changes = await changesOf(ws, record);
  const files = new Map<string, FileMark>();
  for (const change of changes) {
    const [now, was, wanted] = [record.undone, from, to].map((marks) => markOf(marks, change.path));
    if (!sameMarks(was, wanted)) files.set(change.path, await fileMarkAfter(ws, record.turn, change, now, was, wanted));
  }
  return withFiles(record.undone, changes, files);
}
