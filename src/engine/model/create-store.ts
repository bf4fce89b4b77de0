import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  flushFolder,
  gitVersion,
  hasStore,
  NEW_FOLDER_PATIENCE_MS,
  rememberIdentity,
  renameWhenFree,
  storeGit,
  writeFlushed,
  type Location,
} from '../base';
import { acquireLock, Objects } from '../store';
import { emptyHistory, writeHistory } from './history';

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

/** Builds the store beside its place and renames it in, so that a store is either whole or not there. */
export async function createStore(location: Location, env: NodeJS.ProcessEnv): Promise<void> {
  await gitVersion(env);
  mkdirSync(dirname(location.storeDir), { recursive: true, mode: 0o700 });
  const unfinished = mkdtempSync(join(dirname(location.storeDir), '.new-'));
  try {
    for (const folder of REPOSITORY_FOLDERS) mkdirSync(join(unfinished, folder), { recursive: true });
    await Promise.all(Object.entries(REPOSITORY_FILES).map(([name, text]) => writeFlushed(join(unfinished, name), text)));
    const objects = new Objects(unfinished, storeGit(unfinished, env));
    const release = await acquireLock(unfinished, 'lock', 0);
    await writeHistory(objects, emptyHistory(location.root, objects), new Map(), release).finally(release);
    renameWhenFree(unfinished, location.storeDir, NEW_FOLDER_PATIENCE_MS);
    await flushFolder(dirname(location.storeDir));
    rememberIdentity(location);
  } catch (error) {
    rmSync(unfinished, { recursive: true, force: true });
    if (!hasStore(location)) throw error;
  }
}
