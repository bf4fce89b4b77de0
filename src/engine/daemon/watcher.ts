import { readFileSync, rmSync, statfsSync, watch, writeFileSync, type FSWatcher } from 'node:fs';
import { basename, join } from 'node:path';
import {
  childPath,
  ensureFolder,
  errnoOf,
  isGone,
  nameFromBytes,
  nameOf,
  onDisk,
  parentPath,
  statOf,
  tempPath,
  type Location,
} from '../base';
import { addToFocus, type Focus } from '../scan/focus';
import { isInvisible } from '../scan/names';
import type { Hints } from '../scan/scanner';

export interface Watcher extends Hints {
  close(): void;
}

interface Watched {
  watcher: FSWatcher;
  inside: Set<string>;
}

const BARRIER_TIMEOUT_MS = 500;
const BLIND_POLL_MS = 5000;
// NFS, SMB, CIFS, SMB2, FUSE and 9p: changes made elsewhere raise no event.
const REMOTE_FILE_SYSTEMS = [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997];

function queueLength(): number {
  try {
    return Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'latin1'));
  } catch {
    return 1024;
  }
}

/**
 * Linux: one watch for each folder. All share one queue, so once the event for a file that we write has come, so has
 * every earlier one. Wherever that promise is in doubt, `take` says so and the scan checks every file.
 */
class FolderWatcher implements Watcher {
  readonly watchesEachFolder = true;
  private readonly folders = new Map<string, Watched>();
  private changed: Focus = new Map();
  private trusted = false;
  /** Some folder has no watch, for instance because the system ran out of them. */
  private blind?: NodeJS.Timeout;
  private events = 0;
  // Overflow is silent, and events for watches that are gone fill the queue unseen, so a burst well short of it counts as one.
  private readonly burst = queueLength() / 8;
  private barrier?: { name: string; passed(): void };
  private barrierWatcher?: FSWatcher;
  private rootInode?: number;

  constructor(
    private readonly location: Location,
    private readonly onActivity: () => void,
  ) {}

  watch(folder: string): void {
    // Without a watch on its parent, nothing would tell us that the folder had been replaced.
    if (this.folders.has(folder) || (folder && !this.folders.has(parentPath(folder)))) return;
    const path = onDisk(this.location.root, folder);
    try {
      const watcher = watch(path, { encoding: 'buffer', persistent: false }, (_, name) => this.onEvent(folder, name));
      watcher.on('error', () => this.distrust());
      this.folders.set(folder, { watcher, inside: new Set() });
      if (folder) this.folders.get(parentPath(folder))?.inside.add(folder);
      else this.rootInode = this.inodeOfRoot();
      if (REMOTE_FILE_SYSTEMS.includes(statfsSync(path).type)) this.goBlind();
    } catch (error) {
      // A folder that is gone or closed to us is reported by its parent when that changes.
      if (!isGone(error) && errnoOf(error) !== 'EACCES') this.goBlind();
    }
  }

  async take(): Promise<Focus | undefined> {
    const passed = await this.passBarrier();
    const complete = passed && this.trusted && this.events < this.burst && this.rootInode === this.inodeOfRoot();
    // After lost events a watch may sit on a folder that has moved, so the scan sets them all anew.
    if (!complete) this.unwatch('');
    const changed = this.changed;
    [this.changed, this.events, this.trusted] = [new Map(), 0, true];
    return complete && !this.blind && this.folders.has('') ? changed : undefined;
  }

  distrust(): void {
    this.trusted = false;
  }

  close(): void {
    clearInterval(this.blind);
    this.barrierWatcher?.close();
    this.unwatch('');
  }

  private inodeOfRoot(): number | undefined {
    const stat = statOf(this.location.root);
    return typeof stat === 'object' ? stat.ino + stat.birthtimeMs : undefined;
  }

  private goBlind(): void {
    this.blind ??= setInterval(this.onActivity, BLIND_POLL_MS).unref();
  }

  private onEvent(folder: string, bytes: Buffer | null): void {
    this.events++;
    if (!bytes) return this.distrust();
    const name = nameFromBytes(bytes);
    if (isInvisible(name) && name !== '.git') return;
    const path = childPath(folder, name);
    // The name may now stand for another folder. It gets its watch when it is scanned, which makes up for the time between.
    this.unwatch(path);
    // An event about a folder itself comes under the folder's own name.
    if (!folder && name === basename(this.location.root)) this.distrust();
    else if (!folder || name !== nameOf(folder) || statOf(onDisk(this.location.root, folder))) addToFocus(this.changed, path);
    this.onActivity();
  }

  private unwatch(folder: string): void {
    const watched = this.folders.get(folder);
    if (!watched) return;
    watched.watcher.close();
    this.folders.delete(folder);
    for (const inner of watched.inside) this.unwatch(inner);
    this.folders.get(parentPath(folder))?.inside.delete(folder);
  }

  private async passBarrier(): Promise<boolean> {
    const folder = join(this.location.storeDir, 'barrier');
    const name = basename(tempPath(folder));
    let timer: NodeJS.Timeout | undefined;
    try {
      this.barrierWatcher ??= this.watchBarrier(folder);
      const passed = await new Promise<boolean>((resolve) => {
        this.barrier = { name, passed: () => resolve(true) };
        timer = setTimeout(() => resolve(false), BARRIER_TIMEOUT_MS);
        writeFileSync(join(folder, name), '');
      });
      if (passed) return true;
    } catch {
      // The store was replaced, or no watch is left.
    } finally {
      clearTimeout(timer);
      rmSync(join(folder, name), { force: true });
    }
    this.barrierWatcher?.close();
    this.barrierWatcher = undefined;
    return false;
  }

  private watchBarrier(folder: string): FSWatcher {
    ensureFolder(folder);
    return watch(folder, { persistent: false }, (_, name) => name === this.barrier?.name && this.barrier.passed()).on(
      'error',
      () => {},
    );
  }
}

/** macOS and Windows report a whole tree, but promise nothing about when: events only say that a scan is due. */
class TreeWatcher implements Watcher {
  readonly watchesEachFolder = false;
  private watcher?: FSWatcher;

  constructor(
    private readonly root: string,
    private readonly onActivity: () => void,
  ) {}

  watch(): void {
    this.watcher ??= watch(this.root, { recursive: process.platform !== 'linux', persistent: false }, (_, path) => {
      if (!path?.split(/[\\/]/).some((name) => isInvisible(name) || name === 'node_modules')) this.onActivity();
    }).on('error', () => this.close());
  }

  async take(): Promise<undefined> {}

  distrust(): void {}

  close(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }
}

/** `UNTURN_NO_BARRIER` takes the other systems' way on Linux, for tests and the benchmark. */
export function startWatcher(location: Location & { env: NodeJS.ProcessEnv }, onActivity: () => void): Watcher {
  return process.platform === 'linux' && !location.env.UNTURN_NO_BARRIER
    ? new FolderWatcher(location, onActivity)
    : new TreeWatcher(location.root, onActivity);
}
