// Adds a snapshot to the chains of the open turns.
import { appendLink, ownersOf, workOf, type LinkMeta } from '../model/chain';
import type { OpenTurn } from '../model/state';
import type { Transaction } from '../model/transaction';
import { extendWork } from '../model/work';
import type { Move } from '../model/write';
import type { Snapshot } from '../store/entry';
import { movesAcrossGaps } from './uncaptured';

export interface StepAt extends Pick<LinkMeta, 'starts' | 'ends'> {
  turn: OpenTurn;
}

/** Makes `snapshot` the latest, and adds it to the chain of every open turn. */
export async function recordMoves(tx: Transaction, snapshot: Snapshot, moves: Move[], step?: StepAt): Promise<void> {
  tx.head = snapshot;
  const owners = ownersOf(moves);
  for (const open of tx.state.open) {
    const { starts, ends } = step?.turn === open ? step : ({} as Partial<StepAt>);
    const { record } = open;
    const work = await workOf(tx.ws.objects, record.tip);
    const ended = [...open.calls, ...open.presumedEnded].flatMap(({ id, end }) => (end ? [[id, end] as const] : []));
    const hasNews = moves.length > 0 || (ended.length > 0 && !!work.unsettled);
    if (!hasNews && !starts && !ends) continue;
    const progress = {
      turn: record.turn,
      moves: [...(await movesAcrossGaps(tx, open, work, moves)), ...moves],
      ends: new Map(ended),
      afterStep: open.reportsStarts && !open.calls.length ? (starts ? starts.step - 1 : record.steps) : undefined,
    };
    appendLink(tx, record, { kind: 'link', ...owners, starts, ends }, hasNews ? await extendWork(tx.ws, work, progress) : work);
  }
}
