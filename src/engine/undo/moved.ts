// `mv node_modules x` reads as a gap that went and a folder that came. Undo cannot write the gap, so removing the folder
// would leave neither. The disk tells such a move from new files: what was moved is older than the turn.
import { ancestorsOf, nameOf, onDisk, shellWord, statOf } from '../base';
import { renamesIn } from '../model/measure';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import type { Workspace } from '../model/workspace';
import type { GapReason, PathChange } from '../store';
import type { PlanDraft } from './draft';

export interface Moved {
  /** The paths not captured that it may have come from. */
  from: string[];
  to: string;
}

/** Gaps that stand for something that was seen on disk. */
const SEEN: GapReason[] = ['generated', 'over-budget', 'excluded', 'too-large', 'unreadable'];
/** File systems stamp by a coarse clock. */
const TICK_MS = 20;
/** A detected turn opens some time after its first write. */
const DETECTION_LAG_MS = 30_000;

export const ONLY_COPY = 'it may be the only copy of something not captured';

/** A time before the turn's first write. */
export function startOf({ startedAt, source }: TurnRecord): number {
  return startedAt - (source === 'detected' || source === 'git' ? DETECTION_LAG_MS : 0);
}

/** What `changes`, all made after `since`, seem to have moved out of a path that is not captured. */
export async function findMoved(ws: Workspace, changes: PathChange[], since: number): Promise<Moved[]> {
  const stat = (path: string): ReturnType<typeof statOf> => statOf(onDisk(ws.root, path));
  const gone = changes
    .filter(({ path, before, after }) => before?.kind === 'gap' && SEEN.includes(before.reason) && !after && !stat(path))
    .map(({ path }) => path);
  // With outside files switched off, a move from beyond the workspace leaves no other trace.
  if (!gone.length && ws.settings.outsideFiles) return [];

  const isOlder = (path: string): boolean => {
    const found = stat(path);
    return typeof found === 'object' && (found.birthtimeMs || (gone.length ? found.mtimeMs : Infinity)) < since - TICK_MS;
  };
  const arrived = changes.filter(({ path, before, after }) => !before && after?.kind !== 'gap' && isOlder(path));
  const paths = new Set(arrived.map(({ path }) => path));
  const topOf = (path: string): string => ancestorsOf(path).findLast((folder) => paths.has(folder)) ?? path;
  // A folder of source that was renamed with a cache inside is no such move: its files are accounted for.
  const renames = await renamesIn(ws, changes);
  const deleted = new Set(changes.flatMap(({ before, after }) => (before?.kind === 'file' && !after ? [before.oid] : [])));
  const unexplained = new Map<string, number>();
  for (const { path, after } of arrived) {
    if (after?.kind !== 'file') continue;
    const isExplained = renames.has(path) || deleted.has(after.oid);
    unexplained.set(topOf(path), (unexplained.get(topOf(path)) ?? 0) + (isExplained ? -1 : 1));
  }
  return [...unexplained]
    .filter(([, majority]) => majority > 0)
    .map(([to]) => {
      const namesakes = gone.filter((path) => nameOf(path) === nameOf(to));
      return { from: namesakes.length ? namesakes : gone, to };
    });
}

/** Lists them as skipped, and says how to move them back. */
export function leaveMoved(draft: PlanDraft, moved: Moved[]): Warning[] {
  return moved.map(({ from, to }) => {
    const source = from.length === 1 && moved.length === 1 ? from[0] : undefined;
    const command = source && `mv ${shellWord(to)} ${shellWord(source)}`;
    draft.skipped.set(to, { reason: ONLY_COPY, command });
    const message = `${to} seems to be ${source ?? 'something not captured'}, moved. Unturn cannot move it back, so it stays.`;
    return { kind: 'moved', message, command };
  });
}
