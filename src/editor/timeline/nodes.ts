import type { Change, GitAction, Hunk, Mark, Operation, Step, Turn, TurnDetail, WorktreePart } from '../../engine';

/** A row of the timeline. Those with a `turn` are also `Target`s. */
export type TimelineNode = { id: string; root: string } & (
  | { kind: 'workspace' }
  | { kind: 'offer'; label: string }
  | {
      kind: 'group';
      label: string;
      description: string;
      icon?: string;
      expanded: boolean;
      conversation?: string;
      children: TimelineNode[];
    }
  | { kind: 'turn'; turn: number; row: Turn }
  | { kind: 'file'; turn: number; path: string; detail: TurnDetail; change: Change }
  | { kind: 'hunk'; turn: number; path: string; hunk: string; detail: TurnDetail; content: Hunk }
  /** A file outside the workspace. */
  | { kind: 'outside'; ofTurn: number; change: Change }
  | { kind: 'git'; action: GitAction }
  | { kind: 'worktree'; part: WorktreePart }
  /** A file that still holds the conflict markers of an undo. */
  | { kind: 'markers'; file: string }
  | { kind: 'steps'; turn: number; amount: number }
  | { kind: 'step'; turn: number; step: Step }
  | { kind: 'mark'; mark: Mark }
  | { kind: 'operation'; operation: Operation }
  /** Shows one more page of the list whose id is `of`. */
  | { kind: 'more'; of: string; label: string }
);

export type NodeOf<Kind extends TimelineNode['kind']> = Extract<TimelineNode, { kind: Kind }>;

export type TimelineFilter =
  { by: 'text'; text: string } | { by: 'agent'; agent: string } | { by: 'file'; root: string; path: string; follows: boolean };
