import type { Change, Point } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { compareSnapshots, snapshotAt } from './turns';

/** `3` or `3:after` is the end of turn 3, `3:before` its start; any other name but `now` is a mark's. */
export function parsePoint(text: string): Point {
  const [, turn, at] = /^(\d+)(?::(before|after))?$/i.exec(text.trim()) ?? [];
  if (turn) return { turn: Number(turn), at: at?.toLowerCase() === 'before' ? 'before' : 'after' };
  return text.trim().toLowerCase() === 'now' ? 'now' : { mark: text.trim() };
}

/** Everyone's changes from `a` to `b`. */
export async function comparePoints(ws: Workspace, a: Point, b: Point): Promise<Change[]> {
  return compareSnapshots(ws, await snapshotAt(ws, a), await snapshotAt(ws, b));
}
