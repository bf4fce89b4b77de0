// What recording does about large files between scans: which may be passed over for now, and which are still to be copied.
import { errnoOf, MB, nameOf, onDisk, SETTINGS, startBackground, statOf } from '../base';
import { workOf } from '../model/chain';
import { readHistory, type History } from '../model/history';
import type { State } from '../model/state';
import type { Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { isUnowned, type Write } from '../model/write';
import { contentStamp } from '../scan/file-source';
import { checkCopy, listLarge, type LargeFileRules } from '../scan/large-files';
import { breather, type Scan } from '../scan/scanner';
import { chunksOfAll, gapSize, stampedGap, storeFile } from '../scan/store-file';
import { acquireLock, isPastCap, largeSize, listGaps, sameEntry, type Entry, type PathChange } from '../store';
import { standingSnapshot } from './named-paths';
import type { SnapshotRequest } from './snapshot';

/** Reading a smaller file again at every step costs too little to be felt. */
const WORTH_PASSING_OVER = 16 * MB;
/** A file that changed this often while no call ran is written by something else. */
const RESTLESS_CHANGES = 2;
const RESTLESS_FOR_MS = 120_000;
/** The share of the hook's time that new large files may take. */
const SHARE_OF_WAIT = 0.6;

export interface LargeFileRequest {
  /** The words of the call that starts or ends here. A large file that they mention is always read. */
  words?: string;
  /** Nothing is passed over, as at a turn's end. */
  readAll?: boolean;
  copied?: LargeFileRules['copied'];
}

/** The time by which copying must stop, so that a hook that started at `since` still answers in time. */
export function deadlineFrom({ settings }: Workspace, since: number): number {
  return since + settings.hookTimeoutSeconds * 1000 * SHARE_OF_WAIT;
}

/** Every limit that someone has set holds for large files too. Half of the store is left for their earlier versions. */
function largeFilesBudget({ settings, repository }: Workspace, state: State): number {
  const { largeFilesMB, maxStoreMB, maxWorkspaceMB, plainFolderMB } = settings;
  const isPlainLimited = plainFolderMB !== SETTINGS.plainFolderMB.default && !state.enabled && !repository.exists();
  const storeShare = largeFilesMB > SETTINGS.largeFilesMB.default ? maxStoreMB : maxStoreMB / 2;
  return Math.min(largeFilesMB, storeShare, maxWorkspaceMB, isPlainLimited ? plainFolderMB : Infinity) * MB;
}

export function largeFileRules(tx: Transaction, request: SnapshotRequest): LargeFileRules {
  const { ws, state } = tx;
  let isFull: boolean | undefined;
  const isRestless = (path: string): boolean =>
    !!state.restless?.some(
      (file) => file.path === path && file.changes >= RESTLESS_CHANGES && Date.now() - file.at < RESTLESS_FOR_MS,
    );
  const mayPassOver = (path: string): boolean =>
    (isRestless(path) && !request.words?.includes(nameOf(path))) || (isFull ??= isPastCap(ws, state));
  return {
    budget: largeFilesBudget(ws, state),
    until: tx.deadline,
    copied: request.copied,
    mayPassOver: request.extent === 'hinted' && !request.readAll ? mayPassOver : undefined,
  };
}

/** A gap that became a file without changing on the disk has only been copied. */
export function isOnlyCopied(root: string, { path, before, after }: PathChange): boolean {
  const stat = before?.kind === 'gap' && before.stamp && after?.kind === 'file' && statOf(onDisk(root, path));
  return typeof stat === 'object' && sameEntry(before, stampedGap('waiting', stat));
}

/** Where an open turn left such a gap, the copy is what it left. */
export async function writesOfCopies({ ws, state }: Transaction, copies: PathChange[]): Promise<Write[]> {
  const writes: Write[] = [];
  for (const { record } of copies.length ? state.open : []) {
    const { changes } = await workOf(ws.objects, record.tip);
    for (const copy of copies)
      if (changes.some(({ path, after }) => path === copy.path && sameEntry(after, copy.before)))
        writes.push({ ...copy, by: [record.turn] });
  }
  return writes;
}

/** Remembers which large files keep changing. What happened to one while it was passed over may be any open turn's work. */
export function followLargeFiles(tx: Transaction, scan: Scan, writes: Write[]): void {
  const { ws, state } = tx;
  const sizeOfEntry = (entry: Entry | undefined): number => (entry?.kind === 'file' && largeSize(entry.oid)) || 0;
  const files = new Map(state.restless?.map((file) => [file.path, file]));
  const turns = state.open.filter(({ record }) => record.steps).map(({ record }) => record.turn);
  for (const write of writes) {
    const { path, after } = write;
    const earlier = files.get(path);
    if (earlier?.passedOver && after && turns.length && (isUnowned(write) || typeof write.by[0] === 'number'))
      Object.assign(write, {
        by: isUnowned(write) ? turns : write.by,
        doubt: earlier.changes ? 'restless' : 'unseen',
        suspects: undefined,
      });
    const isUncalled = state.open.every(({ calls }) => !calls.length);
    if (sizeOfEntry(after) < WORTH_PASSING_OVER) files.delete(path);
    else if (isUncalled || earlier)
      files.set(path, { path, changes: (earlier?.changes ?? 0) + Number(isUncalled), at: Date.now() });
  }
  for (const path of scan.passedOver ?? [])
    files.set(path, { path, changes: 0, at: Date.now(), ...files.get(path), passedOver: true });
  const kept = [...files.values()].filter(
    ({ at, passedOver }) => (passedOver && state.open.length) || Date.now() - at < 2 * RESTLESS_FOR_MS,
  );
  state.restless = kept.length ? kept : undefined;
  if (writes.some(({ before, after }) => sizeOfEntry(before) && !after)) ws.scanner.judgeGapsAgain();
  if (scan.hasWaiting && tx.deadline !== 0) tx.afterCommit.push(() => startBackground('warm', ws.root, ws.env));
}

/**
 * Copies the large files that wait, without the store's lock, so that no hook waits for it. `record` takes them into a
 * snapshot. The lock of upkeep keeps clean-up away from chunks that nothing leads to yet.
 */
export async function copyWaitingFiles(
  ws: Workspace,
  history: History,
  signal: AbortSignal | undefined,
  record: (path: string, copied: LargeFileRules['copied']) => Promise<unknown>,
): Promise<void> {
  const waiting = (await listGaps(ws.objects, await standingSnapshot(ws.objects, history))).filter(
    ({ gap }) => gap.reason === 'waiting',
  );
  // Whoever holds it copies them, or else the next turn's start tries again.
  const release = waiting.length
    ? await acquireLock(ws.storeDir, 'upkeep', 0).catch((error: unknown) =>
        errnoOf(error) === 'locked' ? undefined : Promise.reject(error),
      )
    : undefined;
  if (!release) return;
  const breathe = breather(signal);
  const progress = { files: 0, bytes: 0, total: waiting.length };
  try {
    for (const { path } of waiting.sort((a, b) => gapSize(a.gap) - gapSize(b.gap))) {
      const file = onDisk(ws.root, path);
      const [stamp, stat] = [contentStamp(file), statOf(file)];
      if (typeof stat !== 'object') continue;
      const entry = await storeFile(
        ws.objects,
        file,
        { stat },
        {
          knownChunks: chunksOfAll(ws.objects, async () =>
            (await listLarge(ws.objects, (await readHistory(ws)).latest)).map(({ entry }) => entry.oid),
          ),
          onChunk(bytes, written) {
            checkCopy(ws.storeDir, Infinity, written);
            const pause = breathe();
            if (pause) ws.options.onProgress?.({ ...progress, large: { path, bytes, total: stat.size } });
            return pause;
          },
        },
      );
      await ws.objects.flush();
      if (entry?.kind === 'file') await record(path, new Map([[path, { stamp, oid: entry.oid }]]));
      progress.files++;
      progress.bytes += stat.size;
    }
  } finally {
    release();
  }
}
