// What a removed worktree held, going by its own history.
import type { GitItems } from '../project/git-items';
import { EMPTY_TREE, type Snapshot } from '../store';
import { attachmentOf, readChain } from './chain';
import { latestRepositories, REPOSITORIES, repositoriesIn } from './git-moves';
import { readHistory } from './history';
import type { TurnRecord } from './state';
import type { Workspace } from './workspace';

export interface LastAlive {
  snapshot: Snapshot;
  /** Absent in a history from before git's state was recorded. */
  items?: GitItems;
  /** It was taken while the removal was under way, so no later work can be missing. */
  isFresh?: true;
}

/** The time in which a worktree was removed. */
export interface Period {
  since: number;
  until: number;
}

const SEARCHED_TURNS = 5;

/** Snapshots in the middle of a call are passed over, since they may show the removal half done. */
async function newestIn(ws: Workspace, records: TurnRecord[], until = Infinity): Promise<LastAlive | undefined> {
  for (const { tip } of records) {
    for (const { oid, snapshot, meta } of (await readChain(ws.objects, tip)).reverse()) {
      if (meta.at > until || snapshot.tree === EMPTY_TREE || (meta.kind === 'link' && !meta.starts && !meta.ends)) continue;
      const list = await attachmentOf(ws.objects, oid, REPOSITORIES);
      const then = list ? (await repositoriesIn(ws.objects, list)).get('') : undefined;
      if (then || !list) return { snapshot, items: then };
    }
  }
  return undefined;
}

export async function lastAlive(ws: Workspace, removal?: Period): Promise<LastAlive | undefined> {
  const history = await readHistory(ws);
  if (removal) {
    const isDuring = ({ startedAt, endedAt = Infinity }: TurnRecord): boolean =>
      startedAt <= removal.until && endedAt >= removal.since;
    const fresh = await newestIn(ws, await history.ledger.newest(SEARCHED_TURNS, isDuring), removal.until);
    if (fresh) return { ...fresh, isFresh: true };
  }
  const items = (await latestRepositories(history)).get('');
  if (history.latest.tree !== EMPTY_TREE && (items || !history.state.repositories)) return { snapshot: history.latest, items };
  return newestIn(ws, await history.ledger.newest(SEARCHED_TURNS));
}
