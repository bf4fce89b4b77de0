// An operation swaps files by renaming. The old ones are set aside, not deleted, until the state ref has moved, so going
// back needs no space on the disk, and the journal holds all it takes to do so after a crash.
import { chmodSync, existsSync, mkdirSync, readFileSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listNames, modeOf, readBytes, statOf } from '../base/disk';
import { flushFolder, replaceFlushed } from '../base/durable';
import { messageOf, UnturnError } from '../base/errors';
import { logFailure } from '../base/failures';
import { withoutHooks } from '../base/git';
import type { Location } from '../base/location';
import { ancestorsOf, nameOf, onDisk, parentPath } from '../base/paths';
import { rollBackIndex, type IndexSwap } from '../project/index-entries';
import { isBlob, sameEntry, type Entry } from '../store/entry';
import { bareFolder } from '../store/folders';
import { hashObject } from '../store/objects';
import type { State } from './state';
import type { Workspace } from './workspace';

export interface Swap {
  path: string;
  expected?: Entry;
  result?: Entry;
  /** The new file waits at `<temp>.new`, and the old one goes to `<temp>.old`. */
  temp: string;
}

export interface Journal {
  operation: number;
  /** Parents first. */
  swaps: Swap[];
  index?: IndexSwap[];
}

const journalFile = (storeDir: string): string => join(storeDir, 'journal');

export function hasJournal(location: Location): boolean {
  return existsSync(journalFile(location.storeDir));
}

export async function writeJournal({ storeDir }: Location, journal: Journal): Promise<void> {
  await replaceFlushed(storeDir, journalFile(storeDir), JSON.stringify(journal));
  await flushFolder(storeDir);
}

export function readJournal({ storeDir }: Location): Journal {
  return JSON.parse(readFileSync(journalFile(storeDir), 'utf8')) as Journal;
}

/** What is at a path right now, reading through no link. */
export function entryOnDisk(root: string, path: string): Entry | undefined {
  const stat = statOf(onDisk(root, path));
  if (!stat) return undefined;
  if (stat === 'unreadable' || !(stat.isFile() || stat.isDirectory() || stat.isSymbolicLink()))
    return { kind: 'gap', reason: 'unreadable' };
  if (stat.isDirectory()) return bareFolder(modeOf(stat));
  const oid = hashObject('blob', readBytes(onDisk(root, path), stat.isSymbolicLink()));
  return stat.isFile() ? { kind: 'file', oid, mode: modeOf(stat) } : { kind: 'link', oid };
}

export function isFolderOnDisk(root: string, path: string): boolean {
  const stat = statOf(onDisk(root, path));
  return typeof stat === 'object' && stat.isDirectory();
}

/** No folder above the path is a link, or missing. */
export function isReachable(root: string, path: string): boolean {
  return ancestorsOf(path)
    .reverse()
    .every((folder) => isFolderOnDisk(root, folder));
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
function rollBack(root: string, swaps: Swap[]): void {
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
      sameEntry(entryOnDisk(root, path), result)
    ) {
      renameSync(at(path), at(`${temp}.new`));
    }
  }
  for (const swap of swaps) {
    const { path, expected, temp } = swap;
    if (!expected || !isReachable(root, path) || statOf(at(path))) continue;
    if (expected.kind === 'folder') mkdirSync(at(path));
    else if (wasSetAside(swap)) renameSync(at(`${temp}.old`), at(path));
  }
  for (const { path, expected } of swaps.toReversed()) {
    const now = expected?.kind === 'folder' && isReachable(root, path) ? entryOnDisk(root, path) : undefined;
    if (expected?.kind === 'folder' && now?.kind === 'folder' && now.mode !== expected.mode) chmodSync(at(path), expected.mode);
  }
}

/** Windows lets a running program be renamed, but not deleted. Once its operation has taken effect, that holds nothing up. */
function removeTemp(ws: Workspace, temp: string, tookEffect: boolean): void {
  try {
    if (statOf(onDisk(ws.root, temp)) && isReachable(ws.root, temp)) rmSync(onDisk(ws.root, temp));
  } catch (error) {
    if (!tookEffect) throw error;
    logFailure(ws, `${temp}, a file that Unturn replaced, could not be deleted. Delete it once nothing is using it.`);
  }
}

/** Ends the operation in the journal, if there is one: forwards where the history has it, else backwards. Only under the lock. */
export function recoverOperation(ws: Workspace, state: Pick<State, 'nextOperation'>): void {
  if (!hasJournal(ws)) return;
  const { root, storeDir } = ws;
  const { operation, swaps, index } = readJournal(ws);
  const tookEffect = operation < state.nextOperation;
  try {
    if (!tookEffect) {
      rollBack(root, swaps);
      if (index) rollBackIndex(withoutHooks(ws.scanner.repository().git, storeDir), index);
    }
    for (const temp of swaps.flatMap(({ temp }) => [`${temp}.new`, `${temp}.old`])) removeTemp(ws, temp, tookEffect);
  } catch (error) {
    const message = `An interrupted operation could not be wound up: ${messageOf(error)}.`;
    throw new UnturnError('failed', 'write-failed', message, 'Mend that, then run any unturn command. Nothing is lost.');
  }
  rmSync(journalFile(storeDir));
}
