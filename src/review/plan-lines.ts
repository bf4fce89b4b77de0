import { getHunks, type Action, type Workspace } from '../engine';
import { count, shorten } from '../engine/base/words';
import type { PlanLine } from './plan-view';
import { inertText } from './words';

const MOST_LINES = 40;
const LONGEST_LINE = 300;

/** The start of what an action does to its file, to show in a plan. */
export async function linesOfAction(ws: Workspace, action: Action): Promise<PlanLine[]> {
  const { path, expected: before, result: after } = action;
  const remark = (text: string): PlanLine[] => [{ kind: 'remark', text }];
  if (action.private) return remark('This file may hold secrets, so only Preview shows its content.');
  const hunks = await getHunks(ws, 0, { path, status: 'modified', before, after, added: 0, deleted: 0 });
  const lines = hunks.flatMap((hunk) => [
    ...(before && after ? remark(`Line ${Math.max(hunk.beforeStart, 1)}`) : []),
    ...hunk.lines,
  ]);
  if (lines.length === 0) return remark('There are no lines to show.');
  const shown = lines.slice(0, MOST_LINES).map(({ kind, text }) => ({ kind, text: inertText(shorten(text, LONGEST_LINE)) }));
  return lines.length > MOST_LINES ? [...shown, ...remark(`and ${count(lines.length - MOST_LINES, 'more line')}`)] : shown;
}
