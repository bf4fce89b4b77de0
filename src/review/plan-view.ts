/** The messages between the editor and the page that shows a plan. */

export const PLAN_CHOICES = ['apply', 'cascade', 'skip', 'merge-view', 'markers', 'overwrite'] as const;
export type PlanChoice = (typeof PLAN_CHOICES)[number];

export interface PlanRow {
  path: string;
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

export type PlanPageMessage =
  | { type: 'ready' }
  | { type: 'cancel' }
  | { type: 'preview'; path: string }
  | { type: 'choose'; choice: PlanChoice; unticked: string[] };
