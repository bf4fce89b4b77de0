// Chunks live in packs of their own, which clean-up leaves as they are: repacking gigabytes would take as much room again.
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { allFinished } from '../base/durable';
import { damaged } from '../base/errors';
import { namesIn } from '../base/if-there';
import { MB } from '../base/settings';
import type { Oid } from './entry';
import { newPackName, packEntry, writePack, type PackEntry } from './pack';

const PREFIX = 'chunks';
const PACK_BYTES = 16 * MB;
const PACKS_AT_ONCE = 2;

export interface ChunkPack {
  /** Without its extension. */
  name: string;
  /** It is worth joining with others. */
  isSmall: boolean;
}

export const packsFolder = (storeDir: string): string => join(storeDir, 'objects', 'pack');

/** Those that git sees, which are the ones with an index. */
export function listChunkPacks(storeDir: string): ChunkPack[] {
  return namesIn(packsFolder(storeDir))
    .flatMap((file) => (file.startsWith(`${PREFIX}-`) && file.endsWith('.idx') ? file.slice(0, -4) : []))
    .map((name) => {
      const size = statSync(join(packsFolder(storeDir), `${name}.pack`), { throwIfNoEntry: false })?.size ?? 0;
      return { name, isSmall: size < PACK_BYTES / 2 };
    });
}

/** Where a chunk's entry lies in a pack. */
export interface ChunkPlace {
  oid: Oid;
  pack: string;
  start: number;
  end: number;
}

/** By their order in the pack. */
export function chunksInPack(storeDir: string, { name }: ChunkPack): ChunkPlace[] {
  const pack = join(packsFolder(storeDir), `${name}.pack`);
  const index = readFileSync(join(packsFolder(storeDir), `${name}.idx`));
  const idsAt = 8 + 256 * 4;
  const total = index.length < idsAt ? 0 : index.readUInt32BE(idsAt - 4);
  if (index.length !== idsAt + total * 28 + 40) throw damaged(`${name}.idx cannot be read`);
  const places = Array.from({ length: total }, (_, at) => ({
    oid: index.toString('hex', idsAt + at * 20, idsAt + at * 20 + 20),
    start: index.readUInt32BE(idsAt + total * 24 + at * 4),
  })).sort((a, b) => a.start - b.start);
  const end = statSync(pack).size - 20;
  return places.map((place, at) => ({ ...place, pack, end: places[at + 1]?.start ?? end }));
}

/** Reads chunks from their packs, in half the time that git takes to pipe them. Where it gives nothing, ask git. */
export function chunkReader(storeDir: string): (oid: Oid) => Buffer | undefined {
  const unlessFaulty = <T>(read: () => T): T | undefined => {
    try {
      return read();
    } catch {
      // Moved by a clean-up a moment ago, or damaged.
      return undefined;
    }
  };
  const all = listChunkPacks(storeDir).flatMap((pack) => unlessFaulty(() => chunksInPack(storeDir, pack)) ?? []);
  const places = new Map(all.map((place) => [place.oid, place]));
  const room = Buffer.allocUnsafeSlow(MB);
  const read = ({ pack, start, end }: ChunkPlace): Buffer => {
    const descriptor = openSync(pack, 'r');
    try {
      const entry = room.subarray(0, readSync(descriptor, room, 0, end - start, start));
      // The header's last byte is the first without its high bit.
      return inflateSync(entry.subarray(entry.findIndex((byte) => byte < 128) + 1), { chunkSize: entry.length + 64 });
    } finally {
      closeSync(descriptor);
    }
  };
  return (oid) => unlessFaulty(() => (places.has(oid) ? read(places.get(oid)!) : undefined));
}

/** New chunks wait here until they fill a pack. They are not compressed: that would take ten times as long as the copy. */
export class ChunkWriter {
  private waiting = new Map<Oid, PackEntry>();
  private waitingBytes = 0;
  private readonly writing = new Set<Promise<void>>();

  constructor(private readonly storeDir: string) {}

  get isIdle(): boolean {
    return !this.waiting.size && !this.writing.size;
  }

  /** It keeps a copy of the bytes. */
  add(oid: Oid, bytes: Buffer): void {
    this.waiting.set(oid, packEntry(oid, { type: 'blob', bytes }, 0));
    this.waitingBytes += bytes.length;
  }

  async drain(): Promise<void> {
    if (this.waitingBytes < PACK_BYTES) return;
    while (this.writing.size >= PACKS_AT_ONCE) await Promise.race(this.writing);
    this.writeWaiting();
  }

  async flush(): Promise<void> {
    this.writeWaiting();
    await allFinished([...this.writing]);
  }

  private writeWaiting(): void {
    const [batch, bytes] = [this.waiting, this.waitingBytes];
    if (!batch.size) return;
    [this.waiting, this.waitingBytes] = [new Map(), 0];
    const task = writePack(this.storeDir, [...batch.values()], newPackName(PREFIX));
    this.writing.add(task);
    task.then(
      () => this.writing.delete(task),
      () => {
        // They wait again, so that no later flush can succeed without them.
        this.writing.delete(task);
        batch.forEach((entry, oid) => this.waiting.set(oid, entry));
        this.waitingBytes += bytes;
      },
    );
  }
}
