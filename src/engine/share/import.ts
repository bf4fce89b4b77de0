// Takes in the turns that other tools recorded.
import { extendChain, measuredWork, type ChainMeta } from '../model/chain';
import { readHistory, type History } from '../model/history';
import { totalsOf, visibleChanges } from '../model/measure';
import { labelOf, rowOf } from '../model/rows';
import type { TurnRecord } from '../model/state';
import { transact, type Transaction } from '../model/transaction';
import type { Turn } from '../model/turn';
import { extendWork, NO_WORK } from '../model/work';
import type { Workspace } from '../model/workspace';
import { foreignTurns, type ForeignTurn } from '../project/foreign-turns';
import { catchUpIn } from '../record/catch-up';
import { listedPaths } from '../record/lifecycle';
import { diffSnapshots, turnRef, writeCommit, type Snapshot } from '../store';
import { SnapshotImporter } from './import-snapshots';

/** How many turns `importTurns` would take in. It writes nothing. */
export async function importable(ws: Workspace): Promise<number> {
  const found = await foreignTurns(ws);
  return found.length > 0 ? (await unknownAmong(found, await readHistory(ws))).length : 0;
}

/**
 * Takes in the turns that are not here, oldest first. That includes pruned ones, under new numbers: pruning only frees
 * space, and the project's refs, which stay as they are, still hold them.
 */
export async function importTurns(ws: Workspace): Promise<Turn[]> {
  const found = await foreignTurns(ws);
  if (found.length === 0) return [];
  return transact(ws, async (tx) => {
    // Today's files show what those tools left out.
    await catchUpIn(tx, { extent: 'whole', ifDisabled: 'refuse' });
    const importer = new SnapshotImporter(ws, tx.latest);
    const turns: Turn[] = [];
    try {
      for (const turn of await unknownAmong(found, tx)) {
        turns.push(await recordTurn(tx, turn, ...(await importer.pair(turn.before.commit, turn.after.commit))));
      }
    } finally {
      await importer.close();
    }
    // Copies of private files may lie in the imported turns.
    if (turns.length) tx.ledger.setList('private-caught-up', []);
    return turns;
  });
}

async function unknownAmong(found: ForeignTurn[], { ledger }: History): Promise<ForeignTurn[]> {
  const known = new Set((await ledger.allTurns()).map(({ origin }) => origin));
  return found.filter(({ origin }) => !known.has(origin));
}

/** Not through `openTurn`: this turn has its own times, no staged state, and no part in the turns that are open now. */
async function recordTurn(tx: Transaction, foreign: ForeignTurn, before: Snapshot, after: Snapshot): Promise<Turn> {
  const { ws } = tx;
  const { agent, conversation, origin, label } = foreign;
  const turn = tx.state.nextTurn++;
  const writes = (await diffSnapshots(ws.objects, before, after)).map((difference) => ({ ...difference, by: [turn] }));
  const work = await measuredWork(ws, await extendWork(ws, NO_WORK, { turn, writes }));
  const row: NonNullable<ChainMeta['turn']> = {
    turn,
    agent,
    conversation,
    origin,
    source: 'import',
    label: labelOf(label),
    state: 'done',
    startedAt: foreign.before.at,
    endedAt: foreign.after.at,
    steps: 0,
    undone: {},
    kept: {},
    paths: listedPaths(work),
    ...totalsOf(visibleChanges(work.changes)),
  };
  const meta: ChainMeta = { kind: 'before', at: row.startedAt, prompt: label, turn: row };
  const first = writeCommit(ws.objects, { snapshot: before, meta, attachments: [] });
  const record: TurnRecord = { ...row, before: first, tip: first };
  tx.refs.set(turnRef(turn, 'before'), first);
  extendChain({ ...tx, latest: after }, record, { kind: 'after', by: String(turn), turn: row }, work);
  await tx.ledger.putTurn(record);
  return rowOf(record);
}
