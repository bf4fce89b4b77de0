import type { Entry, Oid } from '../store';
import type { HunkSubset } from '../text';

export type TurnState = 'open' | 'done' | 'partly-undone' | 'undone';

/** `git` is a detected checkout, pull or rebase. */
export type TurnSource = 'hook' | 'manual' | 'run' | 'detected' | 'git' | 'import';

/** One thing that a turn did to git. */
export interface GitAction {
  /** Such as `committed` or `branch-deleted`. */
  kind: string;
  /** Such as `reset main, dropping 3 commits`. */
  text: string;
  /** It took away commits, a stash, a worktree or a repository. */
  loses?: true;
  /** The folder of a nested repository or submodule. */
  repository?: string;
}

/** The same prompt's turn in another worktree. */
export interface WorktreePart {
  root: string;
  turn: number;
  files: number;
  /** It changed git's state there. */
  movedGit?: true;
  /** The prompt was given there. */
  origin?: true;
}

/** A turn's row: all that a list needs, with no object to read. */
export interface Turn {
  turn: number;
  /** The prompt's first line, shortened. */
  label: string;
  /** The agent's id; for other sources `manual`, `run`, `detected`, `git` or the imported tool's name. */
  agent: string;
  source: TurnSource;
  conversation?: string;
  /** Where its conversation is a fork: the parent's id, and the parent's turn that it was forked before. */
  forkedFrom?: { conversation: string; turn: number };
  state: TurnState;
  /** Milliseconds since the epoch. */
  startedAt: number;
  endedAt?: number;
  files: number;
  added: number;
  deleted: number;
  rewrites: string[];
  /** How many paths it changed or deleted that are not captured, in the workspace or outside. Absent for none. */
  uncaptured?: number;
  /** How many files outside the workspace it changed that can be taken back. Absent for none. */
  outsideFiles?: number;
  /** It changed only how files are formatted. */
  formatting?: true;
  /** Files that still hold the conflict markers of its undo or redo. */
  markers?: string[];
  /** Absent where it left git alone. */
  git?: GitAction[];
  worktrees?: WorktreePart[];
  steps: number;
  /** The branch at the turn's end. */
  branch?: string;
  /** Changes whenever the turn's own changes do, so it serves as a cache key. */
  tip: Oid;
}

/** Who made a change: a turn by its number, or someone else. */
export type Author = number | 'person' | 'unturn' | 'git' | 'outside';

/** Why a change may not be the turn's. `undo/doubts.ts` has the words for each. */
export type Doubt = 'unended' | 'interrupted' | 'waiting' | 'overlap' | 'background' | 'restless' | 'mixed' | 'git' | 'unseen';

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
  /** Only its formatting changed. */
  formatting?: true;
  /** Someone else may have made this change, or part of it. */
  uncertain?: true;
  doubt?: Doubt;
  /** For an uncertain change: what is left once its sure part is undone. Null for nothing. */
  spared?: Entry | null;
}

export interface Step {
  step: number;
  tool: string;
  summary: string;
  at: number;
  /** The paths that the turn changed during this step. */
  paths: string[];
}

/** Some of a turn's changes, by path; `true` for the whole file. */
export type TurnSubset = 'all' | Record<string, true | HunkSubset>;

export interface TurnDetail extends Turn {
  /** The whole prompt. */
  prompt: string;
  /** The agent's last words in the turn, where its hooks tell them. */
  answer?: string;
  /** Where the prompt was tried again after a rewind: all the tries, this one too, oldest first. */
  tries?: number[];
  /** Files, links and empty folders, sorted by path. */
  changes: Change[];
  /** What others changed while the turn was open. */
  beside: { path: string; by: Author }[];
  /** Paths that changed in the turn but were not captured at one of its ends. */
  uncovered: { path: string; reason: string }[];
  /** Absolute paths that edit tools named outside the workspace. */
  outside: string[];
  /** For a detected turn: the ignored files that had been quiet, and that it deleted or overwrote. */
  losses: string[];
  undone: TurnSubset;
  kept: TurnSubset;
}

/** A copy of a conversation up to just before one of its turns, made by a rewind. */
export interface Fork {
  agent: string;
  /** Unknown for a new chat, where the agent picks its id only once it starts. */
  conversation?: string;
  parent: string;
  /** The parent's first turn that the fork lacks. */
  turn: number;
  at: number;
  /** The undo that went with it. */
  operation?: number;
  /** A shell command that resumes the parent. */
  resumeParent: string;
}

/** What a conversation's agent has yet to be told: for each turn, what it last knew to be undone of it. */
export interface PendingNote {
  key: string;
  known: Record<number, TurnSubset>;
}

export interface Mark {
  label: string;
  at: number;
  commit: Oid;
}

/** A moment in the history. */
export type Point = { turn: number; at: 'before' | 'after' } | { turn: number; beforeStep: number } | { mark: string } | 'now';
