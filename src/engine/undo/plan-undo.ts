// Plans for undo and redo, which are one merge in two directions.
import { ancestorsOf, badUsage, nothingToDo, shellWord, turnsInWords } from '../base';
import { workOf } from '../model/chain';
import { pathsOf } from '../model/changes';
import { readHistory, type History } from '../model/history';
import { isCaptured } from '../model/measure';
import { gitInWords } from '../model/rows';
import type { TurnRecord } from '../model/state';
import type { Warning } from '../model/steps/description';
import { subsetOf, withFiles } from '../model/subsets';
import type { Change } from '../model/turn';
import { besideOf } from '../model/work';
import { workOfStep, workOfTurns } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import { RECENT_TURNS } from '../record/reconcile';
import { aboutPassedOver, defaultForRedo, defaultsForUndo } from './defaults';
import { addDrawnIn, Dependents } from './dependents';
import { doubtInWords } from './doubts';
import { PlanDraft } from './draft';
import { draftGitsFiles, hasHeadComeBack, skipGitsUncaptured } from './git-files';
import { addGitEffects, countGitsFiles, holdsFor, isWholeTurn, planGitOfTurns } from './git-of-plans';
import { aboutLostNames } from './lost-names';
import { leaveMoved, startOf } from './moved';
import { draftPart, overlap, partsOf, subsetsAfter, type Direction, type Part } from './parts';
import { pathMatcher } from './path-names';
import type { Plan, UndoRequest } from './plan';
import type { GitHolds } from './plan-git';
import { addOutsideEffects, planBeyond } from './plan-outside';
import {
  aboutBranch,
  aboutOldMarkers,
  aboutRunning,
  catchUpFor,
  catchUpToPlan,
  exclusionsOf,
  finishPlan,
  type Retry,
} from './planning';
import { checkExclusions } from './selection';
import { firstOfEach, sideEffectsOf, uncapturedOf } from './side-effects';

function retryOf(direction: Direction, turns: number[], { hunks, uncertain, step }: UndoRequest): Retry {
  const ids = Object.keys(hunks ?? {}).flatMap((id) => ['--hunk', id]);
  if (step) ids.push('--step', String(step));
  return (file, flags) => {
    const all = new Set([...(uncertain ? ['--uncertain'] : []), ...flags]);
    return ['unturn', direction, ...turns, '--file', shellWord(file), ...ids, ...all].join(' ');
  };
}

/** Lists the part's changes that were not captured as skipped, and says whether there are any. */
async function skipUncaptured(draft: PlanDraft, history: History, { record }: Part, request: UndoRequest): Promise<boolean> {
  const uncaptured = await uncapturedOf(draft.ws, history, record);
  const paths = uncaptured.map(({ path }) => path);
  const isNamed = request.files?.length ? pathMatcher(request.files, paths) : (): boolean => !request.hunks && !request.step;
  const isExcepted = pathMatcher(request.except ?? [], paths);
  for (const { path, reason } of uncaptured) if (isNamed(path) && !isExcepted(path)) draft.skipped.set(path, { reason });
  return uncaptured.length > 0;
}

