// A process without a recorder must look at every file, and nearly all of that time is `lstat`. The sweep does only that,
// straight from the stamps' file and on two threads, so that the survey can pass over every tree that it found unchanged.
import type { Worker } from 'node:worker_threads';
import { STAMP_SIZE, type FolderStamps } from './stamps';
import { folderText, FOLLOWS_PARENT, HAS_GAPS, StoredFolder, type StampsFile } from './stamps-file';

/** `names`: each name in the folder fits its stamp. `tree`: so does everything below it. */
export type Vouched = (folder: FolderStamps) => 'names' | 'tree' | undefined;

interface Job {
  root: string;
  file: StampsFile;
  stampSize: number;
  nextRow: Int32Array;
  /** 1 for each row whose names fit. */
  fits: Int32Array;
}

// Below this, starting a thread costs more than it saves.
const NAMES_WORTH_A_THREAD = 20_000;

/** Checks the next row that no thread has taken, if any is left. It must use nothing from outside itself. */
function checkNext({ root, file, stampSize, nextRow, fits }: Job, textOf: typeof folderText): boolean {
  const { lstatSync } = process.getBuiltinModule('node:fs');
  const row = Atomics.add(nextRow, 0, 1);
  if (row >= file.rows) return false;
  const [path, names] = textOf(file, row);
  const { stamps } = file;
  const folder = `${root}/${path}/`;
  let at = file.stampStarts[row] as number;
  try {
    for (const name of names ? names.split('/') : []) {
      const stat = lstatSync(folder + name);
      if (stamps[at] !== stat.ctimeMs || stamps[at + 1] !== stat.mtimeMs) return true;
      if (stamps[at + 2] !== stat.size || stamps[at + 3] !== stat.ino) return true;
      // Rules behind a link can change while the link does not.
      if (name.endsWith('ignore') && stat.isSymbolicLink()) return true;
      at += stampSize;
    }
    Atomics.store(fits, row, 1);
  } catch {
    // Something is gone or odd there, which the survey will see for itself.
  }
  return true;
}

function startThread(job: Job): Worker | undefined {
  const isLarge = job.file.stamps.length >= NAMES_WORTH_A_THREAD * STAMP_SIZE;
  if (!isLarge || process.getBuiltinModule('node:os').availableParallelism() < 2) return undefined;
  const source = `
    const job = require('node:worker_threads').workerData;
    const [checkNext, textOf] = [${checkNext.toString()}, ${folderText.toString()}];
    while (checkNext(job, textOf));`;
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  const worker = new Worker(source, { eval: true, execArgv: [], workerData: job }).on('error', () => {});
  worker.unref();
  return worker;
}

function vouch({ rows, parents, flags }: StampsFile, fits: Int32Array, recheckGaps: boolean): Vouched {
  const stirred = new Set<number | undefined>();
  const mask = FOLLOWS_PARENT | (recheckGaps ? HAS_GAPS : 0);
  for (let row = rows - 1; row > 0; row--) {
    if (!fits[row] || stirred.has(row) || ((flags[row] as number) & mask) !== FOLLOWS_PARENT) stirred.add(parents[row]);
  }
  return (folder) => {
    if (!(folder instanceof StoredFolder) || !fits[folder.row]) return undefined;
    return stirred.has(folder.row) ? 'names' : 'tree';
  };
}

export interface SweepRequest {
  root: string;
  file: StampsFile;
  recheckGaps: boolean;
  breathe(): Promise<void> | undefined;
}

export async function sweep({ root, file, recheckGaps, breathe }: SweepRequest): Promise<Vouched> {
  const sharedNumbers = (count: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * count));
  const job: Job = { root, file, stampSize: STAMP_SIZE, nextRow: sharedNumbers(1), fits: sharedNumbers(file.rows) };
  const thread = startThread(job);
  try {
    while (checkNext(job, folderText)) await breathe();
    // A copy, since the thread may still be in its last row.
    return vouch(file, job.fits.slice(), recheckGaps);
  } finally {
    void thread?.terminate();
  }
}
