// Fits the git part into each kind of plan.
import { badUsage, count, nothingToDo } from '../base';
import { stashChanges } from '../model/git-moves';
import type { History } from '../model/history';
import type { OperationMeta } from '../model/operation';
import type { Moment } from '../model/points';
import type { TurnRecord } from '../model/state';
import { sameSubset } from '../model/subsets';
import type { TurnsWork } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import { DATABASE_IN_USE } from './databases';
import { gitToRestore, gitToReverse, gitToUndo } from './git-wishes';
import type { Direction, Part } from './parts';
import type { Plan, RestoreRequest, UndoRequest } from './plan';
import { NO_GIT_PART, planGit, STASH_IS_ONLY_COPY, type GitHolds, type GitPart, type GitRequest } from './plan-git';

const leavesNothing = ({ warnings, steps }: GitPart): boolean =>
  !warnings.length && !steps.some((step) => step.warnings.some(({ remains }) => remains));

/** `works` are what is taken of `records`, both oldest first. `command` makes the same plan again. */
export async function planGitOfTurns(
  ws: Workspace,
  history: History,
  { records, works, command }: { records: TurnRecord[]; works: TurnsWork[]; command: string },
  direction: Direction,
  request: UndoRequest,
  holds: GitHolds,
): Promise<GitPart> {
  if (request.git === true && (request.files?.length || request.hunks))
    throw badUsage('git cannot go back for some files alone.', `Take whole turns, or leave git as it is.`);
  const [first, last] = [records[0], records.at(-1)];
  if (!first || !last || !works.length) return NO_GIT_PART;
  return planGit(ws, history, await gitToUndo(ws, works, direction), {
    ...request,
    command,
    suffix: direction === 'undo' ? `before-turn-${first.turn}` : `after-turn-${last.turn}`,
    removesUnasked: direction === 'redo',
    removal:
      direction === 'undo'
        ? {
            since: first.startedAt,
            until: last.endedAt ?? Date.now(),
            byCall: records.some(({ source }) => source !== 'detected'),
          }
        : undefined,
    holds: request.step ? { ...holds, head: 'It goes back only with the whole turn, or by a restore to this step.' } : holds,
  });
}

/** What a plan that is otherwise made must leave in git after all, since some of its files stay. */
export function holdsFor(plan: Plan, { steps, pathsOfHead = [] }: GitPart, { except }: UndoRequest): GitHolds {
  const edits = steps.flatMap(({ repositories }) => repositories.flatMap(({ edits }) => edits));
  const dropsStash = edits.some(
    ({ key, from, to }) => key === 'stashes' && stashChanges([{ before: from, after: to }]).gone.length,
  );
  const leavesFiles =
    plan.skipped.length || plan.uncertain.length || except?.length || plan.warnings.some(({ kind }) => kind === 'region-kept');
  const inUse = plan.skipped.find(({ path, reason }) => reason.startsWith(DATABASE_IN_USE) && pathsOfHead.includes(path));
  return {
    ...(dropsStash && leavesFiles && { droppingStashes: STASH_IS_ONLY_COPY }),
    ...(inUse && { head: `${inUse.path} must go back with it, and is ${inUse.reason}, then do the same again.` }),
  };
}

export const isWholeTurn = ({ files, hunks, step }: UndoRequest): boolean => !files?.length && !hunks && !step;

/** What git brought in goes back with HEAD, and is counted in its row. */
export function countGitsFiles(plan: Plan, { steps }: GitPart, takesGitsFiles: boolean): void {
  if (takesGitsFiles) plan.kept = plan.kept.filter(({ by }) => by !== 'git');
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

/** `command` makes the same plan again. */
export async function planGitOfRestore(
  ws: Workspace,
  history: History,
  moment: Moment,
  command: string,
  request: RestoreRequest,
  leavesFiles: boolean,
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
    command,
    suffix: 'restored',
    holds: { droppingStashes: leavesFiles ? STASH_IS_ONLY_COPY : undefined },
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
