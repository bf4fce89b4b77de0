import * as vscode from 'vscode';
import {
  applyPlan,
  describePlan,
  isEmptyPlan,
  needsReview,
  outcomeInWords,
  planOops,
  planRedo,
  planRestore,
  planUndo,
  refusalError,
  requestFor,
  UnturnError,
  writesNothing,
  type Conflict,
  type Plan,
  type RestoreRequest,
  type UndoRequest,
} from '../../engine';
import { flash, notify, withSpinner } from '../feedback';
import type { Session } from '../sessions/session';
import { hasMergeView, openMergeView } from './merge-view';
import type { OpenFiles } from './open-files';
import { PlanPage } from './plan-page';

/** What the person's answers add to a request. */
type Answers = Pick<UndoRequest, 'except' | 'onConflict' | 'cascade'> & { uncertain?: string[] };

const CHANGED = 'Files changed while this plan was open. This is the plan as it stands now.';
/** A plan that needs no asking is tried again this often while an agent keeps writing its file. */
const SILENT_TRIES = 3;

/** The one way from a click to the disk: plan, show, recheck, apply. Each method says whether it was applied. */
export class Operations implements vscode.Disposable {
  private page?: PlanPage;
  /** Files change before the history does, so a plan made meanwhile would be of the past. */
  private applying: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly openFiles: OpenFiles,
  ) {}

  undo(session: Session, request: UndoRequest): Promise<boolean> {
    return this.run(session, (answers) => planUndo(session.ws, { ...request, ...answers }));
  }

  redo(session: Session, request: UndoRequest): Promise<boolean> {
    return this.run(session, (answers) => planRedo(session.ws, { ...request, ...answers }));
  }

  restore(session: Session, request: RestoreRequest): Promise<boolean> {
    return this.run(session, ({ except }) => planRestore(session.ws, { ...request, except }));
  }

  oops(session: Session, operation?: number): Promise<boolean> {
    return this.run(session, ({ onConflict, except }) => planOops(session.ws, { operation, onConflict, except }));
  }

  dispose(): void {
    this.page?.dispose();
  }

  private async run(session: Session, planner: (answers: Answers) => Promise<Plan>): Promise<boolean> {
    this.page?.dispose();
    const page = (this.page = new PlanPage(this.extensionUri, session));
    const makePlan = async (answers: Answers): Promise<Plan> => {
      await this.applying;
      const plan = await withSpinner('Planning', () => planner(answers));
      return (await this.openFiles.saveFor(session, plan)) ? planner(answers) : plan;
    };
    try {
      const applied = await this.decideAndApply(session, page, makePlan);
      page.dispose();
      if (!applied) return false;
      await session.settle();
      announce(applied.plan);
      for (const conflict of applied.toMerge) await openMergeView(session, applied.plan, conflict);
      return true;
    } finally {
      page.dispose();
    }
  }

  private async decideAndApply(
    session: Session,
    page: PlanPage,
    makePlan: (answers: Answers) => Promise<Plan>,
  ): Promise<{ plan: Plan; toMerge: Conflict[] } | undefined> {
    let answers: Answers = {};
    let notice: string | undefined;
    for (let tries = 1; ; tries++) {
      let plan = await makePlan(answers);
      let toMerge: Conflict[] = [];
      if (isEmptyPlan(plan) && plan.complete)
        throw refusalError('nothing-to-do', `${plan.title}: ${describePlan(plan).summary}.`);
      if (page.wasShown || tries > SILENT_TRIES || needsReview(plan)) {
        const decision = await page.ask(plan, notice);
        if (!decision) return undefined;
        const { choice, unticked, ticked } = decision;
        const except = [...(answers.except ?? []), ...unticked];
        answers = {
          ...answers,
          except: except.length > 0 ? except : undefined,
          uncertain: ticked.length > 0 ? [...(answers.uncertain ?? []), ...ticked] : answers.uncertain,
          cascade: answers.cascade || choice === 'cascade',
        };
        notice = undefined;
        if (choice === 'cascade') continue;
        const shown = plan;
        plan = await makePlan({
          ...answers,
          ...requestFor({ cascade: answers.cascade, [choice === 'merge-view' ? 'markers' : choice]: true }),
        });
        notice = CHANGED;
        if (ticked.length > 0 && plan.conflicts.length > 0) notice = 'A file that you ticked has changed since.';
        if (!isCoveredBy(plan, shown, ticked) || notice !== CHANGED) continue;
        if (plan.conflicts.length > 0) {
          notice = 'Conflict markers cannot settle every one of these. Untick those files, or choose another way out.';
          continue;
        }
        if (choice === 'merge-view')
          toMerge = shown.conflicts.filter((conflict) => hasMergeView(conflict) && !except.includes(conflict.path));
      }
      if (writesNothing(plan) && !plan.complete) throw refusalError('conflict', outcomeInWords(plan));
      try {
        const applying = this.openFiles.around(session, plan, () => applyPlan(session.ws, plan));
        this.applying = applying.catch(() => undefined);
        await withSpinner(plan.title, () => applying);
        return { plan, toMerge };
      } catch (error) {
        if (!(error instanceof UnturnError && error.code === 'stale-plan')) throw error;
      }
    }
  }
}

/** The person agreed to `shown`, so `plan` may write only the `ticked` files and those that it listed, as they were then. */
function isCoveredBy(plan: Plan, shown: Plan, ticked: string[]): boolean {
  const found = ({ actions, conflicts }: Plan): string[] => [
    ...actions.map(({ path, expected }) => JSON.stringify([path, expected])),
    ...conflicts.map(({ path, current }) => JSON.stringify([path, current])),
  ];
  const agreed = new Set(found(shown));
  const actions = plan.actions.filter(({ path }) => !ticked.includes(path));
  return found({ ...plan, actions }).every((file) => agreed.has(file));
}

function announce(plan: Plan): void {
  const { prompt } = plan;
  const outcome = `${plan.title}: ${outcomeInWords(plan).replace(/^./, (first) => first.toLowerCase())}`;
  if (plan.complete) flash(outcome);
  if (!prompt) return plan.complete ? undefined : notify('warning', outcome);
  notify(
    plan.complete ? 'info' : 'warning',
    `${outcome} The agent's chat is not rewound. Copy the prompt to reword it and try again.`,
    {
      'Copy Prompt': () => vscode.env.clipboard.writeText(prompt),
    },
  );
}
