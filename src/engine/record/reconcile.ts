// Keeps turns' undone marks true when files change by other means: another tool's Undo, Ctrl+Z, a restore.
import { workOf } from '../model/chain';
import { changesOf } from '../model/changes';
import { mergeEntries, readEntry, textsOf } from '../model/entries';
import type { History } from '../model/history';
import { getHunks, placeHunks, versionOf } from '../model/hunks';
import { renamesIn } from '../model/measure';
import { markOf, sameMarks, stateOf, turnStateOf, withFiles, withHunks, type FileMark } from '../model/subsets';
import type { Transaction } from '../model/transaction';
import type { Change, TurnMarks } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Difference } from '../store/entry';
import type { HunkMarks } from '../text';

// Every change that is nobody's turn passes through here, so only recent turns are looked at. Plans check the rest.
export const RECENT_TURNS = 64;
const TURNS_PER_PATH = 4;

/** The file's mark after a move: a hunk whose old lines came back is undone, and one that came back whole is not. */
export async function markAfter(
  ws: Workspace,
  turn: number,
  change: Change,
  mark: FileMark,
  move: Difference,
): Promise<FileMark> {
  if (sameEntry(move.after, change.after)) return undefined;
  if (change.from ? !move.after : sameEntry(move.after, change.before)) return change.from ? mark : true;
  const texts = move.after && (await textsOf(ws, move.before, move.after));
  if (!texts) return mark;
  const [was, is] = await Promise.all(texts.map((text) => placeHunks(ws, turn, change, text)));
  const [reversed, returned]: [HunkMarks, HunkMarks] = [{}, {}];
  for (const [index, place] of (is ?? []).entries()) {
    if (place.status === 'undone' && was?.[index]?.status === 'standing' && change.before) reversed[place.id] = true;
    if (place.whole && !was?.[index]?.whole) returned[place.id] = true;
  }
  const hunks = await getHunks(ws, turn, change);
  return withHunks(change, hunks, withHunks(change, hunks, mark, reversed, true), returned, false);
}

/** Whether the move did nothing but take the file from one mark to the other. */
async function isOnlyThat(
  ws: Workspace,
  turn: number,
  change: Change,
  marks: [FileMark, FileMark],
  move: Difference,
): Promise<boolean> {
  const [from, to] = await Promise.all(marks.map((mark) => versionOf(ws, turn, change, mark)));
  if (sameEntry(from?.entry, move.before)) return sameEntry(to?.entry, move.after);
  const merged = await mergeEntries(ws, change.path, [from?.entry, move.before, to?.entry]);
  return !!merged && move.after?.kind === 'file' && merged.bytes.equals(await readEntry(ws, move.after));
}

export interface Reconciliation {
  undone: Map<number, TurnMarks>;
  /** The paths whose moves were nothing but a reversal, or the reversal of one. */
  explained: Set<string>;
}

/** Only turns from number `first` on are looked at. */
export async function reconcile(ws: Workspace, history: History, moves: Difference[], first = 0): Promise<Reconciliation> {
  const result: Reconciliation = { undone: new Map(), explained: new Set() };
  const movesByPath = new Map(
    moves.filter(({ before, after }) => before?.kind !== 'gap' && after?.kind !== 'gap').map((move) => [move.path, move]),
  );
  const visits = new Map<string, number>();
  let renamed: Set<string> | undefined;
  const wasRenamed = async (path: string): Promise<boolean> =>
    (renamed ??= new Set(Array.from((await renamesIn(ws, moves)).values(), (source) => source.path))).has(path);
  for (const record of movesByPath.size ? await history.ledger.newest(RECENT_TURNS) : []) {
    if (record.turn < first || record.state === 'open' || record.paths?.every((path) => !movesByPath.has(path))) continue;
    const changes = await changesOf(ws, record);
    const files = new Map<string, FileMark>();
    for (const change of changes) {
      const move = movesByPath.get(change.path);
      const visit = visits.get(change.path) ?? 0;
      if (!move || visit >= TURNS_PER_PATH) continue;
      visits.set(change.path, visit + 1);
      // A file that the turn added still stands under another name.
      if (!change.before && !move.after && (await wasRenamed(change.path))) continue;
      const mark = markOf(record.undone, change.path);
      const renamedBack = change.from && !move.after && sameEntry(movesByPath.get(change.from)?.after, change.before);
      const next = renamedBack ? true : await markAfter(ws, record.turn, change, mark, move);
      if (sameMarks(mark, next)) continue;
      files.set(change.path, next);
      if (renamedBack) result.explained.add(change.path).add(change.from as string);
      else if (await isOnlyThat(ws, record.turn, change, [mark, next], move)) result.explained.add(change.path);
    }
    if (files.size) result.undone.set(record.turn, withFiles(record.undone, changes, files));
  }
  return result;
}

/** Returns the marks that they replace. `noSideEffects` is a plan's word on turns, and outranks what their work suggests. */
export async function setUndone(
  tx: Transaction,
  undone: Map<number, TurnMarks>,
  noSideEffects: Record<number, boolean> = {},
): Promise<Record<number, TurnMarks>> {
  const earlier: Record<number, TurnMarks> = {};
  const now = Date.now();
  for (const [turn, marks] of undone) {
    const record = await tx.ledger.findTurn(turn);
    if (!record) continue;
    const isSame = sameMarks(record.undone, marks);
    let state = record.state;
    if (marks === 'all' && turn in noSideEffects) state = noSideEffects[turn] ? 'undone' : 'partly-undone';
    else if (!isSame) state = turnStateOf(marks, await workOf(tx.ws.objects, record.tip));
    if (isSame && state === record.state) continue;
    if (!isSame) earlier[turn] = record.undone;
    const undoneAt = isSame ? record.undoneAt : stateOf(marks) === 'done' ? undefined : now;
    await tx.ledger.putTurn({ ...record, undone: marks, state: record.state === 'open' ? 'open' : state, undoneAt });
  }
  return earlier;
}
