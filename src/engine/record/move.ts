import type { Difference } from '../store/entry';
import type { Author } from './turn';

/** A change to one path by one author. Between two snapshots, a path can make several moves. */
export interface Move extends Difference {
  /** More than one where turns overlapped and nothing tells them apart. */
  by: Author[];
  uncertain?: true;
}

export function isUnowned(move: Move): boolean {
  return move.by[0] === 'outside';
}
