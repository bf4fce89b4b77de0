// The part of a journal that takes back an operation's edits to the project's index. It goes entry by entry, not by a
// copy of the file, since any `git status` after the crash writes that file anew.
import { errnoOf } from '../base/errors';
import { runGitSync, type GitTarget } from '../base/git';
import { pathToBytes, splitPaths } from '../base/paths';
import { withoutHooks } from './git-target';
import type { Project } from './repository';

export interface IndexSwap {
  path: string;
  /** Each as `<mode> <oid> <stage>`. A path in conflict has several, and an absent one none. */
  expected: string[];
  result: string[];
  /** It lies outside a sparse checkout. */
  sparse: boolean;
}

type IndexEntries = Map<string, { stages: string[]; sparse: boolean }>;

export function readIndexEntries(git: GitTarget): IndexEntries {
  const entries: IndexEntries = new Map();
  for (const row of splitPaths(runGitSync(git, ['ls-files', '-s', '-t', '-z']))) {
    const [, tag, stage = '', path = ''] = /^(\S) ([^\t]+)\t(.*)$/s.exec(row) ?? [];
    entries.set(path, { stages: [...(entries.get(path)?.stages ?? []), stage], sparse: tag === 'S' });
  }
  return entries;
}

/** The input of `update-index -z --index-info` that gives each path these stages and no other. */
export function indexInfo(stages: Map<string, string[]>, idLength: number): Buffer {
  // Removing first also clears the stages of a conflict, and makes room where a file and a folder swap.
  const removals = Array.from(stages.keys(), (path) => `0 ${'0'.repeat(idLength)}\t${path}\0`);
  const additions = [...stages].flatMap(([path, rows]) => rows.map((row) => `${row}\t${path}\0`));
  return pathToBytes([...removals, ...additions].join(''));
}

/** Gives each path the stages of one side, all at once or not at all. Other entries keep their flags and timestamps. */
export function writeIndexEntries(git: GitTarget, swaps: IndexSwap[], side: 'expected' | 'result'): void {
  const [, oid] = swaps.flatMap(({ expected, result }) => [...expected, ...result])[0]?.split(' ') ?? [];
  if (!oid) return;
  const stages = new Map(swaps.map((swap) => [swap.path, swap[side]]));
  runGitSync(git, ['update-index', '-z', '--index-info'], indexInfo(stages, oid.length));
  // A new entry outside a sparse checkout would read as deleted.
  const hidden = swaps.filter((swap) => swap.sparse && swap[side].length > 0).map(({ path }) => `${path}\0`);
  if (hidden.length > 0) runGitSync(git, ['update-index', '--skip-worktree', '-z', '--stdin'], pathToBytes(hidden.join('')));
}

/** Safe to repeat. A path that someone staged after the crash stays as they left it. */
export function rollBackIndex(ws: Project, swaps: IndexSwap[]): void {
  const git = withoutHooks(ws.repository.git, ws.storeDir);
  let now: IndexEntries;
  try {
    now = readIndexEntries(git);
  } catch (error) {
    // With the repository deleted or broken since, there is no index to mend, and recording must go on.
    if (errnoOf(error) === 'git-failed') return;
    throw error;
  }
  const written = swaps.filter(({ path, result }) => String(now.get(path)?.stages ?? []) === String(result));
  writeIndexEntries(git, written, 'expected');
}
