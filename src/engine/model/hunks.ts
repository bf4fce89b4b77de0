import { LRUCache } from 'lru-cache';
import { MB } from '../base';
import type { Entry, FileEntry } from '../store';
import { diffHunks, locateHunks, merge, withUndone, type Hunk, type HunkPlace } from '../text';
import { editRanges, type EditRange } from '../text/hunks';
import { readEntry, textsOf } from './entries';
import { sparedOf } from './stored-change';
import { SURE_PART, type FileSubset } from './subsets';
import type { Change } from './turn';
import type { Workspace } from './workspace';

const known = new LRUCache<string, Hunk[]>({
  maxSize: 500_000,
  sizeCalculation: (hunks) => hunks.reduce((sum, hunk) => sum + hunk.lines.length, 10),
});

const saltOf = (turn: number, change: Change): string => `${turn} ${change.path}`;

/** None for binary and very large files, links, folders and changes of mode alone. */
export async function getHunks(ws: Workspace, turn: number, change: Change): Promise<Hunk[]> {
  const key = JSON.stringify([saltOf(turn, change), change.before, change.after]);
  let hunks = known.get(key);
  if (!hunks) {
    const texts = await textsOf(ws, change.before, change.after);
    hunks = texts ? diffHunks(...texts, saltOf(turn, change)) : [];
    known.set(key, hunks);
  }
  return hunks;
}

const SIGNS = { context: ' ', added: '+', removed: '-' };

/** As in a unified diff: the `@@` line, then the others. */
export function hunkAsDiff({ beforeStart, beforeCount, afterStart, afterCount, lines }: Hunk): [string, ...string[]] {
  return [
    `@@ -${beforeStart},${beforeCount} +${afterStart},${afterCount} @@`,
    ...lines.map(({ kind, text }) => SIGNS[kind] + text),
  ];
}

/** Where the change's hunks are in `now`, and whether they still stand. */
export async function placeHunks(ws: Workspace, turn: number, change: Change, now: Buffer): Promise<HunkPlace[]> {
  const texts = await textsOf(ws, change.before, change.after);
  return texts && now.length <= ws.settings.maxDiffMB * MB ? locateHunks(...texts, saltOf(turn, change), now, change.path) : [];
}

/** Where the change's edits are in the version that lacks `subset`. None where it has no hunks. */
export async function placeEdits(ws: Workspace, turn: number, change: Change, subset: FileSubset): Promise<EditRange[]> {
  const texts = await textsOf(ws, change.before, change.after);
  return texts ? editRanges(...texts, saltOf(turn, change), subset ?? {}) : [];
}

export interface Version {
  path: string;
  entry?: Entry;
}

/** The file as the turn would have left it without the parts in `subset`. */
export async function versionOf(ws: Workspace, turn: number, change: Change, subset: FileSubset): Promise<Version> {
  if (subset === true) return { path: change.from ?? change.path, entry: change.before };
  if (!subset) return { path: change.path, entry: change.after };
  const { [SURE_PART]: surePart, ...hunks } = subset;
  if (surePart && !Object.keys(hunks).length) return { path: change.path, entry: sparedOf(change) };
  const after = await readEntry(ws, change.after);
  let bytes = withUndone(await readEntry(ws, change.before), after, saltOf(turn, change), hunks);
  if (surePart)
    bytes = merge({ path: change.path, base: after, ours: bytes, theirs: await readEntry(ws, sparedOf(change)) }).bytes;
  return {
    path: change.path,
    entry: { ...((change.after ?? change.before) as FileEntry), oid: ws.objects.write('blob', bytes) },
  };
}
