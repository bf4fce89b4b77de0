import { refusalError } from '../base';
import { changesOf } from '../model/changes';
import { writeSteps } from '../model/journal';
import type { Operation, OperationMeta } from '../model/operation';
import { stalePlan } from '../model/steps/files-apply';
import { allActions, checkPath, type Action } from '../model/steps/files-step';
import { STEP_KINDS } from '../model/steps/kinds';
import { transact, type Transaction } from '../model/transaction';
import type { Author, TurnSubset } from '../model/turn';
import { queueAgentNote } from '../model/agent-notes';
import type { Workspace } from '../model/workspace';
import type { Write } from '../model/write';
import { catchUpIn } from '../record/catch-up';
import { closeDetected } from '../record/detect';
import { extendOpenTurns } from '../record/extend-turns';
import { closeTurn } from '../record/lifecycle';
import { rememberMarkers } from '../record/markers';
import { reconcile, setUndone } from '../record/reconcile';
import { acceptGitState } from '../record/repositories';
import { editSnapshot, isBlob, operationRef, writeCommit } from '../store';
import type { Plan } from './plan';
import { undoneAfterChange } from './subset-change';

const CLOCK_SLACK_MS = 2000;

/** Checks the plan against the disk, and closes the turns that it takes back. */
async function recheck(tx: Transaction, plan: Plan, actions: Action[]): Promise<void> {
  const closing = tx.state.open.filter(({ record }) => plan.effects.closes.includes(record.turn));
  await catchUpIn(tx, { extent: closing.length ? 'whole' : actions.map(({ path }) => path), ifDisabled: 'go-on' });
  for (const step of plan.steps) await STEP_KINDS[step.kind].recheck(tx, step);
  const planned = new Set(actions.map(({ path }) => path));
  for (const open of closing.filter((open) => tx.state.open.includes(open))) {
    const record = await closeTurn(tx, open);
    if (plan.effects.undone[record.turn]?.to !== 'all') continue;
    // The turn went on to other files since the plan was made; those are not undone.
    const changes = await changesOf(tx.ws, record);
    const undone = changes.filter(({ path }) => planned.has(path));
    if (undone.length < changes.length && plan.kind === 'undo')
      throw stalePlan(changes.find(({ path }) => !planned.has(path))?.path ?? '');
  }
  await closeDetected(tx);
}

/** A plan's merged files are in no snapshot yet, so a clean-up since it was made has taken them. */
async function checkNotCollected(ws: Workspace, plan: Plan): Promise<void> {
  for (const { result } of ws.objects.collectedAt() > plan.madeAt - CLOCK_SLACK_MS ? plan.actions : []) {
    if (!isBlob(result) || (await ws.objects.has(result.oid))) continue;
    throw refusalError(
      'stale-plan',
      'The store was cleaned up after the plan was made, so nothing was written.',
      'Try again for a new plan.',
    );
  }
}

/** Moves the history on to what the actions will leave. */
export async function recordActions(tx: Transaction, actions: Action[], author: Author): Promise<Write[]> {
  const writes = actions.map(({ path, expected, result }) => ({ path, before: expected, after: result, by: [author] }));
  const results = actions.map(({ path, result }): [string, Action['result']] => [path, result]);
  await extendOpenTurns(tx, await editSnapshot(tx.ws.objects, tx.latest, results), writes);
  return writes;
}

async function recordOperation(tx: Transaction, plan: Plan, actions: Action[]): Promise<Operation> {
  const { objects } = tx.ws;
  const id = tx.state.nextOperation;
  const at = Date.now();
  const saved = await Promise.all(plan.steps.map(async (step) => STEP_KINDS[step.kind].saveForOops?.(tx, step)));
  const attachments = saved.flatMap((part) => part?.attachments ?? []);
  const safety = writeCommit(objects, { snapshot: tx.latest, meta: { kind: 'safety', at }, attachments });
  const writes = await recordActions(tx, actions, 'unturn');

  // A turn that comes back overwrites earlier ones as it did the first time, which does not undo them.
  const first = plan.kind === 'undo' ? 0 : plan.turns[0];
  const subsets = plan.kind === 'restore' ? new Map<number, TurnSubset>() : (await reconcile(tx.ws, tx, writes, first)).undone;
  for (const [turn, change] of Object.entries(plan.effects.undone)) {
    const record = await tx.ledger.findTurn(Number(turn));
    if (record) subsets.set(record.turn, await undoneAfterChange(tx.ws, record, change));
  }
  const undoneBefore = await setUndone(tx, subsets, plan.effects.noSideEffects);
  const mayHoldMarkers = plan.actions.filter(({ action }) => action === 'markers' || plan.kind === 'oops');
  await rememberMarkers(
    tx,
    mayHoldMarkers.map(({ path }) => path),
    plan.turns,
  );
  const operation: Operation = { id, kind: plan.kind, title: plan.title, turns: plan.turns, at, files: plan.actions.length };
  const meta: OperationMeta = {
    kind: 'operation',
    at,
    operation,
    undoneBefore,
    undoneAfter: Object.fromEntries([...subsets].filter(([turn]) => turn in undoneBefore)),
  };
  for (const part of saved) Object.assign(meta, part?.meta);
  const commit = writeCommit(objects, { snapshot: tx.latest, parent: safety, meta, attachments: [] });
  const earlier = (await tx.ledger.list('operations')).map((other) =>
    other.id === plan.effects.reverses ? { ...other, reversed: true as const } : other,
  );
  tx.ledger.setList('operations', [...earlier, { ...operation, commit }]);
  tx.refs.set(operationRef(id), commit);
  tx.state.lastOperationAt = at;

  await queueAgentNote(tx, undoneBefore);
  return operation;
}

/** All or nothing. */
export async function applyPlan(ws: Workspace, plan: Plan): Promise<Operation> {
  const [conflict] = plan.conflicts;
  if (conflict) throw refusalError('conflict', `${conflict.path} conflicts with later changes, so nothing was written.`);
  const actions = plan.steps.flatMap((step) => (step.kind === 'files' ? allActions(step) : []));
  for (const { path } of actions) checkPath(path);
  return transact(ws, async (tx) => {
    await recheck(tx, plan, actions);
    await checkNotCollected(ws, plan);
    const operation = await recordOperation(tx, plan, actions);
    await writeSteps(tx, plan.steps);
    if (plan.steps.some(({ kind }) => kind === 'git' || kind === 'index')) await acceptGitState(tx);
    return operation;
  });
}
