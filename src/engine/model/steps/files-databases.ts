// A database's logs leave with its main file: left beside another one, SQLite would play them into it.
import { dirname, join } from 'node:path';
import { onDisk, refusalError, statOf } from '../../base';
import { hasSqliteHeader, isSqliteFile, LOG_SUFFIXES } from '../../scan/file-source';
import { whyInUse } from '../../scan/holders';
import { isDatabase } from '../../scan/names';
import { Objects, piecesOf, type Entry } from '../../store';
import type { Workspace } from '../workspace';

export const logsOnDisk = (root: string, path: string): string[] =>
  LOG_SUFFIXES.filter((suffix) => {
    const stat = statOf(onDisk(root, path + suffix));
    return typeof stat === 'object' && stat.isFile();
  });

async function isSqliteEntry(objects: Objects, entry: Entry | undefined): Promise<boolean> {
  if (entry?.kind !== 'file') return false;
  for await (const piece of piecesOf(objects, entry.oid)) return hasSqliteHeader(piece);
  return false;
}

/** Whether a database is at the path, or is to come where one has left its logs or its name. */
export async function involvesDatabase({ root, objects }: Workspace, path: string, result: Entry | undefined): Promise<boolean> {
  if (isSqliteFile(onDisk(root, path))) return true;
  return (isDatabase(path) || logsOnDisk(root, path).length > 0) && isSqliteEntry(objects, result);
}

export function refuseIfInUse(root: string, path: string): void {
  const why = whyInUse(onDisk(root, path));
  // An outside file has the root of its file system in place of the workspace's.
  const name = dirname(root) === root ? join(root, path) : path;
  if (why)
    throw refusalError('stale-plan', `${name} is a database, and ${why}, so nothing was written.`, 'Stop that, and try again.');
}
