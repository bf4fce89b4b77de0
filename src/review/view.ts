// What the diff page is given. Plain data.

export type ReviewState = 'unreviewed' | 'kept' | 'partly-undone' | 'undone';

export interface Counts {
  added: number;
  deleted: number;
}

/** A turn or a comparison, with no file's content. */
export interface ReviewView extends Counts {
  /** Names the subject, so that a message about an earlier one is recognised. */
  key: string;
  title: string;
  /** It is all that waits for review, and what is decided leaves it. */
  waiting?: true;
  /** Only for one turn. */
  turn?: { state: ReviewState; open: boolean; prompt: string; answer?: string; agent: string; startedAt: number; branch?: string };
  notes: string[];
  files: FileView[];
}

export interface FileView extends Counts {
  path: string;
  /** The path with control characters made visible. */
  name: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  /** Changes whenever the diff does. */
  version: string;
  state: ReviewState;
  /** Nothing in it is left to keep or undo. */
  reviewed: boolean;
  /** The hunks that carry a mark of their own; the rest are in the state `otherHunks`. */
  hunks: Record<string, ReviewState>;
  otherHunks: ReviewState;
  tags: ('rewrite' | 'uncertain' | 'private')[];
}

/** The shape of one file's diff, with as much of it as fills a screen. */
export interface FileOutline {
  notes: string[];
  /** `data:` URLs. */
  images?: { before?: string; after?: string };
  /** The page where each hunk starts. */
  hunks: { id: string; page: number }[];
  /** Each page's height in lines, in both layouts. */
  pages: PageSize[];
  firstPage?: Page;
}

export type Layout = 'inline' | 'split';
export type PageSize = Record<Layout, number>;

/** About a screenful of one file's diff. */
export type Page = Piece[];

/** Consecutive lines of one hunk. */
export interface Piece {
  hunk: string;
  /** On the piece that starts a hunk, unless the hunk is a whole new or deleted file. */
  heading?: Counts & { title: string; note?: string };
  /** Lines were left out above this piece. */
  afterGap?: true;
  lines: Line[];
}

export interface Line {
  kind: 'context' | 'added' | 'removed';
  text: string;
  before?: number;
  after?: number;
  noNewline?: true;
}

export interface TurnRow extends Counts {
  turn: number;
  label: string;
  agent: string;
  state: 'open' | 'done' | 'partly-undone' | 'undone';
  startedAt: number;
  files: number;
  rewrite: boolean;
}

/** The newest turns, newest first. */
export interface TimelineView {
  workspace: string;
  turns: TurnRow[];
  more: boolean;
}
