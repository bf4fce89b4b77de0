// Questions about commits and other objects, which may by now be in the vault alone; and bringing them back from it.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { askGit, errnoOf, namesIn, runGit, spawnGit, splitPaths, type GitTarget } from '../base';
import { SUBMODULE_MODE } from '../store';
import { indexStateOf, stashesOf, targetOf, type GitItems, type GitPlace, type ProgressFiles } from './git-items';
import { projectGit, withoutHooks } from './git-target';
import { readIndexEntries, type IndexSwap } from './index-entries';
import { gitLine, listTree, stagesOf } from './plumbing';
import { Repository, type Project } from './repository';
import { newObjectFolder, objectFolders, outermostGitDir } from './vault';

const MISSING_IS_PROMISED = '--missing=allow-promisor';
/** For how long a hook waits for the copy of what no remote has. */
const LOCAL_WORK_MS = 2000;

const alternates = (folders: string[]): string =>
  folders.map((folder) => (/[:;"]/.test(folder.slice(2)) ? JSON.stringify(folder) : folder)).join(delimiter);

/** git on that repository, able to read the vault's objects too. */
export function withVault(ws: Project, place: GitPlace): GitTarget {
  const folders = objectFolders(ws, relative(outermostGitDir(place), place.commonDir));
  return {
    args: place.git.args,
    env: { ...place.git.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates(folders), GIT_NO_REPLACE_OBJECTS: '1' },
  };
}

/** A repository to ask or to write. None of its hooks runs. */
export function placeOf(ws: Project, { git, gitDir, commonDir }: Repository): GitPlace {
  return { git: withoutHooks(git, ws.storeDir), gitDir, commonDir };
}

/** The same for a git folder that no work tree leads to, such as the vault's mirror. */
export function placeAt(ws: Project, gitDir: string): GitPlace {
  const { args, env } = withoutHooks(projectGit(gitDir, ws.env), ws.storeDir);
  return { gitDir, commonDir: gitDir, git: { args: [...args, `--git-dir=${gitDir}`], env } };
}

async function succeeds(run: Promise<unknown>): Promise<boolean> {
  try {
    return await run.then(() => true);
  } catch (error) {
    if (errnoOf(error) === 'git-failed') return false;
    throw error;
  }
}

const lines = (words: string[]): string => words.map((word) => `${word}\n`).join('');

/** Whether git has these objects and all that they lead to. What its refs reach is taken to be there. */
export async function hasObjects(git: GitTarget, oids: string[]): Promise<boolean> {
  if (!oids.length) return true;
  const args = ['rev-list', '--objects', '--quiet', MISSING_IS_PROMISED, '--stdin', '--not', '--all'];
  const found = (await runGit(git, ['cat-file', '--batch-check'], lines(oids))).toString();
  return !/ missing$/m.test(found) && succeeds(runGit(git, args, lines(oids)));
}

/** Packs into the repository whatever of these it has dropped. It only adds objects. */
export async function bringBackObjects(ws: Project, place: GitPlace, oids: string[]): Promise<void> {
  if (await hasObjects(place.git, oids)) return;
  const git = withVault(ws, place);
  const known = (await gitLine(git, ['rev-parse', '--all'])).split('\n').filter(Boolean);
  const packs = join(place.commonDir, 'objects', 'pack');
  mkdirSync(packs, { recursive: true });
  const input = lines([...oids, ...known.map((oid) => `^${oid}`)]);
  const flags = ['--revs', '--no-sparse', '--non-empty', '-q', MISSING_IS_PROMISED];
  const name = await gitLine(git, ['pack-objects', ...flags, join(packs, 'pack')], input);
  // In a partial clone, this says that what the pack lacks is on the remote.
  if (name && namesIn(packs).some((file) => file.endsWith('.promisor'))) writeFileSync(join(packs, `pack-${name}.promisor`), '');
}

/** Where objects cannot be linked: copies to the vault those that no remote-tracking ref reaches, if that is quick. */
export async function copyLocalWork(ws: Project, place: GitPlace, items: GitItems): Promise<void> {
  const remote = Object.entries(items).filter(([key, value]) => key.startsWith('refs/remotes/') && !targetOf(value));
  const objects = newObjectFolder(ws, place);
  // git writes its temporary files into its object folder, which must not be the project's.
  const env = {
    ...place.git.env,
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates([join(place.commonDir, 'objects')]),
  };
  const wanted = Object.entries(items).flatMap(([key, value]) =>
    key.startsWith('refs/remotes/') ? [] : objectsNamedBy(key, value),
  );
  const child = spawnGit({ ...place.git, env }, [
    'pack-objects',
    '--revs',
    '--non-empty',
    '-q',
    MISSING_IS_PROMISED,
    join(objects, 'pack', 'pack'),
  ]);
  child.stdout.resume();
  child.stderr.resume();
  const timer = setTimeout(() => child.kill(), LOCAL_WORK_MS);
  child.stdin.end(lines([...wanted, ...remote.map(([, oid]) => `^${oid}`)]));
  // A copy that fails or is cut short is made up for by the whole one that follows, and a plan checks what is there.
  await once(child, 'exit').finally(() => clearTimeout(timer));
}

export function objectsNamedBy(key: string, value: string | undefined): string[] {
  if (!value) return [];
  if (key === 'stashes') return stashesOf(value).map(({ oid }) => oid);
  if (key === 'index') {
    const { base, staged } = indexStateOf(value);
    const rows = staged.flatMap(([, rows]) => rows).filter((row) => !row.startsWith(SUBMODULE_MODE));
    return [...(base ? [base] : []), ...rows.map((row) => row.split(' ')[1] as string)];
  }
  if (key === 'progress') {
    const heads = (JSON.parse(value) as ProgressFiles).filter(([name]) => /(_HEAD|\/orig-head|\/onto)$/.test(name));
    return heads.flatMap(
      ([, bytes]) =>
        Buffer.from(bytes, 'base64')
          .toString()
          .match(/^[0-9a-f]{40,64}/gm) ?? [],
    );
  }
  return /^[0-9a-f]{40,64}$/.test(value) ? [value] : [];
}

/** How many commits `tips` reach that `others` do not; `undefined` where git cannot say. */
export async function countCommits(git: GitTarget, tips: string[], others: string[]): Promise<number | undefined> {
  const counting = gitLine(git, ['rev-list', '--count', '--stdin'], lines([...tips, ...others.map((oid) => `^${oid}`)]));
  return (await succeeds(counting)) ? Number(await counting) : undefined;
}

/** The remote-tracking branches that hold any of the commits from `from` to `to`. */
export async function pushedTo(git: GitTarget, from: string | undefined, to: string): Promise<string[]> {
  const oldest = (await askGit(git, ['rev-list', '--first-parent', to, ...(from ? [`^${from}`] : []), '--']))
    ?.toString()
    .trim()
    .split('\n')
    .at(-1);
  const names = oldest && (await askGit(git, ['for-each-ref', '--format=%(refname)', '--contains', oldest, 'refs/remotes']));
  const pushed: string[] = [];
  for (const name of names ? names.toString().split('\n').filter(Boolean) : []) {
    // Commits that were pulled are on a remote too, but nobody here put them there.
    if ((await askGit(git, ['log', '-g', '--format=%gs', name, '--']))?.includes('update by push'))
      pushed.push(name.slice('refs/remotes/'.length));
  }
  return pushed;
}

/** Why the ref was set to that commit, in the words of its log, such as `commit (amend)`. */
export async function reasonFor(git: GitTarget, ref: string, oid: string): Promise<string> {
  const log = (await askGit(git, ['log', '-g', '-50', '--format=%H %gs', ref, '--']))?.toString() ?? '';
  return new RegExp(`^${oid} ([^:\\n]*)`, 'm').exec(log)?.[1] ?? '';
}

/** The paths in which two commits differ; `undefined` where git cannot say. */
export async function pathsBetween(
  git: GitTarget,
  from: string | undefined,
  to: string | undefined,
): Promise<string[] | undefined> {
  const output = from && to ? await askGit(git, ['diff-tree', '-r', '-z', '--name-only', from, to, '--']) : undefined;
  return output && splitPaths(output);
}

/** Each path of the index in that state, with its rows. */
async function indexRows(git: GitTarget, value: string | undefined): Promise<Map<string, string[]>> {
  const { base, staged } = indexStateOf(value);
  const committed = base ? await listTree(git, base) : [];
  return new Map([...Array.from(committed, ([path, item]): [string, string[]] => [path, stagesOf(item)]), ...staged]);
}

/** What takes the index from one state to another. Entries that are the same in both are left alone. */
export async function swapsBetween(git: GitTarget, from: string | undefined, to: string | undefined): Promise<IndexSwap[]> {
  const [old, wanted, entries] = [await indexRows(git, from), await indexRows(git, to), readIndexEntries(git)];
  return [...new Set([...old.keys(), ...wanted.keys()])]
    .filter((path) => String(old.get(path) ?? []) !== String(wanted.get(path) ?? []))
    .map((path) => ({
      path,
      expected: entries.get(path)?.stages ?? [],
      result: wanted.get(path) ?? [],
      sparse: entries.get(path)?.sparse ?? false,
    }));
}
