// Keeps turns' undone subsets true when files change by other means: another tool's Undo, Ctrl+Z, a restore.
import { workOf } from '../model/chain';
import { changesOf } from '../model/changes';
import { mergeEntries, readEntry, textsOf } from '../model/entries';
import type { History } from '../model/history';
import { getHunks, placeHunks, versionOf } from '../model/hunks';
import { renamesIn } from '../model/measure';
import { sameSubset, stateOf, subsetOf, turnStateOf, withFiles, withHunks, type FileSubset } from '../model/subsets';
import type { Transaction } from '../model/transaction';
import type { Change, TurnSubset } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { sameEntry, type PathChange } from '../store';
import type { HunkSubset } from '../text';

// Every change that is nobody's turn passes through here, so only recent turns are looked at. Plans check the rest.
export const RECENT_TURNS = 64;
const TURNS_PER_PATH = 4;

/** The file's subset after a write: a hunk whose old lines came back is undone, and one that came back whole is not. */
export async function undoneAfterWrite(
  ws: Workspace,
  turn: number,
  change: Change,
  subset: FileSubset,
  write: PathChange,
): Promise<FileSubset> {
  if (sameEntry(write.after, change.after)) return undefined;
  if (change.from ? !write.after : sameEntry(write.after, change.before)) return change.from ? subset : true;
  const texts = write.after && (await textsOf(ws, write.before, write.after));
  if (!texts) return subset;
  const [was, is] = await Promise.all(texts.map((text) => placeHunks(ws, turn, change, text)));
  const [reversed, returned]: [HunkSubset, HunkSubset] = [{}, {}];
  for (const [index, place] of (is ?? []).entries()) {
    if (place.status === 'undone' && was?.[index]?.status === 'standing' && change.before) reversed[place.id] = true;
    if (place.whole && !was?.[index]?.whole) returned[place.id] = true;
  }
  const hunks = await getHunks(ws, turn, change);
  return withHunks(change, hunks, withHunks(change, hunks, subset, reversed, true), returned, false);
}

/** Whether the write did nothing but take the file from one subset to the other. */
async function isOnlyThat(
  ws: Workspace,
  turn: number,
  change: Change,
  subsets: [FileSubset, FileSubset],
  write: PathChange,
): Promise<boolean> {
  const [from, to] = await Promise.all(subsets.map((subset) => versionOf(ws, turn, change, subset)));
  if (sameEntry(from?.entry, write.before)) return sameEntry(to?.entry, write.after);
  const merged = await mergeEntries(ws, change.path, [from?.entry, write.before, to?.entry]);
  return !!merged && write.after?.kind === 'file' && merged.bytes.equals(await readEntry(ws, write.after));
}

export interface Reconciliation {
  undone: Map<number, TurnSubset>;
  /** The paths whose writes were nothing but a reversal, or the reversal of one. */
  explained: Set<string>;
}

/** Only turns from number `first` on are looked at. */
export async function reconcile(ws: Workspace, history: History, writes: PathChange[], first = 0): Promise<Reconciliation> {
  const result: Reconciliation = { undone: new Map(), explained: new Set() };
  const writesByPath = new Map(
    writes.filter(({ before, after }) => before?.kind !== 'gap' && after?.kind !== 'gap').map((write) => [write.path, write]),
  );
  const visits = new Map<string, number>();
  let renamed: Set<string> | undefined;
  const wasRenamed = async (path: string): Promise<boolean> =>
    (renamed ??= new Set(Array.from((await renamesIn(ws, writes)).values(), (source) => source.path))).has(path);
  for (const record of writesByPath.size ? await history.ledger.newest(RECENT_TURNS) : []) {
    if (record.turn < first || record.state === 'open' || record.paths?.every((path) => !writesByPath.has(path))) continue;
    const changes = await changesOf(ws, record);
    const files = new Map<string, FileSubset>();
    for (const change of changes) {
      const write = writesByPath.get(change.path);
      const visit = visits.get(change.path) ?? 0;
      if (!write || visit >= TURNS_PER_PATH) continue;
      visits.set(change.path, visit + 1);
      // A file that the turn added still stands under another name.
      if (!change.before && !write.after && (await wasRenamed(change.path))) continue;
      const subset = subsetOf(record.undone, change.path);
      const renamedBack = change.from && !write.after && sameEntry(writesByPath.get(change.from)?.after, change.before);
      const next = renamedBack ? true : await undoneAfterWrite(ws, record.turn, change, subset, write);
      if (sameSubset(subset, next)) continue;
      files.set(change.path, next);
      if (renamedBack) result.explained.add(change.path).add(change.from as string);
      else if (await isOnlyThat(ws, record.turn, change, [subset, next], write)) result.explained.add(change.path);
    }
    if (files.size) result.undone.set(record.turn, withFiles(record.undone, changes, files));
  }
  return result;
}

/** Returns the subsets that they replace. `noSideEffects` says by turn whether a plan left nothing but files to undo; it overrides the turn's work. */
export async function setUndone(
  tx: Transaction,
  undone: Map<number, TurnSubset>,
  noSideEffects: Record<number, boolean> = {},
): Promise<Record<number, TurnSubset>> {
  const earlier: Record<number, TurnSubset> = {};
  const now = Date.now();
  for (const [turn, subsets] of undone) {
    const record = await tx.ledger.findTurn(turn);
    if (!record) continue;
    const isSame = sameSubset(record.undone, subsets);
    let state = record.state;
    if (subsets === 'all' && turn in noSideEffects) state = noSideEffects[turn] ? 'undone' : 'partly-undone';
    else if (!isSame && subsets === 'all' && record.git) state = 'partly-undone';
    else if (!isSame) state = turnStateOf(subsets, await workOf(tx.ws.objects, record.tip));
    if (isSame && state === record.state) continue;
    if (!isSame) earlier[turn] = record.undone;
    const undoneAt = isSame ? record.undoneAt : stateOf(subsets) === 'done' ? undefined : now;
    await tx.ledger.putTurn({ ...record, undone: subsets, state: record.state === 'open' ? 'open' : state, undoneAt });
  }
  return earlier;
}
