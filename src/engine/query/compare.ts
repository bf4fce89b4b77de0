import { noSuchPath, refusalError, shellWord } from '../base';
import { readEntry } from '../model/entries';
import { readHistory } from '../model/history';
import { momentAt } from '../model/points';
import type { Change, Point } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { GAP_REASONS } from '../scan/coverage';
import { isTooLargeToCompare } from '../scan/large-files';
import type { BlobEntry } from '../store';
import { compareSnapshots, entryAt, snapshotAt } from './turns';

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

/** A file or a link; throws for anything else. */
export async function fileAt(ws: Workspace, point: Point, path: string): Promise<BlobEntry> {
  const entry = await entryAt(ws, await snapshotAt(ws, point), path);
  const when =
    point === 'now' ? 'now' : `${'mark' in point ? 'at ' : ''}${(await momentAt(ws.objects, await readHistory(ws), point)).name}`;
  if (entry?.kind === 'gap')
    throw refusalError('no-such-path', `${path} was not captured ${when}: ${GAP_REASONS[entry.reason]}.`);
  if (entry?.kind === 'folder') throw noSuchPath(`${path || '.'} was a folder ${when}.`, 'Name a file in it.');
  if (!entry)
    throw noSuchPath(`${path} was not there ${when}.`, `See the turns that changed it with \`unturn log ${shellWord(path)}\`.`);
  return entry;
}

/** For where the file must be held in memory. */
export async function bytesAt(ws: Workspace, point: Point, path: string): Promise<Buffer> {
  const entry = await fileAt(ws, point, path);
  if (isTooLargeToCompare(ws, entry))
    throw refusalError('too-large', `${path} is too large to show.`, 'Send `unturn cat` to a file with `> NAME`.');
  return readEntry(ws, entry);
}
