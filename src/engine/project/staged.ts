import { UnturnError } from '../base/errors';
import { askGit, type GitTarget } from '../base/git';
import { SUBMODULE_MODE } from '../store/trees';
import type { GitPosition, StagedEntry } from './git-state';
import { readIndexEntries, type IndexSwap } from './index-entries';
import { copyBlobs, DELETED, emptyTreeOf, plumbing, stagesOf, type Item } from './plumbing';
import { readRawDiff } from './raw-diff';
import type { Project } from './repository';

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
