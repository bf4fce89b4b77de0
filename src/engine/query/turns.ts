// Reading a history. Nothing here takes the lock, except to ask about "now".
import { byPath } from '../base';
import { measuredWorkOf, type ChainMeta } from '../model/chain';
import { gitStateOf } from '../model/git-attachment';
import { readHistory, type History } from '../model/history';
import { forkThatMade, triesOf } from '../model/lineage';
import { isCaptured, measure, visibleChanges } from '../model/measure';
import { stepsOf } from '../model/net-changes';
import type { Operation } from '../model/operation';
import { momentAt } from '../model/points';
import { currentRecord, didSomething, rowOf } from '../model/rows';
import { hooksAreRecording, type TurnRecord } from '../model/state';
import type { Change, Fork, Mark, Point, Step, Turn, TurnDetail } from '../model/turn';
import { besideOf } from '../model/work';
import type { Workspace } from '../model/workspace';
import type { GitState } from '../project/git-state';
import { catchUp } from '../record/catch-up';
import { GAP_REASONS } from '../scan/coverage';
import { diffSnapshots, lookUp, readCommitHeader, type Entry, type GapEntry, type Snapshot } from '../store';
import { inConversation } from './select';

export interface TurnFilter {
  agent?: string;
  /** As for `selectTurns`. */
  conversation?: string;
  branch?: string;
  /** Only turns that started at this time or later, in milliseconds since the epoch. */
  since?: number;
  /** Only the newest so many; older pages are not read. */
  limit?: number;
  /** Only turns with a lower number. */
  before?: number;
  /** Leaves out the closed turns that did nothing, before `limit` counts. */
  busyOnly?: boolean;
}

/** Whether a list shows the turn unasked. */
export const isBusy = (turn: Turn): boolean => didSomething(turn) || turn.state === 'open';

function rowWithLineage(record: TurnRecord, forks: readonly Fork[]): Turn {
  const fork = forkThatMade(forks, record);
  return fork ? { ...rowOf(record), forkedFrom: { conversation: fork.parent, turn: fork.turn } } : rowOf(record);
}

/** Oldest first, with open and empty turns. */
export async function listTurns(ws: Workspace, filter: TurnFilter = {}): Promise<Turn[]> {
  const history = await readHistory(ws);
  const { ledger } = history;
  const { agent, conversation, branch, since = 0, limit, before = Infinity, busyOnly } = filter;
  const isHeld = conversation ? await inConversation(history, conversation) : (): boolean => true;
  if (!isHeld) return [];
  const wanted = (record: TurnRecord): boolean =>
    !record.aborted &&
    record.turn < before &&
    record.startedAt >= since &&
    (!agent || record.agent === agent.toLowerCase() || record.agent === agent) &&
    (!branch || record.branch === branch) &&
    (!busyOnly || isBusy(record)) &&
    isHeld(record);
  const records =
    limit === undefined ? (await ledger.allTurns()).filter(wanted) : (await ledger.newest(limit, wanted, before)).reverse();
  const forks = await ledger.list('forks');
  const turns: Turn[] = [];
  for (const record of records)
    turns.push(rowWithLineage(record.state === 'open' ? await currentRecord(ws, record) : record, forks));
  return turns;
}

/** The agent's last words in a turn. */
export async function answerOf(ws: Workspace, { state }: History, { turn, tip }: TurnRecord): Promise<string | undefined> {
  const open = state.open.find(({ record }) => record.turn === turn);
  return open ? open.answer : (await readCommitHeader<ChainMeta>(ws.objects, tip)).meta.answer;
}

export async function getTurn(ws: Workspace, turn: number): Promise<TurnDetail> {
  const history = await readHistory(ws);
  const record = await currentRecord(ws, await history.ledger.turn(turn));
  const forks = await history.ledger.list('forks');
  const tries = forks.length ? triesOf(forks, await history.ledger.allTurns(), turn) : [];
  const [work, { meta }] = await Promise.all([
    measuredWorkOf(ws, record.tip),
    readCommitHeader<ChainMeta>(ws.objects, record.before),
  ]);
  const gapOf = ({ before, after }: Pick<Change, 'before' | 'after'>): GapEntry =>
    (before?.kind === 'gap' ? before : after) as GapEntry;
  return {
    ...rowWithLineage(record, forks),
    prompt: meta.prompt || record.label,
    answer: await answerOf(ws, history, record),
    tries: tries.length > 1 ? tries : undefined,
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
