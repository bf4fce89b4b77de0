// What one turn did to one path, built up move by move, with everyone else's edits taken out.
import { sameEntry, type Difference, type Entry } from '../store/entry';
import { mergeEntries } from './entries';
import type { Change, Doubt } from './turn';
import type { Workspace } from './workspace';

type Measures = Pick<Change, 'from' | 'added' | 'deleted' | 'binary' | 'rewrite'>;

export interface OwnChange extends Difference, Partial<Measures>, Pick<Change, 'uncertain' | 'doubt' | 'spared'> {
  /** One of its entries is in no snapshot: it was made by a merge. */
  merged?: true;
  /** An edit tool or a command's own words named the path. */
  named?: true;
  loss?: true;
}

export interface OwnMove extends Difference {
  doubt?: Doubt;
  named?: true;
  loss?: true;
}

/** What an undo leaves at the path unless it is asked to take what is uncertain too. In doubt, it only brings back. */
export function sparedOf({ before, after, uncertain, spared }: OwnChange): Entry | undefined {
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

/** The turn's change so far and its next move, made to follow each other although someone else wrote the path between them. */
async function joinUp(ws: Workspace, own: OwnChange, move: OwnMove): Promise<[OwnChange, OwnMove]> {
  const found = await combine(ws, move.path, own.after, own.before, move.before);
  // The other's edit lies on top of the turn's. With that edit left out of what the turn left, an undo meets it as a conflict.
  const left = found.conflict ? await combine(ws, move.path, move.before, own.after, move.after) : undefined;
  if (left && !left.conflict)
    return [
      { ...own, merged: true },
      { ...move, before: own.after, after: left.entry },
    ];
  const spared =
    own.uncertain || found.conflict ? await combine(ws, move.path, own.after, move.before, sparedOf(own)) : undefined;
  const doubted = spared && { uncertain: true as const, doubt: own.doubt ?? 'mixed', spared: spared.entry ?? null };
  return [{ ...own, ...doubted, before: found.entry, after: move.before, merged: true }, move];
}

/** Nothing where the path is back as the turn found it. */
export async function withMove(ws: Workspace, earlier: OwnChange | undefined, next: OwnMove): Promise<OwnChange | undefined> {
  const start: OwnChange = earlier ?? { path: next.path, before: next.before, after: next.before };
  const [own, move] = sameEntry(start.after, next.before) ? [start, next] : await joinUp(ws, start, next);
  const { path, before, merged } = own;
  const { after } = move;
  const spared = move.doubt && after ? (await combine(ws, move.path, move.before, after, sparedOf(own))).entry : sparedOf(own);
  const change: OwnChange = { path, before, after, merged, named: own.named ?? move.named, loss: own.loss ?? move.loss };
  if (sameEntry(before, after)) {
    // The turn surely wiped out something that may have been someone else's, so an undo brings that back.
    return move.doubt || sameEntry(spared, after) ? undefined : { ...change, before: spared, merged: true };
  }
  const isSure = sameEntry(spared, before) && (after || !move.doubt);
  return isSure ? change : { ...change, uncertain: true, doubt: move.doubt ?? own.doubt, spared: spared ?? null };
}
