// The messages between the editor and the page that shows a plan.
import * as z from 'zod/mini';

const ticks = { unticked: z.array(z.string()), ticked: z.array(z.string()) };
const choiceSchema = z.enum(['apply', 'regions', 'dependents', 'skip-hunks', 'cascade', 'skip', 'merge-view', 'markers', 'overwrite']);
const regionsSchema = z.record(z.string(), z.enum(['keep', 'take', 'markers', 'dependents']));

export const planPageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('cancel') }),
  z.object({ type: z.literal('preview'), path: z.string() }),
  z.object({ type: z.literal('lines'), path: z.string() }),
  z.object({ type: z.literal('advice'), command: z.string() }),
  z.object({ type: z.literal('ticks'), ...ticks }),
  z.object({ type: z.literal('choose'), choice: choiceSchema, regions: regionsSchema, ...ticks }),
  z.object({ type: z.literal('preview-way'), choice: choiceSchema }),
  z.object({ type: z.literal('ask-agent') }),
  z.object({ type: z.literal('try') }),
]);

export type PlanChoice = z.infer<typeof choiceSchema>;
export type RegionChoices = z.infer<typeof regionsSchema>;
export type PlanPageMessage = z.infer<typeof planPageMessageSchema>;

/** The boxes that the person has changed. */
export interface Ticks {
  unticked: string[];
  ticked: string[];
}

export type PlanHostMessage =
  { type: 'plan'; plan: PlanView } | { type: 'button'; label?: string } | { type: 'trial'; trial: Trial } | { type: 'lines'; path: string; lines: PlanLine[] };

/** A line of a file's change, or a remark in place of lines. */
export interface PlanLine {
  kind: 'context' | 'added' | 'removed' | 'remark';
  text: string;
}

/** A button in place of a command that the terminal would print. */
export interface Advice {
  command: string;
  label: string;
  /** The command itself, where it is another program's. */
  shown?: string;
}

/** The project's test task, on a copy with the plan applied. */
export interface Trial {
  task: string;
  result?: 'running' | 'passes' | 'fails';
  output?: string;
}

export interface RegionView {
  id: string;
  sentence: string;
  lines: PlanLine[];
  choices: { choice: RegionChoices[string]; label: string }[];
}

export interface PlanRow {
  /** For an item of git's, a name that no file can have. */
  path: string;
  /** The path with control characters made visible. */
  name: string;
  note?: string;
  lines?: string[];
  advice?: Advice;
  /** Whether its box starts ticked. What cannot be written has none. */
  ticked?: boolean;
  /** Its change can be shown in place. */
  hasChange?: boolean;
  hasPreview?: boolean;
  regions?: RegionView[];
}

export interface PlanSection {
  kind: string;
  heading: string;
  rows: PlanRow[];
}

export interface PlanView {
  title: string;
  summary: string;
  /** Names the effect. Absent where the plan would change nothing. */
  button?: string;
  sections: PlanSection[];
  warnings: { message: string; advice?: Advice }[];
  waysOut: { choice: PlanChoice; label: string; effect: string; hasPreview: boolean }[];
}
