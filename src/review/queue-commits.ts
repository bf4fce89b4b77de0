import {
  committedFile,
  gitStateAt,
  keepLayers,
  linesHeldBy,
  pathsChangedSince,
  recentCommits,
  ReviewQueue,
  type Commit,
  type Layer,
  type LayerSubsets,
  type Turn,
} from '../engine';

/** What the person commits counts as kept. What an agent commits during its turn does not: nobody has looked at it. */
export async function keepCommitted(queue: ReviewQueue): Promise<void> {
  const { ws, files } = queue;
  if (files.size === 0) return;
  const commits = await recentCommits(ws);
  const holds = ({ paths, at }: Commit, path: string, { startedAt }: Turn): boolean => paths.has(path) && at + 1000 > startedAt;
  if (![...files].some(([path, { layers }]) => commits.some((commit) => holds(commit, path, layers[0]!.turn)))) return;
  const ageOf = async (turn: number, at: 'before' | 'after'): Promise<number> => {
    const head = (await gitStateAt(ws, { turn, at }))?.head;
    return head === undefined ? commits.length : commits.findIndex(({ id }) => id === head);
  };

  const persons = new Set(commits);
  const starts = new Map<number, number>();
  for (const { turn, source, state } of queue.turns) {
    const before = await ageOf(turn, 'before');
    // After an amend or a rebase the turn's commit is no longer among them, and any may hold its work.
    starts.set(turn, before === -1 ? commits.length : before);
    if (source === 'detected' || source === 'git' || before === -1) continue;
    const after = state === 'open' ? 0 : await ageOf(turn, 'after');
    if (after !== -1) for (const commit of commits.slice(after, before)) persons.delete(commit);
  }

  const kept: LayerSubsets = new Map();
  const differing = new Map<Commit, Set<string>>();
  for (const [path, { layers }] of files) {
    const canHold = (commit: Commit, age: number, { turn }: Layer): boolean =>
      persons.has(commit) && holds(commit, path, turn) && age < (starts.get(turn.turn) ?? Infinity);
    const age = commits.findIndex((commit, index) => layers.some((layer) => canHold(commit, index, layer)));
    const commit = commits[age];
    if (!commit) continue;
    const held = layers.filter((layer) => canHold(commit, age, layer));
    if (!differing.has(commit)) differing.set(commit, await pathsChangedSince(ws, commit));
    if (!differing.get(commit)?.has(path)) for (const layer of held) kept.set(layer, true);
    else for (const [layer, lines] of await committedLines(queue, commit, path, held)) kept.set(layer, lines);
  }
  if (kept.size > 0) await keepLayers(ws, kept);
}

/** Where a commit holds something else than today's file. */
async function committedLines(queue: ReviewQueue, commit: Commit, path: string, layers: Layer[]): Promise<LayerSubsets> {
  const now = (await queue.reviewOf(path))?.text?.now;
  let committed = now && (await committedFile(queue.ws, commit, path));
  if (!committed) return new Map();
  // With `core.autocrlf`, git stores LF for a file that has CRLF on disk.
  if (!committed.includes('\r\n') && now?.includes('\r\n'))
    committed = Buffer.from(committed.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  return linesHeldBy(queue, path, committed, layers);
}
