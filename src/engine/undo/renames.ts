import { snapshotOf } from '../model/chain';
import { changeAt } from '../model/changes';
import { readToPair } from '../model/entries';
import type { TurnRecord } from '../model/state';
import { diffSnapshots, type Entry, type FileEntry, type Oid } from '../store';
import { pairRenames } from '../text';
import type { PlanDraft } from './draft';

/** Finds where the files that `commit` held have gone since. The work is done once, and only if a file is missing. */
export function renameFinder(
  draft: PlanDraft,
  commit: Oid,
  laterTurns: () => Promise<TurnRecord[]>,
): (path: string) => Promise<string | undefined> {
  const { ws } = draft;
  const isFile = (entry: Entry | undefined): entry is FileEntry => entry?.kind === 'file';
  const isVacant = (entry: Entry | undefined): boolean => !entry || entry.kind === 'folder';
  let bySimilarity: Promise<Map<string, string>> | undefined;

  const pairAll = async (): Promise<Map<string, string>> => {
    const differences = await diffSnapshots(ws.objects, await snapshotOf(ws, commit), draft.latest);
    const removed = differences.flatMap(({ path, before, after }) =>
      isFile(before) && isVacant(after) ? [{ path, oid: before.oid }] : [],
    );
    const added = differences.flatMap(({ path, before, after }) =>
      isFile(after) && isVacant(before) ? [{ path, oid: after.oid }] : [],
    );
    const pairs = await pairRenames(removed, added, readToPair(ws));
    return new Map(pairs.map(([from, to]) => [from.path, to.path]));
  };

  /** Turn by turn, a file can be followed even when little of it is left. */
  const throughTurns = async (start: string): Promise<string> => {
    let path = start;
    for (const record of await laterTurns()) {
      if (record.undone !== 'all') path = (await changeAt(ws, record, path))?.path ?? path;
    }
    return path;
  };

  return async (path) => {
    const followed = await throughTurns(path);
    if (followed !== path && isFile(await draft.current(followed))) return followed;
    const paired = (await (bySimilarity ??= pairAll())).get(path);
    return paired && isFile(await draft.current(paired)) ? paired : undefined;
  };
}
