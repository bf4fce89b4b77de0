import { rmSync } from 'node:fs';
import { createHash, randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { crc32, deflateSync } from 'node:zlib';
import { allFinished, moveIntoPlace, tempPath, writeFlushed } from '../base/durable';
import type { Oid } from './entry';

export type ObjectType = 'commit' | 'tree' | 'blob';

export interface GitObject {
  type: ObjectType;
  bytes: Buffer;
}

const TYPE_CODES: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3 };

export function hashObject(type: ObjectType, bytes: Buffer): Oid {
  return createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/** zlib's default buffer would be allocated anew for every small object. */
export function deflate(bytes: Buffer, level: number): Buffer {
  // Without compression, a window and tables would only have to be filled.
  const least = level === 0 && { windowBits: 9, memLevel: 1 };
  return deflateSync(bytes, { level, chunkSize: Math.min(bytes.length + 256, 1 << 20), ...least });
}

function entryHeader({ type, bytes }: GitObject): Buffer {
  const header = [(TYPE_CODES[type] << 4) | (bytes.length & 15)];
  for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 127);
  return Buffer.from(header.map((byte, index) => (index < header.length - 1 ? byte | 128 : byte)));
}

function withChecksum(parts: Buffer[]): Buffer[] {
  return [...parts, parts.reduce((hash, part) => hash.update(part), createHash('sha1')).digest()];
}

function words(numbers: number[]): Buffer {
  const bytes = Buffer.allocUnsafe(numbers.length * 4);
  numbers.forEach((number, index) => bytes.writeUInt32BE(number, index * 4));
  return bytes;
}

/** Version 2 of git's pack index. Packs are small enough here to need no 64-bit offsets. */
function indexOf(entries: { oid: Oid; offset: number; crc: number }[], packChecksum: Buffer): Buffer[] {
  entries.sort((a, b) => (a.oid < b.oid ? -1 : 1));
  let below = 0;
  const fanOut = Array.from({ length: 256 }, (_, byte) => {
    while (parseInt(entries[below]?.oid.slice(0, 2) ?? '100', 16) <= byte) below++;
    return below;
  });
  return withChecksum([
    words([0xff744f63, 2, ...fanOut]),
    Buffer.from(entries.map(({ oid }) => oid).join(''), 'hex'),
    words(entries.map(({ crc }) => crc)),
    words(entries.map(({ offset }) => offset)),
    packChecksum,
  ]);
}

/** An object as a pack holds it. */
export interface PackEntry {
  oid: Oid;
  parts: Buffer[];
}

export function packEntry(oid: Oid, object: GitObject, level: number): PackEntry {
  return { oid, parts: [entryHeader(object), deflate(object.bytes, level)] };
}

/** The names of the packs that hold one step's few objects start with this. */
export const STEP_PACKS = 'step';

/** A random name. With one made from its content, clean-up could take a new pack for an old one that it is about to delete. */
export const newPackName = (prefix: string): string => `${prefix}-${randomUUID().replaceAll('-', '')}`;

/** Stores objects as one pack. `git index-pack` would hash every byte twice more, which doubles a first snapshot's time. */
export async function writePack(storeDir: string, objects: PackEntry[], named?: string): Promise<void> {
  const parts = [words([0x5041434b, 2, objects.length])];
  let offset = 12;
  const entries = objects.map((object) => {
    const entry = { oid: object.oid, offset, crc: 0 };
    for (const part of object.parts) {
      parts.push(part);
      entry.crc = crc32(part, entry.crc);
      offset += part.length;
    }
    return entry;
  });
  const pack = withChecksum(parts);
  const checksum = pack.at(-1) as Buffer;
  const name = join(storeDir, 'objects', 'pack', named ?? `pack-${checksum.toString('hex')}`);
  const [packTemp, indexTemp] = [tempPath(storeDir), tempPath(storeDir)];
  try {
    await allFinished([writeFlushed(packTemp, pack), writeFlushed(indexTemp, indexOf(entries, checksum))]);
    moveIntoPlace(packTemp, `${name}.pack`);
    // git looks for the index, so that comes last.
    moveIntoPlace(indexTemp, `${name}.idx`);
  } catch (error) {
    for (const temp of [packTemp, indexTemp]) rmSync(temp, { force: true });
    throw error;
  }
}