async function planTurns(
  ws: Workspace,
  direction: Direction,
  request: UndoRequest,
  turns: number[],
  cascaded: number[] = [],
  holds: GitHolds = {},
): Promise<Plan> {
  // What git brought in may go back too, and no turn's changes name those files.
  if (request.git) await catchUpToPlan(ws, 'whole');
  const guess = await partsOf(ws, await readHistory(ws), direction, request, turns, cascaded);
  // Also the files that seem to need nothing: they may have been taken back, or brought back, by hand.
  const named = guess.flatMap((part) => part.named);
  const uncaptured = guess.flatMap(({ own }) => own.filter((change) => !isCaptured(change)).map(({ path }) => path));
  const history = await catchUpFor(ws, [...named.flatMap(pathsOf), ...uncaptured], guess.flatMap(filesExpected));
  const parts = await partsOf(ws, history, direction, request, turns, cascaded);

  const planned = parts.map(({ record }) => record.turn);
  let others: Promise<TurnRecord[]> | undefined;
  const unplanned = async (test: (record: TurnRecord) => boolean): Promise<TurnRecord[]> =>
    (await (others ??= history.ledger.allTurns())).filter(
      (record) => test(record) && !record.aborted && !planned.includes(record.turn),
    );
  const draft = new PlanDraft(ws, history.latest, request);
  const records = parts.map(({ record }) => record).sort((a, b) => a.turn - b.turn);
  const { step } = request;
  const again = [
    'unturn',
    direction,
    ...records.map(({ turn }) => turn),
    ...(step ? ['--step', step] : []),
    ...exclusionsOf(request),
  ].join(' ');
  const works = !isWholeTurn({ ...request, step: undefined })
    ? []
    : step
      ? [await workOfStep(ws, await history.ledger.turn(turns[0]!), step)]
      : await workOfTurns(ws, records);
  const git = await planGitOfTurns(ws, history, { records, works, command: again }, direction, request, holds);
  await skipGitsUncaptured(draft, git.pathsOfHead ?? [], records[0] ? startOf(records[0]) : Infinity);
  const turnsAfter = (own: TurnRecord): Promise<TurnRecord[]> =>
    unplanned((record) => record.turn > own.turn || (record.turn < own.turn && overlap(record, own)));
  const dependents = new Dependents(draft, turnsAfter, request.uncertain === true);
  const takesGitsFiles = git.movesHead || (!step && (await hasHeadComeBack(ws, works)));
  const withUncaptured = new Set<number>();
  for (const part of parts) {
    const isLater = ({ turn }: TurnRecord): boolean => turn > part.record.turn;
    if (takesGitsFiles) await draftGitsFiles(draft, part, direction, request, git.movesHead);
    await draftPart(draft, part, parts, direction, () => unplanned(isLater), dependents);
    if (direction === 'undo' && (await skipUncaptured(draft, history, part, request))) withUncaptured.add(part.record.turn);
  }
  const inTheWay = [...draft.conflicts.values()].flatMap((conflict) => conflict.turns);
  if (request.cascade && direction === 'undo' && inTheWay.length)
    return planTurns(ws, direction, request, turns, [...new Set([...cascaded, ...inTheWay])]);

  const whole = isWholeTurn(request);
  const sideEffects = await sideEffectsOf(ws, history, direction === 'undo' && whole ? records : []);
  const beyond = await planBeyond(ws, direction, works, request, again, records[0] && startOf(records[0]));
  const retry = retryOf(
    direction,
    records.map(({ turn }) => turn),
    request,
  );
  const spared = new Map(parts.flatMap((part) => part.spared.map((change) => [change.path, { turn: part.record.turn, change }])));
  const plan = await finishPlan(draft, history, retry, {
    kind: direction,
    title: titleOf(direction, parts, request),
    turns: records.map(({ turn }) => turn),
    kept: direction === 'undo' ? await othersChangesIn(ws, records, whole ? undefined : named) : [],
    steps: [...git.steps, ...beyond.steps],
    uncertain: Array.from(spared, ([path, { turn, change }]) => {
      return { path, turn, reason: `it may not be the turn's: ${doubtInWords(change)}`, command: retry(path, ['--uncertain']) };
    }),
    warnings: [
      ...aboutRunning(history, planned),
      ...(await aboutLostNames(draft, history, direction === 'undo' ? records[0]!.tip : records[0]!.before)),
      ...aboutOldMarkers(records),
      ...checkExclusions(draft, [...parts.flatMap(({ own }) => own.map(({ path }) => path)), ...(git.pathsOfHead ?? [])]),
      ...aboutBranch(history, git.movesHead ? [] : records),
      ...git.warnings,
      ...leaveMoved(
        draft,
        parts.flatMap(({ moved }) => moved),
      ),
      ...firstOfEach(sideEffects),
      ...beyond.warnings,
    ],
    effects: {
      undone: {},
      noSideEffects: Object.fromEntries(
        Array.from(sideEffects, ([turn, left]) => [
          turn,
          !left.length && !withUncaptured.has(turn) && !beyond.unfinished.has(turn) && !draft.doubled.length,
        ]),
      ),
      closes: records.filter(({ state }) => state === 'open').map(({ turn }) => turn),
    },
  });
  const further = holdsFor(plan, git, request);
  if (Object.keys(further).length) return planTurns(ws, direction, request, turns, cascaded, { ...holds, ...further });
  plan.taken = parts.flatMap(({ record: { turn }, selected }) =>
    selected.map(({ change, from, to }) => ({ turn, change, from, to })),
  );
  for (const part of parts) {
    const { record, changes } = part;
    const files = await subsetsAfter(draft, part);
    // What kept the turn from counting as undone may have been dealt with by hand.
    const isFinished = record.undone === 'all' && record.state === 'partly-undone' && plan.effects.noSideEffects?.[record.turn];
    if (files.size || isFinished)
      plan.effects.undone[record.turn] = { from: record.undone, to: withFiles(record.undone, changes, files) };
  }
  addGitEffects(plan, git, parts, request);
  if (whole) addOutsideEffects(plan, beyond, parts);
  countGitsFiles(plan, git, takesGitsFiles);
  await addDrawnIn(
    ws,
    plan,
    dependents,
    parts.filter(({ record }) => !turns.includes(record.turn)),
  );
  if (direction === 'undo' && plan.actions.length) Object.assign(plan.effects.undone, await staysUndone(history, plan));
  return plan;
}

