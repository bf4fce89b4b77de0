// Files are swapped by renaming. The old ones are set aside, not deleted, until the state ref has moved, so going back
// needs no space on the disk.
import { chmodSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { ancestorsOf, listNames, logFailure, nameOf, onDisk, parentPath, renameWhenFree, statOf } from '../../base';
import { LOG_SUFFIXES } from '../../scan/file-source';
import { entryOnDisk, isFolderOnDisk, isReachable } from '../../scan/on-disk';
import { isBlob, sameEntry, type Entry } from '../../store';
import type { Workspace } from '../workspace';
import { logsOnDisk } from './files-databases';

export interface Swap {
  path: string;
  expected?: Entry;
  result?: Entry;
  /** The new file waits at `<temp>.new`, and the old one goes to `<temp>.old`. */
  temp: string;
  /** It is a SQLite database, whose logs go to `<temp>.old-wal` and so on. */
  database?: true;
}

function removeIfEmpty(folder: string | Buffer): void {
  try {
    rmdirSync(folder);
  } catch {
    // Someone has put something in it since.
  }
}

/** A test for being on the disk under this very spelling: a disk that folds case also finds `a` under the name `A`. */
function spelledIn(root: string): (path: string) => boolean {
  const listings = new Map<string, Set<string>>();
  const isListed = (path: string): boolean => {
    const folder = parentPath(path);
    if (!listings.has(folder)) listings.set(folder, new Set(listNames(onDisk(root, folder))));
    return listings.get(folder)!.has(nameOf(path));
  };
  return (path) => !!statOf(onDisk(root, path)) && [path, ...ancestorsOf(path)].every(isListed);
}

/** Safe to repeat. A path that someone changed after the crash stays as they left it; its old bytes are in the store. */
export function rollBackFiles({ root }: Workspace, swaps: Swap[]): void {
  const at = (path: string): string | Buffer => onDisk(root, path);
  const wasSetAside = (swap: Swap): boolean => !!statOf(at(`${swap.temp}.old`));
  const isThere = spelledIn(root);
  for (const swap of swaps.toReversed()) {
    const { path, expected, result, temp } = swap;
    if (!result || !isReachable(root, path) || !isThere(path)) continue;
    if (result.kind === 'folder') {
      if (expected?.kind !== 'folder' && isFolderOnDisk(root, path)) removeIfEmpty(at(path));
    } else if (
      !statOf(at(`${temp}.new`)) &&
      (!isBlob(expected) || wasSetAside(swap)) &&
      sameEntry(entryOnDisk(root, path, result), result)
    ) {
      renameWhenFree(at(path), at(`${temp}.new`));
    }
  }
  for (const swap of swaps) {
    const { path, expected, temp } = swap;
    if ((!expected && !swap.database) || !isReachable(root, path) || statOf(at(path))) continue;
    // The logs come first, so that the main file is never there without them.
    for (const suffix of swap.database ? logsOnDisk(root, `${temp}.old`) : [])
      renameWhenFree(at(`${temp}.old${suffix}`), at(path + suffix));
    if (expected?.kind === 'folder') mkdirSync(at(path));
    else if (wasSetAside(swap)) renameWhenFree(at(`${temp}.old`), at(path));
  }
  for (const { path, expected } of swaps.toReversed()) {
    const now = expected?.kind === 'folder' && isReachable(root, path) ? entryOnDisk(root, path) : undefined;
    if (expected?.kind === 'folder' && now?.kind === 'folder' && now.mode !== expected.mode) chmodSync(at(path), expected.mode);
  }
}

function tempsOf({ temp, database }: Swap): string[] {
  return [`${temp}.new`, `${temp}.old`, ...(database ? LOG_SUFFIXES.map((suffix) => `${temp}.old${suffix}`) : [])];
}

/** Windows lets a running program be renamed, but not deleted. Once its operation has taken effect, that holds nothing up. */
export function removeTemps(ws: Workspace, swaps: Swap[], tookEffect: boolean): void {
  for (const temp of swaps.flatMap(tempsOf)) {
    try {
      if (statOf(onDisk(ws.root, temp)) && isReachable(ws.root, temp)) rmSync(onDisk(ws.root, temp));
    } catch (error) {
      if (!tookEffect) throw error;
      logFailure(ws, `${temp}, a file that Unturn replaced, could not be deleted. Delete it once nothing is using it.`);
    }
  }
}
