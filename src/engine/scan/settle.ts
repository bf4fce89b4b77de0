// The second half of a scan: read the files that the survey found changed, and write the folders above them.
import { childPath, isGone, isUnreadable, modeOf, onDisk, readBytes } from '../base';
import { gap, hashObject, isBlob, OTHERS, readFolder, writeFolder, type Entry, type Objects, type Snapshot } from '../store';
import type { PendingFolder } from './pending-folder';
import { clearStamp, setContent } from './stamps';

export interface SettleContext {
  root: string;
  objects: Objects;
  onRead(path: string, entry: Entry | undefined, was: Entry | undefined, bytes: number): void;
  breathe(): Promise<void> | undefined;
}

function readEntry(
  context: SettleContext,
  path: string,
  { stat, ignored }: PendingFolder['reads'][number],
  was: Entry | undefined,
): Entry | undefined {
  try {
    const bytes = readBytes(onDisk(context.root, path), stat.isSymbolicLink());
    const oid = hashObject('blob', bytes);
    if (!isBlob(was) || was.oid !== oid) context.objects.write('blob', bytes, oid);
    const entry: Entry = stat.isSymbolicLink() ? { kind: 'link', oid } : { kind: 'file', oid, mode: modeOf(stat) };
    return ignored ? { ...entry, ignored } : entry;
  } catch (error) {
    if (isGone(error)) return undefined;
    if (isUnreadable(error)) return gap('unreadable');
    throw error;
  }
}

const fieldsOf = (entry: Entry | null | undefined): string | undefined =>
  JSON.stringify(entry, entry ? Object.keys(entry).sort() : []);

export async function settle(context: SettleContext, pending: PendingFolder): Promise<Snapshot> {
  const { entries, stamps, previous } = pending;
  const before = previous && (await readFolder(context.objects, previous));
  for (const read of pending.reads) {
    const path = childPath(pending.path, read.name);
    const was = before?.get(read.name) ?? undefined;
    const entry = readEntry(context, path, read, was);
    if (entry || entries.has(OTHERS)) entries.set(read.name, entry ?? null);
    else entries.delete(read.name);
    if (isBlob(entry)) setContent(stamps.stamps, read.index, entry);
    else clearStamp(stamps.stamps, read.index);
    context.onRead(path, entry, was, read.stat.size);
    await context.objects.drain();
    await context.breathe();
  }
  for (const inner of pending.subfolders)
    entries.set(inner.name, { kind: 'folder', mode: inner.mode, ...(await settle(context, inner.pending)) });

  const isSame = ([name, entry]: [string, Entry | null]): boolean =>
    before?.get(name) === entry || fieldsOf(before?.get(name)) === fieldsOf(entry);
  const unchanged = previous && before?.size === entries.size && [...entries].every(isSame);
  const snapshot = unchanged
    ? { tree: previous.tree, ...(previous.extras && { extras: previous.extras }) }
    : writeFolder(context.objects, entries);
  if (pending.exact) stamps.content = snapshot;
  return snapshot;
}
