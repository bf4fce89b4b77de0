import type { Entry, Oid } from '../store/entry';
import type { HunkMarks } from '../text/types';

export type TurnState = 'open' | 'done' | 'partly-undone' | 'undone';

/** `git` is a detected checkout, pull or rebase. */
export type TurnSource = 'hook' | 'manual' | 'run' | 'detected' | 'git' | 'import';

/** A turn's row: all that a list needs, with no object to read. */
export interface Turn {
  turn: number;
  /** The prompt's first line, shortened. */
  label: string;
  /** The agent's id; for other sources `manual`, `run`, `detected`, `git` or the imported tool's name. */
  agent: string;
  source: TurnSource;
  conversation?: string;
  state: TurnState;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt?: number;
  files: number;
  added: number;
  deleted: number;
  rewrites: string[];
  steps: number;
  /** The branch at the turn's end. */
  branch?: string;
  /** Changes whenever the turn's own changes do, so it serves as a cache key. */
  tip: Oid;
}

/** Who made a change: a turn by its number, or someone else. */
export type Author = number | 'person' | 'unturn' | 'git' | 'outside';

/** What one turn did to one path, with others' edits to the same file taken out. */
export interface Change {
  path: string;
  /** The earlier path of a renamed file. */
  from?: string;
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  before?: Entry;
  after?: Entry;
  added: number;
  deleted: number;
  binary?: true;
  rewrite?: true;
  /** Someone else may have made this change, or part of it. */
  uncertain?: true;
}

export interface Step {
  step: number;
  tool: string;
  summary: string;
  at: number;
  /** The paths that the turn changed during this step. */
  paths: string[];
}

export interface GitPosition {
  /** Absent before the first commit. */
  head?: string;
  /** Absent when HEAD is detached. */
  branch?: string;
}

/** One path where the project's index differs from its HEAD. */
export interface StagedEntry {
  path: string;
  /** git's mode, such as `100644`; `000000` for a staged deletion. */
  mode: string;
  /** The blob in the store; for a submodule, its commit. Absent for a deletion, and for a blob past the size limit. */
  oid?: Oid;
}

/** The project's repository at one end of a turn. */
export interface GitState extends GitPosition {
  /** Every local branch with its commit. */
  branches: Record<string, string>;
  staged: StagedEntry[];
}

/** Which of a turn's changes carry a mark, by path; `true` for the whole file. */
export type TurnMarks = 'all' | Record<string, true | HunkMarks>;

export interface TurnDetail extends Turn {
  /** The whole prompt. */
  prompt: string;
  /** Files, links and empty folders, sorted by path. */
  changes: Change[];
  /** What others changed while the turn was open. */
  beside: { path: string; by: Author }[];
  /** Paths that changed in the turn but were not captured at one of its ends. */
  uncovered: { path: string; reason: string }[];
  /** Absolute paths that edit tools named outside the workspace. */
  outside: string[];
  undone: TurnMarks;
  kept: TurnMarks;
}

export interface Mark {
  label: string;
  at: number;
  commit: Oid;
}

/** A moment in the history. */
export type Point = { turn: number; at: 'before' | 'after' } | { turn: number; beforeStep: number } | { mark: string } | 'now';
