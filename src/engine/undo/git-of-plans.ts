// Fits the git part into each kind of plan.
import { badUsage, count, nothingToDo } from '../base';
import type { History } from '../model/history';
import type { OperationMeta } from '../model/operation';
import type { Moment } from '../model/points';
import type { TurnRecord } from '../model/state';
import { sameSubset } from '../model/subsets';
import type { Workspace } from '../model/workspace';
import { gitToRestore, gitToReverse, gitToUndo } from './git-wishes';
import type { Direction, Part } from './parts';
import type { Plan, RestoreRequest, UndoRequest } from './plan';
import { NO_GIT_PART, planGit, type GitPart, type GitRequest } from './plan-git';

const leavesNothing = ({ warnings, steps }: GitPart): boolean =>
  !warnings.length && !steps.some((step) => step.warnings.some(({ remains }) => remains));

export async function planGitOfTurns(
  ws: Workspace,
  history: History,
  parts: Part[],
  direction: Direction,
  request: UndoRequest,
): Promise<GitPart> {
  if (!isWholeTurn(request)) return NO_GIT_PART;
  const records = parts.map(({ record }) => record).sort((a, b) => a.turn - b.turn);
  const turns = records.map(({ turn }) => turn);
  const suffix = direction === 'undo' ? `before-turn-${turns[0]}` : `after-turn-${turns.at(-1)}`;
  const planning = {
    ...request,
    command: ['unturn', direction, ...turns].join(' '),
    suffix,
    removesUnasked: direction === 'redo',
  };
  return planGit(ws, history, await gitToUndo(ws, records, direction), planning);
}

const isWholeTurn = ({ files, hunks, step }: UndoRequest): boolean => !files?.length && !hunks && !step;

/** What git brought in goes back with HEAD, and is counted in its row. */
export function countGitsFiles(plan: Plan, { movesHead, steps }: GitPart): void {
  if (movesHead) plan.kept = plan.kept.filter(({ by }) => by !== 'git');
  const files = plan.actions.filter(({ byGit }) => byGit).length;
  const row = steps[0]?.rows.find(({ path }) => path === 'HEAD');
  if (row && files) row.note += `; so ${files === 1 ? 'does' : 'do'} ${count(files, 'file')} that git brought in`;
}

/** A turn counts as undone only once its git changes are, and a turn that changed no file has only those to go by. */
export function addGitEffects({ effects, kind }: Plan, git: GitPart, parts: Part[], request: UndoRequest): void {
  for (const { record, changes } of isWholeTurn(request) ? parts.filter((part) => part.record.git) : []) {
    const { turn, undone, state } = record;
    if (effects.noSideEffects?.[turn]) effects.noSideEffects[turn] = leavesNothing(git);
    const change = effects.undone[turn];
    if (change && sameSubset(change.from, change.to) && !git.steps.length && !leavesNothing(git)) delete effects.undone[turn];
    const isDealtWith = git.steps.length > 0 || (leavesNothing(git) && state !== (kind === 'undo' ? 'undone' : 'done'));
    if (!changes.length && isDealtWith) effects.undone[turn] = { from: undone, to: kind === 'undo' ? 'all' : {} };
  }
}

/** `point` is the moment as `unturn restore` takes it. */
export async function planGitOfRestore(
  ws: Workspace,
  history: History,
  moment: Moment,
  point: string,
  request: RestoreRequest,
): Promise<GitPart> {
  if (request.files?.length) {
    if (request.git === true)
      throw badUsage('git cannot go back for some files alone.', 'Restore the whole workspace, or leave git as it is.');
    return NO_GIT_PART;
  }
  const changes = await gitToRestore(ws, history, moment.commit, await history.ledger.allTurns(), request.git === true);
  if (!changes && request.git === true)
    throw nothingToDo(`git's state was not recorded ${moment.name}.`, 'Restore without --git.');
  const part = await planGit(ws, history, changes ?? new Map(), {
    git: request.git,
    uncertain: true,
    command: `unturn restore ${point}`,
    suffix: 'restored',
  });
  return request.staged ? { ...part, warnings: part.warnings.filter(({ remains }) => remains !== "git's index") } : part;
}

/** Later turns that changed git are undone as far as it goes back, and earlier ones stand again. */
export function addGitEffectsOfRestore(plan: Plan, git: GitPart, turns: TurnRecord[], { nextTurn }: Moment): void {
  const { effects, warnings } = plan;
  for (const { turn, undone, files, uncaptured } of turns.filter((record) => record.git)) {
    const isLater = turn >= nextTurn;
    if (!files && git.steps.length && isLater !== (undone === 'all'))
      effects.undone[turn] = { from: undone, to: isLater ? 'all' : {} };
    if (!isLater || (effects.undone[turn]?.to ?? undone) !== 'all') continue;
    const isAllBack = !uncaptured && !warnings.some(({ remains }) => remains);
    effects.noSideEffects = { ...effects.noSideEffects, [turn]: isAllBack };
    if (git.steps.length) effects.undone[turn] ??= { from: undone, to: undone };
  }
  plan.turns = Object.keys(effects.undone).map(Number);
}

export function planGitOfOops(
  ws: Workspace,
  history: History,
  { git, operation }: OperationMeta,
  request: GitRequest | undefined,
): Promise<GitPart> {
  const { id, kind, at } = operation;
  const planning = {
    git: request ?? true,
    takesAll: true,
    command: `unturn oops --operation ${id}`,
    suffix: `before-${kind}`,
    worktreesUnusedSince: at,
  };
  return planGit(ws, history, gitToReverse(git), planning);
}

/** An undo that took back only git's part left the subsets as they were, and its turns are then no longer wholly undone. */
export async function addGitEffectsOfOops(
  { effects }: Plan,
  { ledger }: History,
  { git, operation }: OperationMeta,
): Promise<void> {
  for (const turn of git && operation.kind !== 'redo' ? operation.turns : []) {
    const record = await ledger.findTurn(turn);
    if (!record?.git) continue;
    effects.undone[turn] ??= { from: record.undone, to: record.undone };
    effects.noSideEffects = { ...effects.noSideEffects, [turn]: false };
  }
}
