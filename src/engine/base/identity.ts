// Part of the hook's small bundle. A folder's identity is its inode and birth time, which a move keeps and a copy does not.
import { mkdirSync, statSync, writeFileSync, type BigIntStats } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifThere, textIfThere } from './if-there';

const IDENTITY = /^\d+-\d+$/;

/** Says which folder the store last recorded. */
const identityFile = (storeDir: string): string => join(storeDir, 'folder');

/** Holds the path under which the folder was last recorded. */
export const lastRootFile = (home: string, identity: string): string => join(home, 'folders', identity);

const statOfFolder = (folder: string): BigIntStats | undefined =>
  ifThere(() => statSync(folder, { throwIfNoEntry: false, bigint: true }));

/** Without `statx`, as in some containers, and under Wine, a birth time only repeats the time of the last change. */
function keepsBirthTimes(folder: string, stat = statOfFolder(folder)): boolean {
  if (stat && stat.birthtimeNs !== stat.ctimeNs && stat.birthtimeNs !== stat.mtimeNs) return true;
  // A new folder looks the same, but not every folder above it does.
  return dirname(folder) !== folder && keepsBirthTimes(dirname(folder));
}

export function identityOf(folder: string): string | undefined {
  const stat = statOfFolder(folder);
  // Inodes are reused, so without a birth time a folder cannot be told from its successor.
  return stat?.isDirectory() && stat.birthtimeNs && keepsBirthTimes(folder, stat) ? `${stat.ino}-${stat.birthtimeNs}` : undefined;
}

/** Unknown for a store that an older release wrote last. */
export function recordedIdentity(storeDir: string): string | undefined {
  return IDENTITY.exec(textIfThere(identityFile(storeDir)) ?? '')?.[0];
}

export function lastRootOf(home: string, identity: string | undefined): string | undefined {
  return (identity && textIfThere(lastRootFile(home, identity))) || undefined;
}

export function rememberIdentity({ root, home, storeDir }: { root: string; home: string; storeDir: string }): void {
  const identity = identityOf(root);
  if (!identity) return;
  mkdirSync(dirname(lastRootFile(home, identity)), { recursive: true, mode: 0o700 });
  writeFileSync(lastRootFile(home, identity), root);
  writeFileSync(identityFile(storeDir), identity);
}
