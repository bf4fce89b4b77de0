import { committedFile, getHunks, gitStateAt, pathsChangedSince, readEntry, recentCommits, setKept } from '../engine';
import type { Commit, Turn, Workspace } from '../engine';
import { placeChange, type ReviewQueue, type TurnChange } from './queue';

/** What the person commits counts as kept. What an agent commits during its turn does not: nobody has looked at it. */
export async function keepCommitted(ws: Workspace, queue: ReviewQueue, recent: Turn[]): Promise<void> {
  if (queue.pending.size === 0) return;
  const commits = await recentCommits(ws);
  const ageOf = async (turn: number, at: 'before' | 'after'): Promise<number> => {
    const head = (await gitStateAt(ws, { turn, at }))?.head;
    return head === undefined ? commits.length : commits.findIndex(({ id }) => id === head);
  };

  const persons = new Set(commits);
  const starts = new Map<number, number>();
  for (const { turn, source, state } of recent) {
    const before = await ageOf(turn, 'before');
    // After an amend or a rebase the turn's commit is no longer among them, and any may hold its work.
    starts.set(turn, before === -1 ? commits.length : before);
    if (source === 'detected' || source === 'git' || before === -1) continue;
    const after = state === 'open' ? 0 : await ageOf(turn, 'after');
    if (after !== -1) for (const commit of commits.slice(after, before)) persons.delete(commit);
  }

  const kept = new Map<number, { files: string[]; hunks: Record<string, true> }>();
  const differing = new Map<Commit, Set<string>>();
  for (const [path, items] of queue.pending) {
    for (const item of items) {
      const { turn, startedAt } = item.turn;
      const since = commits.slice(0, starts.get(turn));
      const commit = since.find(
        (candidate) => persons.has(candidate) && candidate.paths.has(path) && candidate.at + 1000 > startedAt,
      );
      if (!commit) continue;
      if (!differing.has(commit)) differing.set(commit, await pathsChangedSince(ws, commit));
      const selection = kept.get(turn) ?? { files: [], hunks: {} };
      kept.set(turn, selection);
      if (!differing.get(commit)?.has(path)) selection.files.push(item.change.path);
      else for (const id of await committedHunks(ws, commit, path, item)) selection.hunks[id] = true;
    }
  }
  for (const [turn, selection] of kept) {
    // An empty selection would mean the whole turn.
    if (selection.files.length + Object.keys(selection.hunks).length > 0) await setKept(ws, turn, selection);
  }
}

/** The hunks that a commit holds whole, where it holds something else than today's file. */
async function committedHunks(ws: Workspace, commit: Commit, path: string, item: TurnChange): Promise<string[]> {
  if ((await getHunks(ws, item.turn.turn, item.change)).length === 0) return [];
  let committed = await committedFile(ws, commit, path);
  if (!committed) return [];
  // With `core.autocrlf`, git stores LF for a file that has CRLF on disk.
  if (!committed.includes('\r\n') && (await readEntry(ws, item.change.after)).includes('\r\n')) {
    committed = Buffer.from(committed.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  }
  const placed = await placeChange(ws, item, committed);
  return placed.filter(({ place }) => place.status === 'standing' && place.whole).map(({ hunk }) => hunk.id);
}
