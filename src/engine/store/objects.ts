import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { allFinished, flushFolder, replaceQuickly } from '../base/durable';
import { damaged, refusalError } from '../base/errors';
import type { GitTarget } from '../base/git';
import { MB } from '../base/settings';
import { byteSize } from '../base/words';
import { BatchReader } from './batch-reader';
import { chunkReader, ChunkWriter, packsFolder } from './chunk-packs';
import { chunksIn, cutChunks, isLarge, LARGE_BYTES, largeSize, objectOf, sourceOf, treeOfChunks, type Chunk } from './chunks';
import type { Oid } from './entry';
import { deflate, hashObject, newPackName, packEntry, STEP_PACKS, writePack, type GitObject, type ObjectType } from './pack';
import { readTree } from './trees';

const MOST_IN_STEP_PACK = 64;
const LARGEST_LOOSE_BYTES = 64 * 1024;
const PACK_BYTES = 16 * MB;
const PACKS_AT_ONCE = 2;
const CHUNKS_WITHOUT_PAUSE = 16;
const LARGEST_JOINED_BYTES = 1024 * MB;
// Past this much in one go, someone is waiting for a first snapshot: compression is left to the next clean-up.
const COMPRESSED_BYTES = 64 * MB;

/**
 * The store's objects. New ones wait in memory until `flush`, and are then written from this process, since starting git
 * would cost more than the rest of a step.
 */
export class Objects {
  readonly chunks: ChunkWriter;
  private pending = new Map<Oid, GitObject>();
  private pendingBytes = 0;
  private bytesSinceFlush = 0;
  private readonly writing = new Map<Promise<void>, Map<Oid, GitObject>>();
  private readonly cache = new LRUCache<Oid, Buffer>({ maxSize: 16 * MB, sizeCalculation: (bytes) => bytes.length + 200 });
  private readonly packed: BatchReader;
  private seenCollection: number;

  constructor(
    readonly storeDir: string,
    readonly git: GitTarget,
  ) {
    this.chunks = new ChunkWriter(storeDir);
    this.packed = new BatchReader(git);
    this.seenCollection = this.collectedAt();
  }

  /** A large blob becomes chunks, as the file with those bytes does. */
  write(type: ObjectType, bytes: Buffer, oid?: Oid): Oid {
    if (type !== 'blob' || bytes.length <= LARGE_BYTES) return this.writeWhole(type, bytes, oid);
    const chunks: Chunk[] = [];
    for (const chunk of cutChunks(sourceOf(bytes))) {
      this.chunks.add(chunk.oid, chunk.bytes);
      chunks.push(chunk);
    }
    const tree = treeOfChunks(chunks);
    this.writeWhole('tree', tree.bytes);
    return tree.id;
  }

  /** As one git object, however large. */
  writeWhole(type: ObjectType, bytes: Buffer, oid: Oid = hashObject(type, bytes)): Oid {
    if (!this.pending.has(oid)) this.pendingBytes += bytes.length;
    this.pending.set(oid, { type, bytes });
    return oid;
  }

  writeJson(value: unknown): Oid {
    return this.writeWhole('blob', Buffer.from(JSON.stringify(value)));
  }

  async has(oid: Oid): Promise<boolean> {
    return !!(await this.find(objectOf(oid)));
  }

