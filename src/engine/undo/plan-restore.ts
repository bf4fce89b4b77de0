// Plans that put the workspace back as it was at one moment. Nothing is merged: what is overwritten waits for an oops.
import { ancestorsOf, noSuchPath, shellWord } from '../base';
import type { ChainMeta } from '../model/chain';
import { readHistory } from '../model/history';
import { momentAt } from '../model/points';
import { planIndexStep } from '../model/steps/index-step';
import type { TurnSubset } from '../model/turn';
import { workOfStep, workOfTurns } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import { bare, diffSnapshots, listGaps, lookUp, readCommitHeader, sameEntry } from '../store';
import { PlanDraft } from './draft';
import { addGitEffectsOfRestore, planGitOfRestore } from './git-of-plans';
import { findMoved, leaveMoved, startOf } from './moved';
import { flagOthersChanges } from './others-changes';
import { isGlob, pathMatcher } from './path-names';
import type { Plan, RestoreRequest } from './plan';
import { planBeyond } from './plan-outside';
import { aboutBranch, aboutRunning, catchUpToPlan, exclusionsOf, finishPlan } from './planning';
import { withNamedPaths } from './restore-named';
import { undoneAfterRestore } from './restore-undone';
import { firstOfEach, sideEffectsOf, uncapturedOf } from './side-effects';

function pointInWords({ to }: RestoreRequest): string {
  return 'mark' in to
    ? shellWord(to.mark)
    : 'beforeStep' in to
      ? `${to.turn} --before-step ${to.beforeStep}`
      : `${to.turn}${to.at === 'after' ? ' --after' : ''}`;
}

export async function planRestore(ws: Workspace, request: RestoreRequest): Promise<Plan> {
  await momentAt(ws.objects, await readHistory(ws), request.to);
  const named = request.files?.length ? request.files : undefined;
  const caughtUp = await catchUpToPlan(
    ws,
    named && !named.some(isGlob) && !(await readHistory(ws)).state.open.length ? named : 'whole',
  );
  const moment = await momentAt(ws.objects, caughtUp, request.to);
  const turns = (await caughtUp.ledger.allTurns()).filter((record) => !record.aborted);
  const later = turns.filter(({ turn }) => turn >= moment.nextTurn);
  const own = 'turn' in request.to ? await caughtUp.ledger.turn(request.to.turn) : undefined;
  const since = own && 'beforeStep' in request.to ? [own, ...later] : later;
  const { history, target } = await withNamedPaths(ws, caughtUp, moment.snapshot, since);

  for (const path of named?.filter((name) => !isGlob(name)) ?? []) {
    const known = (await lookUp(ws.objects, target, path)) ?? (await lookUp(ws.objects, history.latest, path));
    if (!known)
      throw noSuchPath(
        `${path} is not there now, and was not there ${moment.name}.`,
        'See which files turns changed with `unturn log`.',
      );
  }
  const changes = await diffSnapshots(ws.objects, target, history.latest);
  const { at } = (await readCommitHeader<{ at: number }>(ws.objects, moment.commit)).meta;
  const moved = named ? [] : await findMoved(ws, changes, Math.min(at, later[0] ? startOf(later[0]) : at));
  const except = [...(request.except ?? []), ...moved.map(({ to }) => to)];
  const differing = changes.map(({ path }) => path);
  const [isNamed, isExcepted] = [pathMatcher(named ?? [''], differing), pathMatcher(except, differing)];
  const covers = (path: string): boolean => isNamed(path) && !isExcepted(path);
  const parents = new Set(named && differing.filter(covers).flatMap(ancestorsOf));
  const draft = new PlanDraft(ws, history.latest, { files: named, onConflict: 'skip', databases: request.databases });
  for (const { path, before: then, after: now } of changes) {
    const isMissingParent = parents.has(path) && !now && then?.kind === 'folder';
    if ((covers(path) || isMissingParent) && !draft.skipIfProtected(path, now, then)) await draft.put(path, bare(then));
  }
  for (const { path, gap } of await listGaps(ws.objects, history.latest)) {
    // Nobody expects dependencies and caches to be restored, unless they are named.
    const worthNaming = gap.reason !== 'generated' || named?.includes(path);
    if (covers(path) && worthNaming && sameEntry(gap, await lookUp(ws.objects, target, path))) draft.skipGap(path, gap, true);
  }
  // What a turn is known to have changed inside a gap shows in no snapshot.
  for (const record of later.filter(({ uncaptured }) => uncaptured)) {
    for (const { path, reason } of await uncapturedOf(ws, history, record)) {
      const isUnknown = (await lookUp(ws.objects, target, path))?.kind === 'gap';
      if (covers(path) && isUnknown) draft.skipped.set(path, { reason });
    }
  }
  const sideEffects = firstOfEach(await sideEffectsOf(ws, history, named ? [] : later));

  const point = pointInWords(request);
  const again = ['unturn restore', point, ...exclusionsOf(request)].join(' ');
  const ownSteps = own && 'beforeStep' in request.to ? [await workOfStep(ws, own, request.to.beforeStep, true)] : [];
  const works = named ? [] : [...ownSteps, ...(await workOfTurns(ws, later))];
  const beyond = await planBeyond(ws, 'undo', works, { ...request, onConflict: 'overwrite' }, again, at);
  await flagOthersChanges(
    draft,
    history,
    turns.filter((record) => record.turn >= moment.nextTurn || record.turn === own?.turn || record.undoneAt),
  );
  const undone = await undoneAfterRestore(draft, history, turns, { ...moment, at }, { ...request, except }, covers);
  const affected = turns.filter(({ turn }) => turn in undone);
  const isBefore = own && !('at' in request.to && request.to.at === 'after');
  const leavesFiles = except.length > 0 || [...draft.skipped.values()].some(({ unchanged }) => !unchanged);
  const git = await planGitOfRestore(ws, history, moment, again, request, leavesFiles);
  const writesIndex = git.steps.some(({ repositories }) =>
    repositories.some(({ edits }) => edits.some(({ key }) => key === 'index')),
  );
  const plan = await finishPlan(draft, history, (file) => `unturn restore ${point} --file ${shellWord(file)}`, {
    kind: 'restore',
    title: `Restore ${named ? (named.length === 1 ? named[0] || 'everything' : `${named.length} paths`) : 'the workspace'} to ${moment.name}`,
    turns: affected.map(({ turn }) => turn),
    steps: [
      ...(request.staged && !writesIndex ? [await planIndexStep(ws, history, moment.commit, moment.name)] : []),
      ...git.steps,
      ...beyond.steps,
    ],
    kept: [],
    prompt:
      isBefore && own.source === 'hook' ? (await readCommitHeader<ChainMeta>(ws.objects, own.before)).meta.prompt : undefined,
    warnings: [
      ...aboutRunning(history),
      ...aboutBranch(history, own && !git.movesHead ? [own] : []),
      ...git.warnings,
      ...leaveMoved(draft, moved),
      ...beyond.warnings,
      ...sideEffects.filter(({ kind }) => kind !== 'staged' || !request.staged),
    ],
    effects: {
      undone: Object.fromEntries(affected.map(({ turn, undone: from }) => [turn, { from, to: undone[turn] as TurnSubset }])),
      closes: affected.filter(({ state }) => state === 'open').map(({ turn }) => turn),
    },
  });
  addGitEffectsOfRestore(plan, git, named ? [] : turns, moment);
  return plan;
}
