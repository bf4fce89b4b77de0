// What one turn did to one path, built up write by write, with everyone else's edits taken out.
import { sameEntry, type Entry, type PathChange } from '../store';
import { mergeEntries } from './entries';
import type { Change, Doubt } from './turn';
import type { Workspace } from './workspace';

type Measures = Pick<Change, 'from' | 'added' | 'deleted' | 'binary' | 'rewrite' | 'formatting'>;

export interface StoredChange extends PathChange, Partial<Measures>, Pick<Change, 'uncertain' | 'doubt' | 'spared'> {
  /** One of its entries is in no snapshot: it was made by a merge. */
  merged?: true;
  /** An edit tool or a command's own words named the path. */
  named?: true;
  loss?: true;
}

export interface OwnWrite extends PathChange {
  doubt?: Doubt;
  named?: true;
  loss?: true;
}

/** What an undo leaves at the path unless it is asked to take what is uncertain too. In doubt, it only brings back. */
export function sparedOf({ before, after, uncertain, spared }: StoredChange): Entry | undefined {
  if (!uncertain) return before;
  return spared === undefined ? (after ?? before) : (spared ?? undefined);
}

interface Carried {
  entry?: Entry;
  conflict: boolean;
}

/** Both sides' changes to `base`. Where they conflict, `ours` stays. */
async function combine(ws: Workspace, path: string, base?: Entry, ours?: Entry, theirs?: Entry): Promise<Carried> {
  if (sameEntry(base, ours)) return { entry: theirs, conflict: false };
  if (sameEntry(base, theirs) || sameEntry(ours, theirs)) return { entry: ours, conflict: false };
  if (base?.kind !== 'file' || ours?.kind !== 'file' || theirs?.kind !== 'file') return { entry: ours, conflict: true };
  const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
  if (ours.oid === base.oid) return { entry: { ...theirs, mode }, conflict: false };
  if (theirs.oid === base.oid) return { entry: { ...ours, mode }, conflict: false };
  const merged = await mergeEntries(ws, path, [base, ours, theirs]);
  if (!merged) return { entry: ours, conflict: true };
  return { entry: { ...ours, mode, oid: ws.objects.write('blob', merged.bytes) }, conflict: merged.kind === 'conflict' };
}

/** The turn's change so far and its next write, made to follow each other although someone else wrote the path between them. */
async function joinUp(ws: Workspace, own: StoredChange, write: OwnWrite): Promise<[StoredChange, OwnWrite]> {
  const found = await combine(ws, write.path, own.after, own.before, write.before);
  // The other's edit lies on top of the turn's. With that edit left out of what the turn left, an undo meets it as a conflict.
  const left = found.conflict ? await combine(ws, write.path, write.before, own.after, write.after) : undefined;
  if (left && !left.conflict)
    return [
      { ...own, merged: true },
      { ...write, before: own.after, after: left.entry },
    ];
  const spared =
    own.uncertain || found.conflict ? await combine(ws, write.path, own.after, write.before, sparedOf(own)) : undefined;
  const doubted = spared && { uncertain: true as const, doubt: own.doubt ?? 'mixed', spared: spared.entry ?? null };
  return [{ ...own, ...doubted, before: found.entry, after: write.before, merged: true }, write];
}

/** Nothing where the path is back as the turn found it. */
export async function withWrite(
  ws: Workspace,
  earlier: StoredChange | undefined,
  next: OwnWrite,
): Promise<StoredChange | undefined> {
  const start: StoredChange = earlier ?? { path: next.path, before: next.before, after: next.before };
  const [own, write] = sameEntry(start.after, next.before) ? [start, next] : await joinUp(ws, start, next);
  const { path, before, merged } = own;
  const { after } = write;
  const spared = write.doubt && after ? (await combine(ws, write.path, write.before, after, sparedOf(own))).entry : sparedOf(own);
  const change: StoredChange = { path, before, after, merged, named: own.named ?? write.named, loss: own.loss ?? write.loss };
  if (sameEntry(before, after)) {
    // The turn surely wiped out something that may have been someone else's, so an undo brings that back.
    return write.doubt || sameEntry(spared, after) ? undefined : { ...change, before: spared, merged: true };
  }
  const isSure = sameEntry(spared, before) && (after || !write.doubt);
  return isSure ? change : { ...change, uncertain: true, doubt: write.doubt ?? own.doubt, spared: spared ?? null };
}
