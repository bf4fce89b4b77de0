// The part of a journal that takes back an operation's edits to the project's index. It goes entry by entry, not by a
// copy of the file, since any `git status` after the crash writes that file anew.
import { askGit, errnoOf, pathToBytes, runGitSync, splitPaths, UnturnError, type GitTarget } from '../base';
import { SUBMODULE_MODE } from '../store';
import type { GitPosition, StagedEntry } from './git-state';
import { copyBlobs, DELETED, emptyTreeOf, plumbing, stagesOf, type Item } from './plumbing';
import { readRawDiff } from './raw-diff';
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
export function rollBackIndex(git: GitTarget, swaps: IndexSwap[]): void {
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

/** What it takes to bring the index to a recorded staged state, but for the paths in `staying`. Its blobs are copied in. */
export async function swapsToStage(
  ws: Project,
  state: GitPosition,
  staged: StagedEntry[],
  staying: string[],
): Promise<IndexSwap[]> {
  const git = plumbing(ws);
  const edits = await editsBackTo(ws, await baseOf(git, state));
  const blobs = await copyBlobs(
    ws,
    git,
    staged.flatMap(({ mode, oid }) => (oid && mode !== SUBMODULE_MODE ? [oid] : [])),
  );
  for (const { path, mode, oid } of staged) {
    if (mode === DELETED) edits.set(path, undefined);
    else if (oid) edits.set(path, { mode, oid: blobs.get(oid) ?? oid });
  }
  for (const path of staying) edits.delete(path);
  const entries = readIndexEntries(git);
  return Array.from(edits, ([path, item]): IndexSwap => {
    const { stages = [], sparse = false } = entries.get(path) ?? {};
    return { path, sparse, expected: stages, result: stagesOf(item) };
  }).filter(({ expected, result }) => String(expected) !== String(result));
}

/** The commit that the state was recorded against; today's HEAD where that is gone, as after `rm -rf .git`. */
async function baseOf(git: GitTarget, { head }: GitPosition): Promise<string> {
  for (const name of head ? [head, 'HEAD'] : []) {
    const tree = await askGit(git, ['rev-parse', '-q', '--verify', `${name}^{tree}`]);
    if (tree) return tree.toString().trim();
  }
  return emptyTreeOf(git);
}

async function editsBackTo(ws: Project, tree: string): Promise<Map<string, Item | undefined>> {
  const changes = await readRawDiff(ws.repository, 'diff-index', ['--cached', '--ita-invisible-in-index', tree]);
  if (!changes) throw new UnturnError('failed', 'git-failed', "git cannot read the project's index, so nothing was written.");
  return new Map(changes.map(({ path, from }) => [path, from.mode === DELETED ? undefined : from]));
}
