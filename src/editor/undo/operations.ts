import * as vscode from 'vscode';
import {
  applyPlan,
  describePlan,
  isEmptyPlan,
  needsShowing,
  outcomeInWords,
  planOops,
  planRedo,
  planRestore,
  planReviewUndo,
  planUndo,
  planWaysOut,
  requestFor,
  UnturnError,
  writesNothing,
  type Conflict,
  type Operation,
  type Plan,
  type RestoreRequest,
  type ReviewChoice,
  type UndoRequest,
} from '../../engine';
import { inert, someOf } from '../../engine/base/words';
import { withSpinner } from '../feedback';
import { Unsaved } from '../review/unsaved';
import { Session } from '../sessions/session';
import { announce, reportedErrors, watchForNewErrors } from './announce';
import { leadsToNewPlan, listIn, withDecision, type Answers, type Decision } from './answers';
import { hasMergeView, MergeViews } from './merge-view';
import { OpenFiles } from './open-files';
import { PlanPage } from './plan-page';

export interface Job {
  session: Session;
  plan(answers: Answers): Promise<Plan>;
  /** The files whose unsaved text the plan already takes into account. */
  fromBuffers?: string[];
  /** `always`: its plan is shown however simple it is. `in-sight`: one hunk, which the person is looking at. */
  manner?: 'always' | 'in-sight';
  /** A second half, such as a rewind's chat, which goes on even where no file changes. */
  beyondFiles?: {
    inWords(): string;
    button(): string | undefined;
    carryOut(apply: (plan: Plan) => Promise<Operation>): Promise<Done>;
  };
}

interface Done {
  operation?: number;
  /** What happened beside the files. */
  outcome?: string;
}

interface Agreed {
  plan: Plan;
  answers: Answers;
  toMerge: Conflict[];
}

const CHANGED = 'Files changed while this plan was open. This is the plan as it stands now.';
/** A plan that needs no asking is tried again this often while an agent keeps writing its file. */
const SILENT_TRIES = 3;

