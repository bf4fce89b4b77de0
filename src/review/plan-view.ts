// The messages between the editor and the page that shows a plan.
import * as z from 'zod/mini';

const choiceSchema = z.enum(['apply', 'cascade', 'skip', 'merge-view', 'markers', 'overwrite']);

export const planPageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('cancel') }),
  z.object({ type: z.literal('preview'), path: z.string() }),
  z.object({ type: z.literal('choose'), choice: choiceSchema, unticked: z.array(z.string()), ticked: z.array(z.string()) }),
]);

export type PlanChoice = z.infer<typeof choiceSchema>;
export type PlanPageMessage = z.infer<typeof planPageMessageSchema>;

export interface PlanRow {
  path: string;
  /** The path with control characters made visible. */
  name: string;
  note?: string;
  lines?: string[];
  command?: string;
}

export interface PlanSection {
  kind: string;
  heading: string;
  rows: PlanRow[];
  /** Whether its files' boxes start ticked. Files that cannot be written have none. */
  ticked?: boolean;
}

export interface PlanView {
  title: string;
  summary: string;
  /** `Undo`, `Redo` or `Restore`. */
  verb: string;
  /** As it stands it writes nothing, and something remains. */
  inVain: boolean;
  sections: PlanSection[];
  warnings: { message: string; command?: string }[];
  waysOut: { choice: PlanChoice; label: string; effect: string }[];
}
