// Rule 2: what arrives because HEAD went to another branch, or took in others' commits, is git's.
import { askGit } from '../base';
import { readPosition, type GitPosition } from './git-state';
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

/** The stretches between commits that git brought in, oldest first. */
function stretchesSince(seen: SeenGit, now: SeenGit, reflog: string[]): { from: string; to: string; reason: string }[] {
  if (!seen.head || !now.head) return [];
  const last = seen.reflog ? reflog.indexOf(seen.reflog) : -1;
  if (last < 0)
    return seen.branch === now.branch ? [] : [{ from: seen.head, to: now.head, reason: `switch to ${now.branch ?? 'a commit'}` }];
  const stretches: { from: string; to: string; reason: string }[] = [];
  let [from, running] = [seen.head, false];
  for (const line of reflog.slice(0, last).reverse()) {
    const [, to = '', reason = ''] = /^(\w+) \S+ (.*)$/.exec(line) ?? [];
    const brings = BRINGS_OTHERS_WORK.test(reason);
    if (brings) stretches.push({ from: (running && stretches.pop()?.from) || from, to, reason });
    [from, running] = [to, brings];
  }
  return stretches.filter(({ from, to }) => from !== to);
}

const fileOrLink = (side: Side): Side | undefined => (/^(100|120)/.test(side.mode) ? side : undefined);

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
  for (const { from, to, reason } of seen ? stretchesSince(seen, now, reflog) : []) {
    const changes = await readRawDiff(repository, 'diff-tree', ['-r', from, to]);
    if (!changes) arrivals.unknown = true;
    for (const change of changes ?? []) {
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
