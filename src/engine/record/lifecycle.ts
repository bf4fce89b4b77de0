// Opening and closing turns, at the transaction's latest snapshot.
import { livenessOf, startBackground } from '../base';
import { extendChain, measuredWorkOf, workOf, type ChainMeta } from '../model/chain';
import { captureGitState } from '../model/git-attachment';
import { repositoryAttachments } from '../model/git-moves';
import { totalsOf } from '../model/measure';
import { currentRecord, labelOf } from '../model/rows';
import type { OpenTurn, RunningCall, TurnRecord } from '../model/state';
import { turnStateOf } from '../model/subsets';
import type { Transaction } from '../model/transaction';
import { closedWork, type Work } from '../model/work';
import { INTERRUPT_GRACE_MS } from '../model/write';
import { readCommitHeader, turnRef, writeCommit } from '../store';
import { dropLooks, lookAfterTurn, noteEffects } from './before-call';
import { QUIET_MS } from './detect';
import { silentSince } from './turn-rules';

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
  open.answer = (await readCommitHeader<ChainMeta>(tx.ws.objects, record.tip)).meta.answer;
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
  record.before = record.tip = writeCommit(tx.ws.objects, {
    snapshot: tx.latest,
    meta,
    attachments: [...(await captureGitState(tx)), ...repositoryAttachments(tx)],
  });
  for (const end of ['before', 'after'] as const) tx.refs.set(turnRef(record.turn, end), record.before);
  return track(tx, record, reportsStarts);
}

export async function closeTurn(tx: Transaction, open: OpenTurn): Promise<TurnRecord> {
  const { ws } = tx;
  await lookAfterTurn(tx, open);
  const work = closedWork(await measuredWorkOf(ws, open.record.tip));
  const record: TurnRecord = {
    ...(await currentRecord(ws, open.record)),
    state: turnStateOf(open.record.undone, work),
    endedAt: Date.now(),
    branch: tx.state.git?.branch,
    paths: listedPaths(work),
  };
  extendChain(tx, record, { kind: 'after', turn: storedRow(record), answer: open.answer }, work, await captureGitState(tx));
  tx.state.open = tx.state.open.filter((turn) => turn !== open);
  await tx.ledger.putTurn(record);
  if (ws.settings.projectRefs && ws.repository.exists() && record.files && !record.aborted && record.source !== 'import') {
    tx.afterCommit.push(() => startBackground(['mirror', String(record.turn)], ws.root, ws.env));
  }
  return record;
}

export async function dropEndedCalls(tx: Transaction): Promise<void> {
  const goesOn = ({ end }: RunningCall): boolean =>
    !end || (end.how === 'interrupted' && Date.now() <= end.at + INTERRUPT_GRACE_MS);
  for (const open of tx.state.open) {
    for (const { id, end, effects = [] } of [...open.calls, ...open.presumedEnded]) {
      if (end?.how === 'refused') await dropLooks(tx, open, id);
      if (end?.how === 'interrupted') await noteEffects(tx, open, effects);
    }
    open.calls = open.calls.filter(goesOn);
    open.presumedEnded = open.presumedEnded.filter(({ end }) => !end);
  }
}

export async function closeAbandoned(tx: Transaction): Promise<void> {
  const now = Date.now();
  for (const open of tx.state.open) {
    const quiet = open.record.source === 'detected' && now - open.lastEventAt >= QUIET_MS;
    const over = open.record.source === 'git' || (open.process && livenessOf(open.process) === 'dead');
    const interrupted = !!open.interruptedAt && !open.calls.length;
    if (quiet || over || interrupted || now > silentSince(tx, open)) await closeTurn(tx, open);
  }
}
