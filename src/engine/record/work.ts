// A turn's own work: for each path, what it found and what it left, with everyone else's edits taken out.
import { byPath } from '../paths';
import { MB } from '../settings';
import { blobItem } from '../store/commits';
import { isBlob, sameEntry, type Difference, type Entry } from '../store/entry';
import type { TreeItem } from '../store/trees';
import { isBinary, mergeInProcess } from '../text';
import type { Workspace } from '../workspace';
import type { Move } from './move';
import type { Author, Change } from './turn';

export interface OwnChange
  extends Difference, Partial<Pick<Change, 'from' | 'added' | 'deleted' | 'binary' | 'rewrite' | 'uncertain'>> {
  /** `before` is in no snapshot: it was made by merging others' edits into what the turn found. */
  merged?: true;
}

/** Someone else's change while the turn was open. */
export interface Beside extends Difference {
  by: Author;
  /** Calls that were taken to have ended, and whose change it is if they were still running. */
  during?: string[];
}

export interface Work {
  changes: OwnChange[];
  beside: Beside[];
  /** Absolute paths that edit tools named outside the workspace. */
  outside: string[];
  /** Lines have been counted and renames paired. */
  measured?: true;
}

export const WORK = 'work';
export const NO_WORK: Work = { changes: [], beside: [], outside: [] };

export function workItems(ws: Pick<Workspace, 'objects'>, work: Work): TreeItem[] {
  // Blobs that no snapshot of the chain may hold: merged ones, and those between two moves of one path.
  const shared = new Set(work.beside.map(({ path }) => path));
  const entries = [...work.changes.filter(({ path, merged }) => merged || shared.has(path)), ...work.beside].flatMap(
    ({ before, after }) => [before, after],
  );
  const blobs = new Set(entries.filter(isBlob).map(({ oid }) => oid));
  return [blobItem(WORK, ws.objects.writeJson(work)), ...Array.from(blobs, (oid) => blobItem(`blob-${oid}`, oid))];
}

/** `ours`, with the change from `base` to `theirs` made in it as far as that is possible. */
async function carryOver(
  ws: Workspace,
  base: Entry | undefined,
  ours: Entry | undefined,
  theirs: Entry | undefined,
): Promise<Entry | undefined> {
  if (sameEntry(base, ours)) return theirs;
  if (ours?.kind !== 'file' || base?.kind !== 'file' || (theirs && theirs.kind !== 'file')) return ours;
  const mode = theirs && ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.oid === base.oid) return theirs && { ...theirs, mode };
  const texts = await Promise.all([base, ours, theirs].map((entry) => (entry ? ws.objects.read(entry.oid) : Buffer.alloc(0))));
  if (texts.some((text) => isBinary(text) || text.length > ws.settings.maxDiffMB * MB)) return ours;
  const { bytes } = mergeInProcess(...(texts as [Buffer, Buffer, Buffer]));
  return bytes.length || theirs ? { ...ours, mode, oid: ws.objects.write('blob', bytes) } : undefined;
}

function withChange(changes: Map<string, OwnChange>, change: OwnChange): void {
  if (sameEntry(change.before, change.after)) changes.delete(change.path);
  else changes.set(change.path, change);
}

const byItsPath = <T extends { path: string }>(items: T[]): Map<string, T> => new Map(items.map((item) => [item.path, item]));

/** The work after further moves. `during` names the turn's calls that may still be running unseen. */
export async function addMoves(ws: Workspace, work: Work, turn: number, moves: Move[], during: string[]): Promise<Work> {
  const changes = byItsPath(work.changes);
  const beside = new Map(work.beside.map((item) => [`${item.by} ${item.path}`, item]));
  for (const { path, before, after, by, uncertain } of moves) {
    if (!by.includes(turn)) {
      const author = by[0] as Author;
      const earlier = beside.get(`${author} ${path}`);
      const adoptable = author === 'outside' && during.length > 0;
      const continues = earlier?.during && sameEntry(earlier.after, before);
      if (adoptable)
        beside.set(`${author} ${path}`, { path, by: author, before: continues ? earlier.before : before, after, during });
      else if (!earlier) beside.set(`${author} ${path}`, { path, by: author });
      continue;
    }
    const own = changes.get(path);
    const interrupted = own && !sameEntry(own.after, before);
    const found = own ? (interrupted ? await carryOver(ws, own.after, before, own.before) : own.before) : before;
    withChange(changes, {
      path,
      before: found,
      after,
      uncertain: uncertain ?? own?.uncertain,
      merged: interrupted ? true : own?.merged,
    });
  }
  return { changes: [...changes.values()].sort(byPath), beside: [...beside.values()], outside: work.outside };
}

/** A call that was taken to have ended was running after all: what nobody owned meanwhile is the turn's. */
export async function adopt(ws: Workspace, work: Work, callId: string, owns: (path: string) => boolean): Promise<Work> {
  const adopted = new Set(work.beside.filter(({ path, during }) => during?.includes(callId) && owns(path)));
  if (!adopted.size) return work;
  const changes = byItsPath(work.changes);
  for (const { path, before, after } of adopted) {
    const own = changes.get(path);
    if (!own) withChange(changes, { path, before, after, merged: true });
    else if (sameEntry(own.after, before)) withChange(changes, { ...own, after, merged: true });
    else withChange(changes, { ...own, before: await carryOver(ws, after, own.before, before), merged: true });
  }
  return {
    changes: [...changes.values()].sort(byPath),
    beside: work.beside.filter((item) => !adopted.has(item)),
    outside: work.outside,
  };
}
