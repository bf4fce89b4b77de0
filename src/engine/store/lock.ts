// A lock is a folder that holds one file named after its owner. Taking it is one rename, and breaking it removes that
// very file, so two waiters cannot both break it. Libraries go by age alone, which would keep a hook waiting after a crash.
import {
  closeSync,
  existsSync,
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
import { dirname, join } from 'node:path';
import { moveIntoPlace, renameWhenFree, tempPath } from '../base/durable';
import { errnoOf, UnturnError } from '../base/errors';
import { ensureFolder, ifThere } from '../base/if-there';
import { livenessOf, processId } from '../base/process-id';

/** Call it to release the lock. */
export interface HeldLock {
  (): void;
  /** False once it has been broken, which happens to a silent owner that cannot be proved alive. */
  isHeld(): boolean;
  /** Runs `prepare` and renames `temp` to `file`. The rename takes place only if the lock has been ours all along. */
  publish(temp: string, file: string, prepare: () => void): void;
}

/** Another process changed the store in the middle of our work. */
export class Overtaken extends UnturnError {
  constructor() {
    super('failed', 'locked', 'Another Unturn process changed this store meanwhile.', 'Try again.');
  }
}

export const LOCK_TIMEOUT_MS = 120_000;
const HEARTBEAT_MS = 2000;
const SILENT_FOR_MS = { alive: Infinity, maybe: 120_000, unknown: 12_000, dead: -Infinity };

function breakIfAbandoned(lock: string): void {
  try {
    if (!statSync(lock).isDirectory()) return unlinkSync(lock);
    for (const owner of readdirSync(lock)) {
      if (Date.now() - statSync(join(lock, owner)).mtimeMs <= SILENT_FOR_MS[livenessOf(owner)]) return;
      rmSync(join(lock, owner), { recursive: true });
    }
    rmdirSync(lock);
  } catch (error) {
    // Otherwise its owner or another waiter got there first.
    if (['EIO', 'EROFS', 'EACCES'].includes(errnoOf(error) ?? '')) throw error;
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

/** Waits for the store's lock of that name. */
export async function acquireLock(storeDir: string, name: string, timeoutMs: number): Promise<HeldLock> {
  const lock = join(storeDir, name);
  const candidate = tempPath(storeDir);
  const owner = `${processId()}-${Math.random().toString(36).slice(2, 8)}`;
  const touch = (folder: string): void => utimesSync(join(folder, owner), new Date(), new Date());
  const deadline = Date.now() + timeoutMs;
  ensureFolder(dirname(candidate));
  mkdirSync(candidate);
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
  const staged = join(lock, `${owner}-staged`);
  const isHeld = (): boolean => existsSync(join(lock, owner));
  const publish: HeldLock['publish'] = (temp, file, prepare) => {
    try {
      // Nobody can take the lock without removing this file, and then the last rename fails.
      ifThere(() => renameWhenFree(temp, staged));
      if (!isHeld()) throw new Overtaken();
      prepare();
      moveIntoPlace(staged, file);
    } catch (error) {
      for (const left of [temp, staged]) rmSync(left, { force: true });
      throw isHeld() ? error : new Overtaken();
    }
  };
  const release = (): void => {
    clearInterval(heartbeat);
    quietly(() => unlinkSync(join(lock, owner)));
    quietly(() => rmdirSync(lock));
  };
  return Object.assign(release, { isHeld, publish });
}
