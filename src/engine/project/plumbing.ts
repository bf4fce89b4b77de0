// The project's own repository, for the few commands that say they write to it.
import { rmSync } from 'node:fs';
import type { SimpleGit } from 'simple-git';
import { MB, pathToBytes, refusalError, runGit, splitPaths, tempPath, type GitTarget } from '../base';
import type { BlobEntry, Oid } from '../store';
import { withoutHooks } from './git-target';
import { indexInfo } from './index-entries';
import type { Project } from './repository';

export const DELETED = '000000';

/** An index entry, with the project's own object id. */
export interface Item {
  mode: string;
  oid: string;
}

/** A blob of the project's is read whole, so a larger one counts as unknown. */
export const MOST_BLOB_BYTES = 50 * MB;
const BATCH_BYTES = 32 * MB;
const GIT_SETTINGS = [
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_SYSTEM',
  'GIT_CONFIG_NOSYSTEM',
  'GIT_EXEC_PATH',
  'GIT_CEILING_DIRECTORIES',
];
const HOMES = ['HOME', 'XDG_CONFIG_HOME', 'HOMEDRIVE', 'HOMEPATH', 'USERPROFILE'];
const PASSED_ON = [...GIT_SETTINGS, ...HOMES, 'PATH', 'SYSTEMROOT', 'LC_ALL'];

/** For ordinary calls. Loaded on first use, so that `list`, `undo` and hooks never pay for it. */
export async function ordinaryGit(ws: Project, baseDir = ws.root): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  const env = Object.entries(ws.repository.git.env).filter(([name]) => PASSED_ON.includes(name.toUpperCase()));
  // Whatever the person's settings say, a local clone works and nothing reaches the network.
  const local = { ...Object.fromEntries(env), GIT_ALLOW_PROTOCOL: 'file' };
  return simpleGit({ baseDir, trimmed: true, allowEnvironment: Object.keys(local) }).env(local);
}

export function requireRepository({ repository, root }: Project): void {
  if (!repository.exists()) throw refusalError('bad-input', `${root} has no git repository.`, 'Make one with `git init`.');
}

/** For plumbing that takes or gives raw bytes. No hook of the project runs. */
export function plumbing(ws: Project): GitTarget {
  requireRepository(ws);
  return withoutHooks(ws.repository.git, ws.storeDir);
}

export async function gitLine(git: GitTarget, args: string[], input?: string | Buffer | Buffer[]): Promise<string> {
  return (await runGit(git, args, input)).toString().trim();
}

/** A commit's files, by path. */
export async function listTree(git: GitTarget, commit: string): Promise<Map<string, Item>> {
  return itemsIn(await runGit(git, ['ls-tree', '-r', '-z', '--full-tree', commit]), /^(\d+) \w+ (\w+)\t(.*)$/s);
}

/** The index, without paths that are in conflict. */
export async function listIndex(git: GitTarget): Promise<Map<string, Item>> {
  return itemsIn(await runGit(git, ['ls-files', '-s', '-z']), /^(\d+) (\w+) 0\t(.*)$/s);
}

function itemsIn(output: Buffer, row: RegExp): Map<string, Item> {
  const items = new Map<string, Item>();
  for (const text of splitPaths(output)) {
    const [, mode, oid, path] = row.exec(text) ?? [];
    if (mode && oid && path) items.set(path, { mode, oid });
  }
  return items;
}

/** Sets and removes entries, all at once or not at all. Entries that it does not name keep their flags and timestamps. */
export async function editIndex(git: GitTarget, edits: Map<string, Item | undefined>): Promise<void> {
  if (edits.size === 0) return;
  const stages = new Map(Array.from(edits, ([path, item]) => [path, stagesOf(item)]));
  await runGit(git, ['update-index', '-z', '--index-info'], indexInfo(stages, (await emptyTreeOf(git)).length));
}

export function stagesOf(item: Item | undefined): string[] {
  return item ? [`${item.mode} ${item.oid} 0`] : [];
}

/** Writes the tree that is `base` with these edits. The project's own index is not used. */
export async function buildTree(
  ws: Project,
  git: GitTarget,
  base: string | undefined,
  edits: Map<string, Item | undefined>,
): Promise<string> {
  const index = tempPath(ws.storeDir);
  const args = [...git.args, '-c', 'core.splitIndex=false', '-c', 'core.sparseCheckout=false'];
  const aside = { args, env: { ...git.env, GIT_INDEX_FILE: index } };
  try {
    if (base) await runGit(aside, ['read-tree', base]);
    await editIndex(aside, edits);
    // A partial clone need not have the blobs that stay as they were.
    return await gitLine(aside, ['write-tree', '--missing-ok']);
  } finally {
    rmSync(index, { force: true });
  }
}

export function emptyTreeOf(git: GitTarget): Promise<string> {
  return gitLine(git, ['hash-object', '-t', 'tree', '--stdin']);
}

/** Copies blobs from the store as they are, and gives their ids there: the project may use another hash. */
export async function copyBlobs(ws: Project, git: GitTarget, oids: Oid[]): Promise<Map<Oid, string>> {
  const copied = new Map<Oid, string>();
  const waiting = [...new Set(oids)];
  while (waiting.length > 0) {
    const [batch, input]: [Oid[], Buffer[]] = [[], []];
    for (let size = 0; size < BATCH_BYTES && waiting.length > 0;) {
      const mark = batch.push(waiting.pop()!);
      const bytes = await ws.objects.read(batch.at(-1)!);
      input.push(Buffer.from(`blob\nmark :${mark}\ndata ${bytes.length}\n`), bytes, Buffer.from(`\nget-mark :${mark}\n`));
      size += bytes.length;
    }
    (await gitLine(git, ['fast-import', '--quiet'], input)).split('\n').forEach((id, index) => copied.set(batch[index]!, id));
  }
  return copied;
}

/** A change as git can hold it: a file or a link at one end at least. */
export interface SharedChange {
  path: string;
  from?: string;
  before?: BlobEntry;
  after?: BlobEntry;
}

/** The paths that git stores through a filter, such as LFS or git-crypt: their blobs are not what is on disk. */
export async function filteredPaths(git: GitTarget, paths: string[]): Promise<Set<string>> {
  const input = pathToBytes(paths.map((path) => `${path}\0`).join(''));
  const fields = splitPaths(await runGit(git, ['check-attr', '-z', '--stdin', 'filter'], input));
  return new Set(fields.filter((_, at) => at % 3 === 0 && !['unspecified', 'unset'].includes(fields[at + 2]!)));
}
