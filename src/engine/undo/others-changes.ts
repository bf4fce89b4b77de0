// Which files would lose, in a restore, something that neither a turn nor Unturn put there.
import { workOf } from '../model/chain';
import type { History } from '../model/history';
import type { TurnRecord } from '../model/state';
import { stateOf } from '../model/subsets';
import { isBlob, lookUp, readCommitHeader, sameEntry, type Entry, type Objects, type Oid, type Snapshot } from '../store';
import type { PlanDraft } from './draft';

const MOST_TURNS_COMPARED = 200;
const MOST_OPERATIONS_FOLLOWED = 20;

interface Rewrite {
  at: number;
  found: Snapshot;
  left: Snapshot;
}

async function latestRewrites(objects: Objects, { ledger }: History): Promise<Rewrite[]> {
  const rewrites: Rewrite[] = [];
  for (const { at, commit } of (await ledger.list('operations')).slice(-MOST_OPERATIONS_FOLLOWED)) {
    const { snapshot, parent } = await readCommitHeader(objects, commit);
    rewrites.push({ at, found: (await readCommitHeader(objects, parent as Oid)).snapshot, left: snapshot });
  }
  return rewrites;
}

/** What operations made of a file, where they found it as it was left. An undo of an earlier turn merges into it. */
async function follow(objects: Objects, path: string, start: Entry | undefined, rewrites: Rewrite[]): Promise<Entry | undefined> {
  let entry = start;
  for (const { found, left } of rewrites) {
    if (sameEntry(await lookUp(objects, found, path), entry)) entry = await lookUp(objects, left, path);
  }
  return entry;
}

/** Flags the files whose present content is not what the latest turn to touch them left. */
export async function flagOthersChanges(draft: PlanDraft, history: History, turns: TurnRecord[]): Promise<void> {
  if (turns.length > MOST_TURNS_COMPARED) return;
  const { objects } = draft.ws;
  const latest = new Map<string, { record: TurnRecord; after?: Entry; merged?: true }>();
  for (const record of turns) {
    for (const { path, after, merged } of (await workOf(objects, record.tip)).changes)
      latest.set(path, { record, after, merged });
  }
  let rewrites: Rewrite[] | undefined;
  const isTurnsWork = async (path: string, present: Entry): Promise<boolean> => {
    const { record, after, merged } = latest.get(path) ?? {};
    if (!record) return false;
    if (stateOf(record.undone) !== 'done') return true;
    if (merged || sameEntry(after, present)) return !merged;
    rewrites ??= await latestRewrites(objects, history);
    const since = rewrites.filter(({ at }) => at >= record.startedAt);
    return sameEntry(await follow(objects, path, after, since), present);
  };
  for (const action of draft.actions.values()) {
    if (isBlob(action.expected) && !(await isTurnsWork(action.path, action.expected))) action.notByTurns = true;
  }
}
