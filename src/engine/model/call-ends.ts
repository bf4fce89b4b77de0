// What the end of a call, once it is known, says about a change that was seen while the call was taken to be running.
import type { CallEnd } from './state';
import type { Doubt } from './turn';

/** A command writes on for a moment after an interrupt. */
export const INTERRUPT_GRACE_MS = 1000;
/** A call's true start is worked out from its end, which is reported a little late. */
const START_GRACE_MS = 2000;

export interface Sighting {
  /** For a deletion, the latest time at which it can have happened. */
  changedAt: number;
  /** The call may have changed it too, should that time lie after the call. */
  mayBeEarlier: boolean;
}

export function verdictOn(end: CallEnd, { changedAt, mayBeEarlier }: Sighting): 'sure' | 'not' | Doubt {
  if (end.how === 'refused') return 'not';
  if (end.how === 'returned') return changedAt < (end.ranFrom ?? 0) - START_GRACE_MS ? 'waiting' : 'sure';
  if (changedAt <= end.at + INTERRUPT_GRACE_MS) return 'sure';
  return mayBeEarlier ? 'interrupted' : 'not';
}
