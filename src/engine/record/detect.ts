// With no hooks at all the editor still records: changes that nobody owns become a detected turn.
import { isBlob } from '../store/entry';
import type { OpenTurn } from '../store/state';
import type { Transaction } from '../transaction';
import { openTurn, resumeTurn } from './lifecycle';
import { stateOf } from './marks';
import { isUnowned, type Move } from './move';

/** A detected turn closes after this long without a change. */
export const QUIET_MS = 2500;
/** A further burst within this time is the same turn: the agent was thinking. */
const THINKING_MS = 20_000;

export function detectedTurn(tx: Pick<Transaction, 'state'>): OpenTurn | undefined {
  return tx.state.open.find(({ record }) => record.source === 'detected');
}

/** A change to a file that is captured and that git does not ignore. */
export function isNotable({ before, after }: Move): boolean {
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

/** Gives the unowned moves to a detected turn, opening one at the snapshot before them where they call for it. */
export async function detect(tx: Transaction, moves: Move[], mayOpen: boolean): Promise<void> {
  const unowned = moves.filter(isUnowned);
  const notable = unowned.some(isNotable);
  let turn = detectedTurn(tx);
  if (!turn && mayOpen && notable)
    turn = (await turnStillThinking(tx)) ?? (await openTurn(tx, { agent: 'detected', source: 'detected', prompt: '' }));
  if (!turn) return;
  if (notable) turn.lastEventAt = Date.now();
  for (const move of unowned) move.by = [turn.record.turn];
}
