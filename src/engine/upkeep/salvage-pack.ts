// Reads what is intact in a damaged pack. git refuses one that is cut, and stops at the first bad entry of any other.
import { inflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { errnoOf, MB } from '../base';
import type { GitObject, ObjectType } from '../store';

const TYPES: Record<number, ObjectType | undefined> = { 1: 'commit', 2: 'tree', 3: 'blob' };
const OFFSET_DELTA = 6;
const PACK_HEADER_BYTES = 12;
/** With the usual window, and with the smallest. */
const ZLIB_STARTS = [0x78, 0x18];

interface PackEntry {
  type?: ObjectType;
  /** The offset of the entry that a delta applies to. */
  base: number;
  bytes: Buffer;
  end: number;
}

/** The entry at `offset`, if one starts there and its checksum holds. */
function entryAt(pack: Buffer, offset: number): PackEntry | undefined {
  let at = offset;
  let byte = 0;
  const next = (): number => (byte = pack[at++] ?? 0);
  const code = (next() >> 4) & 7;
  if (!TYPES[code] && code !== OFFSET_DELTA) return undefined;
  let size = byte & 15;
  for (let scale = 16; byte & 128 && scale < 2 ** 32; scale *= 128) size += (next() & 127) * scale;
  let distance = code === OFFSET_DELTA ? next() & 127 : 0;
  while (code === OFFSET_DELTA && byte & 128 && distance < offset) distance = (distance + 1) * 128 + (next() & 127);
  if (!ZLIB_STARTS.includes(pack[at] ?? 0) || (code === OFFSET_DELTA && !distance)) return undefined;
  try {
    const inflated: unknown = inflateSync(pack.subarray(at), { info: true });
    const { buffer, engine } = inflated as { buffer: Buffer; engine: { bytesWritten: number } };
    if (buffer.length !== size) return undefined;
    return { type: TYPES[code], base: offset - distance, bytes: buffer, end: at + engine.bytesWritten };
  } catch (error) {
    if (isBadStream(error)) return undefined;
    throw error;
  }
}

export function isBadStream(error: unknown): boolean {
  return ['Z_DATA_ERROR', 'Z_BUF_ERROR', 'Z_NEED_DICT'].includes(errnoOf(error) ?? '');
}

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const next = (): number => delta[at++] ?? 0;
  const numberFrom = (present: number, bytes: number): number => {
    let value = 0;
    for (let index = 0; index < bytes; index++) if (present & (1 << index)) value += next() * 256 ** index;
    return value;
  };
  // It starts with two sizes, which the object's hash makes needless here.
  for (let sizes = 0; sizes < 2;) if (next() < 128) sizes++;
  const parts: Buffer[] = [];
  while (at < delta.length) {
    const command = next();
    if (command < 128) parts.push(delta.subarray(at, (at += command)));
    else {
      const start = numberFrom(command, 4);
      parts.push(base.subarray(start, start + (numberFrom(command >> 4, 3) || 0x10000)));
    }
  }
  return Buffer.concat(parts);
}

/** It needs no index: after a bad entry, it tries each byte until an entry starts again. */
export function* intactObjects(pack: Buffer): Generator<GitObject> {
  const recent = new LRUCache<number, GitObject>({ maxSize: 64 * MB, sizeCalculation: ({ bytes }) => bytes.length + 200 });
  const resolve = (entry: PackEntry | undefined): GitObject | undefined => {
    if (!entry || entry.type) return entry?.type && { type: entry.type, bytes: entry.bytes };
    const base = recent.get(entry.base) ?? resolve(entryAt(pack, entry.base));
    return base && { type: base.type, bytes: applyDelta(base.bytes, entry.bytes) };
  };
  for (let offset = PACK_HEADER_BYTES; offset < pack.length;) {
    const entry = entryAt(pack, offset);
    const object = resolve(entry);
    if (object) {
      recent.set(offset, object);
      yield object;
    }
    offset = entry?.end ?? offset + 1;
  }
}
