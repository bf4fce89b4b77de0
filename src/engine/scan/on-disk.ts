// Single paths as they are on the disk right now, with no scan.
import { ancestorsOf, modeOf, onDisk, readBytes, statOf } from '../base';
import { bareFolder, hashObject, type Entry } from '../store';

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
