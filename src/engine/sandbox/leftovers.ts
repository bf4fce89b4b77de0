// Scratch copies whose process was killed. They hold private files, and perhaps the only copy of an agent's work.
import { logFailure, messageOf } from '../base';
import { isCaptured } from '../model/measure';
import { transact } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { copyChanges, differencesIn, saveAsMark, whyCopyStays, workspaceOfCopy } from './isolated-work';
import { Scratch } from './scratch';

/** Removes this workspace's abandoned copies. An isolated run's changes are saved as a mark first, and `status` says so. */
export async function removeAbandonedCopies(ws: Workspace): Promise<void> {
  for (const scratch of Scratch.takeOverAbandoned(ws)) {
    const { saved, stays } = await rescueWork(ws, scratch);
    if (saved || stays) logFailure(ws, ['An isolated run was killed.', saved, stays].filter(Boolean).join(' '));
    await (stays ? scratch.keep() : scratch.remove());
  }
}

async function rescueWork(ws: Workspace, scratch: Scratch): Promise<{ saved?: string; stays?: string }> {
  const copy = workspaceOfCopy(ws, scratch);
  try {
    const differences = await differencesIn(copy);
    const changes = differences.filter(isCaptured);
    const stays = whyCopyStays(copy, differences);
    if (changes.length === 0) return { stays };
    const saved = await transact(ws, async (tx) => {
      // The snapshot that the run started from may have been cleaned up since.
      const work = { copy, start: tx.latest, changes };
      await copyChanges(tx, work);
      return saveAsMark(tx, work);
    });
    return { saved, stays };
  } catch (error) {
    return { stays: `Its work is in ${scratch.root}, and could not be saved: ${messageOf(error)}` };
  } finally {
    await copy.close();
  }
}