function titleOf(direction: Direction, parts: Part[], { files, hunks, except, step }: UndoRequest): string {
  const part = step ? `step ${step} of ` : files?.length || hunks || except?.length ? 'part of ' : '';
  const [only, other] = new Set(parts.flatMap(({ selected }) => selected.map(({ change }) => change.path)));
  const turns = turnsInWords(parts.map(({ record }) => record.turn));
  return `${direction === 'undo' ? 'Undo' : 'Redo'} ${part}${turns}${only && !other ? ` in ${only}` : ''}`;
}

/** Where the named files should be, going by the turn's subsets. */
function filesExpected({ record, named }: Part): string[] {
  return named.flatMap(({ path, from, before, after }) => {
    const [where, entry] = subsetOf(record.undone, path) === true ? [from ?? path, before] : [path, after];
    return entry?.kind === 'file' ? [where] : [];
  });
}

/**
 * A later turn that reversed this one, as `git checkout .` does, left the very bytes that this undo writes. It would pass
 * for having come back, and a bare undo would go to and fro between the two.
 */
async function staysUndone({ ledger }: History, { turns, actions }: Plan): Promise<Plan['effects']['undone']> {
  const written = new Set(actions.map(({ path }) => path));
  const later = (await ledger.newest(RECENT_TURNS)).filter(
    ({ turn, undoneAt, paths }) =>
      undoneAt && turn > Math.min(...turns) && !turns.includes(turn) && paths?.some((path) => written.has(path)) !== false,
  );
  return Object.fromEntries(later.map(({ turn, undone }) => [turn, { from: undone, to: undone }]));
}

async function othersChangesIn(ws: Workspace, records: TurnRecord[], only: Change[] | undefined): Promise<Plan['kept']> {
  const paths = only && new Set(only.map(({ path }) => path));
  const beside = (await Promise.all(records.map(({ tip }) => workOf(ws.objects, tip)))).flatMap(besideOf);
  const folders = new Set(beside.flatMap(({ path }) => ancestorsOf(path)));
  const kept = beside.filter(
    ({ path, by }) =>
      by !== 'unturn' && !folders.has(path) && paths?.has(path) !== false && !records.some(({ turn }) => turn === by),
  );
  return [...new Map(kept.map(({ path, by }) => [`${by} ${path}`, { path, by }])).values()];
}

/** An open turn's latest edits may be in no snapshot yet. */
async function historyWithOpenTurns(ws: Workspace, { turns, step }: UndoRequest): Promise<History> {
  if (step && turns?.length !== 1) throw badUsage('A step belongs to one turn, so name just that turn.');
  const history = await readHistory(ws);
  for (const turn of turns ?? []) await history.ledger.turn(turn);
  return history.state.open.some(({ record }) => !turns?.length || turns.includes(record.turn))
    ? catchUpToPlan(ws, 'whole')
    : history;
}

export async function planUndo(ws: Workspace, request: UndoRequest = {}): Promise<Plan> {
  const history = await historyWithOpenTurns(ws, request);
  if (request.turns?.length) return planTurns(ws, 'undo', request, request.turns);
  const warnings: Warning[] = [];
  const passedOver: Plan[] = [];
  // Whoever names files or a way out of a conflict means the latest turn, not one further back.
  const mayPassOver = !request.files?.length && !request.hunks && !request.onConflict;
  const withWarnings = (plan: Plan, others: Plan[]): Plan => ({
    ...plan,
    warnings: [...warnings, ...aboutPassedOver(others.flatMap(({ turns }) => turns)), ...plan.warnings],
  });
  for await (const record of defaultsForUndo(ws, history, request, warnings)) {
    const plan = await planTurns(ws, 'undo', request, [record.turn]);
    const needsThePerson = plan.conflicts.length || plan.warnings.some(({ kind }) => kind === 'moved');
    const usedGit = gitInWords(record).length > 0 && !plan.complete && record.state !== 'partly-undone';
    if (plan.steps.length || needsThePerson || usedGit) return withWarnings(plan, passedOver);
    if (plan.complete || record.state === 'partly-undone') continue;
    passedOver.push(plan);
    if (!mayPassOver) break;
  }
  // With nothing better to offer, the plan says why nothing of it can be taken back.
  if (passedOver[0]) return withWarnings(passedOver[0], []);
  const hint = warnings[0]
    ? `${warnings[0].message} Undo it with \`${warnings[0].command}\`.`
    : 'See the turns with `unturn list`.';
  throw nothingToDo('There is nothing to undo.', hint);
}

export async function planRedo(ws: Workspace, request: UndoRequest = {}): Promise<Plan> {
  const history = await historyWithOpenTurns(ws, request);
  return planTurns(ws, 'redo', request, request.turns?.length ? request.turns : [await defaultForRedo(ws, history)]);
}
