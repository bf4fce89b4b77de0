// The messages between the editor and the page that shows a plan.
import * as z from 'zod/mini';

const choiceSchema = z.enum(['apply', 'cascade', 'skip', 'merge-view', 'markers', 'overwrite']);

export const planPageMessageSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.literal('cancel') }),
  z.object({ type: z.literal('preview'), path: z.string() }),
  z.object({ type: z.literal('choose'), choice: choiceSchema, unticked: z.array(z.string()) }),
]);

export type PlanChoice = z.infer<typeof choiceSchema>;
export type PlanPageMessage = z.infer<typeof planPageMessageSchema>;

export interface PlanRow {
  path: string;
  /** The path with control characters made visible. */
  name: string;
  note?: string;
  lines?: string[];
}

export interface PlanSection {
  kind: string;
  heading: string;
  rows: PlanRow[];
  /** Its files would be written, so they can be unticked and previewed. */
  writes: boolean;
}

export interface PlanView {
  title: string;
  summary: string;
  /** `Undo`, `Redo` or `Restore`. */
  verb: string;
  sections: PlanSection[];
  warnings: { message: string; command?: string }[];
  waysOut: { choice: PlanChoice; label: string; effect: string }[];
}
