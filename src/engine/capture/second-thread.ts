// A process without a recorder must look at every file, and nearly all of that time is `lstat`. In a large workspace a
// second thread works through the folders from the far end, and the scan skips those that it has found unchanged.
import { statSync } from 'node:fs';
import { childPath } from '../paths';
import { STAMP_SIZE, stampsFile, type FolderStamps } from './stamps';

interface Job {
  /** In the order of the scan: each folder's absolute path, and its names joined by `/`. */
  folders: [string, string][];
  stamps: Float64Array;
  stampSize: number;
  /** A flag for each folder, then the folder that the scan has reached. */
  shared: Int32Array;
}

export interface SecondThread {
  check(root: string, stamps: FolderStamps): void;
  /** Whether every name in the folder was found to fit its stamp. */
  vouchesFor(folder: FolderStamps): boolean;
  stop(): void;
}

// About 20,000 files. Below that, starting a thread costs more than it saves.
const WORTHWHILE_CACHE_BYTES = 1_200_000;

/** Runs in the thread, from its source text, so it must use nothing from outside itself. */
function work(): void {
  const { lstatSync } = process.getBuiltinModule('node:fs');
  process.getBuiltinModule('node:worker_threads').parentPort?.once('message', ({ folders, stamps, stampSize, shared }: Job) => {
    let end = stamps.length;
    for (let index = folders.length - 1; index > Atomics.load(shared, folders.length); index--) {
      const [path, joined] = folders[index] as [string, string];
      const names = joined ? joined.split('/') : [];
      const start = (end -= names.length * stampSize);
      try {
        const fits = names.every((name, position) => {
          const { ctimeMs, mtimeMs, size, ino } = lstatSync(`${path}/${name}`);
          const at = start + position * stampSize;
          return stamps[at] === ctimeMs && stamps[at + 1] === mtimeMs && stamps[at + 2] === size && stamps[at + 3] === ino;
        });
        if (fits) Atomics.store(shared, index, 1);
      } catch {
        // Something is gone or odd there, which the scan will see for itself.
      }
    }
  });
}

/** Start it before the stamps are loaded, so that it boots meanwhile. */
export function startSecondThread(storeDir: string): SecondThread | undefined {
  const size = statSync(stampsFile(storeDir), { throwIfNoEntry: false })?.size ?? 0;
  if (size < WORTHWHILE_CACHE_BYTES || process.getBuiltinModule('node:os').availableParallelism() < 2) return undefined;
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const worker = new Worker(`(${work.toString()})()`, { eval: true, execArgv: [] }).on('error', () => {});
  worker.unref();
  const order = new Map<FolderStamps, number>();
  let shared: Int32Array = new Int32Array(1);
  return {
    check(root, top) {
      const folders: Job['folders'] = [];
      const list = (path: string, folder: FolderStamps): void => {
        order.set(folder, folders.push([path, folder.names.join('/')]) - 1);
        folder.folders.forEach((inner, index) => inner && list(childPath(path, folder.names[index] as string), inner));
      };
      list(root, top);
      shared = new Int32Array(new SharedArrayBuffer((folders.length + 1) * 4));
      // Freshly loaded, all folders' stamps lie in one buffer, in this order.
      worker.postMessage({ folders, stamps: new Float64Array(top.stamps.buffer), stampSize: STAMP_SIZE, shared } satisfies Job);
    },
    vouchesFor(folder) {
      const index = order.get(folder);
      if (index === undefined) return false;
      Atomics.store(shared, order.size, index);
      return Atomics.load(shared, index) === 1;
    },
    stop: () => void worker.terminate(),
  };
}
