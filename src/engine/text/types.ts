export interface HunkLine {
  kind: 'context' | 'added' | 'removed';
  /** For display: decoded as UTF-8, without its line ending. */
  text: string;
  noNewline?: true;
}

/** Changes that lie close together, with three lines of context, as in a unified diff. Line numbers count from 1. */
export interface Hunk {
  id: string;
  beforeStart: number;
  beforeCount: number;
  afterStart: number;
  afterCount: number;
  added: number;
  deleted: number;
  lines: HunkLine[];
}

/** By hunk id: `true` for the whole hunk, else indexes into its `lines`. */
export type HunkSubset = Record<string, true | number[]>;

/** A run of changed lines, where it is in today's text. `line` counts from 0; a deletion has a `count` of 0. */
export interface PlacedEdit {
  line: number;
  count: number;
  /** Indexes into the hunk's `lines`: the added line behind each of the `count` lines, and the lines they replaced. */
  addedLines: number[];
  removedLines: number[];
}

export interface HunkPlace {
  id: string;
  /** `standing`: some of it is still there. `undone`: the old lines are back. `overwritten`: neither. */
  status: 'standing' | 'undone' | 'overwritten';
  /** Every line of the hunk is there, as the turn left it. */
  whole: boolean;
  /** The first changed line in today's text, from 0. */
  line: number;
  /** The parts that still stand. */
  edits: PlacedEdit[];
}

/** Lines `start` up to `end`, from 0. */
export type LineRange = [start: number, end: number];

/** A place where the two sides could not be merged. */
export interface ConflictRegion {
  /** Where `ours` starts in its text, from 0. */
  line: number;
  ours: string[];
  theirs: string[];
  /** The lines of the base that `theirs` changes. */
  base: LineRange;
}

export interface MergeResult {
  /** `close`: git would see a conflict, but the sides touch different lines or words. */
  kind: 'clean' | 'close' | 'conflict';
  /** For a conflict, the text with markers around what could not be merged. */
  bytes: Buffer;
  /** The resulting lines of each close merge, numbered from 1. */
  closeLines: { line: number; text: string }[];
  /** None for a binary file. */
  regions: ConflictRegion[];
  /** It was merged through a change of formatting. */
  reformatted?: true;
}
