import type { OperationKind } from '../model/operation';
import type { Warning } from '../model/steps/description';
import type { Action } from '../model/steps/files-step';
import type { PlanStep } from '../model/steps/kinds';
import type { FileSubset } from '../model/subsets';
import type { Author, Change, Point } from '../model/turn';
import type { Entry } from '../store';
import type { HunkSubset } from '../text';
import type { LineRange } from '../text/types';
import type { GitRequest } from './plan-git';
import type { SubsetChange } from './subset-change';

/** Part of a turn. With no `files` and no `hunks`, all of it. Paths are relative to the workspace, with `/`. */
export interface Selection {
  /** Files, globs, or folders for all below them. */
  files?: string[];
  hunks?: HunkSubset;
  /** The same, to leave out, as when files are unticked in a plan. */
  except?: string[];
}

export interface UndoRequest extends Selection {
  /** Default for undo: the latest turn with something left to undo. For redo: the one undone last. */
  turns?: number[];
  /** Only what this step of the one turn did. */
  step?: number;
  /** Without one, a conflict blocks the plan. */
  onConflict?: 'markers' | 'overwrite' | 'skip' | 'skip-hunks';
  /** Answers for single regions, by their ids. They outrank the ways out that are asked for. */
  regions?: Record<string, RegionChoice>;
  /** Undo the later hunks in the way too. */
  dependents?: boolean;
  /** Undo the later turns in the way too. */
  cascade?: boolean;
  /** Also take what may not be the turn's: all of it, or these files. Hunks that are named count as asked for, unless it is false. */
  uncertain?: boolean | string[];
  /** Also write files outside the workspace: all of them, or these absolute paths. */
  outside?: boolean | string[];
  /** Also write ignored databases that still exist: all of them, or these. */
  databases?: boolean | string[];
  /** Without it, a plan only brings back what is gone from git. */
  git?: GitRequest;
}

export interface RestoreRequest extends Pick<UndoRequest, 'files' | 'except' | 'outside' | 'databases'> {
  to: Exclude<Point, 'now'>;
  staged?: boolean;
  git?: GitRequest;
}

/** Today's lines stay; the recorded lines win; both are written, with markers; the later hunks are undone too. */
export type RegionChoice = 'keep' | 'take' | 'markers' | 'dependents';

export interface Place {
  path: string;
  /** From 1. */
  line: number;
}

/** One place in a file that cannot be merged. */
export interface Region {
  id: string;
  /** In today's file, from 1. */
  line: number;
  /** Today's lines, and those that the plan wants there. Very long ones are cut short. */
  current: string[];
  wanted: string[];
  /** The later turns that changed these lines. */
  turns: number[];
  /** They were also changed outside any turn, as by the person. */
  person?: true;
  /** Where the lines have gone, if they were changed there or fit more than one place. */
  movedTo?: Place[];
  /** The file was deleted or replaced, or is not text. */
  wholeFile?: true;
  /** Its lines in the conflict's base, unless it is the whole file. */
  base?: LineRange;
  /** The answers that it can take. */
  choices: RegionChoice[];
}

/** The later work that `dependents` or `cascade` takes with a plan. `lines` counts added and removed ones. */
export interface DrawnIn {
  turns: number[];
  files: number;
  hunks: number;
  lines: number;
}

export interface Conflict {
  path: string;
  /** The later turns in the way; empty where the edits are nobody's turn. */
  turns: number[];
  reason: 'overlap' | 'binary' | 'deleted' | 'edited' | 'exists' | 'kind';
  /** At least one. */
  regions: Region[];
  /** How many lines were added and removed since the base. */
  laterLines?: number;
  private?: true;
  /** For a merge view: what the turn left, what is there now, and what undo wants. */
  base?: Entry;
  current?: Entry;
  wanted?: Entry;
}

/** A path that a plan does not write. */
export interface LeftPath {
  path: string;
  reason: string;
  /** For a skipped conflict: the id of a region whose answer `take` writes the file after all. */
  region?: string;
  /** A shell command that takes it after all. */
  command?: string;
}

/** Something that was asked for, and that stays. */
export interface Remaining {
  what: string;
  reason: string;
  command?: string;
}

/** What an undo, redo, restore or oops would do. Plain data: it survives JSON. */
export interface Plan {
  kind: OperationKind;
  /** Such as `Undo turn 3`. */
  title: string;
  madeAt: number;
  turns: number[];
  /** What it writes. */
  steps: PlanStep[];
  /** For showing: the files, links and empty folders among the steps. */
  actions: Action[];
  /** While there is any, the plan cannot be applied. */
  conflicts: Conflict[];
  /** For an undo or redo: the changes that it is about, each with its undone subset before and after. */
  taken?: { turn: number; change: Change; from: FileSubset; to: FileSubset }[];
  drawnIn?: DrawnIn;
  skipped: LeftPath[];
  /** Changes, or parts of them, that may not be the turn's, and stay unless they are asked for. */
  uncertain: (LeftPath & { turn: number })[];
  /** Changed during these turns by someone else, and left as they are. */
  kept: { path: string; by: Author }[];
  warnings: Warning[];
  /** Nothing of what was asked for stays. */
  complete: boolean;
  remaining: Remaining[];
  /** For a restore to before a turn: its prompt, to reword and try again. */
  prompt?: string;
  /** What applying it does to the history, beside the files. */
  effects: {
    /** How it changes each turn's undone subsets. */
    undone: Record<number, SubsetChange>;
    /** For each turn that it takes whole: whether nothing but captured files stays of it. */
    noSideEffects?: Record<number, boolean>;
    /** Open turns that it closes. */
    closes: number[];
    /** The operation that an oops reverses. */
    reverses?: number;
  };
}
