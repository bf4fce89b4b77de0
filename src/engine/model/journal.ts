// The journal holds the operation in flight, so that it is all or nothing, also across a crash.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { flushFolder, messageOf, replaceFlushed, writeFailed, type Location } from '../base';
import { refFile, STATE_REF } from '../store';
import type { State } from './state';
import { STEP_KINDS, type PlanStep } from './steps/kinds';
import type { Transaction } from './transaction';
import type { Workspace } from './workspace';

/** Beside the operation's id, it holds an entry for each kind of plan step that takes part. */
export type Journal = { operation: number } & Record<string, unknown>;

const journalFile = (storeDir: string): string => join(storeDir, 'journal');

export function hasJournal(location: Location): boolean {
  return existsSync(journalFile(location.storeDir));
}

export async function writeJournal({ storeDir }: Location, journal: Journal): Promise<void> {
  await replaceFlushed(storeDir, journalFile(storeDir), JSON.stringify(journal));
  await flushFolder(storeDir);
}

export function readJournal({ storeDir }: Location): Journal {
  return JSON.parse(readFileSync(journalFile(storeDir), 'utf8')) as Journal;
}

/** Ends the operation in the journal, if there is one: forwards where the history has it, else backwards. Only under the lock. */
export function recoverOperation(ws: Workspace, state: Pick<State, 'nextOperation'>): void {
  if (!hasJournal(ws)) return;
  const journal = readJournal(ws);
  const kinds = Object.values(STEP_KINDS).filter(({ journalKey }) => journal[journalKey]);
  const tookEffect = journal.operation < state.nextOperation;
  try {
    for (const kind of tookEffect ? [] : kinds.toReversed()) kind.reverse(ws, journal[kind.journalKey]);
    for (const kind of kinds) kind.cleanUp?.(ws, journal[kind.journalKey], tookEffect);
  } catch (error) {
    const message = `An interrupted operation could not be wound up: ${messageOf(error)}.`;
    throw writeFailed(message, 'Mend that, then run any unturn command. Nothing is lost.');
  }
  rmSync(journalFile(ws.storeDir));
}

/** Writes the steps, which stay only if the transaction takes effect. Uses up the next operation's id. */
export async function writeSteps(tx: Transaction, steps: PlanStep[]): Promise<void> {
  const { ws } = tx;
  const operation = tx.state.nextOperation++;
  tx.afterCommit.push(async () => {
    await flushFolder(dirname(refFile(ws.storeDir, STATE_REF)));
    recoverOperation(ws, tx.state);
  });
  tx.onFailure.push(() => recoverOperation(ws, { nextOperation: operation }));
  const journal: Journal = { operation, swaps: [] };
  for (const step of steps) journal[STEP_KINDS[step.kind].journalKey] = await STEP_KINDS[step.kind].journal(tx, step, operation);
  await writeJournal(ws, journal);
  for (const { kind } of steps) await STEP_KINDS[kind].apply(ws, journal[STEP_KINDS[kind].journalKey]);
}
