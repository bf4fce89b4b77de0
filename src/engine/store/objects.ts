import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { allFinished, flushFolder, inGroups, replaceFlushed } from '../base/durable';
import { damaged } from '../base/errors';
import type { GitTarget } from '../base/git';
import { MB } from '../base/settings';
import { BatchReader } from './batch-reader';
import type { Oid } from './entry';
import { deflate, writePack, type GitObject, type ObjectType } from './pack';

const MOST_LOOSE = 64;
// An agent waits for these; clean-up compresses them.
const UNCOMPRESSED_LOOSE_BYTES = 64 * 1024;
const PACK_BYTES = 16 * MB;
const PACKS_AT_ONCE = 2;
// Past this much in one go, someone is waiting for a first snapshot: compression is left to the next clean-up.
const COMPRESSED_BYTES = 64 * MB;

export function hashObject(type: ObjectType, bytes: Buffer): Oid {
  return createHash('sha1').update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/**
 * The store's objects. New ones wait in memory until `flush`. A few are then written as loose objects from this
 * process, since starting git would cost more than the rest of a step; many are written as packs.
 */
export class Objects {
  private pending = new Map<Oid, GitObject>();
  private pendingBytes = 0;
  private bytesSinceFlush = 0;
  private readonly writing = new Map<Promise<void>, Map<Oid, GitObject>>();
  private readonly changedFolders = new Set<string>();
  private readonly cache = new LRUCache<Oid, Buffer>({ maxSize: 16 * MB, sizeCalculation: (bytes) => bytes.length + 200 });
  private readonly packed: BatchReader;
  private seenCollection: number;

  constructor(
    readonly storeDir: string,
    readonly git: GitTarget,
  ) {
    this.packed = new BatchReader(git);
    this.seenCollection = this.collectedAt();
  }

  write(type: ObjectType, bytes: Buffer, oid: Oid = hashObject(type, bytes)): Oid {
    if (!this.pending.has(oid)) this.pendingBytes += bytes.length;
    this.pending.set(oid, { type, bytes });
    return oid;
  }

  writeJson(value: unknown): Oid {
    return this.write('blob', Buffer.from(JSON.stringify(value)));
  }

  async find(oid: Oid): Promise<Buffer | undefined> {
    const unwritten = [this.pending, ...this.writing.values()].find((batch) => batch.has(oid))?.get(oid);
    const bytes = unwritten?.bytes ?? this.cache.get(oid) ?? this.readLoose(oid) ?? (await this.packed.find(oid));
    if (bytes) this.cache.set(oid, bytes);
    return bytes;
  }

  async read(oid: Oid): Promise<Buffer> {
    const bytes = await this.find(oid);
    if (!bytes) throw damaged(`object ${oid} is missing or unreadable`);
    return bytes;
  }

  async readJson<T>(oid: Oid): Promise<T> {
    return JSON.parse((await this.read(oid)).toString()) as T;
  }

  /** Call it between writes of files, to keep memory bounded. */
  async drain(): Promise<void> {
    if (this.pendingBytes < PACK_BYTES) return;
    while (this.writing.size >= PACKS_AT_ONCE) await Promise.race(this.writing.keys());
    this.writePending();
  }

  /** Everything written so far is on the disk when this returns. */
  async flush(): Promise<void> {
    this.writePending();
    await allFinished([...this.writing.keys()]);
    this.bytesSinceFlush = 0;
  }

  /** Also makes the new objects' names durable, which an operation needs before it touches the workspace. */
  async flushWithFolders(): Promise<void> {
    await this.flush();
    const folders = [...this.changedFolders, join(this.storeDir, 'objects')];
    this.changedFolders.clear();
    await inGroups(folders, flushFolder);
  }

  /** When clean-up, in any process, last deleted objects. */
  collectedAt(): number {
    return statSync(join(this.storeDir, 'packed-refs'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  /** Under the lock: what was read before a clean-up may no longer be in the store. */
  async forgetCollected(): Promise<void> {
    const collectedAt = this.collectedAt();
    if (collectedAt !== this.seenCollection) await this.close();
    this.seenCollection = collectedAt;
  }

  /** Lets go of git's process and of everything read, for instance before objects are deleted. */
  async close(): Promise<void> {
    this.cache.clear();
    await this.packed.close();
  }

  private writePending(): void {
    const batch = this.pending;
    if (!batch.size) return;
    this.bytesSinceFlush += this.pendingBytes;
    const loose = batch.size <= MOST_LOOSE && this.bytesSinceFlush < PACK_BYTES;
    this.pending = new Map();
    this.pendingBytes = 0;
    const task = loose ? inGroups([...batch], ([oid, object]) => this.writeLoose(oid, object)) : this.writeAsPack(batch);
    this.writing.set(task, batch);
    task.then(
      () => this.writing.delete(task),
      // They wait again, so that no later flush can succeed without them.
      () => this.writing.delete(task) && batch.forEach(({ type, bytes }, oid) => this.write(type, bytes, oid)),
    );
  }

  private writeAsPack(batch: Map<Oid, GitObject>): Promise<void> {
    this.changedFolders.add(join(this.storeDir, 'objects', 'pack'));
    return writePack(this.storeDir, batch, this.bytesSinceFlush > COMPRESSED_BYTES ? 0 : 1);
  }

  private async writeLoose(oid: Oid, { type, bytes }: GitObject): Promise<void> {
    const file = this.loosePath(oid);
    this.changedFolders.add(dirname(file));
    if (statSync(file, { throwIfNoEntry: false }) && this.readLoose(oid)?.equals(bytes)) return;
    const raw = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
    await replaceFlushed(this.storeDir, file, deflate(raw, raw.length > UNCOMPRESSED_LOOSE_BYTES ? 1 : 0));
    if (type !== 'blob') this.cache.set(oid, bytes);
  }

  private readLoose(oid: Oid): Buffer | undefined {
    const file = this.loosePath(oid);
    try {
      if (!statSync(file, { throwIfNoEntry: false })) return undefined;
      const raw = inflateSync(readFileSync(file));
      return raw.subarray(raw.indexOf(0) + 1);
    } catch {
      // Packed a moment ago, or damaged: git has the last word.
      return undefined;
    }
  }

  private loosePath(oid: Oid): string {
    return join(this.storeDir, 'objects', oid.slice(0, 2), oid.slice(2));
  }
}
