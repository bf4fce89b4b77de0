// A repository's state as a flat map of items, each with a value that is only ever compared whole.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { GitFailure, ifThere, runGit, runGitSync, splitPaths, stampOf, textIfThere, type GitTarget } from '../base';
import { ownFileNames, readOwnFiles } from './own-files';
import { diffIndex } from './raw-diff';
import { worktreesOf } from './worktrees';

/**
 * The keys are `HEAD`, a ref's name, `stashes`, `index`, `progress`, `config <section>`, `worktree <folder>`,
 * `file <name>` (see `readOwnFiles`), `fetched` and `repository` (see `repositoryValue`).
 * A ref's value is an object id, or `ref: <name>`; the types below are the others', as JSON.
 */
export type GitItems = Record<string, string>;

/** Newest first. */
export type Stashes = { oid: string; at: string; message: string }[];

/** Where the index differs from the commit `base`. Each row is `<mode> <oid> <stage>`, and a path that is not in it has none. */
export interface IndexState {
  base?: string;
  staged: [path: string, rows: string[]][];
}

export type ConfigSection = [key: string, value: string][];

/** The files of a merge, rebase or the like that is under way, in base64. */
export type ProgressFiles = [name: string, bytes: string][];

/** A repository, or the vault's copy of one. */
export interface GitPlace {
  git: GitTarget;
  gitDir: string;
  commonDir: string;
}

/** What each part of a repository looked like on the disk when it was read. */
export interface GitStamps {
  parts: Record<string, string>;
  /** A ref is set by a rename, which changes the time of its folder. */
  refFolders: string[];
}

export const PROGRESS_NAMES = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD', 'rebase-merge', 'rebase-apply', 'sequencer'];
export const PROGRESS_EXTRAS = ['MERGE_MSG', 'MERGE_MODE', 'REBASE_HEAD'];
const OTHER_TOOLS_REFS = /^refs\/(stash$|(unturn|turnguard|turns|prefetch)\/)/;

export const isRef = (key: string): boolean => key.startsWith('refs/');
export const shortName = (ref: string): string => ref.replace(/^refs\/(heads|tags)\//, '');
export const targetOf = (value: string | undefined): string | undefined => /^ref: (.*)/.exec(value ?? '')?.[1];

export const stashesOf = (value: string | undefined): Stashes => JSON.parse(value ?? '[]') as Stashes;
export const indexStateOf = (value: string | undefined): IndexState => JSON.parse(value ?? '{"staged":[]}') as IndexState;
export const worktreeRootIn = (key: string): string | undefined => /^worktree (.*)$/s.exec(key)?.[1];

export function differingKeys(before: GitItems = {}, after: GitItems = {}): string[] {
  if (before === after) return [];
  return [
    ...Object.keys(before).filter((key) => before[key] !== after[key]),
    ...Object.keys(after).filter((key) => !(key in before)),
  ];
}

/** The commit that HEAD stands on, if there is one yet. */
export function commitOfHead(items: Partial<GitItems>): string | undefined {
  const branch = targetOf(items.HEAD);
  return branch ? items[branch] : items.HEAD;
}

function entriesBelow(root: string, name: string): { name: string; isFolder: boolean }[] {
  return (ifThere(() => readdirSync(join(root, name), { withFileTypes: true })) ?? []).flatMap((entry) => {
    const inner = { name: `${name}/${entry.name}`, isFolder: entry.isDirectory() };
    return inner.isFolder ? [inner, ...entriesBelow(root, inner.name)] : [inner];
  });
}

export const ASK_REFS = ['for-each-ref', '--format=%(refname) %(objectname) %(symref)'];

export function refsIn(output: Buffer): GitItems {
  const items: GitItems = {};
  for (const [, name = '', oid = '', target] of output.toString().matchAll(/^([^ ]+) (\w+) (.*)\n/gm))
    if (!OTHER_TOOLS_REFS.test(name)) items[name] = target ? `ref: ${target}` : oid;
  return items;
}

export function readHead({ git, gitDir }: GitPlace): string {
  const text = textIfThere(join(gitDir, 'HEAD'))?.trim();
  // With reftable, that file only keeps older versions of git away.
  return text && !text.endsWith('/.invalid') ? text : (readRefSync(git, 'HEAD') ?? '');
}

export const ASK_STASHES = ['log', '-g', '--ignore-missing', '--date=raw', '--format=%H %gd %gs', 'refs/stash', '--'];

export function stashesIn(output: Buffer): Stashes {
  const rows = output.toString().matchAll(/^(\w+) \S+@\{(\d+ \S+)\} ?(.*)$/gm);
  return Array.from(rows, ([, oid = '', at = '', message = '']) => ({ oid, at, message }));
}

async function readStashes({ git }: GitPlace): Promise<GitItems> {
  const stashes = stashesIn(await runGit(git, ASK_STASHES));
  return stashes.length ? { stashes: JSON.stringify(stashes) } : {};
}

export const askConfig = ({ commonDir }: GitPlace): string[] => ['config', '-z', '--list', '--file', join(commonDir, 'config')];

export function configIn(output: Buffer): GitItems {
  const sections = new Map<string, ConfigSection>();
  for (const [, key = '', value = 'true'] of output.toString().matchAll(/([^\n\0]+)(?:\n([^\0]*))?\0/g)) {
    const name = `config ${key.slice(0, key.lastIndexOf('.'))}`;
    sections.set(name, [...(sections.get(name) ?? []), [key, value]]);
  }
  const byKey = (rows: ConfigSection): ConfigSection => rows.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0));
  return Object.fromEntries(Array.from(sections, ([name, rows]) => [name, JSON.stringify(byKey(rows))]));
}

