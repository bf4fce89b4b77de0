// A SQLite database is one thing with its `-wal`, `-shm` and `-journal`: a snapshot holds its image, and none of those.
// A log whose database is gone is a file like any other, but for the `-shm`: SQLite makes that anew, and no stamp shows its changes.
import type { Stats } from 'node:fs';
import { childPath, onDisk, statOf } from '../base';
import { isLogIndex, isSqliteFile, LOG_SUFFIXES } from './file-source';
import type { Focus } from './focus';
import { stampMatches, type FolderStamps } from './stamps';

const LOG_NAME = /^(.+)-(?:wal|shm|journal)$/s;

/** The name or path of the database that this would be a log of. */
export function databaseOfLog(name: string): string | undefined {
  return name.endsWith('l') || name.endsWith('m') ? LOG_NAME.exec(name)?.[1] : undefined;
}

export interface FolderLogs {
  /** The logs of the databases that are there. */
  stats: Map<string, Stats>;
  /** The databases that must be read again, whatever their own stamps say. */
  touched: Set<string>;
}

const NO_LOGS: FolderLogs = { stats: new Map(), touched: new Set() };

/** `names` are those that are looked at. `wasCaptured` says which the previous snapshot holds as files of their own. */
export function findLogs(
  root: string,
  folder: string,
  names: string[],
  known?: FolderStamps,
  wasCaptured: (name: string) => boolean = () => false,
): FolderLogs {
  const candidates = names.filter(databaseOfLog);
  if (!candidates.length) return NO_LOGS;
  const logs: FolderLogs = { stats: new Map(), touched: new Set() };
  for (const name of new Set(candidates)) {
    const database = databaseOfLog(name) as string;
    const isIndex = name.endsWith('-shm') && isLogIndex(onDisk(root, childPath(folder, name)));
    if (!isIndex && !isSqliteFile(onDisk(root, childPath(folder, database)))) continue;
    const stat = statOf(onDisk(root, childPath(folder, name)));
    if (typeof stat === 'object' && !stat.isFile()) continue;
    const at = known?.names.indexOf(name) ?? -1;
    if (typeof stat === 'object') logs.stats.set(name, stat);
    const isSame = known && at >= 0 && typeof stat === 'object' && stampMatches(known.stamps, at, stat) && !wasCaptured(name);
    if (!isSame && !name.endsWith('-shm')) logs.touched.add(database);
  }
  return logs;
}

/** Whoever looks at a database or one of its logs looks at them all. */
export function withWholeDatabases(root: string, folder: string, focus: Focus, isKnown: (name: string) => boolean): Focus {
  const whole: Focus = new Map(focus);
  const add = (name: string): void => {
    if (!whole.has(name) && (isKnown(name) || statOf(onDisk(root, childPath(folder, name))))) whole.set(name, undefined);
  };
  for (const [name, inner] of focus) {
    if (inner?.size) continue;
    const owner = databaseOfLog(name);
    const isLog = owner !== undefined && isSqliteFile(onDisk(root, childPath(folder, owner)));
    for (const suffix of ['', ...LOG_SUFFIXES]) add((isLog ? owner : name) + suffix);
  }
  return whole;
}
