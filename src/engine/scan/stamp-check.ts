// A scan of the whole workspace spends nearly all its time in `lstat`. The stamp check does only that, ahead of the
// survey and on two threads, so that the survey can pass over whatever is unchanged.
import type { Worker } from 'node:worker_threads';
import { bundleFile } from '../base/background';
import { statOf } from '../base/disk';
import { logFailure } from '../base/failures';
import type { Location } from '../base/location';
import { onDisk } from '../base/paths';
import { isInvisible } from './names';
import { STAMP_SIZE, stampMatches, type FolderStamps } from './stamps';
import { folderText, FOLLOWS_PARENT, HAS_GAPS, StoredFolder, type StampsFile } from './stamps-file';

/** `names`: each name in the folder matches its stamp. `tree`: so does everything below it. */
export type UnchangedExtent = (folder: FolderStamps) => 'names' | 'tree' | undefined;

/** What the two threads share. */
export interface Job {
  root: string;
  file: StampsFile;
  nextRow: Int32Array;
  /** One of the three values below for each folder. */
  results: Int32Array;
}

const CHANGED = 0;
const UNCHANGED = 1;
/** Unchanged, but some of its ignore rules lie behind a symlink or in `.git`, where no stamp covers them. */
const RULES_ELSEWHERE = 2;

// Below this, starting a thread costs more than it saves.
const NAMES_WORTH_A_THREAD = 20_000;

function checkFolder({ root, file }: Job, row: number): number {
  const [folder, names] = folderText(file, row);
  const stamps = file.stamps.subarray(file.stampStarts[row]);
  const absolute = folder ? `${root}/${folder}` : root;
  let result = UNCHANGED;
  let index = -1;
  for (const name of names ? names.split('/') : []) {
    index++;
    if (isInvisible(name)) {
      result = RULES_ELSEWHERE;
      continue;
    }
    const stat = statOf(onDisk(absolute, name));
    if (typeof stat !== 'object' || !stampMatches(stamps, index, stat)) return CHANGED;
    if (name.endsWith('ignore') && stat.isSymbolicLink()) result = RULES_ELSEWHERE;
  }
  return result;
}

/** Checks the next folder that no thread has taken. False when none is left. */
export function checkNextFolder(job: Job): boolean {
  const row = Atomics.add(job.nextRow, 0, 1);
  if (row < job.file.rows) Atomics.store(job.results, row, checkFolder(job, row));
  return row < job.file.rows;
}

/**
 * Kept between checks, since a new thread misses the start of one and runs the rest unoptimised. It serves one file only:
 * it would hold on to the memory of all that it had seen.
 */
let secondThread: { worker: Worker; file: StampsFile } | undefined;

function shareWithSecondThread(location: Location, job: Job): void {
  const { file } = job;
  const script = file.stamps.length >= NAMES_WORTH_A_THREAD * STAMP_SIZE && bundleFile('stamp-worker.js');
  if (!script || process.getBuiltinModule('node:os').availableParallelism() < 2) return;
  if (secondThread?.file !== file) {
    void secondThread?.worker.terminate();
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const worker = new Worker(script, { execArgv: [], resourceLimits: { maxYoungGenerationSizeMb: 3 } });
    worker.on('error', ({ message }) => logFailure(location, `A scan went on without its second thread: ${message}`)).unref();
    secondThread = { worker, file };
  }
  secondThread.worker.postMessage(job);
}

function extentsOf({ rows, parents, flags }: StampsFile, results: Int32Array, recheckGaps: boolean): UnchangedExtent {
  const mustEnter = new Set<number | undefined>();
  const mask = FOLLOWS_PARENT | (recheckGaps ? HAS_GAPS : 0);
  // A folder's row comes after its parent's, so going backwards carries each finding up to the root.
  for (let row = rows - 1; row > 0; row--) {
    const canSkip = results[row] === UNCHANGED && !mustEnter.has(row) && ((flags[row] as number) & mask) === FOLLOWS_PARENT;
    if (!canSkip) mustEnter.add(parents[row]);
  }
  return (folder) => {
    if (!(folder instanceof StoredFolder) || results[folder.row] === CHANGED) return undefined;
    return mustEnter.has(folder.row) ? 'names' : 'tree';
  };
}

export async function checkStamps(
  location: Location,
  file: StampsFile,
  recheckGaps: boolean,
  breathe: () => Promise<void> | undefined,
): Promise<UnchangedExtent> {
  const sharedNumbers = (count: number): Int32Array => new Int32Array(new SharedArrayBuffer(4 * count));
  const job: Job = { root: location.root, file, nextRow: sharedNumbers(1), results: sharedNumbers(file.rows) };
  shareWithSecondThread(location, job);
  try {
    while (checkNextFolder(job)) await breathe();
    // The second thread may still be in its last folder. In this copy that one counts as changed, so the survey looks at it.
    return extentsOf(file, job.results.slice(), recheckGaps);
  } finally {
    // After a cancel, this stops the second thread too.
    Atomics.store(job.nextRow, 0, file.rows);
  }
}
