// Reverses an operation as undo reverses a turn: by merging, so that what was typed since stays.
import { badUsage, count, nothingToDo } from '../base';
import { snapshotOf } from '../model/chain';
import { changesOf } from '../model/changes';
import { readHistory, type History } from '../model/history';
import type { Operation, OperationMeta } from '../model/operation';
import type { Warning } from '../model/steps/description';
import { STEP_KINDS } from '../model/steps/kinds';
import { subsetOf, withFiles, type FileSubset } from '../model/subsets';
import type { Workspace } from '../model/workspace';
import { RECENT_TURNS } from '../record/reconcile';
import { diffSnapshots, readCommitHeader, type Oid } from '../store';
import { PlanDraft } from './draft';
import { addGitEffectsOfOops, planGitOfOops } from './git-of-plans';
import { mergeIntoDraft } from './merge-file';
import type { Plan, Selection, UndoRequest } from './plan';
import { aboutRunning, catchUpFor, finishPlan, type Retry } from './planning';
import { renameFinder } from './renames';
import { aboutRewind } from './rewind-warning';

export interface OopsRequest extends Pick<UndoRequest, 'onConflict' | 'regions' | 'git'>, Pick<Selection, 'except'> {
  /** Default: the latest undo, redo or restore that has not been reversed. */
  operation?: number;
}

export async function planOops(ws: Workspace, request: OopsRequest = {}): Promise<Plan> {
  const operations = await (await readHistory(ws)).ledger.list('operations');
  const operation = operations.findLast(({ id, kind, reversed }) =>
    request.operation === undefined ? kind !== 'oops' && !reversed : id === request.operation,
  );
  if (!operation && request.operation !== undefined)
    throw badUsage(`There is no operation ${request.operation}, or it was pruned.`);
  if (!operation) throw nothingToDo('There is no undo, redo or restore to reverse.', 'To take back a turn, run `unturn undo`.');
  const after = await readCommitHeader<OperationMeta>(ws.objects, operation.commit);
  const safety = after.parent as Oid;
  const differences = await diffSnapshots(ws.objects, await snapshotOf(ws, safety), after.snapshot);
  const files = differences.filter((difference) => difference.after?.kind === 'file');
  const history = await catchUpFor(
    ws,
    differences.map(({ path }) => path),
    files.map(({ path }) => path),
  );

  const draft = new PlanDraft(ws, history.latest, {
    onConflict: request.onConflict,
    regions: request.regions,
    files: differences.map(({ path }) => path),
  });
  const findRenamed = renameFinder(draft, operation.commit, async () => []);
  const excepted = new Set(request.except);
  for (const { path, before: wanted, after: base } of differences.filter(({ path }) => !excepted.has(path))) {
    await mergeIntoDraft(draft, {
      base: { path, entry: base },
      wanted: { path, entry: wanted },
      label: `before the ${operation.kind}`,
      findRenamed: () => findRenamed(path),
      takesMarkersBack: true,
    });
  }
  const undoing = Object.values(STEP_KINDS).map(async (kind) => kind.planOops?.(ws, history, after.meta, safety));
  const git = await planGitOfOops(ws, history, after.meta, request.git);
  const retry: Retry = (_, flags) => ['unturn oops --operation', operation.id, ...flags].join(' ');
  const plan = await finishPlan(draft, history, retry, {
    kind: 'oops',
    title: `Reverse "${operation.title}"`,
    turns: operation.turns,
    kept: [],
    steps: [...(await Promise.all(undoing)).filter((step) => !!step), ...git.steps],
    warnings: [
      ...aboutRunning(history, []),
      ...git.warnings,
      ...(await aboutLaterWork(history, operation)),
      ...(await aboutRewind(history, operation.id)).map((warning) => ({ kind: 'chat' as const, ...warning })),
    ],
    effects: {
      undone: {},
      closes: [],
      reverses: operation.id,
    },
  });
  const written = new Set(differences.map(({ path }) => path));
  const stays = (path: string): boolean => excepted.has(path) || draft.isBlocked(path);
  for (const [turn, to] of Object.entries(after.meta.undoneBefore)) {
    const record = await history.ledger.findTurn(Number(turn));
    if (!record) continue;
    const left = after.meta.undoneAfter?.[record.turn];
    const from = left ?? record.undone;
    // An operation that did not note its own subsets is taken to have changed only those of the files it wrote.
    const isItsOwn = (path: string): boolean => !stays(path) && (!!left || written.has(path) || !written.size);
    const changes = await changesOf(ws, record);
    const others = changes
      .filter(({ path }) => !isItsOwn(path))
      .map(({ path }): [string, FileSubset] => [path, subsetOf(from, path)]);
    plan.effects.undone[record.turn] = { from, to: withFiles(to, changes, new Map(others)) };
  }
  await addGitEffectsOfOops(plan, history, after.meta);
  return plan;
}

/** Oops is pressed in a hurry, for what happened a moment ago. Anything older needs a look. */
async function aboutLaterWork({ ledger }: History, { id, at, title }: Operation): Promise<Warning[]> {
  const operations = (await ledger.list('operations')).filter((other) => other.id > id).length;
  const turns = (await ledger.newest(RECENT_TURNS)).filter(({ files, startedAt }) => files && startedAt > at).length;
  const since = [operations && count(operations, 'later operation'), turns && count(turns, 'later turn')].filter(Boolean);
  return since.length ? [{ kind: 'reaches-back', message: `This goes back past ${since.join(' and ')}, to "${title}".` }] : [];
}
