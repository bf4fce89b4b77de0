// A subset names some of a turn's changes, down to the line. Each turn has two: what is undone, and what is kept in review.
import type { Hunk, HunkSubset } from '../text';
import { isCaptured } from './measure';
import type { Change, TurnState, TurnSubset } from './turn';
import type { Work } from './work';

export type FileSubset = true | HunkSubset | undefined;

/** In a file's subset, in place of a hunk's id: the part of an uncertain change that is surely the turn's. */
export const SURE_PART = 'sure';

export function subsetOf(subsets: TurnSubset, path: string): FileSubset {
  return subsets === 'all' || (Object.hasOwn(subsets, path) ? subsets[path] : undefined);
}

export function hunkState(subsets: TurnSubset, path: string, hunkId?: string): 'all' | 'some' | 'none' {
  const file = subsetOf(subsets, path);
  const subset = file === true || hunkId === undefined ? file : file?.[hunkId];
  return subset === true ? 'all' : subset ? 'some' : 'none';
}

export function stateOf(undone: TurnSubset): TurnState {
  return undone === 'all' ? 'undone' : Object.keys(undone).length ? 'partly-undone' : 'done';
}

/** A turn that did what no undo can take back is at most partly undone. */
export function turnStateOf(undone: TurnSubset, { changes, outside, unrecordedCommands }: Work): TurnState {
  const isBeyondUndo = outside.length > 0 || unrecordedCommands || !changes.every(isCaptured);
  return undone === 'all' && isBeyondUndo ? 'partly-undone' : stateOf(undone);
}

const changedLines = (hunk: Hunk): number[] => hunk.lines.flatMap((line, index) => (line.kind === 'context' ? [] : [index]));

/** Its hunks are all there is to the change: no rename, no new mode, and the same kind of thing at both ends. */
function isOnlyHunks({ from, before, after }: Change): boolean {
  return (
    !from &&
    (!before || !after
      ? (before ?? after)?.kind === 'file'
      : before.kind === 'file' && after.kind === 'file' && before.mode === after.mode)
  );
}

/** A file's subset with the selected hunks or lines set, or cleared. */
export function withHunks(change: Change, hunks: Hunk[], subset: FileSubset, selected: HunkSubset, set: boolean): FileSubset {
  if (!hunks.some(({ id }) => selected[id])) return subset;
  const subsets: HunkSubset = {};
  for (const hunk of hunks) {
    const all = changedLines(hunk);
    const linesIn = (lines: true | number[] | undefined): Set<number> => new Set(lines === true ? all : lines);
    const [had, chosen] = [linesIn(subset === true || subset?.[hunk.id]), linesIn(selected[hunk.id])];
    const lines = all.filter((line) => (chosen.has(line) ? set : had.has(line)));
    if (lines.length) subsets[hunk.id] = lines.length === all.length || lines;
  }
  if (isOnlyHunks(change) && hunks.every(({ id }) => subsets[id] === true)) return true;
  if (subset !== true && subset?.[SURE_PART]) subsets[SURE_PART] = true;
  return Object.keys(subsets).length ? subsets : undefined;
}

/** A turn's subsets with some files' replaced, in the shortest form. `changes` are the turn's visible ones. */
export function withFiles(subsets: TurnSubset, changes: Change[], files: Map<string, FileSubset>): TurnSubset {
  const all = changes.map(({ path }): [string, FileSubset] => [
    path,
    files.has(path) ? files.get(path) : subsetOf(subsets, path),
  ]);
  if (all.length && all.every(([, subset]) => subset === true)) return 'all';
  return Object.fromEntries(all.filter(([, subset]) => subset)) as TurnSubset;
}

export function sameSubset(a: TurnSubset | FileSubset, b: TurnSubset | FileSubset): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
