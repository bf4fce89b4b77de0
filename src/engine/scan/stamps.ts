// What each file looked like when it was last read, so that a scan reads only what changed. It is only ever a cache:
// a stamp counts when the latest snapshot holds the same content, so a stale or missing one costs time, never a change.
import type { Stats } from 'node:fs';
import type { Entry, Snapshot } from '../store/entry';

export interface FolderStamps {
  /** What the folder held when all these stamps were taken; absent where only some names were looked at. */
  content?: Snapshot;
  signature: string;
  standing: 'plain' | 'ignored' | 'left-out';
  /** The folder's own time when it was listed; 0 where it must be listed again. */
  listed: number;
  names: string[];
  /** `STAMP_SIZE` numbers for each name. */
  stamps: Float64Array;
  /** By index into `names`. */
  folders: (FolderStamps | undefined)[];
  /** It holds gaps, or files that only being tracked keeps from being ignored: a change of the index may change either. */
  hasGaps: boolean;
  /** Totals, with subfolders. */
  files: number;
  bytes: number;
}

export interface StampCache {
  root: FolderStamps;
  /**
   * The project's index when gaps were last judged: a file that becomes tracked is no longer left out.
   * After a `|`, a digest of git's ignore settings.
   */
  index: string;
}

export const STAMP_SIZE = 5;
const CONTENT = 4;

/** A file can change again within one tick of the file system's clock and keep its stamp, so a fresh time proves nothing. */
export function isSettled(stat: Stats, now: number): boolean {
  const newest = Math.max(stat.ctimeMs, stat.mtimeMs > now + 5000 ? 0 : stat.mtimeMs);
  return now - newest > (stat.ctimeMs % 10 === 0 ? 3000 : 25);
}

const listingOf = (ctimeMs: number, ino: number): number => ctimeMs + (ino % 1e9);

/** A number that changes when a folder's names do; 0 where the file system cannot be trusted for that. */
export function listingStamp(stat: Stats, now: number): number {
  return process.platform !== 'win32' && stat.ctimeMs % 10 !== 0 && isSettled(stat, now) ? listingOf(stat.ctimeMs, stat.ino) : 0;
}

/** Whether a folder's names were listed when it had the stamp that its parent holds for it. */
export function isListedAsStamped(folder: FolderStamps, stamps: Float64Array, index: number): boolean {
  return folder.listed === listingOf(stamps[index * STAMP_SIZE] as number, stamps[index * STAMP_SIZE + 3] as number);
}

export function stampMatches(stamps: Float64Array, index: number, stat: Stats): boolean {
  const at = index * STAMP_SIZE;
  return (
    stamps[at] === stat.ctimeMs && stamps[at + 1] === stat.mtimeMs && stamps[at + 2] === stat.size && stamps[at + 3] === stat.ino
  );
}

export function setStamp(stamps: Float64Array, index: number, stat: Stats, now: number): void {
  stamps.set([isSettled(stat, now) ? stat.ctimeMs : NaN, stat.mtimeMs, stat.size, stat.ino], index * STAMP_SIZE);
}

export function clearStamp(stamps: Float64Array, index: number): void {
  stamps[index * STAMP_SIZE] = NaN;
}

function fingerprint(entry: Entry): number {
  if (entry.kind === 'gap' || entry.kind === 'folder') return -1;
  return parseInt(entry.oid.slice(0, 12), 16) + (entry.kind === 'file' ? entry.mode : -1);
}

export function setContent(stamps: Float64Array, index: number, entry: Entry): void {
  stamps[index * STAMP_SIZE + CONTENT] = fingerprint(entry);
}

export function contentMatches(stamps: Float64Array, index: number, entry: Entry): boolean {
  return stamps[index * STAMP_SIZE + CONTENT] === fingerprint(entry);
}
