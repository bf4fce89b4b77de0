// The one way in which a history catches up with the disk: snapshot, attribute, extend the open turns.
import { livenessOf } from '../base/process-id';
import { INTERRUPT_GRACE_MS } from '../model/call-ends';
import { appendLink, ownersOf, workOf, type LinkMeta } from '../model/chain';
import type { OpenTurn, RunningCall } from '../model/state';
import type { Transaction } from '../model/transaction';
import { extendWork } from '../model/work';
import { isUnowned, type Move } from '../model/write';
import { followHead, type Arrivals } from '../project/arrivals';
import { positionStamp } from '../project/git-state';
import type { Scan } from '../scan/scanner';
import type { Snapshot } from '../store/entry';
import { diffSnapshots } from '../store/snapshots';
import { attribute } from './authorship';
import type { Claim } from './claims';
import { detect, detectedTurn, isNotable, QUIET_MS } from './detect';
import { closeTurn, openTurn } from './lifecycle';
import { rememberPrivate } from './private-paths';
import { reconcile, setUndone } from './reconcile';
import { takeSnapshot, type SnapshotRequest } from './snapshot';
import { readEnds } from './transcript';
import { silentSince } from './turn-rules';
import { changedTargets, movesAcrossGaps } from './uncaptured';

export interface AdvanceRequest extends SnapshotRequest {
  claims?: Claim[];
  /** Catching up on time when nobody was watching, so no detected turn opens. */
  unwatched?: boolean;
  /** A turn that gets what nobody owns, as uncertain. */
  suspect?: number;
  /** A step of one turn starts or ends at this snapshot. */
  step?: StepAt;
}

interface StepAt extends Pick<LinkMeta, 'starts' | 'ends'> {
  turn: OpenTurn;
}

const SCANS_WHILE_HEAD_MOVES = 3;

/** A scan, and where HEAD stood during it. */
async function scanWithHead(tx: Transaction, request: SnapshotRequest): Promise<{ scan: Scan; arrivals?: Arrivals }> {
  const repository = tx.ws.scanner.repository();
  for (let attempt = 1; ; attempt++) {
    const stamp = positionStamp(repository);
    const { seen, arrivals } = await followHead(repository, tx.state.git, stamp);
    // git's files must all be seen with its move, or a later scan would give the rest to someone else.
    const scan = await takeSnapshot(
      tx,
      attempt > 1 || (arrivals && Array.isArray(request.extent)) ? { ...request, extent: 'whole' } : request,
    );
    if (attempt === SCANS_WHILE_HEAD_MOVES || positionStamp(repository) === stamp) {
      tx.state.git = seen;
      return { scan, arrivals };
    }
  }
}

/** Makes `snapshot` the latest, and adds it to the chain of every open turn. */
export async function recordMoves(tx: Transaction, snapshot: Snapshot, moves: Move[], step?: StepAt): Promise<void> {
  tx.head = snapshot;
  const owners = ownersOf(moves);
  for (const open of tx.state.open) {
    const { starts, ends } = step?.turn === open ? step : ({} as Partial<StepAt>);
    const { record } = open;
    const work = await workOf(tx.ws.objects, record.tip);
    const ended = [...open.calls, ...open.presumedEnded].flatMap(({ id, end }) => (end ? [[id, end] as const] : []));
    const hasNews = moves.length > 0 || (ended.length > 0 && !!work.unsettled);
    if (!hasNews && !starts && !ends) continue;
    const progress = {
      turn: record.turn,
      moves: [...(await movesAcrossGaps(tx, open, work, moves)), ...moves],
      ends: new Map(ended),
      afterStep: open.reportsStarts && !open.calls.length ? (starts ? starts.step - 1 : record.steps) : undefined,
    };
    appendLink(tx, record, { kind: 'link', ...owners, starts, ends }, hasNews ? await extendWork(tx.ws, work, progress) : work);
  }
}

/** Reads the transcripts that may have news: an agent that has just spoken, with no call left open, was not interrupted. */
async function readInterrupts(tx: Transaction, speaking: OpenTurn | undefined): Promise<void> {
  for (const open of tx.state.open) {
    const isClear = open === speaking && open.calls.every(({ end }) => end);
    if (!isClear || (await workOf(tx.ws.objects, open.record.tip)).unsettled) readEnds(open);
  }
}

