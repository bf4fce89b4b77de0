// The vault keeps what git may drop. For each `.git` folder it holds a mirror whose objects are hard links, which cost no
// space until git lets go of them. Objects that git has dropped then move to a folder named after that moment.
import { randomBytes } from 'node:crypto';
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import {
  errnoOf,
  identityOf,
  ifThere,
  moveIntoPlace,
  namesIn,
  NEW_FOLDER_PATIENCE_MS,
  renameWhenFree,
  replaceQuickly,
  shortHash,
  TEMP_PREFIX,
  textIfThere,
  type Location,
} from '../base';
import type { GitPlace } from './git-items';

export type VaultOwner = Pick<Location, 'home' | 'storeDir'>;

const nameFile = ({ storeDir }: VaultOwner): string => join(storeDir, 'vault');
const vaultsFolder = (home: string): string => join(home, 'vaults');

/** The store names its vault, so that the vault stays put when the workspace is moved. */
export function vaultOf(ws: VaultOwner): string | undefined {
  const name = /^[0-9a-f]{16}$/.exec(textIfThere(nameFile(ws)) ?? '')?.[0];
  return name && join(vaultsFolder(ws.home), name);
}

export function ensureVault(ws: VaultOwner): string {
  if (!vaultOf(ws)) replaceQuickly(ws.storeDir, nameFile(ws), randomBytes(8).toString('hex'));
  const vault = vaultOf(ws) as string;
  mkdirSync(vault, { recursive: true, mode: 0o700 });
  return vault;
}

/** The `.git` folder that holds a repository's own: a submodule's lies inside its parent's. */
export function outermostGitDir({ commonDir }: Pick<GitPlace, 'commonDir'>): string {
  return /^.*?[\\/]\.git(?=[\\/]modules[\\/])/.exec(commonDir)?.[0] ?? commonDir;
}

/** Tells a `.git` folder from one that was made anew in its place, where the disk keeps birth times. */
export function mirrorNameOf(ws: VaultOwner, gitDir: string): string {
  const [name, vault] = [identityOf(gitDir) ?? shortHash(gitDir), vaultOf(ws)];
  return (vault && textIfThere(join(vault, 'copies', name))) || name;
}

/** A `.git` that was brought back is the same repository as the one that it was copied from. */
export function noteCopy(ws: VaultOwner, gitDir: string, mirrorName: string): void {
  const copies = join(ensureVault(ws), 'copies');
  mkdirSync(copies, { recursive: true });
  writeFileSync(join(copies, identityOf(gitDir) ?? shortHash(gitDir)), mirrorName);
}

/** A new folder for objects that are in no mirror. */
export function newObjectFolder(ws: VaultOwner, place: GitPlace): string {
  const top = outermostGitDir(place);
  const folder = join(
    ensureVault(ws),
    mirrorNameOf(ws, top),
    'dropped',
    String(Date.now()),
    relative(top, place.commonDir),
    'objects',
  );
  mkdirSync(join(folder, 'pack'), { recursive: true });
  return folder;
}

/** Every folder in the vault that may hold objects of the repository that lies at `inner` in its outermost `.git`. */
export function objectFolders(ws: VaultOwner, inner: string): string[] {
  const vault = vaultOf(ws);
  const roots = (vault ? namesIn(vault).map((name) => join(vault, name)) : []).flatMap((folder) => [
    join(folder, 'mirror'),
    ...namesIn(join(folder, 'dropped')).map((time) => join(folder, 'dropped', time)),
  ]);
  return roots.map((root) => join(root, inner, 'objects')).filter((folder) => existsSync(folder));
}

/** Where an operation puts a repository or worktree that it takes away. */
export function placeAside(ws: VaultOwner): string {
  return join(ensureVault(ws), 'aside', 'dropped', `${Date.now()}-${randomBytes(4).toString('hex')}`);
}

/** Across devices, `to` appears only once it is whole. */
export function moveFolder(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  try {
    moveIntoPlace(from, to);
  } catch (error) {
    if (errnoOf(error) !== 'EXDEV') throw error;
    const temp = join(dirname(to), `${TEMP_PREFIX}${basename(to)}`);
    rmSync(temp, { recursive: true, force: true });
    cpSync(from, temp, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
    renameWhenFree(temp, to, NEW_FOLDER_PATIENCE_MS);
    rmSync(from, { recursive: true });
  }
}

/** Starts the time for which the mirror of a `.git` that no longer exists is retained. */
export function noteGone(ws: VaultOwner, name: string): void {
  const vault = vaultOf(ws);
  if (vault) ifThere(() => writeFileSync(join(vault, name, 'gone'), String(Date.now())));
}

/** Erases what git had dropped before that time. */
export function pruneVault(ws: VaultOwner, before: number): void {
  const vault = vaultOf(ws);
  for (const folder of vault ? namesIn(vault).map((name) => join(vault, name)) : []) {
    const old = namesIn(join(folder, 'dropped')).filter((time) => parseInt(time, 10) < before);
    const isGone = Number(textIfThere(join(folder, 'gone')) ?? Infinity) < before;
    for (const path of isGone ? [folder] : old.map((time) => join(folder, 'dropped', time)))
      rmSync(path, { recursive: true, force: true });
  }
}

/** The bytes that only the vault holds: a file that git still has costs nothing. */
export function vaultSize(ws: VaultOwner): number {
  const sizeAt = (path: string): number => {
    const stat = lstatSync(path, { throwIfNoEntry: false });
    return stat?.isDirectory()
      ? namesIn(path).reduce((sum, name) => sum + sizeAt(join(path, name)), 0)
      : stat?.nlink === 1
        ? stat.size
        : 0;
  };
  const vault = vaultOf(ws);
  return vault ? sizeAt(vault) : 0;
}

export function removeVault(ws: VaultOwner): void {
  const vault = vaultOf(ws);
  if (vault) rmSync(vault, { recursive: true, force: true, maxRetries: 3 });
}
