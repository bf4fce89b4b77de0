import { childPath } from '../base/paths';
import { sameEntry, sameSnapshot, type Entry, type GapEntry, type PathChange, type Snapshot } from './entry';
import { bareFolder, childOf, EMPTY_SNAPSHOT, FOLDER_MODE, OTHERS, readFolder, writeFolder, type Folder } from './folders';
import type { Objects } from './objects';

const contentOf = (entry: Entry | null | undefined): Snapshot => (entry?.kind === 'folder' ? entry : EMPTY_SNAPSHOT);

/** The entry without a folder's content, as changes and plans hold it. */
export function bare(entry: Entry | undefined): Entry | undefined {
  return entry?.kind === 'folder' ? bareFolder(entry.mode) : entry;
}

/** Everything below a gap is that gap. */
export async function lookUp(objects: Objects, snapshot: Snapshot, path: string): Promise<Entry | undefined> {
  let entry: Entry | undefined = { kind: 'folder', mode: FOLDER_MODE, ...snapshot };
  for (const name of path ? path.split('/') : []) {
    if (entry?.kind !== 'folder') return entry?.kind === 'gap' ? entry : undefined;
    entry = childOf(await readFolder(objects, entry), name);
  }
  return entry;
}

const isLeftOutFolder = (entry: Entry | null | undefined): boolean =>
  entry?.kind === 'gap' && (entry.reason === 'generated' || entry.reason === 'over-budget');

/** In a folder that is left out, a snapshot holds only what calls have named. That one names more than another is no difference. */
async function isOnlyUnnamed(
  objects: Objects,
  folder: ReadonlyMap<string, Entry | null>,
  name: string,
  other: Entry | undefined,
): Promise<boolean> {
  if (!isLeftOutFolder(childOf(folder, name))) return false;
  return !folder.has(name) || (other?.kind === 'folder' && isLeftOutFolder((await readFolder(objects, other)).get(OTHERS)));
}

/** Parents come before their content. Nothing is reported below a gap, since nothing is known there. */
export async function diffSnapshots(objects: Objects, from: Snapshot, to: Snapshot): Promise<PathChange[]> {
  const differences: PathChange[] = [];
  const compare = async (folder: string, a: Snapshot, b: Snapshot): Promise<void> => {
    if (sameSnapshot(a, b)) return;
    const [left, right] = await Promise.all([readFolder(objects, a), readFolder(objects, b)]);
    const names = [...left.keys()];
    for (const name of right.keys()) if (!left.has(name)) names.push(name);
    for (const name of names) {
      const [before, after] = [childOf(left, name), childOf(right, name)];
      if (before === after || name === OTHERS) continue;
      const hasGap = before?.kind === 'gap' || after?.kind === 'gap';
      if (hasGap && ((await isOnlyUnnamed(objects, left, name, after)) || (await isOnlyUnnamed(objects, right, name, before))))
        continue;
      const path = childPath(folder, name);
      if (!sameEntry(before, after)) differences.push({ path, before: bare(before), after: bare(after) });
      const known = before?.kind !== 'gap' && after?.kind !== 'gap';
      if (known && (before?.kind === 'folder' || after?.kind === 'folder'))
        await compare(path, contentOf(before), contentOf(after));
    }
  };
  await compare('', from, to);
  return differences;
}

/** Sets or removes paths. A folder set over a folder keeps its content, and missing parents are made. */
export async function editSnapshot(
  objects: Objects,
  snapshot: Snapshot,
  edits: Iterable<[string, Entry | undefined]>,
): Promise<Snapshot> {
  const folder: Folder = new Map(await readFolder(objects, snapshot));
  const below = new Map<string, [string, Entry | undefined][]>();
  for (const [path, entry] of edits) {
    const slash = path.indexOf('/');
    if (slash >= 0) {
      const name = path.slice(0, slash);
      if (!below.has(name)) below.set(name, []);
      below.get(name)?.push([path.slice(slash + 1), entry]);
    } else if (entry?.kind === 'folder') {
      const existing = folder.get(path);
      folder.set(path, existing?.kind === 'folder' ? { ...existing, mode: entry.mode } : entry);
    } else if (entry?.kind === 'gap' && JSON.stringify(entry) === JSON.stringify(folder.get(OTHERS))) folder.delete(path);
    else if (entry || folder.has(OTHERS)) folder.set(path, entry ?? null);
    else folder.delete(path);
  }
  for (const [name, inner] of below) {
    const existing = childOf(folder, name);
    if (existing?.kind !== 'folder' && existing?.kind !== 'gap' && inner.every(([, entry]) => !entry)) continue;
    const content = existing?.kind === 'gap' ? partialSnapshot(objects, existing) : contentOf(existing);
    const mode = existing?.kind === 'folder' ? existing.mode : FOLDER_MODE;
    folder.set(name, { kind: 'folder', mode, ...(await editSnapshot(objects, content, inner)) });
  }
  return writeFolder(objects, folder);
}

/** A folder of which nothing is known. */
export function partialSnapshot(objects: Objects, others: GapEntry): Snapshot {
  return writeFolder(objects, new Map([[OTHERS, others]]));
}

/** Only folders with extras can hold gaps, so the rest are not read. */
export async function listGaps(objects: Objects, snapshot: Snapshot, folder = ''): Promise<{ path: string; gap: GapEntry }[]> {
  if (!snapshot.extras) return [];
  const found: { path: string; gap: GapEntry }[][] = [];
  for (const [name, entry] of await readFolder(objects, snapshot)) {
    if (entry?.kind === 'gap' && name !== OTHERS) found.push([{ path: childPath(folder, name), gap: entry }]);
    if (entry?.kind === 'folder') found.push(await listGaps(objects, entry, childPath(folder, name)));
  }
  return found.flat();
}
