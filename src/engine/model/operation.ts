import type { RepositoryEdits } from './steps/git-step';
import type { TurnSubset } from './turn';

export type OperationKind = 'undo' | 'redo' | 'restore' | 'oops';

/** A plan that was applied. */
export interface Operation {
  id: number;
  kind: OperationKind;
  title: string;
  turns: number[];
  at: number;
  files: number;
  /** An oops has taken it back. */
  reversed?: true;
}

/** The message of an operation's commit. Its parent is the safety snapshot. */
export interface OperationMeta {
  kind: 'operation';
  at: number;
  operation: Operation;
  /** The subsets that it replaced, for an oops to put back. */
  undoneBefore: Record<number, TurnSubset>;
  /** What it replaced them with. */
  undoneAfter?: Record<number, TurnSubset>;
  /** It wrote the project's index. */
  staged?: true;
  /** What it did to repositories. */
  git?: RepositoryEdits[];
}
