import type { Entry } from '../store/entry';
import type { HunkSubset } from '../text/types';

/** What was kept of a file while its turn was still running. The turn's hunks change as it goes on; these do not. */
export interface KeptSoFar {
  turn: number;
  path: string;
  /** The turn's change as it stood at each Keep, and what was kept of the step from the cut before. */
  cuts: { before?: Entry; after?: Entry; kept: true | HunkSubset }[];
}
