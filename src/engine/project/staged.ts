import { askGit, runGit, type GitTarget } from '../base/git';
import { splitPaths } from '../base/paths';
import { readJournal, writeJournal } from '../model/journal';
import type { GitState } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { SUBMODULE_MODE } from '../store/trees';
import { isUncaptured, unknownIndex } from '../undo/staged-plan';
import { readIndexEntries, writeIndexEntries, type IndexSwap } from './index-entries';
import { copyBlobs, DELETED, emptyTreeOf, plumbing, stagesOf, type Item } from './plumbing';

/** Puts a recorded staged state back into the project's index, as part of the operation in the journal. */
export async function writeStaged(ws: Workspace, state: GitState, now: GitState | undefined): Promise<void> {
  if (!state.staged || !now?.staged) throw unknownIndex(state.staged ? 'just now' : 'then');
  const git = plumbing(ws);
  const edits = await editsBackTo(git, await baseOf(git, state));
  const blobs = await copyBlobs(
    ws,
    git,
    state.staged.flatMap(({ mode, oid }) => (oid && mode !== SUBMODULE_MODE ? [oid] : [])),
  );
  for (const { path, mode, oid } of state.staged) {
    if (mode === DELETED) edits.set(path, undefined);
    else if (oid) edits.set(path, { mode, oid: blobs.get(oid) ?? oid });
    // Its content was not captured, so it stays as it is.
    else edits.delete(path);
  }
  // An oops could not bring these back.
  for (const entry of now.staged) if (isUncaptured(entry) && !entry.conflict) edits.delete(entry.path);
  const entries = readIndexEntries(git);
  const index = Array.from(edits, ([path, item]): IndexSwap => {
    const { stages = [], sparse = false } = entries.get(path) ?? {};
    return { path, sparse, expected: stages, result: stagesOf(item) };
  }).filter(({ expected, result }) => String(expected) !== String(result));
  await writeJournal(ws, { ...readJournal(ws), index });
  writeIndexEntries(git, index, 'result');
}

/** The commit that the state was recorded against; today's HEAD where that is gone, as after `rm -rf .git`. */
async function baseOf(git: GitTarget, { head }: GitState): Promise<string> {
  for (const name of head ? [head, 'HEAD'] : []) {
    const tree = await askGit(git, ['rev-parse', '-q', '--verify', `${name}^{tree}`]);
    if (tree) return tree.toString().trim();
  }
  return emptyTreeOf(git);
}

async function editsBackTo(git: GitTarget, tree: string): Promise<Map<string, Item | undefined>> {
  const flags = ['--cached', '--raw', '-z', '--no-renames', '--no-abbrev', '--ita-invisible-in-index'];
  const fields = splitPaths(await runGit(git, ['diff-index', ...flags, tree, '--']));
  const edits = new Map<string, Item | undefined>();
  for (let at = 0; at < fields.length; at += 2) {
    const [mode = '', , oid = ''] = fields[at]!.slice(1).split(' ');
    edits.set(fields[at + 1]!, mode === DELETED ? undefined : { mode, oid });
  }
  return edits;
}
