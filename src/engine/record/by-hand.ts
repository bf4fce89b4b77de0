// Turns and marks that a person or a script asks for.
import { badUsage, processId, refusalError, UnturnError } from '../base';
import { captureGitState } from '../model/git-attachment';
import { repositoryAttachments } from '../model/git-moves';
import { readHistory } from '../model/history';
import { labelOf, rowOf } from '../model/rows';
import type { OpenTurn, State } from '../model/state';
import { transact, type Transaction } from '../model/transaction';
import type { Mark, Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { markRef, writeCommit, type Snapshot, type TreeItem } from '../store';
import { lookBeforeCall, nameInside, noteEffects } from './before-call';
import { catchUpIn } from './catch-up';
import { closeDetected } from './detect';
import { intentOfCommand, type Intent } from './intent';
import { closeTurn, openTurn } from './lifecycle';

/** A snapshot of everything, or the reason why there is none. */
async function captureWhole(tx: Transaction): Promise<UnturnError | undefined> {
  await catchUpIn(tx, { extent: 'whole', ifDisabled: 'refuse' });
  const { editsOnly } = tx.state;
  const hint = editsOnly?.canEnable
    ? 'Run `unturn enable` to copy it all the same.'
    : 'Leave some of it out in .unturnignore, or raise the limit in the settings.';
  return editsOnly && refusalError('too-large', editsOnly.reason, hint);
}

/** A refusal still lets the transaction keep what it learned. */
async function orRefuse<T>(result: Promise<T | UnturnError>): Promise<T> {
  const value = await result;
  if (value instanceof UnturnError) throw value;
  return value;
}

/** The whole turn is one call, which ends with it. */
async function lookBeforeRun(tx: Transaction, open: OpenTurn, intent: Intent): Promise<void> {
  await nameInside(tx, open, intent);
  if (open.named) await catchUpIn(tx, { extent: [], aboutToWrite: intent.inside });
  await lookBeforeCall(tx, open, 'run', intent);
  await noteEffects(tx, open, intent.effects);
}

export function beginTurn(
  ws: Workspace,
  options: { label?: string; source?: 'manual' | 'run'; agent?: string; command?: { words: string[]; cwd: string } } = {},
): Promise<Turn> {
  const { label = '', source = 'manual', agent = source, command } = options;
  return orRefuse(
    transact(ws, async (tx) => {
      const other = source === 'manual' && tx.state.open.find(({ record }) => record.source === 'manual');
      if (other)
        return refusalError(
          'turn-open',
          `Turn ${other.record.turn} is still open.`,
          'Close it with `unturn end`, or drop it with `unturn abort`.',
        );
      const refusal = await captureWhole(tx);
      if (refusal) return refusal;
      await closeDetected(tx);
      const open = await openTurn(tx, { agent, source, prompt: label });
      if (source === 'run') open.process = processId();
      if (command) await lookBeforeRun(tx, open, await intentOfCommand(tx, command.words, command.cwd, open.record.startedAt));
      return rowOf(open.record);
    }),
  );
}

function turnToClose(state: State, turn: number | undefined): OpenTurn {
  const open = state.open.find(({ record }) => (turn === undefined ? record.source === 'manual' : record.turn === turn));
  if (open) return open;
  const other = state.open.at(-1)?.record;
  throw refusalError(
    'no-open-turn',
    turn === undefined ? 'No begun turn is open.' : `Turn ${turn} is not open.`,
    other ? `End turn ${other.turn} (${other.agent}) with \`unturn end ${other.turn}\`.` : 'Open one with `unturn begin`.',
  );
}

async function finishTurn(ws: Workspace, turn: number | undefined, aborted?: true): Promise<Turn> {
  turnToClose((await readHistory(ws)).state, turn);
  return transact(ws, async (tx) => {
    const open = turnToClose(tx.state, turn);
    open.record.aborted = aborted;
    await catchUpIn(tx, { extent: 'whole' });
    return rowOf(tx.state.open.includes(open) ? await closeTurn(tx, open) : await tx.ledger.turn(open.record.turn));
  });
}

export function endTurn(ws: Workspace, turn?: number): Promise<Turn> {
  return finishTurn(ws, turn);
}

/** The turn leaves the list; its snapshots stay until they are pruned. */
export function abortTurn(ws: Workspace, turn?: number): Promise<Turn> {
  return finishTurn(ws, turn, true);
}

export async function writeMark(tx: Transaction, label: string, snapshot: Snapshot, attachments: TreeItem[]): Promise<Mark> {
  const meta = { kind: 'mark', at: Date.now(), label, nextTurn: tx.state.nextTurn };
  const mark = { label, at: meta.at, commit: writeCommit(tx.ws.objects, { snapshot, meta, attachments }) };
  tx.ledger.setList('marks', [...(await tx.ledger.list('marks')), mark]);
  tx.refs.set(markRef(mark.commit), mark.commit);
  return mark;
}

export async function addMark(ws: Workspace, text: string): Promise<Mark> {
  const label = labelOf(text);
  if (!label || /^\d+$/.test(label)) throw badUsage('A mark needs a name that is not a number, since numbers name turns.');
  return orRefuse(
    transact(ws, async (tx) => {
      const refusal = await captureWhole(tx);
      if (refusal) return refusal;
      return writeMark(tx, label, tx.latest, [...(await captureGitState(tx)), ...repositoryAttachments(tx)]);
    }),
  );
}

/** Switching on also lets a large folder without git be captured whole. */
export function setEnabled(ws: Workspace, on: boolean): Promise<void> {
  return transact(ws, async (tx) => {
    if (!on && tx.state.open.length) await catchUpIn(tx, { extent: 'whole' });
    if (!on) for (const open of tx.state.open) await closeTurn(tx, open);
    tx.state.enabled = on;
  });
}
