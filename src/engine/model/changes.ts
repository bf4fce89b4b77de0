// A turn's changes as people see them.
import { measuredWorkOf, workOf } from './chain';
import { visibleChanges } from './measure';
import type { TurnRecord } from './state';
import type { Change } from './turn';
import type { Work } from './work';
import type { Workspace } from './workspace';

export async function changesOf(ws: Workspace, record: TurnRecord): Promise<Change[]> {
  return visibleChanges((await measuredWorkOf(ws, record.tip)).changes);
}

/** Both ends of a rename. */
export const pathsOf = (change: Pick<Change, 'path' | 'from'>): string[] =>
  change.from ? [change.path, change.from] : [change.path];

const indexes = new WeakMap<Work, Map<string, Change>>();

/** The turn's change of a path, at either end of a rename. Asking for each of many paths costs no more than listing them. */
export async function changeAt(ws: Workspace, record: TurnRecord, path: string): Promise<Change | undefined> {
  if (record.paths?.includes(path) === false) return undefined;
  const work = await workOf(ws.objects, record.tip);
  if (!indexes.has(work)) {
    const changes = await changesOf(ws, record);
    indexes.set(work, new Map(changes.flatMap((change) => pathsOf(change).map((end) => [end, change]))));
  }
  return indexes.get(work)?.get(path);
}
