// A lock is a folder that holds one file named after its owner. Taking it is one rename, and breaking it removes that
// very file, so two waiters cannot both break it. Libraries go by age alone, which would keep a hook waiting after a crash.
import {
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  unlinkSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { errnoOf, UnturnError } from '../errors';
import { tempPath } from './durable';
import { livenessOf, processId } from './process-id';

const HEARTBEAT_MS = 2000;
const SILENT_FOR_MS = { alive: Infinity, maybe: 120_000, unknown: 12_000, dead: -Infinity };

function breakIfAbandoned(lock: string): void {
  try {
    if (!statSync(lock).isDirectory()) return unlinkSync(lock);
    for (const owner of readdirSync(lock)) {
      if (Date.now() - statSync(join(lock, owner)).mtimeMs <= SILENT_FOR_MS[livenessOf(owner)]) return;
      unlinkSync(join(lock, owner));
    }
    rmdirSync(lock);
  } catch {
    // Its owner or another waiter got there first.
  }
}

function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (['ENOTEMPTY', 'EEXIST', 'EPERM', 'ENOTDIR'].includes(errnoOf(error) ?? '')) return false;
    throw error;
  }
}

/** Waits for the store's lock of that name, and returns the function that releases it. */
export async function acquireLock(storeDir: string, name: string, timeoutMs: number): Promise<() => void> {
  const lock = join(storeDir, name);
  const candidate = tempPath(storeDir);
  const owner = `${processId()}-${Math.random().toString(36).slice(2, 8)}`;
  const touch = (folder: string): void => utimesSync(join(folder, owner), new Date(), new Date());
  const deadline = Date.now() + timeoutMs;
  mkdirSync(candidate, { recursive: true });
  closeSync(openSync(join(candidate, owner), 'w'));
  for (let attempt = 0; !tryRename(candidate, lock); attempt++) {
    if (attempt > 0 && Date.now() >= deadline) {
      rmSync(candidate, { recursive: true, force: true });
      throw new UnturnError('failed', 'locked', 'Another Unturn process is still using this store.', 'Try again in a moment.');
    }
    breakIfAbandoned(lock);
    await new Promise((resolve) => setTimeout(resolve, Math.min(attempt * 2, 20) * (0.5 + Math.random())));
    touch(candidate);
  }
  const quietly = (action: () => void): void => {
    try {
      action();
    } catch {
      // The next owner has moved in already, or the store is gone.
    }
  };
  const heartbeat = setInterval(() => quietly(() => touch(lock)), HEARTBEAT_MS).unref();
  return () => {
    clearInterval(heartbeat);
    quietly(() => unlinkSync(join(lock, owner)));
    quietly(() => rmdirSync(lock));
  };
}
