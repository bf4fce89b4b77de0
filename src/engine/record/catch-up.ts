// The one way in which a history catches up with the disk.
import { ancestorsOf, disabled, hasStore, isWithin } from '../base';
import { readHistory, type History } from '../model/history';
import type { OpenTurn } from '../model/state';
import { cannotWriteNow, transact, type Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { isUnowned, type Write } from '../model/write';
import type { Arrivals } from '../project/arrivals';
import type { Scan } from '../scan/scanner';
import { diffSnapshots, type Entry, type PathChange, type Snapshot } from '../store';
import { attribute } from './authorship';
import type { Claim } from './claims';
import { closeStaleDetected, detect, detectedTurn, giveToGitTurn, QUIET_MS } from './detect';
import { extendOpenTurns, type StepAt } from './extend-turns';
import { copyWaitingFiles, deadlineFrom, followLargeFiles, isOnlyCopied, writesOfCopies } from './large-files';
import { closeAbandoned, closeTurn, dropEndedCalls } from './lifecycle';
import { settleMarkers } from './markers';
import { layNamedPaths, standingSnapshot } from './named-paths';
import { rememberPrivate } from './private-paths';
import { reconcile, setUndone } from './reconcile';
import { recordGitMoves } from './repositories';
import { scanWithHead, type SnapshotRequest } from './snapshot';
import { watchStoreSize } from './store-size';
import { readInterrupts } from './transcript';
import { isFolderChange, timesOf } from './turn-rules';
import { changedTargets } from './uncaptured';

export interface CatchUpRequest extends SnapshotRequest {
  /** Where recording is switched off, nothing is done unless this says otherwise. */
  ifDisabled?: 'refuse' | 'go-on';
  claims?: Claim[];
  /** The changes were made while no editor was watching, so they open no detected turn. */
  unwatched?: boolean;
  /** A turn that gets what nobody owns and what changed up to that time, as uncertain. */
  suspect?: { turn: number; until: number };
  /** What a call that starts here is about to write. */
  aboutToWrite?: string[];
  /** A path that is captured, or no longer is, only since the person has said so. */
  rejudged?: string;
  /** A step of one turn starts or ends at this snapshot. */
  step?: StepAt;
}

const LOOKING_WAITS_MS = 3000;

/** A hook may be waiting for the lock. Where nobody is watching, the source comes first, and new large files afterwards. */
function deadlineOf(ws: Workspace, { ifDisabled, unwatched }: CatchUpRequest): number | undefined {
  return ifDisabled ? undefined : unwatched ? 0 : deadlineFrom(ws, Date.now());
}

/** The extent `recent` is for a command that only looks: it checks the open turns and the latest turns' files, if it can. */
export function catchUp(ws: Workspace, request: CatchUpRequest): Promise<History>;
export function catchUp(ws: Workspace, request: { extent: 'recent' }): Promise<unknown>;
export async function catchUp(ws: Workspace, request: CatchUpRequest | { extent: 'recent' }): Promise<unknown> {
  const run = (request: CatchUpRequest, waitMs?: number): Promise<History> =>
    transact(ws, (tx) => catchUpIn(Object.assign(tx, { deadline: deadlineOf(ws, request) }), request).then(() => tx), waitMs);
  if (request.extent !== 'recent') {
    let history = await run(request);
    const record = async (path: string, copied: CatchUpRequest['copied']): Promise<History> =>
      (history = await run({ ...request, extent: [path], copied }));
    if (request.unwatched && request.extent === 'whole') await copyWaitingFiles(ws, history, request.signal, record);
    return history;
  }
  try {
    const extent = await recentExtent(ws, await readHistory(ws));
    return extent && (await run({ extent }, LOOKING_WAITS_MS));
  } catch (error) {
    if (cannotWriteNow(error)) return undefined;
    throw error;
  }
}

/** The same within a transaction. `hinted` says that file events were trusted in place of a look at every file. */
export async function catchUpIn(tx: Transaction, request: CatchUpRequest): Promise<{ hinted: boolean }> {
  const { ws, state } = tx;
  if (state.enabled === false && request.ifDisabled === 'refuse') throw disabled();
  if (state.enabled === false && !request.ifDisabled) return { hinted: false };
  const isWatched = !!ws.options.detect && !request.unwatched;
  if (ws.options.detect) state.hasEditor = true;
  if (!isWatched) await closeStaleDetected(tx);

  const standing = await standingSnapshot(ws.objects, tx);
  const { arrivals, sawAll, ...found } = await findDifferences(tx, standing, request, isWatched);
  const { snapshot, differences, overlay } = await layNamedPaths(tx, request, [standing, found.scan.snapshot], found.differences);
  const scan = { ...found.scan, snapshot };
  state.overlay = overlay;
  await rememberPrivate(tx, scan, differences);
  state.captured = true;
  const copies = differences.filter((difference) => isOnlyCopied(ws.root, difference));
  const writes = await findAuthors(
    tx,
    request,
    differences.filter((difference) => !copies.includes(difference)),
    arrivals,
  );
  followLargeFiles(tx, scan, writes);
  writes.push(...(await writesOfCopies(tx, copies)));
  await watchStoreSize(tx, scan);
  const turnOfLosses = await placeUnowned(tx, writes, arrivals, isWatched);
  const { moves, keeper = turnOfLosses } = await recordGitMoves(tx, request.extent === 'whole');
  await extendOpenTurns(tx, scan.snapshot, writes, request.step, moves);

  await settleMarkers(tx);
  if (keeper) await closeTurn(tx, keeper);
  // A check of a few paths has not seen all that an interrupted call did.
  if (sawAll) {
    await dropEndedCalls(tx);
    await closeAbandoned(tx);
  }
  return { hinted: !!scan.hinted };
}

interface Found {
  scan: Scan;
  arrivals?: Arrivals;
  differences: PathChange[];
  sawAll: boolean;
}

async function findDifferences(tx: Transaction, standing: Snapshot, request: CatchUpRequest, isWatched: boolean): Promise<Found> {
  const { ws, state } = tx;
  // A turn's end is checked against every file.
  const endsDetected =
    isWatched && request.extent === 'hinted' && Date.now() - (detectedTurn(tx)?.lastEventAt ?? Infinity) >= QUIET_MS;
  const { scan, arrivals } = await scanWithHead(tx, endsDetected ? { ...request, extent: 'whole' } : request);
  const isRejudged = ({ path, before, after }: PathChange): boolean =>
    !!request.rejudged && isWithin(path, request.rejudged) && (before?.kind === 'gap' || after?.kind === 'gap');
  const differences = state.captured
    ? withoutWorktrees(await diffSnapshots(ws.objects, standing, scan.snapshot)).filter((one) => !isRejudged(one))
    : [];
  const sawAll = !Array.isArray(request.extent);
  // A file that is gone may have been renamed to anywhere, and both ends must be seen together. The editor names both.
  const mayBeRenamed = differences.some(({ before, after }) => before?.kind === 'file' && !after);
  if (mayBeRenamed && !sawAll && !request.claims && !state.editsOnly && !arrivals)
    return findDifferences(tx, standing, { ...request, extent: 'whole' }, isWatched);
  return { scan, arrivals, differences, sawAll };
}

/** A nested worktree comes and goes as an item of the repository, with the folders that were made for it. */
function withoutWorktrees(differences: PathChange[]): PathChange[] {
  const isWorktree = (entry: Entry | undefined): boolean => entry?.kind === 'gap' && entry.reason === 'worktree';
  const worktrees = new Set(differences.filter(({ before, after }) => isWorktree(before) || isWorktree(after)));
  const above = new Set([...worktrees].flatMap(({ path }) => ancestorsOf(path)));
  return differences.filter((change) => !worktrees.has(change) && !(above.has(change.path) && isFolderChange(change)));
}

async function findAuthors(
  tx: Transaction,
  request: CatchUpRequest,
  differences: PathChange[],
  arrivals: Arrivals | undefined,
): Promise<Write[]> {
  // After the scan, so that whatever it saw under a call with no sign of an interrupt came before that interrupt.
  await readInterrupts(tx, request.step?.turn);
  const writes = await attribute(tx, differences, arrivals, request.claims);
  const { suspect } = request;
  for (const write of suspect ? writes.filter(isUnowned) : [])
    if (suspect && timesOf(tx.ws.root, write.path).changedAt <= suspect.until)
      Object.assign(write, { by: [suspect.turn], doubt: 'unseen', suspects: undefined });
  return [...writes, ...changedTargets(tx, writes)];
}

/** What is no turn's may reverse an earlier turn, or open a detected one. Returns a turn that must be closed at once. */
async function placeUnowned(
  tx: Transaction,
  writes: Write[],
  arrivals: Arrivals | undefined,
  isWatched: boolean,
): Promise<OpenTurn | undefined> {
  const mayOpen = isWatched && tx.state.open.every(({ record }) => record.source === 'detected');
  if (mayOpen && arrivals) await giveToGitTurn(tx, writes, arrivals);
  const persons = writes.filter(({ by }) => by[0] === 'person');
  const reversals = await reconcile(
    tx.ws,
    tx,
    writes.filter((write) => isUnowned(write) || write.by[0] === 'person'),
  );
  const turnOfLosses = await detect(tx, writes, mayOpen, ({ path }) => !reversals.explained.has(path));
  // What a detected turn took in is that turn's work, not a reversal.
  await setUndone(tx, (detectedTurn(tx) && !turnOfLosses ? await reconcile(tx.ws, tx, persons) : reversals).undone);
  return turnOfLosses;
}

const CHECKED_TURNS = 10;
const CHECKED_PATHS = 200;

/** What brings open turns' edits, and the states of the latest turns, up to date. */
async function recentExtent(ws: Workspace, { state, ledger }: History): Promise<'hinted' | string[] | undefined> {
  if (!hasStore(ws) || state.enabled === false) return undefined;
  if (state.open.length) return 'hinted';
  const recent = (await ledger.newest(CHECKED_TURNS)).flatMap((record) => record.paths ?? []);
  return [...new Set([...(state.markers ?? []).map(({ path }) => path), ...recent])].slice(0, CHECKED_PATHS);
}
