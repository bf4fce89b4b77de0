import { LRUCache } from 'lru-cache';
import { UnturnError } from '../base/errors';
import { MB } from '../base/settings';
import { isBlob, type Entry, type FileEntry } from '../store/entry';
import { diffHunks, isBinary, locateHunks, mergeInProcess, withUndone, type Hunk, type HunkPlace } from '../text';
import { sparedOf } from './stored-change';
import { SURE_PART, type FileMark } from './subsets';
import type { Change } from './turn';
import type { Workspace } from './workspace';

const known = new LRUCache<string, Hunk[]>({
  maxSize: 500_000,
  sizeCalculation: (hunks) => hunks.reduce((sum, hunk) => sum + hunk.lines.length, 10),
});

const saltOf = (turn: number, change: Change): string => `${turn} ${change.path}`;

/** The bytes of a file or the target of a link; empty for a folder or nothing. */
export async function readEntry(ws: Workspace, entry: Entry | undefined): Promise<Buffer> {
  if (entry?.kind === 'gap')
    throw new UnturnError('refused', 'no-such-path', 'That file was not captured.', 'See why with `unturn status`.');
  return isBlob(entry) ? ws.objects.read(entry.oid) : Buffer.alloc(0);
}

/** The entries' bytes, where each is absent or a text file small enough to compare. */
export async function textsOf<Entries extends (Entry | undefined)[]>(
  ws: Workspace,
  ...entries: Entries
): Promise<{ [K in keyof Entries]: Buffer } | undefined> {
  if (entries.some((entry) => entry && entry.kind !== 'file')) return undefined;
  const texts = await Promise.all(entries.map((entry) => readEntry(ws, entry)));
  return texts.some((text) => isBinary(text) || text.length > ws.settings.maxDiffMB * MB)
    ? undefined
    : (texts as { [K in keyof Entries]: Buffer });
}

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

/** Where the change's hunks are in `now`, and whether they still stand. */
export async function placeHunks(ws: Workspace, turn: number, change: Change, now: Buffer): Promise<HunkPlace[]> {
  const texts = await textsOf(ws, change.before, change.after);
  return texts && now.length <= ws.settings.maxDiffMB * MB ? locateHunks(...texts, saltOf(turn, change), now) : [];
}

export interface Version {
  path: string;
  entry?: Entry;
}

/** The file as the turn would have left it without the parts that `mark` names. */
export async function versionOf(ws: Workspace, turn: number, change: Change, mark: FileMark): Promise<Version> {
  if (mark === true) return { path: change.from ?? change.path, entry: change.before };
  if (!mark) return { path: change.path, entry: change.after };
  const { [SURE_PART]: surePart, ...hunks } = mark;
  if (surePart && !Object.keys(hunks).length) return { path: change.path, entry: sparedOf(change) };
  const after = await readEntry(ws, change.after);
  let bytes = withUndone(await readEntry(ws, change.before), after, saltOf(turn, change), hunks);
  if (surePart) bytes = mergeInProcess(after, bytes, await readEntry(ws, sparedOf(change))).bytes;
  return {
    path: change.path,
    entry: { ...((change.after ?? change.before) as FileEntry), oid: ws.objects.write('blob', bytes) },
  };
}
