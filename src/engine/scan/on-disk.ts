// Single paths as they are on the disk right now, with no scan.
import { ancestorsOf, modeOf, onDisk, readBytes, statOf } from '../base';
import { bareFolder, contentId, hashObject, isLarge, LARGE_BYTES, type Entry } from '../store';
import { withFile } from './file-source';
import { holdsBlob } from './store-file';

/** What is at a path right now, reading through no link. `like` is what it will be compared with, should that be of format 1. */
export function entryOnDisk(root: string, path: string, like?: Entry): Entry | undefined {
  const stat = statOf(onDisk(root, path));
  if (!stat) return undefined;
  if (stat === 'unreadable' || !(stat.isFile() || stat.isDirectory() || stat.isSymbolicLink()))
    return { kind: 'gap', reason: 'unreadable' };
  if (stat.isDirectory()) return bareFolder(modeOf(stat));
  if (stat.isSymbolicLink()) return { kind: 'link', oid: hashObject('blob', readBytes(onDisk(root, path), true)) };
  const oid = withFile(onDisk(root, path), (source) =>
    source.size > LARGE_BYTES && like?.kind === 'file' && !isLarge(like.oid) && holdsBlob(source, like.oid)
      ? like.oid
      : contentId(source),
  );
  return { kind: 'file', oid, mode: modeOf(stat) };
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
