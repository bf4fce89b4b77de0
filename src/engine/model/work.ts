// A turn's work: its own change to each path, and what others changed while it was open.
import { byPath } from '../base';
import { isBlob, type Entry, type Oid } from '../store';
import type { GitMove } from './git-moves';
import type { OutsideLook } from './outside';
import type { CallEnd } from './state';
import { withWrite, type OwnWrite, type StoredChange } from './stored-change';
import type { Author } from './turn';
import type { Workspace } from './workspace';
import { verdictOn, type Suspect, type Write } from './write';

/** Someone else's change while the turn was open. */
export interface Beside {
  path: string;
  by: Author;
}

type Suspected = Pick<Write, 'doubt' | 'named' | 'suspects' | 'changedAt'>;
type LoggedWrite = OwnWrite & Suspected;

/** A path whose writes are kept one by one, since the end of a call can still change whose they are. */
interface Unsettled {
  path: string;
  /** The turn's change before the first of them. */
  start?: StoredChange;
  writes: LoggedWrite[];
}

export interface Work {
  changes: StoredChange[];
  beside: Beside[];
  /** The absolute paths that it changed outside the workspace. */
  outside: string[];
  /** Those of them that were looked at before the call, with their folders. */
  outsideChanges?: StoredChange[];
  /** Only while the turn is open: what its running calls are about to write outside the workspace. */
  outsideLooks?: OutsideLook[];
  /** What its commands did that no file holds. */
  effects?: string[];
  /** It ran a command in a workspace where only edits are recorded. */
  unrecordedCommands?: true;
  /** What it did to repositories, oldest first. */
  git?: GitMove[];
  /** Lines have been counted and renames paired. */
  measured?: true;
  /** Only while the turn is open. */
  unsettled?: Unsettled[];
  /** Only while the turn is open: the paths that changed between its calls, with the steps after which they did. */
  betweenCalls?: [path: string, steps: number[]][];
}

export const NO_WORK: Work = { changes: [], beside: [], outside: [] };

/** A path that changed in this many of the pauses between a turn's calls is written by something else. */
const RESTLESS_PAUSES = 2;
/** A file that keeps changing through a long call must not make each snapshot cost more than the last. */
const MOST_LOGGED_WRITES = 16;

type KeptFile = { path: string; oid: Oid };

/** The files that no snapshot of the chain may hold: merged ones, those between two writes of one path, and outside ones. */
export function filesOfWork(work: Work): { inside: KeptFile[]; outside: KeptFile[] } {
  const filesAt = (path: string, entries: (Entry | null | undefined)[]): KeptFile[] =>
    entries.flatMap((entry) => (entry && isBlob(entry) ? { path, oid: entry.oid } : []));
  const shared = new Set(work.beside.map(({ path }) => path));
  const logged = (work.unsettled ?? []).flatMap(({ path, start, writes }) => [
    ...(start ? [start] : []),
    ...(shared.has(path) ? writes : []),
  ]);
  const inside = [...work.changes, ...logged].flatMap(({ path, before, after, spared, merged }: StoredChange) =>
    filesAt(path, [
      ...(merged || shared.has(path) ? [before, after] : []),
      spared && [before, after].some((entry) => isBlob(entry) && isBlob(spared) && entry.oid === spared.oid) ? undefined : spared,
    ]),
  );
  const outside = [
    ...(work.outsideChanges ?? []).flatMap(({ path, before, after, spared }) => filesAt(path, [before, after, spared])),
    ...(work.outsideLooks ?? []).flatMap(({ path, entry }) => filesAt(path, [entry])),
  ];
  return { inside, outside };
}

/** A write as things stand: with no end known, a running call owns surely only what it names. */
export function asItStands<Logged extends Suspected>(logged: Logged): Logged | undefined {
  const { suspects } = logged;
  const write = { ...logged, suspects: undefined };
  if (!suspects) return write;
  const running = suspects.filter(({ presumedEnded }) => !presumedEnded);
  if (!running.length) return undefined;
  return running.some(({ named }) => named) ? { ...write, named: true } : { ...write, doubt: write.doubt ?? 'unended' };
}

