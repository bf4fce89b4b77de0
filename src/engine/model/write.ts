import type { PathChange } from '../store/entry';
import type { Author, Doubt } from './turn';

/** A call that may have made a change, and whose end is not known yet. */
export interface Suspect {
  turn: number;
  call: string;
  /** Its arguments name the path. */
  named?: true;
  /** It is taken to have ended already, so the change is its only if its end still comes. */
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
