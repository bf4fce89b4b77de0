import { privacy } from '../capture/privacy';
import { isBlob, type Difference, type Oid } from '../store/entry';
import { EMPTY_SNAPSHOT } from '../store/folders';
import { readHistory } from '../store/history';
import { hashObject } from '../store/objects';
import { diffSnapshots } from '../store/snapshots';
import type { Workspace } from '../workspace';
import { renamesIn, snapshotOf } from './log';

/**
 * Like `privacy`, but a private file stays private under a new name, whoever renamed or copied it and whenever.
 * It reads the whole history, so it is for what leaves the store.
 */
export async function lastingPrivacy(ws: Workspace): Promise<(path: string) => boolean> {
  const history = await readHistory(ws);
  const isPrivateName = await privacy(ws, history);
  const inherited = new Set<string>();
  const isPrivate = (path: string): boolean => inherited.has(path) || isPrivateName(path);
  // Content is secret if it was first seen in a private file: a `.env` copied from its example makes no secret of that.
  const isSecret = new Map<Oid, boolean>([[hashObject('blob', Buffer.alloc(0)), false]]);
  const note = (differences: Difference[], secret: boolean): void => {
    for (const { path, after } of differences) {
      if (isBlob(after) && !isSecret.has(after.oid) && isPrivate(path) === secret) isSecret.set(after.oid, secret);
    }
  };

  const ends = (await history.ledger.allTurns()).flatMap(({ before, tip, startedAt, endedAt }) => [
    { commit: before, at: startedAt },
    { commit: tip, at: endedAt ?? Date.now() },
  ]);
  let previous = EMPTY_SNAPSHOT;
  for (const end of [...ends.sort((a, b) => a.at - b.at), undefined]) {
    const snapshot = end ? await snapshotOf(ws, end.commit) : history.head;
    const differences = await diffSnapshots(ws.objects, previous, snapshot);
    previous = snapshot;
    for (const { path, after } of differences) if (isBlob(after) && isSecret.get(after.oid)) inherited.add(path);
    if (differences.some(({ path, after }) => !after && isPrivate(path))) {
      for (const [from, to] of await renamesIn(ws, differences)) if (isPrivate(from)) inherited.add(to);
    }
    note(differences, false);
    note(differences, true);
  }
  return isPrivate;
}
