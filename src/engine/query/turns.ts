// Reading a history. Nothing here takes the lock, except to ask about "now".
import { byPath } from '../base';
import { measuredWorkOf, type ChainMeta } from '../model/chain';
import { gitStateOf } from '../model/git-attachment';
import { readHistory } from '../model/history';
import { isCaptured, measure, visibleChanges } from '../model/measure';
import { stepsOf } from '../model/net-changes';
import type { Operation } from '../model/operation';
import { momentAt } from '../model/points';
import { currentRecord, rowOf } from '../model/rows';
import { hooksAreRecording, type TurnRecord } from '../model/state';
import type { Change, Mark, Point, Step, Turn, TurnDetail } from '../model/turn';
import { besideOf } from '../model/work';
import type { Workspace } from '../model/workspace';
import type { GitState } from '../project/git-state';
import { catchUp } from '../record/catch-up';
import { GAP_REASONS } from '../scan/coverage';
import { diffSnapshots, lookUp, readCommitHeader, type Entry, type GapEntry, type Snapshot } from '../store';

export interface TurnFilter {
  agent?: string;
  conversation?: string;
  /** Only the newest so many; older pages are not read. */
  limit?: number;
  /** Only turns with a lower number. */
  before?: number;
}

/** Oldest first, with open and empty turns. */
export async function listTurns(ws: Workspace, filter: TurnFilter = {}): Promise<Turn[]> {
  const { ledger } = await readHistory(ws);
  const { agent, conversation, limit, before = Infinity } = filter;
  const wanted = (record: TurnRecord): boolean =>
    !record.aborted &&
    record.turn < before &&
    (!agent || record.agent === agent.toLowerCase() || record.agent === agent) &&
    (!conversation || record.conversation === conversation);
  const records =
    limit === undefined ? (await ledger.allTurns()).filter(wanted) : (await ledger.newest(limit, wanted, before)).reverse();
  const turns: Turn[] = [];
  for (const record of records) turns.push(rowOf(record.state === 'open' ? await currentRecord(ws, record) : record));
  return turns;
}

export async function getTurn(ws: Workspace, turn: number): Promise<TurnDetail> {
  const record = await currentRecord(ws, await (await readHistory(ws)).ledger.turn(turn));
  const [work, { meta }] = await Promise.all([
    measuredWorkOf(ws, record.tip),
    readCommitHeader<ChainMeta>(ws.objects, record.before),
  ]);
  const gapOf = ({ before, after }: Pick<Change, 'before' | 'after'>): GapEntry =>
    (before?.kind === 'gap' ? before : after) as GapEntry;
  return {
    ...rowOf(record),
    prompt: meta.prompt || record.label,
    changes: visibleChanges(work.changes),
    beside: besideOf(work),
    uncovered: work.changes
      .filter((change) => !isCaptured(change))
      .map((change) => ({ path: change.path, reason: GAP_REASONS[gapOf(change).reason] })),
    outside: work.outside,
    losses: work.changes.filter(({ loss }) => loss).map(({ path }) => path),
    undone: record.undone,
    kept: record.kept,
  };
}

export async function getSteps(ws: Workspace, turn: number): Promise<Step[]> {
  const steps = await stepsOf(ws, await (await readHistory(ws)).ledger.turn(turn));
  return steps.map(({ writes, ...step }) => {
    const files = writes.filter(({ before, after }) => (after ?? before)?.kind !== 'folder');
    return { ...step, paths: [...new Set(files.map(({ path }) => path))] };
  });
}

export async function listMarks(ws: Workspace): Promise<Mark[]> {
  return [...(await (await readHistory(ws)).ledger.list('marks'))];
}

export async function listOperations(ws: Workspace): Promise<Operation[]> {
  return [...(await (await readHistory(ws)).ledger.list('operations'))];
}

export async function snapshotAt(ws: Workspace, point: Point): Promise<Snapshot> {
  if (point === 'now') return (await catchUp(ws, { extent: 'whole', ifDisabled: 'refuse' })).latest;
  return (await momentAt(ws.objects, await readHistory(ws), point)).snapshot;
}

export function entryAt(ws: Workspace, snapshot: Snapshot, path: string): Promise<Entry | undefined> {
  return lookUp(ws.objects, snapshot, path);
}

export async function compareSnapshots(ws: Workspace, from: Snapshot, to: Snapshot): Promise<Change[]> {
  return visibleChanges(await measure(ws, (await diffSnapshots(ws.objects, from, to)).sort(byPath)));
}

export async function gitStateAt(ws: Workspace, point: Exclude<Point, 'now'>): Promise<GitState | undefined> {
  return gitStateOf(ws.objects, (await momentAt(ws.objects, await readHistory(ws), point)).commit);
}

export async function agentsConnected(ws: Workspace): Promise<boolean> {
  return hooksAreRecording((await readHistory(ws)).state);
}
