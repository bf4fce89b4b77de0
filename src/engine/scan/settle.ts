// The second half of a scan: read the files that the survey found changed, the large ones last, and write the folders above them.
import { childPath, onDisk } from '../base';
import {
  isBlob,
  LARGE_BYTES,
  Objects,
  OTHERS,
  readFolder,
  writeFolder,
  type Entry,
  type GapReason,
  type Snapshot,
} from '../store';
import { contentStamp } from './file-source';
import { checkCopy, LargeFiles, type LargeRead } from './large-files';
import type { PendingFolder } from './pending-folder';
import { clearStamp, setContent } from './stamps';
import { entryFor, storeFile } from './store-file';

export interface SettleContext {
  root: string;
  objects: Objects;
  large: LargeFiles;
  onRead(path: string, entry: Entry | undefined, was: Entry | undefined, bytes: number): void;
  /** The file has changed, but keeps its earlier entry. */
  onPassedOver(path: string): void;
  onChunk(path: string, bytes: number, total: number): void;
  breathe(): Promise<void> | undefined;
}

type Read = LargeRead & { folder: PendingFolder };

/** Reasons for a gap that may no longer hold at the next scan. */
const PASSING: GapReason[] = ['unreadable', 'waiting', 'unsteady', 'no-room'];

function put(context: SettleContext, { folder, name, index, path, was, stat }: Read, entry: Entry | undefined): void {
  const { entries, stamps } = folder;
  if (entry || entries.has(OTHERS)) entries.set(name, entry ?? null);
  else entries.delete(name);
  if (entry?.kind === 'gap') stamps.hasGaps = true;
  if (!entry || (entry.kind === 'gap' && PASSING.includes(entry.reason))) clearStamp(stamps.stamps, index);
  else setContent(stamps.stamps, index, entry);
  context.onRead(path, entry, was, isBlob(entry) ? stat.size : 0);
}

function passOver(context: SettleContext, { folder, name, index, path }: Read, was: Entry): void {
  folder.entries.set(name, was);
  clearStamp(folder.stamps.stamps, index);
  context.onPassedOver(path);
}

async function copy(context: SettleContext, read: Read): Promise<void> {
  const { objects, large } = context;
  const { path, was, size } = read;
  const entry = await storeFile(objects, onDisk(context.root, path), read, {
    was,
    knownChunks: large.knownChunks,
    onChunk(end, written) {
      checkCopy(objects.storeDir, large.deadlineFor(read), written);
      context.onChunk(path, end, size);
      return context.breathe();
    },
  });
  // An older copy of a database that never holds still can bring more back than a gap.
  if (entry?.kind === 'gap' && entry.reason === 'unsteady' && was?.kind === 'file') passOver(context, read, was);
  else put(context, read, entry);
  await objects.drain();
  await context.breathe();
}

/** The large ones go to `large` unread. */
async function readSmall(context: SettleContext, folder: PendingFolder, large: Read[]): Promise<void> {
  const before = folder.previous && folder.reads.length ? await readFolder(context.objects, folder.previous) : undefined;
  for (const one of folder.reads) {
    const read = { ...one, folder, path: childPath(folder.path, one.name), was: before?.get(one.name) ?? undefined };
    if (read.size > LARGE_BYTES) large.push(read);
    else await copy(context, read);
  }
  for (const inner of folder.subfolders) await readSmall(context, inner.pending, large);
}

async function readLarge(context: SettleContext, read: Read): Promise<void> {
  const { path, was, stat, ignored } = read;
  const { rules } = context.large;
  const refusal = context.large.admit(read);
  const copied = rules.copied?.get(path);
  if (refusal) put(context, read, refusal);
  else if (read.isUnchanged && isBlob(was)) put(context, read, entryFor(was.oid, stat, ignored));
  else if (copied?.stamp === contentStamp(onDisk(context.root, path))) put(context, read, entryFor(copied.oid, stat, ignored));
  else if (was?.kind === 'file' && rules.mayPassOver?.(path)) passOver(context, read, was);
  else await copy(context, read);
}

const fieldsOf = (entry: Entry | null | undefined): string | undefined =>
  JSON.stringify(entry, entry ? Object.keys(entry).sort() : []);

async function writeFolders(objects: Objects, pending: PendingFolder): Promise<Snapshot> {
  const { entries, stamps, previous } = pending;
  for (const inner of pending.subfolders)
    entries.set(inner.name, { kind: 'folder', mode: inner.mode, ...(await writeFolders(objects, inner.pending)) });
  const before = previous && (await readFolder(objects, previous));
  const isSame = ([name, entry]: [string, Entry | null]): boolean =>
    before?.get(name) === entry || fieldsOf(before?.get(name)) === fieldsOf(entry);
  const unchanged = previous && before?.size === entries.size && [...entries].every(isSame);
  const snapshot = unchanged
    ? { tree: previous.tree, ...(previous.extras && { extras: previous.extras }) }
    : writeFolder(objects, entries);
  if (pending.exact) stamps.content = snapshot;
  await objects.drain();
  return snapshot;
}

export async function settle(context: SettleContext, pending: PendingFolder): Promise<Snapshot> {
  const large: Read[] = [];
  await readSmall(context, pending, large);
  for (const read of await context.large.inOrder(large)) await readLarge(context, read);
  return writeFolders(context.objects, pending);
}
