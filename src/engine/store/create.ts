import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasStore, locationOf, type Location } from '../location';
import { flushFolder, writeFlushed } from './durable';
import { gitVersion, storeGit } from './git';
import { emptyHistory, writeHistory } from './history';
import { Objects } from './objects';

// Snapshots hold whatever people have, so fsck must not judge names and files that a checkout would refuse.
const TOLERATED = [
  'hasDotgit',
  'gitmodulesSymlink',
  'gitmodulesBlob',
  'gitmodulesName',
  'gitmodulesPath',
  'gitmodulesUrl',
  'gitmodulesUpdate',
];

/** Written by hand, not by `git init`, whose result depends on the version and the machine's templates. */
export const REPOSITORY_FILES: Record<string, string> = {
  HEAD: 'ref: refs/heads/none\n',
  config: [
    '[core]\n\trepositoryformatversion = 0\n\tbare = true\n\tlongpaths = true',
    '[gc]\n\tauto = 0\n\tpruneExpire = never',
    '[fsck]',
    ...TOLERATED.map((check) => `\t${check} = ignore`),
    '',
  ].join('\n'),
  'info/attributes': '* -text -filter -ident -working-tree-encoding\n',
};
export const REPOSITORY_FOLDERS = ['objects/pack', 'refs/unturn', 'info', 'tmp'];

/** A file named after the folder's inode, which a move keeps. It holds the path under which the store was made. */
function identityFile({ root, home }: Location): string | undefined {
  const stat = statSync(root, { throwIfNoEntry: false, bigint: true });
  // Inodes are reused, so without a birth time a folder cannot be told from its successor.
  return stat?.birthtimeNs ? join(home, 'folders', `${stat.ino}-${stat.birthtimeNs}`) : undefined;
}

function rememberIdentity(location: Location): void {
  const file = identityFile(location);
  if (!file) return;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, location.root);
}

/** A workspace that was moved or renamed takes its store along. */
export function followMove(location: Location): void {
  const file = hasStore(location) ? undefined : identityFile(location);
  if (!file || !existsSync(file)) return;
  const old = locationOf(readFileSync(file, 'utf8'), location.home);
  if (existsSync(old.root) || !hasStore(old)) return;
  try {
    renameSync(old.storeDir, location.storeDir);
  } catch (error) {
    if (!hasStore(location)) throw error;
  }
  rememberIdentity(location);
}

/** Builds the store beside its place and renames it in, so that a store is either whole or not there. */
export async function createStore(location: Location, env: NodeJS.ProcessEnv): Promise<void> {
  await gitVersion(env);
  mkdirSync(dirname(location.storeDir), { recursive: true, mode: 0o700 });
  const draft = mkdtempSync(join(dirname(location.storeDir), '.new-'));
  try {
    for (const folder of REPOSITORY_FOLDERS) mkdirSync(join(draft, folder), { recursive: true });
    await Promise.all(Object.entries(REPOSITORY_FILES).map(([name, text]) => writeFlushed(join(draft, name), text)));
    const objects = new Objects(draft, storeGit(draft, env));
    await writeHistory(objects, emptyHistory(location.root, objects), new Map());
    renameSync(draft, location.storeDir);
    await flushFolder(dirname(location.storeDir));
    rememberIdentity(location);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!hasStore(location)) throw error;
  }
}