/** The one way from a click to the disk: plan, show, recheck, apply. Each method says whether it was applied. */
export class Operations implements vscode.Disposable {
  private page?: PlanPage;
  private errorWatch?: vscode.Disposable;
  /** Files change before the history does, so a plan made meanwhile would be of the past. */
  private applying: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly openFiles: OpenFiles,
    private readonly unsaved: Unsaved,
    private readonly mergeViews: MergeViews,
  ) {}

  undo(session: Session, request: UndoRequest, manner = mannerOf(request)): Promise<boolean> {
    return this.run({ session, manner, plan: (answers) => planUndo(session.ws, { ...request, ...answers }) });
  }

  redo(session: Session, request: UndoRequest, manner = mannerOf(request)): Promise<boolean> {
    return this.run({ session, manner, plan: (answers) => planRedo(session.ws, { ...request, ...answers }) });
  }

  undoInReview(session: Session, choices: ReviewChoice[]): Promise<boolean> {
    return this.run({
      session,
      fromBuffers: choices.map(({ path }) => path),
      manner: choices.length === 1 && (choices[0]?.hunk ?? choices[0]?.selection) ? 'in-sight' : undefined,
      plan: async ({ except, uncertain }) => {
        await this.unsaved.sync();
        return planReviewUndo(session.queue, { choices, except, uncertain: listIn(uncertain) });
      },
    });
  }

  restore(session: Session, request: RestoreRequest): Promise<boolean> {
    return this.run({ session, plan: (answers) => planRestore(session.ws, { ...request, ...answers }) });
  }

  oops(session: Session, operation?: number): Promise<boolean> {
    return this.run({ session, plan: (answers) => planOops(session.ws, { operation, ...answers }) });
  }

  dispose(): void {
    this.page?.dispose();
    this.errorWatch?.dispose();
  }

  async run(job: Job): Promise<boolean> {
    const { session } = job;
    this.dispose();
    const page = (this.page = new PlanPage(this.extensionUri, session));
    try {
      const applied = await this.decideAndApply(job, page);
      page.dispose();
      if (!applied) return false;
      const { plan, toMerge, operation, outcome, errors } = applied;
      await session.settle();
      const oops = operation === undefined ? undefined : (): unknown => this.oops(session, operation);
      announce(plan, { oops, also: outcome, quietly: job.manner === 'in-sight' && !page.wasShown });
      // Conflict markers are errors that the person asked for.
      if (oops && plan.kind !== 'oops' && plan.actions.every(({ action }) => action !== 'markers'))
        this.errorWatch = watchForNewErrors(session, errors, plan.title, oops);
      for (const conflict of toMerge) await this.mergeViews.open(session, plan, conflict);
      return true;
    } finally {
      page.dispose();
    }
  }

  private async makePlan(job: Job, answers: Answers): Promise<Plan> {
    await this.applying;
    return withSpinner('Planning', () => job.plan(answers));
  }

  private async decideAndApply(
    job: Job,
    page: PlanPage,
  ): Promise<(Agreed & Done & { errors: ReadonlyMap<string, unknown> }) | undefined> {
    const { session, beyondFiles } = job;
    let answers: Answers = {};
    let notice: string | undefined;
    for (let tries = 1; ; tries++) {
      const first = await this.makePlan(job, answers);
      if (isEmptyPlan(first) && first.complete && !beyondFiles)
        throw new UnturnError('refused', 'nothing-to-do', `${first.title}: ${describePlan(first).summary}.`);
      const unsaved = await this.openFiles.unsavedIn(session, first, job.fromBuffers);
      // A rename is two actions on one file.
      const counted = job.fromBuffers && job.manner === 'in-sight' ? { ...first, actions: first.actions.slice(-1) } : first;
      const isRisky = first.actions.some(({ action }) => action === 'overwrite') || unsaved.some(({ isInTheWay }) => isInTheWay);
      let agreed: Agreed = { plan: first, answers, toMerge: [] };
      if (page.wasShown || notice || tries > SILENT_TRIES || job.manner === 'always' || isRisky || needsShowing(counted)) {
        const ways = await planWaysOut(first, (more) => this.makePlan(job, { ...answers, ...more }));
        const decision = await page.ask({
          ways,
          plan: first,
          notices: [notice ?? [], beyondFiles?.inWords() ?? [], aboutUnsaved(unsaved)].flat(),
          button: beyondFiles?.button(),
        });
        if (!decision) return undefined;
        answers = withDecision(answers, first, decision);
        const outcome = await this.planAsDecided(job, first, answers, decision);
        notice = 'plan' in outcome ? CHANGED : outcome.notice;
        if (!('plan' in outcome)) continue;
        agreed = outcome;
      }
      if (writesNothing(agreed.plan) && !agreed.plan.complete && !beyondFiles)
        throw new UnturnError('refused', 'conflict', outcomeInWords(agreed.plan));
      const plan = await this.afterSaving(job, agreed);
      if (!plan) {
        notice = 'Your unsaved text is saved now, and it changes the plan.';
        continue;
      }
      try {
        const errors = reportedErrors(session);
        const apply = (files: Plan): Promise<Operation> => this.apply(session, files);
        return {
          ...agreed,
          plan,
          errors,
          ...(beyondFiles ? await beyondFiles.carryOut(apply) : { operation: (await apply(plan)).id }),
        };
      } catch (error) {
        if (!(error instanceof UnturnError && error.code === 'stale-plan')) throw error;
      }
    }
  }

  private async apply(session: Session, plan: Plan): Promise<Operation> {
    const applying = this.openFiles.around(session, plan, () => applyPlan(session.ws, plan));
    this.applying = applying.catch(() => undefined);
    return withSpinner(plan.title, () => applying);
  }

  /** A notice, or the lack of one, means that the person has to see the new plan first. */
  private async planAsDecided(job: Job, shown: Plan, given: Answers, decision: Decision): Promise<Agreed | { notice?: string }> {
    const { choice, ticked } = decision;
    if (leadsToNewPlan(shown, decision)) return { notice: undefined };
    const answers = {
      ...given,
      ...requestFor({
        cascade: given.cascade,
        dependents: given.dependents,
        [choice === 'merge-view' ? 'markers' : choice]: true,
      }),
    };
    const plan = await this.makePlan(job, answers);
    if (ticked.length > 0 && plan.conflicts.length > 0) return { notice: 'A file that you ticked has changed since.' };
    if (!isCoveredBy(plan, shown, ticked)) return { notice: CHANGED };
    if (plan.conflicts.length > 0)
      return { notice: 'Conflict markers cannot settle every one of these. Untick those files, or choose another way out.' };
    const toMerge = shown.conflicts.filter((conflict) => hasMergeView(conflict) && !answers.except?.includes(conflict.path));
    return { plan, answers, toMerge: choice === 'merge-view' ? toMerge : [] };
  }

  /** Unsaved text is saved only now that the person has agreed. Nothing where it makes the plan one that they have not seen. */
  private async afterSaving(job: Job, { plan: agreed, answers }: Agreed): Promise<Plan | undefined> {
    const saved = await this.openFiles.saveFor(job.session, agreed, job.fromBuffers);
    if (saved.length === 0) return agreed;
    const plan = await this.makePlan(job, answers);
    const closeMerges = ({ actions }: Plan): number => actions.filter(({ close }) => close).length;
    return plan.conflicts.length === 0 && closeMerges(plan) <= closeMerges(agreed) && isCoveredBy(plan, agreed, saved)
      ? plan
      : undefined;
  }
}

function mannerOf({ hunks }: UndoRequest): Job['manner'] {
  return hunks ? 'in-sight' : undefined;
}

function aboutUnsaved(files: { path: string; isInTheWay: boolean }[]): string[] {
  if (files.length === 0) return [];
  const inTheWay = files.some(({ isInTheWay }) => isInTheWay) ? ' It touches the same lines.' : '';
  return [`Your unsaved text in ${someOf(files.map(({ path }) => inert(path)))} is saved first, once you go on.${inTheWay}`];
}

/** The person agreed to `shown`, so `plan` may write only the `added` files and those that it listed, as they were then. */
function isCoveredBy(plan: Plan, shown: Plan, added: string[]): boolean {
  const found = ({ actions, conflicts }: Plan): string[] => [
    ...actions.map(({ path, expected }) => JSON.stringify([path, expected])),
    ...conflicts.map(({ path, current }) => JSON.stringify([path, current])),
  ];
  const agreed = new Set(found(shown));
  const actions = plan.actions.filter(({ path }) => !added.includes(path));
  return found({ ...plan, actions }).every((file) => agreed.has(file));
}
