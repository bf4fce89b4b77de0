import type { PathChange } from '../store';
import type { CallEnd } from './state';
import type { Author, Doubt } from './turn';

/** A call that may have made a change, and whose end is not known yet. */
export interface Suspect {
  turn: number;
  call: string;
  /** Its arguments name the path. */
  named?: true;
  /** The call was presumed over. It gets the change only if its end is reported after all. */
  presumedEnded?: true;
}

/** A change to one path by one author. Between two snapshots, a path can make several writes. */
export interface Write extends PathChange {
  /** More than one where turns overlapped and nothing tells them apart. */
  by: Author[];
  /** Why it may not be the turn's, whatever becomes of its suspects. */
  doubt?: Doubt;
  /** An edit tool or a command's own words name the path. */
  named?: true;
  /** It deleted or overwrote an ignored file that had been quiet. */
  loss?: true;
  suspects?: Suspect[];
  /** With suspects: when the disk says that it changed. */
  changedAt?: number;
}

export function isUnowned(write: Write): boolean {
  return write.by[0] === 'outside';
}

/** A command writes on for a moment after an interrupt. */
export const INTERRUPT_GRACE_MS = 1000;
/** A call's true start is worked out from its end, which is reported a little late. */
const START_GRACE_MS = 2000;

export interface Sighting {
  /** For a deletion, the latest time at which it can have happened. */
  changedAt: number;
  /** If the file's change time lies after the call, the call may still have changed it earlier. */
  mayBeEarlier: boolean;
}

export function verdictOn(end: CallEnd, { changedAt, mayBeEarlier }: Sighting): 'sure' | 'not' | Doubt {
  if (end.how === 'refused') return 'not';
  if (end.how === 'returned') return changedAt < (end.ranFrom ?? 0) - START_GRACE_MS ? 'waiting' : 'sure';
  if (changedAt <= end.at + INTERRUPT_GRACE_MS) return 'sure';
  return mayBeEarlier ? 'interrupted' : 'not';
}
