// A turn's work: its own change to each path, and what others changed while it was open.
import { byPath } from '../base/paths';
import { blobItem } from '../store/commits';
import { isBlob, type Entry } from '../store/entry';
import type { TreeItem } from '../store/trees';
import { verdictOn } from './call-ends';
import type { CallEnd } from './state';
import { withMove, type OwnChange, type OwnMove } from './stored-change';
import type { Author } from './turn';
import type { Workspace } from './workspace';
import type { Move, Suspect } from './write';

/** Someone else's change while the turn was open. */
export interface Beside {
  path: string;
  by: Author;
}

type LoggedMove = OwnMove & Pick<Move, 'suspects' | 'changedAt'>;

/** A path whose moves are kept one by one, since the end of a call can still change whose they are. */
interface Unsettled {
  path: string;
  /** The turn's change before the first of them. */
  start?: OwnChange;
  moves: LoggedMove[];
}

export interface Work {
  changes: OwnChange[];
  beside: Beside[];
  /** Absolute paths that edit tools named outside the workspace. */
  outside: string[];
  /** It ran a command in a workspace where only edits are recorded. */
  unrecordedCommands?: true;
  /** Lines have been counted and renames paired. */
  measured?: true;
  /** Only while the turn is open. */
  unsettled?: Unsettled[];
  /** Only while the turn is open: the paths that changed between its calls, with the steps after which they did. */
  betweenCalls?: [path: string, steps: number[]][];
}

export const WORK = 'work';
export const NO_WORK: Work = { changes: [], beside: [], outside: [] };

/** A path that changed in this many of the pauses between a turn's calls is written by something else. */
const RESTLESS_PAUSES = 2;
/** A file that keeps changing through a long call must not make each snapshot dearer than the last. */
const MOST_LOGGED_MOVES = 16;

export function workItems(ws: Pick<Workspace, 'objects'>, work: Work): TreeItem[] {
  // Blobs that no snapshot of the chain may hold: merged ones, and those between two moves of one path.
  const shared = new Set(work.beside.map(({ path }) => path));
  const logged = (work.unsettled ?? []).flatMap(({ path, start, moves }) => [
    ...(start ? [start] : []),
    ...(shared.has(path) ? moves : []),
  ]);
  const entries = [...work.changes, ...logged].flatMap(
    ({ path, before, after, spared, merged }: OwnChange): (Entry | undefined)[] => [
      ...(merged || shared.has(path) ? [before, after] : []),
      ...(spared && ![before, after].some((entry) => isBlob(entry) && isBlob(spared) && entry.oid === spared.oid)
        ? [spared]
        : []),
    ],
  );
  const blobs = new Set(entries.filter(isBlob).map(({ oid }) => oid));
  return [blobItem(WORK, ws.objects.writeJson(work)), ...Array.from(blobs, (oid) => blobItem(`blob-${oid}`, oid))];
}

/** A move as things stand: with no end known, a running call owns surely only what it names. */
function asItStands({ suspects, ...move }: LoggedMove): OwnMove | undefined {
  if (!suspects) return move;
  const running = suspects.filter(({ presumedEnded }) => !presumedEnded);
  if (!running.length) return undefined;
  return running.some(({ named }) => named) ? { ...move, named: true } : { ...move, doubt: move.doubt ?? 'unended' };
}

/** With no suspect left, the move is not the turn's. */
function settled(move: LoggedMove, ends: Map<string, CallEnd>): LoggedMove {
  const { suspects, changedAt = 0, ...own } = move;
  if (!suspects) return move;
  for (const { call, named } of suspects) {
    const end = ends.get(call);
    const verdict = end ? verdictOn(end, { changedAt, mayBeEarlier: true }) : 'not';
    if (verdict !== 'not') return { ...own, named, doubt: verdict === 'sure' ? own.doubt : verdict };
  }
  return { ...move, suspects: suspects.filter(({ call }) => !ends.has(call)) };
}

