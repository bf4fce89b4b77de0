import { readFile, lstat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { getHunks, getTurn, hunkState, placeHunks } from '../engine';
import type { Change, Hunk, HunkPlace, Turn, TurnDetail, Workspace } from '../engine';

export interface TurnChange {
  turn: TurnDetail;
  change: Change;
}

/** A hunk, where it is in today's text. */
export interface PlacedHunk extends TurnChange {
  hunk: Hunk;
  place: HunkPlace;
}

export interface QueueScope {
  branch?: string;
  agentsConnected: boolean;
}

/** What the recent turns changed, by today's path, and which of it still waits for a Keep or an Undo. */
export class ReviewQueue {
  /** The files to review, sorted, each with its waiting changes, newest first. */
  pending = new Map<string, TurnChange[]>();
  private changes = new Map<string, TurnChange[]>();
  private scope: QueueScope = { agentsConnected: false };
  private verdicts = new Map<string, boolean>();

  constructor(private readonly ws: Workspace) {}

  /** Takes in the recent turns, oldest first. Call `count` afterwards. */
  async load(turns: Turn[], scope: QueueScope): Promise<void> {
    const details = await Promise.all(turns.filter((turn) => turn.files > 0).map((turn) => getTurn(this.ws, turn.turn)));
    this.changes = byCurrentPath(details);
    this.scope = scope;
  }

  /** Works out `pending` from the disk. Only files that changed since the last count are read. */
  async count(): Promise<void> {
    const pending = new Map<string, TurnChange[]>();
    const verdicts = new Map<string, boolean>();
    for (const path of [...this.changes.keys()].sort()) {
      const unmarked = this.changesOf(path).filter((item) => this.awaitsReview(item));
      if (unmarked.length === 0) continue;
      const stat = await lstat(join(this.ws.root, path)).catch(() => undefined);
      const waiting: TurnChange[] = [];
      for (const item of unmarked) {
        const { turn, change } = item;
        const marks = [turn.kept, turn.undone].map((all) => all === 'all' || all[change.path]);
        const newest = this.changesOf(path)[0]?.turn.turn;
        const key = JSON.stringify([
          path,
          turn.turn,
          change.before,
          change.after,
          marks,
          newest,
          stat?.ino,
          stat?.size,
          stat?.ctimeMs,
        ]);
        const stands = this.verdicts.get(key) ?? (await this.stands(path, item, stat !== undefined));
        verdicts.set(key, stands);
        if (stands) waiting.push(item);
      }
      if (waiting.length > 0) pending.set(path, waiting);
    }
    this.verdicts = verdicts;
    this.pending = pending;
  }

  /** The recent turns' changes to a file, newest first. */
  changesOf(path: string): TurnChange[] {
    return this.changes.get(path) ?? [];
  }

  hasPending(turn: number, path?: string): boolean {
    for (const items of this.pending.values()) {
      if (items.some((item) => item.turn.turn === turn && (path === undefined || item.change.path === path))) return true;
    }
    return false;
  }

  /** The hunks to review in `now`, from the top. Where several start on one line, only the newest. */
  async unreviewedHunks(path: string, now: Buffer): Promise<PlacedHunk[]> {
    const byLine = new Map<number, PlacedHunk>();
    for (const item of this.changesOf(path).filter((candidate) => this.awaitsReview(candidate))) {
      for (const placed of await placeChange(this.ws, item, now)) {
        if (isUnreviewed(placed) && !byLine.has(firstLine(placed))) byLine.set(firstLine(placed), placed);
      }
    }
    return [...byLine.values()].sort((a, b) => firstLine(a) - firstLine(b));
  }

  private awaitsReview({ turn, change }: TurnChange): boolean {
    if (turn.source === 'git' || turn.source === 'import') return false;
    if (turn.source === 'detected' && this.scope.agentsConnected) return false;
    if (turn.branch !== undefined && this.scope.branch !== undefined && turn.branch !== this.scope.branch) return false;
    if ((change.after ?? change.before)?.kind === 'folder') return false;
    return hunkState(turn.kept, change.path) !== 'all' && hunkState(turn.undone, change.path) !== 'all';
  }

  private async stands(path: string, item: TurnChange, exists: boolean): Promise<boolean> {
    // Thousands of files are counted here, on the thread that also serves the editor.
    await setImmediate();
    const isNewest = this.changesOf(path)[0] === item;
    if (!item.change.after) return isNewest && !exists;
    if (!exists) return false;
    if ((await getHunks(this.ws, item.turn.turn, item.change)).length === 0) return isNewest;
    const now = await readFile(join(this.ws.root, path)).catch(() => undefined);
    return now !== undefined && (await placeChange(this.ws, item, now)).some(isUnreviewed);
  }
}

export async function placeChange(ws: Workspace, { turn, change }: TurnChange, now: Buffer): Promise<PlacedHunk[]> {
  if (!change.after) return [];
  const hunks = new Map((await getHunks(ws, turn.turn, change)).map((hunk) => [hunk.id, hunk]));
  if (hunks.size === 0) return [];
  return (await placeHunks(ws, turn.turn, change, now)).flatMap((place) => {
    const hunk = hunks.get(place.id);
    return hunk ? [{ turn, change, hunk, place }] : [];
  });
}

export function firstLine({ place }: PlacedHunk): number {
  return place.edits[0]?.line ?? place.line;
}

/** The last line that belongs to a hunk. A deletion belongs to the line after it. */
export function lastLine(placed: PlacedHunk): number {
  const edit = placed.place.edits.at(-1);
  return edit ? edit.line + Math.max(edit.count - 1, 0) : placed.place.line + Math.max(placed.hunk.beforeCount - 4, 0);
}

function isUnreviewed({ turn, change, hunk, place }: PlacedHunk): boolean {
  return (
    place.status === 'standing' && [turn.kept, turn.undone].every((marks) => hunkState(marks, change.path, hunk.id) !== 'all')
  );
}

function byCurrentPath(turns: TurnDetail[]): Map<string, TurnChange[]> {
  const changes = new Map<string, TurnChange[]>();
  const renamedTo = new Map<string, string>();
  for (const turn of turns.toReversed()) {
    const renames: [string, string][] = [];
    for (const change of turn.changes) {
      const path = renamedTo.get(change.path) ?? change.path;
      changes.set(path, [...(changes.get(path) ?? []), { turn, change }]);
      if (change.from !== undefined && hunkState(turn.undone, change.path) !== 'all') renames.push([change.from, path]);
    }
    for (const [from, to] of renames) renamedTo.set(from, to);
  }
  return changes;
}
