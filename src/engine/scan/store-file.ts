// Copies one file into the store.
import { createHash } from 'node:crypto';
import type { Stats } from 'node:fs';
import { isGone, isUnreadable, MB, modeOf, readBytes } from '../base';
import {
  gap,
  hashObject,
  isBlob,
  isLarge,
  LARGE_BYTES,
  Objects,
  readWholeSource,
  storeChunks,
  type BlobEntry,
  type ByteSource,
  type Entry,
  type GapEntry,
  type GapReason,
  type Oid,
} from '../store';
import { hasSqliteHeader, openFile, type FileSource } from './file-source';

const MOST_READS = 4;
/** Reading a database again is not worth more of an agent's time. */
const REREAD_FOR_MS = 1500;

/** Ends the copy of a large file, which then is a gap of that reason. */
export class CopyStopped extends Error {
  constructor(readonly reason: GapReason) {
    super(reason);
  }
}

export interface CopyOptions {
  /** What the previous snapshot holds at the path. */
  was?: Entry;
  /** The chunks that the store is sure to have. */
  knownChunks(): Promise<Set<Oid>>;
  /** May throw `CopyStopped`. */
  onChunk(end: number, written: number): Promise<void> | undefined;
}

/** A gap for a file, with what it takes to tell later whether the file changed. */
export function stampedGap(reason: GapReason, stat: Stats): GapEntry {
  return { kind: 'gap', reason, stamp: `${stat.size} ${stat.mtimeMs}` };
}

/** Zero where the gap has no stamp. */
export const gapSize = ({ stamp = '' }: GapEntry): number => parseInt(stamp, 10) || 0;

/** A store of format 1 holds a large file as one blob. While that is its content, it keeps that id. */
export function holdsBlob(source: ByteSource, oid: Oid): boolean {
  const hash = createHash('sha1').update(`blob ${source.size}\0`);
  const piece = Buffer.allocUnsafe(MB);
  for (let at = 0; at < source.size; at += MB) hash.update(piece.subarray(0, source.read(piece, at)));
  return hash.digest('hex') === oid;
}

function storeBytes(objects: Objects, bytes: Buffer, was: Entry | undefined): Oid {
  const oid = hashObject('blob', bytes);
  return isBlob(was) && was.oid === oid ? oid : objects.write('blob', bytes, oid);
}

async function storeSource(objects: Objects, source: FileSource, options: CopyOptions): Promise<Oid | undefined> {
  const { was } = options;
  if (source.size <= LARGE_BYTES) {
    const bytes = readWholeSource(source);
    return source.isTorn() ? undefined : storeBytes(objects, bytes, was);
  }
  const isOldBlob = was?.kind === 'file' && !isLarge(was.oid) && holdsBlob(source, was.oid);
  const oid = isOldBlob ? was.oid : await storeChunks(objects, source, await options.knownChunks(), options.onChunk);
  return source.isTorn() ? undefined : oid;
}

async function storeContent(objects: Objects, file: string | Buffer, stat: Stats, options: CopyOptions): Promise<Oid> {
  if (stat.isSymbolicLink() || stat.size <= LARGE_BYTES) {
    const bytes = readBytes(file, stat.isSymbolicLink());
    if (stat.isSymbolicLink() || !hasSqliteHeader(bytes)) return storeBytes(objects, bytes, options.was);
  }
  const until = Date.now() + REREAD_FOR_MS;
  for (let reads = 1; ; reads++) {
    const source = openFile(file);
    const oid = await storeSource(objects, source, options).finally(() => source.close());
    if (oid) return oid;
    if (reads >= MOST_READS * (source.size > LARGE_BYTES ? 1 : 10) || (reads > 1 && Date.now() > until))
      throw new CopyStopped('unsteady');
  }
}

/** Nothing where the file is gone. */
export async function storeFile(
  objects: Objects,
  file: string | Buffer,
  { stat, ignored }: { stat: Stats; ignored?: boolean },
  options: CopyOptions,
): Promise<Entry | undefined> {
  try {
    return entryFor(await storeContent(objects, file, stat, options), stat, ignored);
  } catch (error) {
    if (error instanceof CopyStopped) return stampedGap(error.reason, stat);
    if (isGone(error)) return undefined;
    if (isUnreadable(error)) return gap('unreadable');
    throw error;
  }
}

export function entryFor(oid: Oid, stat: Stats, ignored: boolean | undefined): BlobEntry {
  const entry: BlobEntry = stat.isSymbolicLink() ? { kind: 'link', oid } : { kind: 'file', oid, mode: modeOf(stat) };
  return ignored ? { ...entry, ignored } : entry;
}

/** For `CopyOptions`: the chunks of these large files, read when first needed. */
export function chunksOfAll(objects: Objects, files: () => Promise<Oid[]>): () => Promise<Set<Oid>> {
  let known: Promise<Set<Oid>> | undefined;
  const read = async (): Promise<Set<Oid>> => {
    const lists = await Promise.all((await files()).filter(isLarge).map((oid) => objects.chunksOf(oid)));
    return new Set(lists.flat().map(({ oid }) => oid));
  };
  return () => (known ??= read());
}
