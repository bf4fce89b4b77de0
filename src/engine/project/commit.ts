// Commits some changes on top of HEAD, and leaves the files and whatever else is staged as they are.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestorsOf, refusalError, runGit, type GitTarget } from '../base';
import { gitModeOf, LINK_MODE, SUBMODULE_MODE, type BlobEntry } from '../store';
import { merge } from '../text';
import { PROGRESS_NAMES } from './git-items';
import {
  buildTree,
  editIndex,
  gitLine,
  listIndex,
  listTree,
  ordinaryGit,
  plumbing,
  type Item,
  type SharedChange,
} from './plumbing';
import type { Project } from './repository';

type Edits = Map<string, Item | undefined>;

/** A change with the project's own blobs, as `git add` would have made them. */
interface Converted extends Pick<SharedChange, 'path' | 'from'> {
  before?: Item;
  after?: Item;
}

const IDENTITY = /^GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL|DATE)$/;

/** With no `commit`, there are `conflicts` or HEAD holds it all. `nested` are the paths in other repositories, which are left out. */
export async function commitChanges(
  ws: Project,
  all: SharedChange[],
  words: { message: (paths: string[]) => string; reflog: string },
): Promise<{ commit?: string; conflicts: string[]; nested: string[] }> {
  const [git, project] = [plumbing(ws), await ordinaryGit(ws)];
  if (
    PROGRESS_NAMES.some((name) => existsSync(join(ws.repository.gitDir, name))) ||
    (await project.raw('ls-files', '--unmerged'))
  )
    throw refusalError('conflict', 'A merge, rebase or cherry-pick is under way.', 'Finish or abort it first.');
  const head = await project.raw('rev-parse', '--quiet', '--verify', 'HEAD');
  const [committed, staged] = [head ? await listTree(git, head) : new Map<string, Item>(), await listIndex(git)];
  const isNested = (path: string): boolean =>
    ancestorsOf(path).some((folder) => staged.get(folder)?.mode === SUBMODULE_MODE || existsSync(join(ws.root, folder, '.git')));
  const own = new Set(all.filter(({ path, from }) => !isNested(path) && !isNested(from ?? path)));
  const nested = all.filter((change) => !own.has(change)).map(({ path }) => path);
  const changes = await convert(ws, git, [...own]);
  const { edits, conflicts } = await mergeInto(git, committed, changes);
  if (conflicts.length > 0 || edits.size === 0) return { conflicts, nested };

  const signing = (await project.raw('config', '--type=bool', '--default=false', 'commit.gpgsign')) === 'true' ? ['-S'] : [];
  const identity = Object.fromEntries(Object.entries(ws.env).filter(([name]) => IDENTITY.test(name)));
  const args = ['commit-tree', ...signing, ...(head ? ['-p', head] : []), await buildTree(ws, git, head, edits)];
  const commit = await gitLine(
    { ...git, env: { ...git.env, ...identity } },
    args,
    `${words.message([...edits.keys()]).trim()}\n`,
  );

  // Where the index conflicts, the person has staged later work on the same lines, and that stays.
  const inIndex = (await mergeInto(git, staged, changes)).edits;
  await editIndex(git, inIndex);
  try {
    await runGit(git, ['update-ref', '-m', words.reflog, 'HEAD', commit, head]);
  } catch (error) {
    await editIndex(git, new Map(Array.from(inIndex.keys(), (path) => [path, staged.get(path)])));
    throw error;
  }
  return { commit, conflicts, nested };
}

/** Applies the project's line-ending rules and filters. */
async function convert(ws: Project, git: GitTarget, changes: SharedChange[]): Promise<Converted[]> {
  const lenient = { ...git, args: [...git.args, '-c', 'core.safecrlf=false'] };
  const itemOf = async (path: string, entry: BlobEntry | undefined): Promise<Item | undefined> => {
    if (!entry) return undefined;
    const rules = entry.kind === 'link' ? '--no-filters' : `--path=${path}`;
    const oid = await gitLine(lenient, ['hash-object', '-w', '--stdin', rules], await ws.objects.read(entry.oid));
    return { mode: gitModeOf(entry), oid };
  };
  const converted: Converted[] = [];
  for (const { path, from, ...ends } of changes) {
    const [before, after] = await Promise.all([itemOf(from ?? path, ends.before), itemOf(path, ends.after)]);
    converted.push({ path, from, before, after });
  }
  return converted;
}

async function mergeInto(
  git: GitTarget,
  files: Map<string, Item>,
  changes: Converted[],
): Promise<{ edits: Edits; conflicts: string[] }> {
  const edits: Edits = new Map();
  const conflicts: string[] = [];
  for (const { path, from, before, after } of changes) {
    const source = from !== undefined && files.has(from) ? from : path;
    const current = files.get(source);
    const merged = source !== path && files.has(path) ? 'conflict' : await mergeItem(git, path, before, current, after);
    if (merged === 'conflict') conflicts.push(path);
    else if (source !== path) edits.set(source, undefined).set(path, merged);
    else if (merged?.oid !== current?.oid || merged?.mode !== current?.mode) edits.set(path, merged);
  }
  return { edits, conflicts };
}

async function mergeItem(
  git: GitTarget,
  path: string,
  base?: Item,
  ours?: Item,
  theirs?: Item,
): Promise<Item | undefined | 'conflict'> {
  // Where the disk has no executable bit, git's mode is the true one; only a change of it is the turn's.
  const mode = (ours && base?.mode === theirs?.mode ? ours : theirs)?.mode ?? '';
  if (ours?.oid === base?.oid || ours?.oid === theirs?.oid) return theirs && { mode, oid: theirs.oid };
  if (!base || !ours || !theirs || [base, ours, theirs].some((item) => [LINK_MODE, SUBMODULE_MODE].includes(item.mode)))
    return 'conflict';
  const read = (item: Item): Promise<Buffer> => runGit(git, ['cat-file', 'blob', item.oid]);
  const merged = merge({ path, base: await read(base), ours: await read(ours), theirs: await read(theirs) });
  if (merged.kind === 'conflict') return 'conflict';
  return { mode, oid: await gitLine(git, ['hash-object', '-w', '--no-filters', '--stdin'], merged.bytes) };
}
