// Chunks live in packs of their own, which clean-up leaves as they are: repacking gigabytes would take as much room again.
import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { allFinished } from '../base/durable';
import { namesIn } from '../base/if-there';
import { MB } from '../base/settings';
import type { Oid } from './entry';
import { packEntry, writePack, type PackEntry } from './pack';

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

export function chunksInPack(storeDir: string, { name }: ChunkPack): Oid[] {
  const index = readFileSync(join(packsFolder(storeDir), `${name}.idx`));
  const idsAt = 8 + 256 * 4;
  return Array.from({ length: index.readUInt32BE(idsAt - 4) }, (_, at) =>
    index.toString('hex', idsAt + at * 20, idsAt + at * 20 + 20),
  );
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
    // Not named after its content, or clean-up could take it for an old pack that it is about to delete.
    const task = writePack(this.storeDir, [...batch.values()], `${PREFIX}-${randomUUID().replaceAll('-', '')}`);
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
