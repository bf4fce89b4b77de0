// Opening and closing turns, at the transaction's latest snapshot.
import { startBackground } from '../base/background';
import { extendChain, measuredWork, workOf, type ChainMeta } from '../model/chain';
import { captureGitState } from '../model/git-attachment';
import { totalsOf } from '../model/measure';
import { currentRecord, labelOf } from '../model/rows';
import type { OpenTurn, TurnRecord } from '../model/state';
import { turnStateOf } from '../model/subsets';
import type { Transaction } from '../model/transaction';
import { closedWork, type Work } from '../model/work';
import { writeCommit } from '../store/commits';
import { turnRef } from '../store/refs';

export interface NewTurn extends Pick<TurnRecord, 'agent' | 'source' | 'conversation' | 'promptId' | 'origin'> {
  prompt: string;
  reportsStarts?: boolean;
}

const MAX_PROMPT = 100_000;
const MOST_LISTED_PATHS = 12;

export function listedPaths(work: Work): TurnRecord['paths'] {
  return work.changes.length <= MOST_LISTED_PATHS ? work.changes.map(({ path }) => path) : undefined;
}

function storedRow(record: TurnRecord): ChainMeta['turn'] {
  return { ...record, tip: undefined, before: undefined } as ChainMeta['turn'];
}

function track(tx: Transaction, record: TurnRecord, reportsStarts: boolean): OpenTurn {
  const open: OpenTurn = {
    record: { ...record, state: 'open', endedAt: undefined, paths: undefined },
    reportsStarts,
    lastEventAt: Date.now(),
    calls: [],
    presumedEnded: [],
    ended: [],
  };
  tx.state.open.push(open);
  return open;
}

/** The present snapshot joins the chain first: nothing else keeps what the turn is about to overwrite. */
export async function resumeTurn(tx: Transaction, record: TurnRecord, reportsStarts: boolean): Promise<OpenTurn> {
  const open = track(tx, record, reportsStarts);
  extendChain(tx, open.record, { kind: 'link' }, await workOf(tx.ws.objects, record.tip));
  return open;
}

export async function openTurn(tx: Transaction, { prompt, reportsStarts = false, ...identity }: NewTurn): Promise<OpenTurn> {
  const record: TurnRecord = {
    ...identity,
    ...totalsOf([]),
    turn: tx.state.nextTurn++,
    label: labelOf(prompt),
    state: 'open',
    startedAt: Date.now(),
    steps: 0,
    branch: tx.state.git?.branch,
    undone: {},
    kept: {},
    before: '',
    tip: '',
  };
  const meta: ChainMeta = { kind: 'before', at: record.startedAt, prompt: prompt.slice(0, MAX_PROMPT), turn: storedRow(record) };
  record.before = record.tip = writeCommit(tx.ws.objects, { snapshot: tx.latest, meta, attachments: await captureGitState(tx) });
  for (const end of ['before', 'after'] as const) tx.refs.set(turnRef(record.turn, end), record.before);
  return track(tx, record, reportsStarts);
}

export async function closeTurn(tx: Transaction, open: OpenTurn): Promise<TurnRecord> {
  const { ws } = tx;
  const work = closedWork(await measuredWork(ws, await workOf(ws.objects, open.record.tip)));
  const record: TurnRecord = {
    ...(await currentRecord(ws, open.record)),
    state: turnStateOf(open.record.undone, work),
    endedAt: Date.now(),
    branch: tx.state.git?.branch,
    paths: listedPaths(work),
  };
  extendChain(tx, record, { kind: 'after', turn: storedRow(record) }, work, await captureGitState(tx));
  tx.state.open = tx.state.open.filter((turn) => turn !== open);
  await tx.ledger.putTurn(record);
  if (ws.settings.projectRefs && ws.repository.exists() && record.files && !record.aborted && record.source !== 'import') {
    tx.afterCommit.push(() => startBackground(['mirror', String(record.turn)], ws.root, ws.env));
  }
  return record;
}