function withLogged(moves: LoggedMove[], move: LoggedMove): LoggedMove[] {
  const last = moves.at(-1);
  const key = ({ suspects, doubt }: LoggedMove): string => JSON.stringify([suspects, doubt]);
  const continues =
    last &&
    moves.length >= MOST_LOGGED_MOVES &&
    key(last) === key(move) &&
    JSON.stringify(last.after) === JSON.stringify(move.before);
  return continues ? [...moves.slice(0, -1), { ...move, before: last.before }] : [...moves, move];
}

export interface Progress {
  turn: number;
  moves: Move[];
  /** The turn's calls whose ends have become known. */
  ends?: Map<string, CallEnd>;
  /** Set between two calls of an agent that reports them: the number of the earlier one. */
  afterStep?: number;
}

export async function extendWork(ws: Workspace, work: Work, { turn, moves, ends, afterStep }: Progress): Promise<Work> {
  const changes = new Map(work.changes.map((change) => [change.path, change]));
  const unsettled = new Map(work.unsettled?.map((log) => [log.path, log]));
  const betweenCalls = new Map(work.betweenCalls);
  const beside = new Map(work.beside.map((item) => [`${item.by} ${item.path}`, item]));
  const addBeside = (path: string, by: Author): unknown => beside.set(`${by} ${path}`, { path, by });
  const add = async (move: OwnMove | undefined): Promise<void> => {
    const change = move && (await withMove(ws, changes.get(move.path), move));
    if (change) changes.set(change.path, change);
    else if (move) changes.delete(move.path);
  };

  for (const { path, start, moves: logged } of unsettled.values()) {
    if (!ends || !logged.some(({ suspects }) => suspects?.some(({ call }) => ends.has(call)))) continue;
    const judged = logged.map((move) => settled(move, ends));
    if (judged.some(({ suspects }) => suspects?.length === 0)) addBeside(path, 'outside');
    if (judged.some(({ suspects }) => suspects?.length)) unsettled.set(path, { path, start, moves: judged });
    else unsettled.delete(path);
    if (start) changes.set(path, start);
    else changes.delete(path);
    for (const move of judged) await add(asItStands(move));
  }

  for (const { by, suspects: all, ...move } of moves) {
    const { path } = move;
    const suspects: Suspect[] = all?.filter((suspect) => suspect.turn === turn) ?? [];
    if (afterStep !== undefined && (by[0] === 'outside' || move.doubt === 'background'))
      betweenCalls.set(path, [...new Set([...(betweenCalls.get(path) ?? []), afterStep])].slice(-RESTLESS_PAUSES));
    if (!by.includes(turn) && !suspects.length) {
      addBeside(path, by[0] as Author);
      continue;
    }
    const logged = suspects.length ? { ...move, suspects } : move;
    const log = unsettled.get(path) ?? (suspects.length ? { path, start: changes.get(path), moves: [] } : undefined);
    if (log) unsettled.set(path, { ...log, moves: withLogged(log.moves, logged) });
    await add(asItStands(logged));
  }

  for (const [path, steps] of betweenCalls) {
    const own = changes.get(path);
    if (own?.after && !own.named && steps.length >= RESTLESS_PAUSES)
      changes.set(path, { ...own, uncertain: true, doubt: 'restless', spared: own.after });
  }
  return {
    ...work,
    changes: [...changes.values()].sort(byPath),
    beside: [...beside.values()],
    measured: undefined,
    unsettled: unsettled.size ? [...unsettled.values()] : undefined,
    betweenCalls: betweenCalls.size ? [...betweenCalls] : undefined,
  };
}

/** What others changed, with what is nobody's unless a call that was taken to have ended was still running. */
export function besideOf({ beside, unsettled = [] }: Work): Beside[] {
  const listed = new Set(beside.filter(({ by }) => by === 'outside').map(({ path }) => path));
  const unowned = unsettled.filter(({ path, moves }) => !listed.has(path) && !moves.every(asItStands));
  return [...beside.map(({ path, by }) => ({ path, by })), ...unowned.map(({ path }) => ({ path, by: 'outside' as const }))];
}

/** Once the turn is over, no end of a call can come. */
export function closedWork(work: Work): Work {
  if (!work.unsettled && !work.betweenCalls) return work;
  return { ...work, beside: besideOf(work), unsettled: undefined, betweenCalls: undefined };
}
