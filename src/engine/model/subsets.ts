// Marks on a turn's changes, down to the line: which are undone, and which are kept.
import type { Hunk, HunkMarks } from '../text';
import { isCaptured } from './measure';
import type { Change, TurnMarks, TurnState } from './turn';
import type { Work } from './work';

export type FileMark = true | HunkMarks | undefined;

/** In a file's mark, in place of a hunk's id: the part of an uncertain change that is surely the turn's. */
export const SURE_PART = 'sure';

export function markOf(marks: TurnMarks, path: string): FileMark {
  return marks === 'all' || (Object.hasOwn(marks, path) ? marks[path] : undefined);
}

export function hunkState(marks: TurnMarks, path: string, hunkId?: string): 'all' | 'some' | 'none' {
  const file = markOf(marks, path);
  const mark = file === true || hunkId === undefined ? file : file?.[hunkId];
  return mark === true ? 'all' : mark ? 'some' : 'none';
}

export function stateOf(undone: TurnMarks): TurnState {
  return undone === 'all' ? 'undone' : Object.keys(undone).length ? 'partly-undone' : 'done';
}

/** A turn that did what no undo can take back is at most partly undone. */
export function turnStateOf(undone: TurnMarks, { changes, outside, unrecordedCommands }: Work): TurnState {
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

/** A file's mark with the selected hunks or lines set, or cleared. */
export function withHunks(change: Change, hunks: Hunk[], mark: FileMark, selected: HunkMarks, set: boolean): FileMark {
  if (!hunks.some(({ id }) => selected[id])) return mark;
  const marks: HunkMarks = {};
  for (const hunk of hunks) {
    const all = changedLines(hunk);
    const linesIn = (lines: true | number[] | undefined): Set<number> => new Set(lines === true ? all : lines);
    const [had, chosen] = [linesIn(mark === true || mark?.[hunk.id]), linesIn(selected[hunk.id])];
    const lines = all.filter((line) => (chosen.has(line) ? set : had.has(line)));
    if (lines.length) marks[hunk.id] = lines.length === all.length || lines;
  }
  if (isOnlyHunks(change) && hunks.every(({ id }) => marks[id] === true)) return true;
  if (mark !== true && mark?.[SURE_PART]) marks[SURE_PART] = true;
  return Object.keys(marks).length ? marks : undefined;
}

/** A turn's marks with some files' replaced, in the shortest form. `changes` are the turn's visible ones. */
export function withFiles(marks: TurnMarks, changes: Change[], files: Map<string, FileMark>): TurnMarks {
  const all = changes.map(({ path }): [string, FileMark] => [path, files.has(path) ? files.get(path) : markOf(marks, path)]);
  if (all.length && all.every(([, mark]) => mark === true)) return 'all';
  return Object.fromEntries(all.filter(([, mark]) => mark)) as TurnMarks;
}

export function sameMarks(a: TurnMarks | FileMark, b: TurnMarks | FileMark): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