/** With no suspect left, the write is not the turn's. */
export function settled<Logged extends Suspected>(write: Logged, ends: Map<string, CallEnd>): Logged {
  const { suspects, changedAt = 0 } = write;
  const own = { ...write, suspects: undefined, changedAt: undefined };
  if (!suspects) return write;
  for (const { call, named } of suspects) {
    const end = ends.get(call);
    const verdict = end ? verdictOn(end, { changedAt, mayBeEarlier: true }) : 'not';
    if (verdict !== 'not') return { ...own, named, doubt: verdict === 'sure' ? own.doubt : verdict };
  }
  return { ...write, suspects: suspects.filter(({ call }) => !ends.has(call)) };
}

function withLogged(writes: LoggedWrite[], write: LoggedWrite): LoggedWrite[] {
  const last = writes.at(-1);
  const key = ({ suspects, doubt }: LoggedWrite): string => JSON.stringify([suspects, doubt]);
  const continues =
    last &&
    writes.length >= MOST_LOGGED_WRITES &&
    key(last) === key(write) &&
    JSON.stringify(last.after) === JSON.stringify(write.before);
  return continues ? [...writes.slice(0, -1), { ...write, before: last.before }] : [...writes, write];
}

export interface WorkUpdate {
  turn: number;
  writes: Write[];
  /** The turn's calls whose ends have become known. */
  ends?: Map<string, CallEnd>;
  /** Set between two calls of an agent that reports them: the number of the earlier one. */
  afterStep?: number;
}

export async function extendWork(ws: Workspace, work: Work, { turn, writes, ends, afterStep }: WorkUpdate): Promise<Work> {
  const changes = new Map(work.changes.map((change) => [change.path, change]));
  const unsettled = new Map(work.unsettled?.map((log) => [log.path, log]));
  const betweenCalls = new Map(work.betweenCalls);
  const beside = new Map(work.beside.map((item) => [`${item.by} ${item.path}`, item]));
  const addBeside = (path: string, by: Author): unknown => beside.set(`${by} ${path}`, { path, by });
  const add = async (write: OwnWrite | undefined): Promise<void> => {
    const change = write && (await withWrite(ws, changes.get(write.path), write));
    if (change) changes.set(change.path, change);
    else if (write) changes.delete(write.path);
  };

  for (const { path, start, writes: logged } of unsettled.values()) {
    if (!ends || !logged.some(({ suspects }) => suspects?.some(({ call }) => ends.has(call)))) continue;
    const judged = logged.map((write) => settled(write, ends));
    if (judged.some(({ suspects }) => suspects?.length === 0)) addBeside(path, 'outside');
    if (judged.some(({ suspects }) => suspects?.length)) unsettled.set(path, { path, start, writes: judged });
    else unsettled.delete(path);
    if (start) changes.set(path, start);
    else changes.delete(path);
    for (const write of judged) await add(asItStands(write));
  }

  for (const { by, suspects: all, ...write } of writes) {
    const { path } = write;
    const suspects: Suspect[] = all?.filter((suspect) => suspect.turn === turn) ?? [];
    if (afterStep !== undefined && (by[0] === 'outside' || write.doubt === 'background'))
      betweenCalls.set(path, [...new Set([...(betweenCalls.get(path) ?? []), afterStep])].slice(-RESTLESS_PAUSES));
    if (!by.includes(turn) && !suspects.length) {
      addBeside(path, by[0] as Author);
      continue;
    }
    const logged = suspects.length ? { ...write, suspects } : write;
    const log = unsettled.get(path) ?? (suspects.length ? { path, start: changes.get(path), writes: [] } : undefined);
    if (log) unsettled.set(path, { ...log, writes: withLogged(log.writes, logged) });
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

/** What others changed. That includes changes after a call was presumed over, unless its end has come since. */
export function besideOf({ beside, unsettled = [] }: Work): Beside[] {
  const listed = new Set(beside.filter(({ by }) => by === 'outside').map(({ path }) => path));
  const unowned = unsettled.filter(({ path, writes }) => !listed.has(path) && !writes.every(asItStands));
  return [...beside.map(({ path, by }) => ({ path, by })), ...unowned.map(({ path }) => ({ path, by: 'outside' as const }))];
}

/** Once the turn is over, no end of a call can come. */
export function closedWork(work: Work): Work {
  if (!work.unsettled && !work.betweenCalls) return work;
  return { ...work, beside: besideOf(work), unsettled: undefined, betweenCalls: undefined };
}
