import { refusalError, type Selection, type UndoRequest } from '../engine';

/** What a command acts on. Plain data, so that tree rows, lenses and links in hovers all pass the same thing. */
export interface Target {
  root: string;
  turn: number;
  path?: string;
  hunk?: string;
}

export type FileTarget = Target & { path: string };

export function isTarget(value: unknown): value is Target {
  return typeof (value as Target | undefined)?.root === 'string' && typeof (value as Target).turn === 'number';
}

/**
 * For a command that only rows offer. A click while the editor redraws that row arrives without it.
 * Never share one with the view's title bar, whose commands are handed whichever row has the focus.
 */
export function onRow<Row, Result>(run: (row: Row, selected?: unknown[]) => Result): (row?: Row, selected?: unknown[]) => Result {
  return (row, selected) => {
    if (!row) throw refusalError('nothing-to-do', 'The timeline changed just as you clicked, so nothing was done. Try again.');
    return run(row, selected);
  };
}

/** The selected rows, when the clicked one is among them. */
export function selectedTargets(clicked: Target, selected: unknown[] | undefined): Target[] {
  return Array.isArray(selected) && selected.includes(clicked) ? selected.filter(isTarget) : [clicked];
}

/** To undo or redo just this. */
export function requestFor(target: Target): UndoRequest {
  return { turns: [target.turn], ...selectionOf([target]) };
}

export function selectionOf(targets: Target[]): Selection {
  if (targets.some(({ path }) => path === undefined)) return {};
  const files = targets.flatMap(({ path, hunk }) => (hunk === undefined && path !== undefined ? [path] : []));
  const hunks = targets.flatMap(({ hunk }) => (hunk === undefined ? [] : [[hunk, true] as const]));
  return { files: files.length > 0 ? files : undefined, hunks: hunks.length > 0 ? Object.fromEntries(hunks) : undefined };
}
