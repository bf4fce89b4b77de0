// The plan step that writes files of the workspace.
import { badUsage } from '../../base';
import { isInvisible } from '../../scan/names';
import { lookUp, sameEntry, type Entry } from '../../store';
import { applySwaps, prepareSwaps, stalePlan } from './files-apply';
import { describeFiles } from './files-describe';
import { removeTemps, rollBackFiles, type Swap } from './files-reverse';
import type { StepKind } from './kinds';

export interface Action {
  path: string;
  /** `restore` writes recorded bytes; `merge` keeps later edits; `markers` and `overwrite` settle a conflict. */
  action: 'restore' | 'remove' | 'merge' | 'markers' | 'overwrite';
  /** What must still be on disk when the plan is applied. */
  expected?: Entry;
  result?: Entry;
  /** The file changed after the turn. */
  changedSince?: true;
  /** The path in the turn, where the file was renamed since. */
  renamedFrom?: string;
  /** The resulting lines of a close merge. */
  close?: { line: number; text: string }[];
  /** It was merged through a change of formatting. */
  reformatted?: true;
  /** The file that the turn edited, where those lines have been moved here since. */
  movedFrom?: string;
  /** A restore takes away changes that no turn made, such as the person's own. */
  notByTurns?: true;
  /** git alone brought it in, and it goes back with HEAD. A plan counts these, and does not list them. */
  byGit?: true;
  uncertain?: true;
  private?: true;
}

/** A plan is plain data and may have come a long way. */
export function checkPath(path: string): void {
  const names = path.split(process.platform === 'win32' ? /[\\/:]/ : '/');
  if (names.some((name) => ['', '.', '..'].includes(name) || isInvisible(name)))
    throw badUsage(`${path} is not a path in the workspace.`);
}

export interface FilesStep {
  kind: 'files';
  /** Files, links and empty folders. */
  actions: Action[];
  /** Folders that come and go with the files in them. */
  folders: Action[];
}

export const allActions = ({ actions, folders }: FilesStep): Action[] => [...actions, ...folders];

export const filesStep: StepKind<FilesStep, Swap[]> = {
  journalKey: 'swaps',
  describe: describeFiles,
  async recheck(tx, step) {
    for (const { path, expected } of allActions(step)) {
      const entry = await lookUp(tx.ws.objects, tx.latest, path);
      if (entry?.kind === 'gap' || !sameEntry(entry, expected)) throw stalePlan(path);
    }
  },
  journal: ({ ws }, step, operation) => prepareSwaps(ws, operation, allActions(step)),
  apply: applySwaps,
  reverse: rollBackFiles,
  cleanUp: removeTemps,
};
