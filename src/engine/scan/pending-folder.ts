// What the survey hands to the second half of a scan.
import type { Stats } from 'node:fs';
import type { Entry, Folder, Snapshot } from '../store';
import type { Scope } from './coverage';
import { STAMP_SIZE, type FolderStamps } from './stamps';

export interface FileRead {
  name: string;
  index: number;
  stat: Stats;
  /** With that of a database's log. */
  size: number;
  ignored?: boolean;
  /** A large file that need not be read, but must find its place in the budget again. */
  isUnchanged?: boolean;
}

/** A folder that may have changed, with the files still to be read. */
export interface PendingFolder {
  path: string;
  previous?: Snapshot;
  entries: Folder;
  reads: FileRead[];
  subfolders: { name: string; mode: number; pending: PendingFolder }[];
  stamps: FolderStamps;
  /** Every name was looked at, or was known from stamps that fit the previous snapshot. */
  exact: boolean;
}

const standingOf = (scope: Scope): FolderStamps['standing'] => (scope.leftOut ? 'left-out' : scope.ignored ? 'ignored' : 'plain');

export function newPendingFolder(
  visit: { path: string; previous?: Entry },
  scope: Scope,
  entries: Folder,
  names: string[],
  listed: number,
): PendingFolder {
  const stamps = new Float64Array(names.length * STAMP_SIZE).fill(NaN);
  return {
    path: visit.path,
    previous: visit.previous?.kind === 'folder' ? visit.previous : undefined,
    entries,
    reads: [],
    subfolders: [],
    exact: true,
    stamps: {
      signature: scope.signature,
      standing: standingOf(scope),
      listed,
      names,
      stamps,
      folders: [],
      hasGaps: false,
      files: 0,
      bytes: 0,
    },
  };
}

export function countReads(pending: PendingFolder): number {
  return pending.subfolders.reduce((sum, inner) => sum + countReads(inner.pending), pending.reads.length);
}
