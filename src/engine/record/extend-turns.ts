// Adds a snapshot to the chains of the open turns.
import { isDeepStrictEqual } from 'node:util';
import { extendChain, ownersOf, workOf, type ChainMeta } from '../model/chain';
import { REPOSITORIES } from '../model/git-moves';
import type { OpenTurn } from '../model/state';
import type { Transaction } from '../model/transaction';
import { extendWork } from '../model/work';
import type { Write } from '../model/write';
import { blobItem, sameSnapshot, type Snapshot } from '../store';
import { extendMoves, type OwnedMove } from './repositories';
import { writesAcrossGaps } from './uncaptured';

export interface StepAt extends Pick<ChainMeta, 'starts' | 'ends'> {
  turn: OpenTurn;
}

/** Makes `snapshot` the latest, and adds it to the chain of every open turn. */
export async function extendOpenTurns(
  tx: Transaction,
  snapshot: Snapshot,
  writes: Write[],
  step?: StepAt,
  moves: OwnedMove[] = [],
): Promise<void> {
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
    const [git, added] = extendMoves(work.git, moves, record.turn, new Map(ended));
    const hasGitNews = !isDeepStrictEqual(git, work.git ?? []);
    if (!hasNews && !isNew && !hasGitNews && !starts && !ends) continue;
    const progress = {
      turn: record.turn,
      writes: [...(await writesAcrossGaps(tx, open, work, writes)), ...writes],
      ends: new Map(ended),
      afterStep: open.reportsStarts && !open.calls.length ? (starts ? starts.step - 1 : record.steps) : undefined,
    };
    const extended = hasNews ? await extendWork(tx.ws, work, progress) : work;
    const meta = { kind: 'link' as const, ...owners, starts, ends, movedGit: added.length > 0 || undefined };
    extendChain(
      tx,
      record,
      meta,
      hasGitNews ? { ...extended, git } : extended,
      added.slice(0, 1).map(({ before }) => blobItem(`${REPOSITORIES}-before`, before)),
    );
  }
}
