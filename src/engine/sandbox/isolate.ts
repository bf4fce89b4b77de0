import { UnturnError } from '../base';
import { writeSteps } from '../model/journal';
import { isCaptured } from '../model/measure';
import { rowOf } from '../model/rows';
import { allActions, type FilesStep } from '../model/steps/files-step';
import { transact, type Transaction } from '../model/transaction';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { snapshotAt } from '../query/turns';
import { catchUpIn } from '../record/catch-up';
import { closeDetected } from '../record/detect';
import { closeTurn, openTurn } from '../record/lifecycle';
import { writeCommit } from '../store';
import { recordActions } from '../undo/apply';
import { PlanDraft } from '../undo/draft';
import { mergeIntoDraft } from '../undo/merge-file';
import { renameFinder } from '../undo/renames';
import { checkCommand, runInScratch, type ScratchCommand } from './command';
import {
  beginWork,
  copyChanges,
  differencesIn,
  saveAsMark,
  whyCopyStays,
  workspaceOfCopy,
  type IsolatedWork,
} from './isolated-work';
import { removeAbandonedCopies } from './leftovers';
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
  const start = await snapshotAt(ws, 'now');
  await removeAbandonedCopies(ws);
  const scratch = await Scratch.create(ws);
  const copy = workspaceOfCopy(ws, scratch);
  let keep = false;
  try {
    await scratch.prepare(start, request.signal);
    await scratch.show(start);
    await beginWork(ws, copy);
    // Ctrl-C reaches every process of the terminal, so no git of ours may be waiting meanwhile.
    await Promise.all([ws.objects.close(), copy.objects.close()]);
    const exitCode = await runInScratch(ws, scratch, request);
    keep = true;
    const differences = await differencesIn(copy);
    const work = { copy, start, changes: differences.filter(isCaptured) };
    const result = await transact(ws, (tx) => bringIn(tx, work, request.label ?? request.command[0]!, exitCode));
    const stays = whyCopyStays(copy, differences);
    keep = stays !== undefined;
    return stays ? { ...result, recovery: [result.recovery, stays].filter(Boolean).join(' ') } : result;
  } catch (error) {
    if (!keep || !(error instanceof Error)) throw error;
    const code = error instanceof UnturnError ? error.code : 'write-failed';
    throw new UnturnError('failed', code, error.message, `Nothing was merged. The work is in ${scratch.root}.`);
  } finally {
    await copy.close();
    await (keep ? scratch.keep() : scratch.remove());
  }
}

async function bringIn(tx: Transaction, work: IsolatedWork, label: string, exitCode: number): Promise<IsolatedResult> {
  await copyChanges(tx, work);
  const unmerged = async (conflicts: string[]): Promise<IsolatedResult> => {
    return { exitCode, merged: false, conflicts, recovery: work.changes.length > 0 ? await saveAsMark(tx, work) : undefined };
  };
  if (exitCode !== 0) return unmerged([]);
  await catchUpIn(tx, { extent: 'whole', ifDisabled: 'go-on' });
  const draft = new PlanDraft(tx.ws, tx.latest, {});
  const start = writeCommit(tx.ws.objects, { snapshot: work.start, meta: { at: 0 }, attachments: [] });
  const findRenamed = renameFinder(draft, start, async () => []);
  for (const { path, before, after } of work.changes) {
    const [base, wanted] = [
      { path, entry: before },
      { path, entry: after },
    ];
    await mergeIntoDraft(draft, { base, wanted, label: 'isolated run', findRenamed: () => findRenamed(path) });
  }
  const { files, conflicts } = await draft.finish();
  if (conflicts.length > 0) return unmerged(conflicts.map(({ path }) => path));
  const left = [...draft.skipped.keys()].sort().join(', ');
  const recovery = left ? `Not merged: ${left}. ${await saveAsMark(tx, work)}` : undefined;
  return { exitCode, merged: true, conflicts: [], recovery, turn: await writeAsTurn(tx, files, label) };
}

/** Written through the journal as an operation is, so all or nothing; but the changes are a turn's, to be undone as one. */
async function writeAsTurn(tx: Transaction, files: FilesStep, prompt: string): Promise<Turn> {
  await closeDetected(tx);
  const open = await openTurn(tx, { agent: 'run', source: 'run', prompt });
  await recordActions(tx, allActions(files), open.record.turn);
  const record = await closeTurn(tx, open);
  await writeSteps(tx, [files]);
  return rowOf(record);
}
