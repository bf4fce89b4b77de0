// A file's content in the store, piece by piece, so that memory does not grow with its size.
import { closeSync, fsync, openSync, rmSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { damaged, refusalError } from '../base/errors';
import { MB } from '../base/settings';
import { byteSize } from '../base/words';
import { cutChunks, isLarge, largeSize, objectOf, treeOfChunks, type ByteSource, type Chunk } from './chunks';
import type { Entry, Oid } from './entry';
import { Objects } from './objects';
import { hashObject } from './pack';

const LARGEST_SINGLE_BYTES = 100 * MB;

/** One piece for all but a large file. Each is checked against its id. */
export async function* piecesOf(objects: Objects, oid: Oid): AsyncGenerator<Buffer> {
  if (isLarge(oid)) return yield* objects.readChunks(await objects.chunksOf(oid));
  const bytes = await objects.read(oid);
  if (hashObject('blob', bytes) !== oid) throw damaged(`object ${oid} does not hold what it should`);
  yield bytes;
}

/** Creates a file, never through a link, that only its owner can read. */
export async function writeContent(objects: Objects, oid: Oid, file: string | Buffer, { flush = true } = {}): Promise<void> {
  const descriptor = openSync(file, 'wx', 0o600);
  try {
    for await (const piece of piecesOf(objects, oid)) writeFileSync(descriptor, piece);
    if (flush) await promisify(fsync)(descriptor);
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

/** From one store to another, where it keeps its id. */
export async function copyContent(from: Objects, to: Objects, oid: Oid): Promise<void> {
  if (!isLarge(oid)) return void to.writeWhole('blob', await from.read(oid), oid);
  for await (const piece of piecesOf(from, oid)) {
    to.chunks.add(hashObject('blob', piece), piece);
    await to.drain();
  }
  to.write('tree', await from.read(objectOf(oid)));
}

/** A change to a file holds few chunks that the store lacks. `known` are those that it has, and gains the new ones. */
export async function storeChunks(
  objects: Objects,
  source: ByteSource,
  known: Set<Oid>,
  onChunk: (end: number, written: number) => Promise<void> | undefined,
): Promise<Oid> {
  const chunks: Chunk[] = [];
  let written = 0;
  for (const { oid, end, bytes } of cutChunks(source)) {
    chunks.push({ oid, end });
    if (!known.has(oid)) objects.chunks.add(oid, bytes);
    written += known.has(oid) ? 0 : bytes.length;
    known.add(oid);
    await objects.drain();
    await onChunk(end, written);
  }
  const { bytes, id } = treeOfChunks(chunks);
  objects.write('tree', bytes);
  return id;
}

/** For where git itself must see the file, as for a patch: a large one is stored once more, as a single blob. */
export async function asSingleBlob(objects: Objects, entry: Entry | undefined): Promise<Entry | undefined> {
  if (entry?.kind !== 'file' || !isLarge(entry.oid)) return entry;
  const size = largeSize(entry.oid) ?? 0;
  if (size > LARGEST_SINGLE_BYTES)
    throw refusalError('too-large', `A file of ${byteSize(size)} is too large for a patch.`, 'Export a commit instead.');
  return { ...entry, oid: objects.writeWhole('blob', await objects.read(entry.oid)) };
}
