import {
  chmodSync,
  closeSync,
  existsSync,
  fsync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
  writev,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { errnoOf } from './errors';

type Content = Buffer | Buffer[] | string;

// The folder is gone or closed to reading, or the system flushes no folders.
const CANNOT_FLUSH_FOLDER = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EISDIR', 'EINVAL', 'EBADF', 'ENOTSUP', 'ENOSYS'];

const flushDescriptor = promisify(fsync);
const unique = `${process.pid}-${Math.random().toString(36).slice(2, 8)}`;
let counter = 0;

/** A new name in the store's `tmp` folder, which clean-up empties. */
export function tempPath(storeDir: string): string {
  return join(storeDir, 'tmp', `${unique}-${counter++}`);
}

/** On another thread, and without joining them first. */
async function writeParts(descriptor: number, parts: Buffer[]): Promise<void> {
  const { bytesWritten } = await promisify(writev)(descriptor, parts);
  // A short write is how a full disk shows here; writing the rest raises its error.
  if (bytesWritten < parts.reduce((size, part) => size + part.length, 0))
    writeFileSync(descriptor, Buffer.concat(parts).subarray(bytesWritten));
}

/** Creates a file, never through a link, and flushes it to the disk. */
export async function writeFlushed(file: string | Buffer, bytes: Content): Promise<void> {
  const descriptor = openSync(file, 'wx', 0o600);
  try {
    if (Array.isArray(bytes)) await writeParts(descriptor, bytes);
    else writeFileSync(descriptor, bytes);
    await flushDescriptor(descriptor);
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

const HELD = ['EPERM', 'EBUSY', 'EACCES'];
const PATIENCE_MS = 5000;
/** A virus scanner reads every file of a folder that has just been filled. */
export const NEW_FOLDER_PATIENCE_MS = 60_000;

/** Windows refuses a rename for as long as a reader or a virus scanner has the file open. */
export function renameWhenFree(from: string | Buffer, to: string | Buffer, patienceMs = PATIENCE_MS): void {
  const until = Date.now() + patienceMs;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    try {
      return renameSync(from, to);
    } catch (error) {
      if (process.platform !== 'win32' || !HELD.includes(errnoOf(error) ?? '') || Date.now() > until) throw error;
      // It gives the same error for a folder or a read-only file that is in the way, and no wait mends that.
      const inTheWay = statSync(to, { throwIfNoEntry: false });
      if (inTheWay?.isDirectory()) throw error;
      if (inTheWay && !(inTheWay.mode & 0o200)) chmodSync(to, 0o600);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
}

export function moveIntoPlace(temp: string, file: string): void {
  try {
    renameWhenFree(temp, file);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT' || !existsSync(temp)) throw error;
    mkdirSync(dirname(file), { recursive: true });
    renameWhenFree(temp, file);
  }
}

/** Replaces a file of the store in one step. */
export async function replaceFlushed(storeDir: string, file: string, bytes: Content): Promise<void> {
  const temp = tempPath(storeDir);
  await writeFlushed(temp, bytes);
  moveIntoPlace(temp, file);
}

/** The same without a flush, for what can be worked out again. */
export function replaceQuickly(storeDir: string, file: string, bytes: Buffer | string): void {
  const temp = tempPath(storeDir);
  writeFileSync(temp, bytes, { mode: 0o600 });
  moveIntoPlace(temp, file);
}

/** Makes the names in a folder durable, where the system can. */
export async function flushFolder(folder: string | Buffer): Promise<void> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, 'r');
    await flushDescriptor(descriptor);
  } catch (error) {
    if (!CANNOT_FLUSH_FOLDER.includes(errnoOf(error) ?? '')) throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Like `Promise.all`, but nothing is still running when it fails. */
export async function allFinished(tasks: Promise<unknown>[]): Promise<void> {
  for (const result of await Promise.allSettled(tasks)) if (result.status === 'rejected') throw result.reason;
}

/** Works through `items`, several at a time, so that flushes share the disk's round trips. */
export async function inGroups<T>(items: T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (let start = 0; start < items.length; start += 32) await allFinished(items.slice(start, start + 32).map(work));
}
