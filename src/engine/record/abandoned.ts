// Calls and turns that are over, although no event said so.
import { livenessOf } from '../base/process-id';
import { INTERRUPT_GRACE_MS } from '../model/call-ends';
import type { RunningCall } from '../model/state';
import type { Transaction } from '../model/transaction';
import { QUIET_MS } from './detect';
import { closeTurn } from './lifecycle';
import { silentSince } from './turn-rules';

export function dropEndedCalls({ state }: Transaction): void {
  const goesOn = ({ end }: RunningCall): boolean =>
    !end || (end.how === 'interrupted' && Date.now() <= end.at + INTERRUPT_GRACE_MS);
  for (const open of state.open) {
    open.calls = open.calls.filter(goesOn);
    open.presumedEnded = open.presumedEnded.filter(({ end }) => !end);
  }
}

export async function closeAbandoned(tx: Transaction): Promise<void> {
  const now = Date.now();
  for (const open of tx.state.open) {
    const quiet = open.record.source === 'detected' && now - open.lastEventAt >= QUIET_MS;
    const over = open.record.source === 'git' || (open.process && livenessOf(open.process) === 'dead');
    const interrupted = !!open.interruptedAt && !open.calls.length;
    if (quiet || over || interrupted || now > silentSince(tx, open)) await closeTurn(tx, open);
  }
}
