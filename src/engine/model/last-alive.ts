// What a removed worktree held, going by its own history.
import type { GitItems } from '../project/git-items';
import { EMPTY_TREE, type Snapshot } from '../store';
import { attachmentOf, readChain } from './chain';
import { latestRepositories, REPOSITORIES, repositoriesIn } from './git-moves';
import { readHistory } from './history';
import type { Workspace } from './workspace';

export interface LastAlive {
  snapshot: Snapshot;
  /** Absent in a history from before git's state was recorded. */
  items?: GitItems;
}

const SEARCHED_TURNS = 5;

/** Snapshots in the middle of a call are passed over, since they may show the removal half done. */
export async function lastAlive(ws: Workspace): Promise<LastAlive | undefined> {
  const history = await readHistory(ws);
  const items = (await latestRepositories(history)).get('');
  if (history.latest.tree !== EMPTY_TREE && (items || !history.state.repositories)) return { snapshot: history.latest, items };
  for (const { tip } of await history.ledger.newest(SEARCHED_TURNS)) {
    for (const { oid, snapshot, meta } of (await readChain(ws.objects, tip)).reverse()) {
      if (snapshot.tree === EMPTY_TREE || (meta.kind === 'link' && !meta.starts && !meta.ends)) continue;
      const list = await attachmentOf(ws.objects, oid, REPOSITORIES);
      const then = list ? (await repositoriesIn(ws.objects, list)).get('') : undefined;
      if (then || !list) return { snapshot, items: then };
    }
  }
  return undefined;
}
