// Adds a snapshot to the chains of the open turns.
import { extendChain, ownersOf, workOf, type ChainMeta } from '../model/chain';
import type { OpenTurn } from '../model/state';
import type { Transaction } from '../model/transaction';
import { extendWork } from '../model/work';
import type { Write } from '../model/write';
import { sameSnapshot, type Snapshot } from '../store';
import { writesAcrossGaps } from './uncaptured';

export interface StepAt extends Pick<ChainMeta, 'starts' | 'ends'> {
  turn: OpenTurn;
}

/** Makes `snapshot` the latest, and adds it to the chain of every open turn. */
export async function extendOpenTurns(tx: Transaction, snapshot: Snapshot, writes: Write[], step?: StepAt): Promise<void> {
  // Also where nothing changed but what is known: only the chain keeps a file that was just copied.
  const isNew = !sameSnapshot(tx.latest, snapshot);
  tx.latest = snapshot;
  const owners = ownersOf(writes);
  for (const open of tx.state.open) {
    const { starts, ends } = step?.turn === open ? step : ({} as Partial<StepAt>);
    const { record } = open;
    const work = await workOf(tx.ws.objects, record.tip);
    const ended = [...open.calls, ...open.presumedEnded].flatMap(({ id, end }) => (end ? [[id, end] as const] : []));
    const hasNews = writes.length > 0 || (ended.length > 0 && !!work.unsettled);
    if (!hasNews && !isNew && !starts && !ends) continue;
    const progress = {
      turn: record.turn,
      writes: [...(await writesAcrossGaps(tx, open, work, writes)), ...writes],
      ends: new Map(ended),
      afterStep: open.reportsStarts && !open.calls.length ? (starts ? starts.step - 1 : record.steps) : undefined,
    };
    extendChain(tx, record, { kind: 'link', ...owners, starts, ends }, hasNews ? await extendWork(tx.ws, work, progress) : work);
  }
}
