import { LRUCache } from 'lru-cache';
import { isLarge, largeId, largeSize } from './chunks';
import { blobItem } from './commits';
import type { Entry, FolderEntry, GapEntry, Oid, Snapshot } from './entry';
import type { Objects } from './objects';
import { BLOB_MODE, EMPTY_TREE, EXECUTABLE_MODE, LINK_MODE, readTree, TREE_MODE, writeTree, type TreeItem } from './trees';

/**
 * One folder of a snapshot. In an edits-only workspace it is partial: the gap under the name `OTHERS` stands for
 * every name it does not list, and `null` marks a name known to be absent.
 */
export type Folder = Map<string, Entry | null>;
export const OTHERS = '';

export const EMPTY_SNAPSHOT: Snapshot = { tree: EMPTY_TREE };
export const FOLDER_MODE = 0o755;

/** What the git tree does not say about one name. */
type Extra = { mode?: number; ignored?: true; size?: number } | GapEntry | null;

const OWN_EXTRAS = 'notes';
const SUBFOLDER = 'in-';

// A folder's size is capped, so that a huge one still fits the cache and is not parsed again at every look.
const parsed = new LRUCache<string, Folder>({ maxSize: 40_000, sizeCalculation: (folder) => Math.min(folder.size + 1, 8000) });
const keyOf = (snapshot: Snapshot): string => snapshot.tree + (snapshot.extras ?? '');

export function childOf(folder: ReadonlyMap<string, Entry | null>, name: string): Entry | undefined {
  return (folder.has(name) ? folder.get(name) : folder.get(OTHERS)) ?? undefined;
}

/** A folder as a path of its own, apart from what it holds. */
export function bareFolder(mode: number = FOLDER_MODE): FolderEntry {
  return { kind: 'folder', mode, tree: EMPTY_TREE };
}

function entryOf({ mode, oid }: TreeItem): Entry {
  if (mode === TREE_MODE) return { kind: 'folder', tree: oid, mode: FOLDER_MODE };
  return mode === LINK_MODE ? { kind: 'link', oid } : { kind: 'file', oid, mode: mode === EXECUTABLE_MODE ? 0o755 : 0o644 };
}

export function gitModeOf(entry: Exclude<Entry, GapEntry>): string {
  if (entry.kind === 'file') return entry.mode & 0o100 ? EXECUTABLE_MODE : BLOB_MODE;
  return entry.kind === 'link' ? LINK_MODE : TREE_MODE;
}

export async function readFolder(objects: Objects, snapshot: Snapshot): Promise<ReadonlyMap<string, Entry | null>> {
  const known = parsed.get(keyOf(snapshot));
  if (known) return known;
  const folder: Folder = new Map();
  for (const item of await readTree(objects, snapshot.tree)) folder.set(item.name, entryOf(item));
  for (const { name, oid } of await readTree(objects, snapshot.extras ?? EMPTY_TREE)) {
    if (name !== OWN_EXTRAS) (folder.get(name.slice(SUBFOLDER.length)) as FolderEntry).extras = oid;
    else {
      for (const [named, extra] of await objects.readJson<[string, Extra][]>(oid)) {
        if (!extra || 'kind' in extra) folder.set(named, extra);
        else if (extra.size === undefined) Object.assign(folder.get(named) as Entry, extra);
        else {
          const { size, mode = 0o644, ...rest } = extra;
          folder.set(named, { kind: 'file', oid: largeId((folder.get(named) as FolderEntry).tree, size), mode, ...rest });
        }
      }
    }
  }
  parsed.set(keyOf(snapshot), folder);
  return folder;
}

/** The folder must not be changed afterwards. */
export function writeFolder(objects: Objects, folder: Folder): Snapshot {
  const items: TreeItem[] = [];
  const extraItems: TreeItem[] = [];
  const extras: [string, Extra][] = [];
  for (const [name, entry] of folder) {
    if (!entry || entry.kind === 'gap') {
      extras.push([name, entry]);
      continue;
    }
    if (entry.kind === 'file' && isLarge(entry.oid)) {
      items.push(blobItem(name, entry.oid));
      extras.push([name, { size: largeSize(entry.oid), mode: entry.mode, ignored: entry.ignored }]);
      continue;
    }
    const gitMode = gitModeOf(entry);
    const oid: Oid = entry.kind === 'folder' ? entry.tree : entry.oid;
    items.push({ name, mode: gitMode, oid });
    if (oid === EMPTY_TREE) writeTree(objects, []);
    if (entry.kind === 'folder' && entry.extras) extraItems.push({ name: SUBFOLDER + name, mode: TREE_MODE, oid: entry.extras });
    const mode = entry.kind === 'link' || entry.mode === (gitMode === BLOB_MODE ? 0o644 : 0o755) ? undefined : entry.mode;
    const ignored = entry.kind === 'folder' ? undefined : entry.ignored;
    if (mode !== undefined || ignored) extras.push([name, { mode, ignored }]);
  }
  extras.sort(([a], [b]) => (a < b ? -1 : 1));
  if (extras.length) extraItems.push({ name: OWN_EXTRAS, mode: BLOB_MODE, oid: objects.writeJson(extras) });
  const snapshot: Snapshot = { tree: writeTree(objects, items) };
  if (extraItems.length) snapshot.extras = writeTree(objects, extraItems);
  parsed.set(keyOf(snapshot), folder);
  return snapshot;
}

export function forgetParsedFolders(): void {
  parsed.clear();
}
