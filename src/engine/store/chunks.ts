// A large file is stored as a tree of chunks. They are cut where the content says so, which lets an insertion change only
// the chunks around it. The same bytes must always give the same id, so nothing about the cutting may change in this format.
import { createHash } from 'node:crypto';
import { MB } from '../base/settings';
import type { Oid } from './entry';
import { hashObject } from './pack';
import { BLOB_MODE, encodeTree, type TreeItem } from './trees';

/** A file of more bytes is large. */
export const LARGE_BYTES = 5 * MB;
const CHUNK_SUFFIX = '.chunk';

const SHORTEST = 160 * 1024;
const LONGEST = 512 * 1024;
const WINDOW_BYTES = 4 * MB;
let gears: Int32Array | undefined;

/** Bytes that can be read piece by piece. `read` fills less than `into` only at their end. */
export interface ByteSource {
  size: number;
  read(into: Buffer, position: number): number;
}

export interface Chunk {
  oid: Oid;
  /** The position in the file after its last byte. */
  end: number;
}

/** A large file's id is that of its tree of chunks, a dash and its size. Nothing for any other id. */
export function largeSize(oid: Oid): number | undefined {
  return oid[40] === '-' ? Number(oid.slice(41)) : undefined;
}

export const isLarge = (oid: Oid): boolean => oid[40] === '-';
export const largeId = (tree: Oid, size: number): Oid => `${tree}-${size}`;

/** The id of the git object that stands for the content. */
export const objectOf = (oid: Oid): Oid => oid.slice(0, 40);

export function sourceOf(bytes: Buffer): ByteSource {
  return { size: bytes.length, read: (into, position) => bytes.copy(into, 0, position) };
}

/** The first place past the shortest length where a rolling hash of the last 32 bytes starts with 15 zero bits. */
function endOfChunk(bytes: Buffer, start: number, last: number): number {
  const table = (gears ??= Int32Array.from({ length: 256 }, (_, byte) =>
    createHash('sha1').update(Buffer.of(byte)).digest().readInt32BE(),
  ));
  const limit = Math.min(start + LONGEST, last);
  let hash = 0;
  for (let at = start + SHORTEST - 32; at < limit; at++) {
    hash = ((hash << 1) + table[bytes[at]!]!) | 0;
    if (hash >>> 17 === 0 && at >= start + SHORTEST) return at + 1;
  }
  return limit;
}

/** Each chunk's `bytes` are valid only until the next one is asked for. */
export function* cutChunks(source: ByteSource): Generator<Chunk & { bytes: Buffer }> {
  const window = Buffer.allocUnsafeSlow(WINDOW_BYTES);
  let [start, filled, position, isRead] = [0, 0, 0, false];
  for (let end = 0; ;) {
    if (!isRead && filled - start < LONGEST) {
      filled = window.copy(window, 0, start, filled);
      start = 0;
      const room = window.subarray(filled, Math.min(WINDOW_BYTES, filled + source.size - position));
      const got = source.read(room, position);
      [filled, position] = [filled + got, position + got];
      isRead = got < room.length || position === source.size;
    }
    if (start === filled) return;
    const bytes = window.subarray(start, endOfChunk(window, start, filled));
    [start, end] = [start + bytes.length, end + bytes.length];
    yield { oid: hashObject('blob', bytes), end, bytes };
  }
}

/** Chunks are named after their ends, so git lists them in their order. */
export function treeOfChunks(chunks: Chunk[]): { bytes: Buffer; id: Oid } {
  const bytes = encodeTree(
    chunks.map(({ oid, end }) => ({ name: String(end).padStart(12, '0') + CHUNK_SUFFIX, mode: BLOB_MODE, oid })),
  );
  return { bytes, id: largeId(hashObject('tree', bytes), chunks.at(-1)?.end ?? 0) };
}

/** Nothing where the items are not those of a large file. */
export function chunksIn(items: TreeItem[]): Chunk[] | undefined {
  const areChunks = items.length > 0 && items.every(({ name }) => /^\d{12}\.chunk$/.test(name));
  return areChunks ? items.map(({ name, oid }) => ({ oid, end: parseInt(name, 10) })) : undefined;
}

export function readWholeSource(source: ByteSource): Buffer {
  const bytes = Buffer.allocUnsafe(source.size);
  return bytes.subarray(0, source.read(bytes, 0));
}

/** The id that the bytes have in the store. */
export function contentId(source: ByteSource): Oid {
  if (source.size <= LARGE_BYTES) return hashObject('blob', readWholeSource(source));
  return treeOfChunks(Array.from(cutChunks(source), ({ oid, end }) => ({ oid, end }))).id;
}
