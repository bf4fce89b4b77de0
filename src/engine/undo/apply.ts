import { dirname } from 'node:path';
import { flushFolder } from '../base/durable';
import { UnturnError } from '../base/errors';
import { recoverOperation } from '../model/journal';
import { leaveNote } from '../model/notes';
import { transact, type Transaction } from '../model/transaction';
import type { Author, GitState, TurnMarks } from '../model/turn';
import type { Workspace } from '../model/workspace';
import type { Move } from '../model/write';
import { gitStateItems, readGitState } from '../project/git-state';
import { writeStaged } from '../project/staged';
import { advance, closeDetected, recordMoves } from '../record/catch-up';
import { closeTurn } from '../record/lifecycle';
import { changesOf, reconcile, setUndone } from '../record/reconcile';
import { isInvisible } from '../scan/names';
import { writeCommit } from '../store/commits';
import { isBlob, sameEntry } from '../store/entry';
import { operationRef, refFile, STATE_REF } from '../store/refs';
import { editSnapshot, lookUp } from '../store/snapshots';
import type { Action, Operation, Plan } from './plan';
import { marksAfterChange } from './subset-change';
import { gitStateOf } from './warnings';
import { stalePlan, writeActions } from './write';

/** The message of an operation's commit. Its parent is the safety snapshot. */
export interface OperationMeta {
  kind: 'operation';
  at: number;
  operation: Operation;
  /** The marks that it replaced, for an oops to put back. */
  undoneBefore: Record<number, TurnMarks>;
  /** What it replaced them with. */
  undoneAfter?: Record<number, TurnMarks>;
  /** It wrote the project's index. */
  staged?: true;
}

const CLOCK_SLACK_MS = 2000;

/** A plan is plain data and may have come a long way. */
function checkPath(path: string): void {
  const names = path.split(process.platform === 'win32' ? /[\\/:]/ : '/');
  if (names.some((name) => ['', '.', '..'].includes(name) || isInvisible(name)))
    throw new UnturnError('usage', 'bad-input', `${path} is not a path in the workspace.`);
}

/** Checks the plan against the disk, and closes the turns that it takes back. */
async function recheck(tx: Transaction, plan: Plan, actions: Action[]): Promise<void> {
  const closing = tx.state.open.filter(({ record }) => plan.effects.closes.includes(record.turn));
  await advance(tx, { extent: closing.length ? 'whole' : actions.map(({ path }) => path) });
  for (const { path, expected } of actions) {
    const entry = await lookUp(tx.ws.objects, tx.head, path);
    if (entry?.kind === 'gap' || !sameEntry(entry, expected)) throw stalePlan(path);
  }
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
async function checkNotSwept(ws: Workspace, plan: Plan): Promise<void> {
  for (const { result } of ws.objects.sweptAt() > plan.madeAt - CLOCK_SLACK_MS ? plan.actions : []) {
    if (!isBlob(result) || (await ws.objects.find(result.oid))) continue;
    throw new UnturnError(
      'refused',
      'stale-plan',
      'The store was cleaned up after the plan was made, so nothing was written.',
      'Try again for a new plan.',
    );
  }
}

/** Moves the history on to what the actions will leave. */
export async function recordActions(tx: Transaction, actions: Action[], author: Author): Promise<Move[]> {
  const moves = actions.map(({ path, expected, result }) => ({ path, before: expected, after: result, by: [author] }));
  const results = actions.map(({ path, result }): [string, Action['result']] => [path, result]);
  await recordMoves(tx, await editSnapshot(tx.ws.objects, tx.head, results), moves);
  return moves;
}

/** Writes the actions to the disk, where they stay only if the transaction takes effect. Uses up the next operation's id. */
export async function writeWithin(tx: Transaction, actions: Action[]): Promise<void> {
  const { ws } = tx;
  const id = tx.state.nextOperation++;
  tx.afterCommit.push(async () => {
    await flushFolder(dirname(refFile(ws.storeDir, STATE_REF)));
    recoverOperation(ws, tx.state);
  });
  tx.onFailure.push(() => recoverOperation(ws, { nextOperation: id }));
  await writeActions(ws, id, actions);
}

async function recordOperation(tx: Transaction, plan: Plan, actions: Action[], git: GitState | undefined): Promise<Operation> {
  const { objects } = tx.ws;
  const id = tx.state.nextOperation;
  const at = Date.now();
  const attachments = git ? gitStateItems(tx, git) : [];
  const safety = writeCommit(objects, { snapshot: tx.head, meta: { kind: 'safety', at }, attachments });
  const moves = await recordActions(tx, actions, 'unturn');

  // A turn that comes back overwrites earlier ones as it did the first time, which does not undo them.
  const first = plan.kind === 'undo' ? 0 : plan.turns[0];
  const marks = plan.kind === 'restore' ? new Map<number, TurnMarks>() : (await reconcile(tx.ws, tx, moves, first)).undone;
  for (const [turn, change] of Object.entries(plan.effects.undone)) {
    const record = await tx.ledger.findTurn(Number(turn));
    if (record) marks.set(record.turn, await marksAfterChange(tx.ws, record, change));
  }
  const undoneBefore = await setUndone(tx, marks, plan.effects.noSideEffects);
  const operation: Operation = { id, kind: plan.kind, title: plan.title, turns: plan.turns, at, files: plan.actions.length };
  const meta: OperationMeta = {
    kind: 'operation',
    at,
    operation,
    undoneBefore,
    undoneAfter: Object.fromEntries([...marks].filter(([turn]) => turn in undoneBefore)),
    staged: plan.effects.staged ? true : undefined,
  };
  const commit = writeCommit(objects, { snapshot: tx.head, parent: safety, meta, attachments: [] });
  const earlier = (await tx.ledger.list('operations')).map((other) =>
    other.id === plan.effects.reverses ? { ...other, reversed: true as const } : other,
  );
  tx.ledger.setList('operations', [...earlier, { ...operation, commit }]);
  tx.refs.set(operationRef(id), commit);
  tx.state.lastOperationAt = at;

  const records = await Promise.all(plan.turns.map((turn) => tx.ledger.findTurn(turn)));
  if (actions.length)
    leaveNote(
      tx.state,
      records.filter((record) => !!record),
      plan.title,
      plan.actions.map(({ path }) => path),
    );
  return operation;
}

/** All or nothing. */
export async function applyPlan(ws: Workspace, plan: Plan): Promise<Operation> {
  const [conflict] = plan.conflicts;
  if (conflict)
    throw new UnturnError('refused', 'conflict', `${conflict.path} conflicts with later changes, so nothing was written.`);
  const actions = [...plan.actions, ...plan.folders];
  for (const { path } of actions) checkPath(path);
  return transact(ws, async (tx) => {
    await recheck(tx, plan, actions);
    await checkNotSwept(ws, plan);
    const git = plan.effects.staged ? await readGitState(tx) : undefined;
    const operation = await recordOperation(tx, plan, actions, git);
    await writeWithin(tx, actions);
    const staged = plan.effects.staged && (await gitStateOf(ws.objects, plan.effects.staged));
    if (staged) await writeStaged(ws, staged, git);
    return operation;
  });
}
