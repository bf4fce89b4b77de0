import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UnturnError } from '../errors';
import { advance, closeDetected } from '../record/advance';
import { setEnabled } from '../record/by-hand';
import { closeTurn, openTurn, rowOf } from '../record/lifecycle';
import { isCaptured } from '../record/measure';
import type { Turn } from '../record/turn';
import { settingsFile } from '../settings';
import { writeCommit } from '../store/commits';
import { isBlob, type Difference, type Snapshot } from '../store/entry';
import { readHistory } from '../store/history';
import { markRef } from '../store/refs';
import { diffSnapshots, editSnapshot } from '../store/snapshots';
import { transact, type Transaction } from '../transaction';
import { recordActions, writeWithin } from '../undo/apply';
import { Draft } from '../undo/draft';
import type { Action } from '../undo/plan';
import { renameFinder } from '../undo/renames';
import { shift } from '../undo/shift';
import { workspaceAt, type Workspace } from '../workspace';
import { checkCommand, runInScratch, type ScratchCommand } from './command';
import { snapshotAt } from './queries';
import { Scratch } from './scratch';

export interface IsolatedRequest extends ScratchCommand {
  command: string[];
  label?: string;
}

export interface IsolatedResult {
  exitCode: number;
  turn?: Turn;
  merged: boolean;
  conflicts: string[];
  /** How to get at work that was not merged. */
  recovery?: string;
}

/** Runs a command on a throwaway copy of today's files and, if it succeeds, merges its changes in as one turn. */
export async function runIsolated(ws: Workspace, request: IsolatedRequest): Promise<IsolatedResult> {
  checkCommand(request.command);
  if ((await readHistory(ws)).state.enabled === false) {
    throw new UnturnError(
      'refused',
      'disabled',
      'Recording is switched off in this workspace.',
      'Switch it on with `unturn enable`.',
    );
  }
  const start = await snapshotAt(ws, 'now');
  const scratch = await Scratch.create(ws);
  // The copy is captured into a store of its own, which goes with it.
  const copy = workspaceAt({ root: scratch.root, home: scratch.base, storeDir: join(scratch.base, 'store') }, { env: ws.env });
  let keep = false;
  try {
    await scratch.prepare(start, request.signal);
    await scratch.show(start);
    writeFileSync(settingsFile(scratch.base), JSON.stringify(ws.settings));
    await setEnabled(copy, true);
    const before = await snapshotAt(copy, 'now');
    // Ctrl-C reaches every process of the terminal, so no git of ours may be waiting meanwhile.
    await Promise.all([ws.objects.close(), copy.objects.close()]);
    const exitCode = await runInScratch(ws, scratch, request);
    keep = true;
    const differences = await diffSnapshots(copy.objects, before, await snapshotAt(copy, 'now'));
    const work = { copy, start, changes: differences.filter(isCaptured), label: request.label ?? request.command[0]! };
    const result = await transact(ws, (tx) => bringIn(tx, work, exitCode));
    const uncaptured = differences.find(({ after }) => after?.kind === 'gap' && !['generated', 'special'].includes(after.reason));
    keep = uncaptured !== undefined;
    if (!uncaptured) return result;
    const where = `${uncaptured.path} could not be captured, so the copy stays in ${scratch.root}.`;
    return { ...result, recovery: [result.recovery, where].filter(Boolean).join(' ') };
  } catch (error) {
    if (!keep || !(error instanceof Error)) throw error;
    const code = error instanceof UnturnError ? error.code : 'write-failed';
    throw new UnturnError('failed', code, error.message, `Nothing was merged. The work is in ${scratch.root}.`);
  } finally {
    await copy.close();
    if (!keep) await scratch.remove();
  }
}

interface Work {
  copy: Workspace;
  start: Snapshot;
  changes: Difference[];
  label: string;
}

async function bringIn(tx: Transaction, work: Work, exitCode: number): Promise<IsolatedResult> {
  await copyChanges(tx, work);
  const unmerged = async (conflicts: string[]): Promise<IsolatedResult> => {
    return { exitCode, merged: false, conflicts, recovery: work.changes.length > 0 ? await saveAsMark(tx, work) : undefined };
  };
  if (exitCode !== 0) return unmerged([]);
  await advance(tx, { extent: 'whole' });
  const draft = new Draft(tx.ws, tx.head, {});
  const start = writeCommit(tx.ws.objects, { snapshot: work.start, meta: { at: 0 }, attachments: [] });
  const findRenamed = renameFinder(draft, start, async () => []);
  for (const { path, before, after } of work.changes) {
    const [base, wanted] = [
      { path, entry: before },
      { path, entry: after },
    ];
    await shift(draft, { base, wanted, label: 'isolated run', findRenamed: () => findRenamed(path) });
  }
  const { actions, folders, conflicts, skipped } = await draft.finish();
  if (conflicts.length > 0) return unmerged(conflicts.map(({ path }) => path));
  const left = skipped.map(({ path }) => path).join(', ');
  const recovery = left ? `Not merged: ${left}. ${await saveAsMark(tx, work)}` : undefined;
  return { exitCode, merged: true, conflicts: [], recovery, turn: await writeAsTurn(tx, [...actions, ...folders], work.label) };
}

async function copyChanges(tx: Transaction, { copy, changes }: Work): Promise<void> {
  const { objects } = tx.ws;
  for (const entry of changes.flatMap(({ before, after }) => [before, after]).filter(isBlob)) {
    objects.write('blob', await copy.objects.read(entry.oid));
    await objects.drain();
  }
  const ignored = changes.filter(({ after }) => isBlob(after) && after.ignored).map(({ path }) => path);
  if (ignored.length > 0) tx.ledger.setList('private', [...new Set([...(await tx.ledger.list('private')), ...ignored])]);
}

async function saveAsMark(tx: Transaction, { start, changes }: Work): Promise<string> {
  const { objects } = tx.ws;
  const marks = await tx.ledger.list('marks');
  let number = 1;
  while (marks.some(({ label }) => label === `isolated-${number}`)) number++;
  const meta = { kind: 'mark', at: Date.now(), label: `isolated-${number}`, nextTurn: tx.state.nextTurn };
  const snapshot = await editSnapshot(
    objects,
    start,
    changes.map(({ path, after }) => [path, after]),
  );
  const commit = writeCommit(objects, { snapshot, meta, attachments: [] });
  tx.ledger.setList('marks', [...marks, { label: meta.label, at: meta.at, commit }]);
  tx.refs.set(markRef(commit), commit);
  return `The work is saved as a mark: see it with \`unturn compare now ${meta.label}\`, or take it with \`unturn restore ${meta.label}\`.`;
}

/** Written through the journal as an operation is, so all or nothing; but the changes are a turn's, to be undone as one. */
async function writeAsTurn(tx: Transaction, actions: Action[], prompt: string): Promise<Turn> {
  await closeDetected(tx);
  const open = await openTurn(tx, { agent: 'run', source: 'run', prompt });
  await recordActions(tx, actions, open.record.turn);
  const record = await closeTurn(tx, open);
  await writeWithin(tx, actions);
  return rowOf(record);
}