  /** A large file is put together in memory; `piecesOf` spares that. */
  async find(oid: Oid): Promise<Buffer | undefined> {
    if (isLarge(oid)) return (await this.has(oid)) ? this.join(oid) : undefined;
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

  async chunksOf(oid: Oid): Promise<Chunk[]> {
    const chunks = chunksIn(await readTree(this, objectOf(oid)));
    if (!chunks || chunks.at(-1)?.end !== largeSize(oid)) throw damaged(`${objectOf(oid)} is not the tree of a large file`);
    return chunks;
  }

  /** Each is checked against its id. They pass by the cache, which they would only empty. */
  async *readChunks(chunks: { oid: Oid }[]): AsyncGenerator<Buffer> {
    if (!this.chunks.isIdle) await this.flush();
    const read = chunkReader(this.storeDir);
    for (const [index, { oid }] of chunks.entries()) {
      const checked = (bytes: Buffer | undefined): Buffer | undefined =>
        bytes && hashObject('blob', bytes) === oid ? bytes : undefined;
      const bytes = checked(read(oid)) ?? checked(await this.packed.find(oid));
      if (!bytes) throw damaged(`the chunk ${oid} is missing or unreadable`);
      // Timers must go on, among them the lock's heartbeat.
      if (index % CHUNKS_WITHOUT_PAUSE === 0) await new Promise((resolve) => setImmediate(resolve));
      yield bytes;
    }
  }

  /** Call it between writes of files, to keep memory bounded. */
  async drain(): Promise<void> {
    await this.chunks.drain();
    if (this.pendingBytes < PACK_BYTES) return;
    while (this.writing.size >= PACKS_AT_ONCE) await Promise.race(this.writing.keys());
    this.writePending();
  }

  /** Everything written so far is on the disk when this returns. */
  async flush(): Promise<void> {
    this.writePending();
    await allFinished([...this.writing.keys(), this.chunks.flush()]);
    this.bytesSinceFlush = 0;
  }

  /** Also makes the new objects' names durable, which an operation needs before it touches the workspace. */
  async flushWithFolders(): Promise<void> {
    await this.flush();
    await flushFolder(packsFolder(this.storeDir));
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

  private async join(oid: Oid): Promise<Buffer> {
    const size = largeSize(oid) ?? 0;
    if (size > LARGEST_JOINED_BYTES) throw refusalError('too-large', `A file of ${byteSize(size)} is too large for that.`);
    const bytes = Buffer.allocUnsafe(size);
    let filled = 0;
    for await (const chunk of this.readChunks(await this.chunksOf(oid))) filled += chunk.copy(bytes, filled);
    return bytes;
  }

  private writePending(): void {
    const batch = this.pending;
    if (!batch.size) return;
    this.bytesSinceFlush += this.pendingBytes;
    const isFew = batch.size <= MOST_IN_STEP_PACK && this.bytesSinceFlush < PACK_BYTES;
    this.pending = new Map();
    this.pendingBytes = 0;
    const task = isFew ? this.writeStepPack(batch) : this.writeAsPack(batch);
    this.writing.set(task, batch);
    task.then(
      () => this.writing.delete(task),
      // They wait again, so that no later flush can succeed without them.
      () => this.writing.delete(task) && batch.forEach(({ type, bytes }, oid) => this.writeWhole(type, bytes, oid)),
    );
  }

  private writeAsPack(batch: Map<Oid, GitObject>): Promise<void> {
    const level = this.bytesSinceFlush > COMPRESSED_BYTES ? 0 : 1;
    return writePack(
      this.storeDir,
      Array.from(batch, ([oid, object]) => packEntry(oid, object, level)),
    );
  }

  /**
   * A pack takes two flushes however many objects it holds, and on macOS each flush empties the drive's whole cache.
   * Small objects then get a loose copy, which needs no flush and is read back without starting git.
   */
  private async writeStepPack(batch: Map<Oid, GitObject>): Promise<void> {
    const fresh = [...batch].filter(([oid, { bytes }]) => !this.readLoose(oid)?.equals(bytes));
    if (!fresh.length) return;
    const entries = fresh.map(([oid, object]) => packEntry(oid, object, 1));
    await writePack(this.storeDir, entries, newPackName(STEP_PACKS));
    for (const [oid, { type, bytes }] of fresh) {
      if (type !== 'blob') this.cache.set(oid, bytes);
      if (bytes.length > LARGEST_LOOSE_BYTES) continue;
      const raw = Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]);
      replaceQuickly(this.storeDir, this.loosePath(oid), deflate(raw, 0));
    }
  }

  private readLoose(oid: Oid): Buffer | undefined {
    const file = this.loosePath(oid);
    try {
      if (!statSync(file, { throwIfNoEntry: false })) return undefined;
      const raw = inflateSync(readFileSync(file));
      return raw.subarray(raw.indexOf(0) + 1);
    } catch {
      // Packed a moment ago, or damaged: the caller asks git next.
      return undefined;
    }
  }

  private loosePath(oid: Oid): string {
    return join(this.storeDir, 'objects', oid.slice(0, 2), oid.slice(2));
  }
}