/** With reftable, git keeps these among its refs, and not as files. */
export function progressRefsOf({ commonDir }: GitPlace): string[] {
  return existsSync(join(commonDir, 'reftable')) ? ['CHERRY_PICK_HEAD', 'REVERT_HEAD', 'REBASE_HEAD'] : [];
}

async function readProgress(place: GitPlace): Promise<GitItems> {
  const { git, gitDir } = place;
  const asked = progressRefsOf(place);
  const answers = asked.length ? await runGit(git, ['cat-file', '--batch-check=%(objectname)'], `${asked.join('\n')}\n`) : '';
  const refs = String(answers)
    .split('\n')
    .flatMap((oid, at): ProgressFiles => (/^[0-9a-f]+$/.test(oid) ? [[asked[at]!, btoa(`${oid}\n`)]] : []));
  const there = (names: string[]): string[] => names.filter((name) => existsSync(join(gitDir, name)));
  if (!there(PROGRESS_NAMES).length && !refs.some(([name]) => PROGRESS_NAMES.includes(name))) return {};
  const names = there([...PROGRESS_NAMES, ...PROGRESS_EXTRAS]).flatMap((name) =>
    statSync(join(gitDir, name)).isFile()
      ? name
      : entriesBelow(gitDir, name).flatMap((entry) => (entry.isFolder ? [] : entry.name)),
  );
  const files: ProgressFiles = names.sort().map((name) => [name, readFileSync(join(gitDir, name), 'base64')]);
  return { progress: JSON.stringify([...files, ...refs]) };
}

async function readIndex({ git }: GitPlace, base: string | undefined): Promise<GitItems> {
  const staged = new Map<string, string[]>();
  const changes = base ? await diffIndex(git, base) : [];
  for (const { path, to, status } of changes)
    staged.set(path, status === 'D' || status === 'U' ? [] : [`${to.mode} ${to.oid} 0`]);
  if (!base || changes.some(({ status }) => status === 'U')) {
    for (const row of splitPaths(await runGit(git, ['ls-files', base ? '-u' : '-s', '-z']))) {
      const path = row.slice(row.indexOf('\t') + 1);
      staged.set(path, [...(staged.get(path) ?? []), row.slice(0, row.indexOf('\t'))]);
    }
  }
  return { index: JSON.stringify({ base, staged: [...staged] } satisfies IndexState) };
}

/** Each other worktree, with its HEAD. One whose folder is gone counts as removed. */
function readWorktrees(place: GitPlace): GitItems {
  const others = worktreesOf(place).filter(({ gitDir }) => gitDir !== place.gitDir);
  const headOf = (gitDir: string): string =>
    readHead({ ...place, gitDir, git: { ...place.git, args: [...place.git.args, `--git-dir=${gitDir}`] } });
  return Object.fromEntries(others.map(({ root, gitDir }) => [`worktree ${root}`, headOf(gitDir)]));
}

/** The tags that the last fetch brought, a line each. It only tells them from those that were made here. */
function readFetchedTags({ gitDir }: GitPlace): GitItems {
  const names = textIfThere(join(gitDir, 'FETCH_HEAD'))?.match(/(?<=\ttag ')\S+(?=' of )/g);
  return names ? { fetched: names.map((name) => `refs/tags/${name}`).join('\n') } : {};
}

interface Part {
  owns: RegExp;
  files(place: GitPlace, refFolders: string[]): string[];
  read(place: GitPlace): GitItems | Promise<GitItems>;
}

