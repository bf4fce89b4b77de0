// With no hooks at all the editor still records: changes that nobody owns become a detected turn.
import type { OpenTurn } from '../model/state';
import { stateOf } from '../model/subsets';
import type { Transaction } from '../model/transaction';
import { isUnowned, type Write } from '../model/write';
import type { Arrivals } from '../project/arrivals';
import { isBlob } from '../store';
import { ignoredLosses } from './ignored-losses';
import { closeTurn, openTurn, resumeTurn } from './lifecycle';

/** A detected turn closes after this long without a change. */
export const QUIET_MS = 2500;
/** A further burst within this time is the same turn: the agent was thinking. */
const THINKING_MS = 20_000;

export function detectedTurn(tx: Pick<Transaction, 'state'>): OpenTurn | undefined {
  return tx.state.open.find(({ record }) => record.source === 'detected');
}

/** A change to a file that is captured and that git does not ignore. */
function isNotable({ before, after }: Write): boolean {
  const sides = [before, after].filter((entry) => !!entry);
  return sides.some(isBlob) && sides.every((entry) => entry.kind !== 'gap' && !(isBlob(entry) && entry.ignored));
}

async function turnStillThinking(tx: Transaction): Promise<OpenTurn | undefined> {
  const last = await tx.ledger.findTurn(tx.state.nextTurn - 1);
  if (last?.source !== 'detected' || last.aborted || last.branch !== tx.state.git?.branch) return undefined;
  const endedAt = last.endedAt ?? 0;
  const untouched = stateOf(last.undone) === 'done' && stateOf(last.kept) === 'done' && (tx.state.lastOperationAt ?? 0) < endedAt;
  return untouched && Date.now() - endedAt < THINKING_MS - QUIET_MS ? resumeTurn(tx, last, false) : undefined;
}

export const openDetected = (tx: Transaction): Promise<OpenTurn> =>
  openTurn(tx, { agent: 'detected', source: 'detected', prompt: '' });

/**
 * Gives the unowned writes to a detected turn, opening one at the snapshot before them where they call for it.
 * `isNews` is false for a write that only reversed a turn. Returns a turn that must be closed at once.
 */
export async function detect(
  tx: Transaction,
  writes: Write[],
  watching: boolean,
  isNews: (write: Write) => boolean,
): Promise<OpenTurn | undefined> {
  const unowned = writes.filter(isUnowned);
  const losses = tx.state.hasEditor ? (await ignoredLosses(tx, writes)).filter(isNews) : [];
  for (const write of losses) write.loss = true;
  const notable = [...unowned.filter(isNotable), ...losses];
  let turn = detectedTurn(tx);
  if (!turn && watching && notable.some(isNews)) turn = (await turnStillThinking(tx)) ?? (await openDetected(tx));
  if (turn) {
    if (notable.length) turn.lastEventAt = Date.now();
    for (const write of unowned) write.by = [turn.record.turn];
    return undefined;
  }
  if (!losses.length) return undefined;
  // With nobody watching, most changes are the person's own. The losses get a turn only so that their bytes stay.
  const keeper = await openDetected(tx);
  for (const write of losses) Object.assign(write, { by: [keeper.record.turn], doubt: 'unseen' });
  return keeper;
}

export async function closeDetected(tx: Transaction): Promise<void> {
  const open = detectedTurn(tx);
  if (open) await closeTurn(tx, open);
}

/** Opens a turn for a checkout or pull that the editor saw. */
export async function giveToGitTurn(tx: Transaction, writes: Write[], arrivals: Arrivals): Promise<void> {
  const gits = writes.filter(({ by }) => by[0] === 'git');
  if (!gits.some(isNotable)) return;
  const { record } = await openTurn(tx, { agent: 'git', source: 'git', prompt: `git ${arrivals.reason}` });
  for (const write of gits) write.by = [record.turn];
}

/** A detected turn that its editor never closed must not take in whatever happened since. */
export async function closeStaleDetected(tx: Transaction): Promise<void> {
  if (Date.now() - (detectedTurn(tx)?.lastEventAt ?? Infinity) > 2 * QUIET_MS) await closeDetected(tx);
}
