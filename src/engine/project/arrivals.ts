// What arrives because HEAD went to another branch, or took in others' commits, is git's.
import { askGit, askGitFor } from '../base';
import { BatchReader } from '../store';
import { merge } from '../text/merge';
import { readPosition, type GitPosition } from './git-state';
import { MOST_BLOB_BYTES } from './plumbing';
import { readRawDiff, type Side } from './raw-diff';
import type { Repository } from './repository';

/** What moves of HEAD did to the files. */
export interface Arrivals {
  /** Such as `checkout: moving from main to topic`. */
  reason: string;
  /** For each path, oldest first. */
  paths: Map<string, { from?: Side; to?: Side }[]>;
  /** git could not say which paths, so any change may be its. */
  unknown?: true;
}

// A commit changes no file; a reset, a revert and a cherry-pick are work like any other.
const BRINGS_OTHERS_WORK = /^(checkout: moving|pull\b|merge\b|rebase\b|commit \(merge\)|clone:)/;
const STARTS_REBASE = /^(rebase|pull)\b.*(\(start\)|: checkout )/;
const REFLOG_LINES = 500;

async function readReflog(repository: Repository): Promise<string[]> {
  const output = await askGit(repository.git, [
    'log',
    '-g',
    `-${REFLOG_LINES}`,
    '--date=unix',
    '--format=%H %gd %gs',
    'HEAD',
    '--',
  ]);
  return output?.toString().split('\n').filter(Boolean) ?? [];
}

interface Stretch {
  from: string;
  to: string;
  reason: string;
  /** The commits that a merge or rebase combined on the way. */
  joined: [ours: string, theirs: string][];
}

/** The stretches between commits that git brought in, oldest first. */
function stretchesSince(seen: SeenGit, now: SeenGit, reflog: string[]): Stretch[] {
  if (!seen.head || !now.head || seen.head === now.head) return [];
  const last = seen.reflog ? reflog.indexOf(seen.reflog) : -1;
  if (last < 0)
    return seen.branch === now.branch
      ? []
      : [{ from: seen.head, to: now.head, reason: `switch to ${now.branch ?? 'a commit'}`, joined: [] }];
  const stretches: Stretch[] = [];
  let [from, running] = [seen.head, false];
  for (const line of reflog.slice(0, last).reverse()) {
    const [, to = '', reason = ''] = /^(\w+) \S+ (.*)$/.exec(line) ?? [];
    const brings = BRINGS_OTHERS_WORK.test(reason);
    const earlier = brings && running ? stretches.pop() : undefined;
    const theirs =
      reason.startsWith('commit (merge)') || reason.includes(': Merge made by') ? `${to}^2` : STARTS_REBASE.test(reason) && to;
    const joined: Stretch['joined'] = [...(earlier?.joined ?? []), ...(theirs ? [[from, theirs] as [string, string]] : [])];
    if (brings) stretches.push({ from: earlier?.from ?? from, to, reason, joined });
    [from, running] = [to, brings];
  }
  return stretches.filter(({ from, to }) => from !== to);
}

const fileOrLink = (side: Side): Side | undefined => (/^(100|120)/.test(side.mode) ? side : undefined);

/** git had no answer for these, so what they hold now is the choice of whoever ran it. */
async function pathsInConflict(repository: Repository, ours: string, theirs: string): Promise<string[]> {
  const base = await askGitFor(repository.git, ['merge-base', ours, theirs]);
  const [own, other] = await Promise.all(
    [ours, theirs].map(async (side) => (base && readRawDiff(repository, 'diff-tree', ['-r', base, side])) || []),
  );
  const theirSides = new Map(other?.map(({ path, to }) => [path, to]));
  const blobs = new BatchReader(repository.git, MOST_BLOB_BYTES);
  const paths: string[] = [];
  try {
    for (const { path, from, to } of own ?? []) {
      const their = theirSides.get(path);
      if (!their || their.oid === to.oid) continue;
      const [base, ours, theirs] = await Promise.all([from, to, their].map(({ oid }) => blobs.read(oid)));
      if (!base || !ours || !theirs || merge({ path, base, ours, theirs }).kind !== 'clean') paths.push(path);
    }
  } finally {
    await blobs.close();
  }
  return paths;
}

/** Where HEAD is now, and what came with it since it was last seen. */
export async function followHead(
  repository: Repository,
  seen: SeenGit | undefined,
  stamp: string,
): Promise<{ seen: SeenGit; arrivals?: Arrivals }> {
  if (seen?.stamp === stamp && !seen.unknown) return { seen };
  if (!repository.exists()) return { seen: { stamp } };
  const [position, reflog] = await Promise.all([readPosition(repository), readReflog(repository)]);
  const now: SeenGit = { ...position, stamp, reflog: reflog[0] };
  const arrivals: Arrivals = { reason: '', paths: new Map() };
  for (const { from, to, reason, joined } of seen ? stretchesSince(seen, now, reflog) : []) {
    const changes = await readRawDiff(repository, 'diff-tree', ['-r', from, to]);
    if (!changes) arrivals.unknown = true;
    const resolved = (await Promise.all(joined.map((sides) => pathsInConflict(repository, ...sides)))).flat();
    for (const change of (changes ?? []).filter(({ path }) => !resolved.includes(path))) {
      const step = { from: fileOrLink(change.from), to: fileOrLink(change.to) };
      arrivals.paths.set(change.path, [...(arrivals.paths.get(change.path) ?? []), step]);
    }
    arrivals.reason = reason;
  }
  return { seen: now, arrivals: arrivals.paths.size || arrivals.unknown ? arrivals : undefined };
}

export interface SeenGit extends GitPosition {
  /** Changes whenever HEAD may have moved. */
  stamp: string;
  /** The newest line of HEAD's reflog. */
  reflog?: string;
}