const reftables = ({ gitDir, commonDir }: GitPlace): string[] =>
  [gitDir, commonDir].map((dir) => join(dir, 'reftable', 'tables.list'));

/** Stamped too, so that a repack reaches the vault and a loss of objects is noticed. */
const OBJECT_FOLDERS = ['objects', 'objects/pack'];

const PARTS: Record<string, Part> = {
  head: {
    owns: /^HEAD$/,
    files: (place) => [join(place.gitDir, 'HEAD'), ...reftables(place)],
    read: (place) => ({ HEAD: readHead(place) }),
  },
  refs: {
    owns: /^refs\//,
    files: (place, folders) => [
      ...['packed-refs', ...OBJECT_FOLDERS, ...folders].map((name) => join(place.commonDir, name)),
      ...reftables(place),
    ],
    read: async ({ git }) => refsIn(await runGit(git, ASK_REFS)),
  },
  stashes: {
    owns: /^stashes$/,
    files: (place) => [join(place.commonDir, 'logs', 'refs', 'stash'), ...reftables(place)],
    read: readStashes,
  },
  config: {
    owns: /^config /,
    files: ({ commonDir }) => [join(commonDir, 'config')],
    read: async (place) => configIn(await runGit(place.git, askConfig(place))),
  },
  progress: {
    owns: /^progress$/,
    files: (place) => [...['', 'rebase-merge', 'rebase-apply'].map((name) => join(place.gitDir, name)), ...reftables(place)],
    read: readProgress,
  },
  worktrees: {
    owns: /^worktree /,
    files: (place) => worktreesOf(place).flatMap(({ gitDir }) => [join(gitDir, 'HEAD'), join(gitDir, 'gitdir')]),
    read: readWorktrees,
  },
  files: {
    owns: /^file /,
    files: ({ commonDir }) => ownFileNames(commonDir).map((name) => join(commonDir, name)),
    read: ({ commonDir }) => readOwnFiles(commonDir),
  },
  fetched: { owns: /^fetched$/, files: ({ gitDir }) => [join(gitDir, 'FETCH_HEAD')], read: readFetchedTags },
};

export function stampsOf(place: GitPlace, refFolders: string[]): GitStamps {
  const parts = Object.entries(PARTS).map(([name, { files }]) => [name, stampOf(...files(place, refFolders))]);
  return {
    parts: {
      ...Object.fromEntries(parts),
      index: stampOf(join(place.gitDir, 'index'), ...OBJECT_FOLDERS.map((name) => join(place.commonDir, name))),
    },
    refFolders,
  };
}

/** It starts no process. */
export function hasMovedSince(place: GitPlace, stamps: GitStamps): boolean {
  return JSON.stringify(stampsOf(place, stamps.refFolders)) !== JSON.stringify(stamps);
}

/** Reads only the parts whose stamps differ from those in `known`. Throws where git cannot read the repository. */
export async function readItems(
  place: GitPlace,
  known?: { items: GitItems; stamps: GitStamps },
): Promise<{ items: GitItems; stamps: GitStamps }> {
  const folders = entriesBelow(place.commonDir, 'refs').flatMap(({ name, isFolder }) => (isFolder ? name : []));
  const stamps = stampsOf(place, ['refs', ...folders]);
  const isAsKnown = (name: string): boolean => stamps.parts[name] === known?.stamps.parts[name];
  const knownKeys = Object.keys(known?.items ?? {});
  const parts = Object.entries(PARTS).map(async ([name, { owns, read }]) =>
    isAsKnown(name)
      ? Object.fromEntries(knownKeys.filter((key) => owns.test(key)).map((key) => [key, known?.items[key]]))
      : read(place),
  );
  const items = Object.assign({}, ...(await Promise.all(parts))) as GitItems;
  const base = commitOfHead(items);
  const index = isAsKnown('index') && known?.items.index && base === commitOfHead(known.items) && { index: known.items.index };
  return { items: Object.assign(items, index || (await readIndex(place, base))), stamps };
}

/** A ref's own value, or nothing where there is no such ref. */
function readRefSync(git: GitTarget, name: string): string | undefined {
  const ask = (...args: string[]): string | undefined => {
    try {
      return runGitSync(git, args).toString().trim();
    } catch (error) {
      if (error instanceof GitFailure && error.exitCode === 1) return undefined;
      throw error;
    }
  };
  const target = ask('symbolic-ref', '-q', name);
  return target ? `ref: ${target}` : ask('rev-parse', '-q', '--verify', name);
}
