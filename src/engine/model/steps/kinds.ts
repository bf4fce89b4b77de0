// A plan is a list of plan steps. To add a kind of them, write its `StepKind` and list it here: no front end need change.
import type { Oid, TreeItem } from '../../store';
import type { History } from '../history';
import type { OperationMeta } from '../operation';
import type { Transaction } from '../transaction';
import type { Workspace } from '../workspace';
import type { StepDescription } from './description';
import { filesStep, type FilesStep } from './files-step';
import { gitStep, type GitStep } from './git-step';
import { indexStep, type IndexStep } from './index-step';
import { outsideStep, type OutsideStep } from './outside-step';

export type PlanStep = FilesStep | IndexStep | GitStep | OutsideStep;

/** `Entry` is what the journal holds of one step: all that it takes to write it, and to go back after a crash. */
export interface StepKind<Step, Entry> {
  /** Its entry's name in the journal. */
  journalKey: string;
  describe(step: Step, hidePrivate: boolean): StepDescription;
  /** Throws where things are no longer as the plan found them. */
  recheck(tx: Transaction, step: Step): Promise<void>;
  /** Changes nothing that the person sees. */
  journal(tx: Transaction, step: Step, operation: number): Promise<Entry>;
  apply(ws: Workspace, entry: Entry): Promise<void> | void;
  /** Goes back from any point of `apply`. It is safe to repeat. */
  reverse(ws: Workspace, entry: Entry): void;
  /** Runs last, whichever way the operation ended. */
  cleanUp?(ws: Workspace, entry: Entry, tookEffect: boolean): void;
  /** For what no snapshot holds: adds to the safety snapshot, and to the operation's message. */
  saveForOops?(tx: Transaction, step: Step): Promise<{ attachments: TreeItem[]; meta: Partial<OperationMeta> }>;
  /** The step that takes back this kind's part of an operation, from what `saveForOops` saved. */
  planOops?(ws: Workspace, history: History, meta: OperationMeta, safety: Oid): Promise<Step | undefined>;
}

/** In the order in which they are applied. */
export const STEP_KINDS: Record<PlanStep['kind'], StepKind<PlanStep, unknown>> = {
  files: filesStep,
  index: indexStep,
  git: gitStep,
  outside: outsideStep,
};

export function describeSteps(steps: PlanStep[], hidePrivate = false): StepDescription {
  const all = steps.map((step) => STEP_KINDS[step.kind].describe(step, hidePrivate));
  return { sections: all.flatMap(({ sections }) => sections), warnings: all.flatMap(({ warnings }) => warnings) };
}
