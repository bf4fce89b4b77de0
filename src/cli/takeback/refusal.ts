import {
  effectOf,
  getTurn,
  isEmptyPlan,
  isUntouched,
  nothingToDo,
  planWaysOut,
  waysOut,
  type ErrorCode,
  type Plan,
  type WayOut,
  type WayRequest,
  type Workspace,
} from '../../engine';
import { count } from '../../engine/base/words';

export interface Refusal {
  code: ErrorCode | 'needs-yes';
  message: string;
  paths: string[];
  /** Flags to run the command again with, and what each does. */
  waysForward: [flag: string, meaning: string][];
}

/** An undo or redo with nothing to do is most likely a wrong number, so it says why and does not pass for done. */
export async function refuseIfPointless(ws: Workspace, plan: Plan): Promise<void> {
  const {
    kind,
    turns: [first, ...others],
  } = plan;
  if ((kind !== 'undo' && kind !== 'redo') || first === undefined || !isEmptyPlan(plan) || !plan.complete) return;
  if (others.length) throw nothingToDo(`These turns have nothing left to ${kind}.`);
  const { state, ...turn } = await getTurn(ws, first);
  if (!turn.files && !turn.git) throw nothingToDo(`Turn ${first} changed nothing.`);
  const what = state === 'partly-undone' ? `That part of turn ${first}` : `Turn ${first}`;
  if (state === 'done' && kind === 'undo') throw nothingToDo(`That leaves nothing of turn ${first} to undo.`);
  if (kind === 'redo') throw nothingToDo(`${what} is not undone.`);
  throw nothingToDo(`${what} is already undone.`, `\`unturn redo ${first}\` brings it back.`);
}

const FLAGS: Record<WayOut, string> = {
  dependents: '--dependents',
  'skip-hunks': '--skip-conflicting-hunks',
  cascade: '--cascade',
  skip: '--skip-conflicts',
  markers: '--force',
  overwrite: '--overwrite',
};

/** The size of these is known only once they are planned, and so is whether they get through. */
const TRIED_FIRST: WayOut[] = ['dependents', 'skip-hunks', 'cascade'];

export type Replan = (more: WayRequest) => Promise<Plan>;

export async function conflictRefusal(plan: Plan, used: WayRequest, replan?: Replan): Promise<Refusal | undefined> {
  if (!plan.conflicts.length) return undefined;
  const isUsed = (way: WayOut): boolean => (way === 'dependents' || way === 'cascade' ? !!used[way] : used.onConflict === way);
  const unused = waysOut(plan).filter((way) => !isUsed(way) && (replan ?? way !== 'dependents'));
  const toTry = replan ? unused.filter((way) => TRIED_FIRST.includes(way)) : [];
  const ways = [
    ...(replan ? await planWaysOut(plan, replan, toTry) : []),
    ...unused.filter((way) => !toTry.includes(way)).map((way) => ({ way, effect: effectOf(way, plan) })),
  ];
  return {
    code: 'conflict',
    message: `${count(plan.conflicts.length, 'file')} cannot be merged with what came later.`,
    paths: [],
    waysForward: ways.map(({ way, effect }) => [FLAGS[way], effect]),
  };
}

/** With nobody to ask, only an undo or redo that can surprise no one goes ahead. */
export function unattendedRefusal(plan: Plan, asked: number, alwaysAsks: boolean): Refusal | undefined {
  const refusal = (message: string, paths: string[] = []): Refusal => ({
    code: 'needs-yes',
    message,
    paths,
    waysForward: [['--yes', 'go ahead with this plan']],
  });
  if (alwaysAsks || plan.kind === 'restore' || plan.kind === 'oops')
    return refusal('This needs a yes, and there is no terminal to ask on.');
  if (plan.turns.length > asked) return refusal('This takes later turns with it, and there is no terminal to ask on.');
  if (isUntouched(plan)) return undefined;
  const changed = plan.actions.filter((action) => action.changedSince).map((action) => action.path);
  if (changed.length)
    return refusal(`${count(changed.length, 'file')} changed since, and there is no terminal to ask on.`, changed);
  const uncertain = plan.actions.filter((action) => action.uncertain && action.expected).map((action) => action.path);
  return refusal('This plan needs a look first, and there is no terminal to ask on.', uncertain);
}
