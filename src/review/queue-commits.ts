import { askGit, getHunks, gitStateAt, projectGit, readEntry, setKept, type Turn, type Workspace } from '../engine';
import { placeChange, type ReviewQueue, type TurnChange } from './queue';

/** Commits further back than this are not looked at. */
const MOST_COMMITS = 200;

/** The project's own git folder, or undefined where it has no repository. */
export async function gitFolderOf(ws: Workspace): Promise<string | undefined> {
  return (await git(ws, 'rev-parse', '--absolute-git-dir'))?.toString().trimEnd();
}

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
      else for (const id of await committedHunks(ws, `${commit.id}:./${path}`, item)) selection.hunks[id] = true;
    }
  }
  for (const [turn, selection] of kept) {
    // An empty selection would mean the whole turn.
    if (selection.files.length + Object.keys(selection.hunks).length > 0) await setKept(ws, turn, selection);
  }
}

interface Commit {
  id: string;
  at: number;
  paths: Set<string>;
}

function git(ws: Workspace, ...args: string[]): Promise<Buffer | undefined> {
  return askGit(projectGit(ws.root, ws.env), args);
}

/** Newest first; none before the first commit. */
async function recentCommits(ws: Workspace): Promise<Commit[]> {
  const options = [
    `--max-count=${MOST_COMMITS}`,
    '--format=%x00%x00%H %ct',
    '--first-parent',
    '--no-renames',
    '--name-only',
    '--relative',
    '-z',
  ];
  const output = (await git(ws, 'log', ...options, 'HEAD', '--'))?.toString() ?? '';
  return output
    .split(/\0{2,}/)
    .filter(Boolean)
    .map((record) => {
      const [header = '', ...paths] = record.replace('\0\n', '\0').split('\0');
      const [id = '', seconds] = header.split(' ');
      return { id, at: Number(seconds) * 1000, paths: new Set(paths) };
    });
}

async function pathsChangedSince(ws: Workspace, { id, paths }: Commit): Promise<Set<string>> {
  // Unlike `diff`, `diff-index` never writes the project's index.
  const output = await git(ws, 'diff-index', '--name-only', '--no-renames', '--relative', '-z', id, '--');
  return output ? new Set(output.toString().split('\0')) : paths;
}

/** The hunks that a commit holds whole, where it holds something else than today's file. */
async function committedHunks(ws: Workspace, blob: string, item: TurnChange): Promise<string[]> {
  if ((await getHunks(ws, item.turn.turn, item.change)).length === 0) return [];
  let committed = await git(ws, 'cat-file', 'blob', blob);
  if (!committed) return [];
  // With `core.autocrlf`, git stores LF for a file that has CRLF on disk.
  if (!committed.includes('\r\n') && (await readEntry(ws, item.change.after)).includes('\r\n')) {
    committed = Buffer.from(committed.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  }
  const placed = await placeChange(ws, item, committed);
  return placed.filter(({ place }) => place.status === 'standing' && place.whole).map(({ hunk }) => hunk.id);
}