function dropEndedCalls({ state }: Transaction): void {
  const goesOn = ({ end }: RunningCall): boolean =>
    !end || (end.how === 'interrupted' && Date.now() <= end.at + INTERRUPT_GRACE_MS);
  for (const open of state.open) {
    open.calls = open.calls.filter(goesOn);
    open.presumedEnded = open.presumedEnded.filter(({ end }) => !end);
  }
}

async function closeAbandoned(tx: Transaction): Promise<void> {
  const now = Date.now();
  for (const open of tx.state.open) {
    const quiet = open.record.source === 'detected' && now - open.lastEventAt >= QUIET_MS;
    const over = open.record.source === 'git' || (open.process && livenessOf(open.process) === 'dead');
    const interrupted = now > (open.interruptedAt ?? Infinity) + INTERRUPT_GRACE_MS;
    if (quiet || over || interrupted || now > silentSince(tx, open)) await closeTurn(tx, open);
  }
}

export async function closeDetected(tx: Transaction): Promise<void> {
  const open = detectedTurn(tx);
  if (open) await closeTurn(tx, open);
}

/** Opens a turn for a checkout or pull that the editor saw. */
async function giveToGitTurn(tx: Transaction, moves: Move[], arrivals: Arrivals): Promise<void> {
  const gits = moves.filter(({ by }) => by[0] === 'git');
  if (!gits.some(isNotable)) return;
  const { record } = await openTurn(tx, { agent: 'git', source: 'git', prompt: `git ${arrivals.reason}` });
  for (const move of gits) move.by = [record.turn];
}

/** `hinted` says that file events were trusted in place of a look at every file. */
export async function advance(tx: Transaction, request: AdvanceRequest): Promise<{ hinted: boolean }> {
  const { ws, state } = tx;
  // A detected turn that its editor never closed must not take in whatever happened since.
  if (!ws.options.detect || request.unwatched) await closeStaleDetected(tx);
  const { scan, arrivals } = await scanWithHead(tx, request);
  const differences = state.captured ? await diffSnapshots(ws.objects, tx.head, scan.snapshot) : [];
  // A file that is gone may have been renamed to anywhere, and both ends must be seen together. The editor names both.
  const mayBeRenamed = differences.some(({ before, after }) => before?.kind === 'file' && !after);
  if (mayBeRenamed && Array.isArray(request.extent) && !request.claims && !state.editsOnly && !arrivals)
    return advance(tx, { ...request, extent: 'whole' });
  await rememberPrivate(tx, scan, differences);
  state.captured = true;
  if (ws.options.detect) state.hasEditor = true;
  // After the scan, so that whatever it saw under a call with no sign of an interrupt came before that interrupt.
  await readInterrupts(tx, request.step?.turn);
  const moves = await attribute(tx, differences, arrivals, request.claims);
  moves.push(...changedTargets(tx, moves));
  if (request.suspect)
    for (const move of moves.filter(isUnowned))
      Object.assign(move, { by: [request.suspect], doubt: 'unseen', suspects: undefined });

  const watching = !!ws.options.detect && !request.unwatched && state.open.every(({ record }) => record.source === 'detected');
  if (watching && arrivals) await giveToGitTurn(tx, moves, arrivals);
  const reconciled = await reconcile(
    ws,
    tx,
    moves.filter((move) => isUnowned(move) || move.by[0] === 'person'),
  );
  const keeper = await detect(tx, moves, watching, ({ path }) => !reconciled.explained.has(path));
  const marks =
    detectedTurn(tx) && !keeper
      ? await reconcile(
          ws,
          tx,
          moves.filter(({ by }) => by[0] === 'person'),
        )
      : reconciled;
  await setUndone(tx, marks.undone);

  await recordMoves(tx, scan.snapshot, moves, request.step);
  if (keeper) await closeTurn(tx, keeper);
  // A check of a few paths has not seen all that an interrupted call did.
  if (!Array.isArray(request.extent)) {
    dropEndedCalls(tx);
    await closeAbandoned(tx);
  }
  return { hinted: !!scan.hinted };
}

async function closeStaleDetected(tx: Transaction): Promise<void> {
  if (Date.now() - (detectedTurn(tx)?.lastEventAt ?? Infinity) > 2 * QUIET_MS) await closeDetected(tx);
}
