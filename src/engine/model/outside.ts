// Files outside the workspace. They are private, and in no snapshot: a turn's work holds them by their absolute paths.
import { join, parse, sep } from 'node:path';
import { byPath, isInside, MB } from '../base';
import { Repository } from '../project/repository';
import { Coverage } from '../scan/coverage';
import { lookAtNamed, type Look, type Spot } from '../scan/named-look';
import { gap, isBlob, type Entry } from '../store';
import { workOf } from './chain';
import { readHistory } from './history';
import { incidentalFolders } from './measure';
import type { StoredChange } from './stored-change';
import type { Change } from './turn';
import type { Workspace } from './workspace';

/** What was at a path when a call was about to write it. */
export interface OutsideLook {
  call: string;
  path: string;
  entry?: Entry;
  /** The call named this very path, and not only a folder above it. */
  isNamed?: true;
}

/** With the root of its file system in place of the workspace's, an outside path is written like any other. */
export function splitOutside(absolute: string): { root: string; path: string } {
  const { root } = parse(absolute);
  return { root, path: absolute.slice(root.length).split(sep).join('/') };
}

export const joinOutside = (root: string, path: string): string => join(root, ...path.split('/'));

/** By the roots of their file systems, with paths that are relative to those. */
export function byRoot<Item extends { path: string }>(items: Item[]): [root: string, items: Item[]][] {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const { root, path } = splitOutside(item.path);
    if (!groups.has(root)) groups.set(root, []);
    groups.get(root)?.push({ ...item, path });
  }
  return [...groups];
}

/** What one look may copy. */
export function bytesOfOneLook({ settings }: Workspace): number {
  return Math.max(settings.ignoredFolderMB, Math.min(settings.largeFilesMB, settings.maxStoreMB / 2)) * MB;
}

/** The spots have absolute paths, and so has the result. `earlier` is what the store is sure to have. */
export async function lookOutside(ws: Workspace, spots: Spot[], earlier: Look, until: number): Promise<Look> {
  const found: Look = new Map();
  for (const [root, inside] of byRoot(spots)) {
    // The workspace can lie in a folder that is named.
    const coverage = new Coverage(
      { ...ws, root },
      ws.settings,
      (path) => new Repository(join(root, path), ws.env, path),
      [],
      ws.root,
    );
    const look = await lookAtNamed(ws.objects, {
      root,
      coverage,
      isOutside: true,
      spots: inside,
      earlier: (path) => earlier.get(joinOutside(root, path)),
      isFresh: () => false,
      largeFiles: async () => [...earlier.values()].flatMap((entry) => (isBlob(entry) ? entry.oid : [])),
      bytes: bytesOfOneLook(ws),
      until,
    });
    for (const [path, entry] of look) if (!isInside(joinOutside(root, path), ws.root)) found.set(joinOutside(root, path), entry);
  }
  return found;
}

/** The changes that people see: files, links and empty folders. */
export function visibleOutside(changes: StoredChange[]): Change[] {
  return byRoot(changes).flatMap(([root, own]) => {
    const isIncidental = incidentalFolders(own);
    return own
      .filter((change) => !isIncidental(change))
      .map(({ path, before, after, uncertain, doubt }): Change => {
        const status = !before ? 'added' : !after ? 'deleted' : 'modified';
        return { path: joinOutside(root, path), status, before, after, added: 0, deleted: 0, uncertain, doubt };
      });
  });
}

/** What the turn changed outside the workspace, by absolute paths. All of it is private, and no lines are counted. */
export async function getOutsideChanges(ws: Workspace, turn: number): Promise<Change[]> {
  const { tip } = await (await readHistory(ws)).ledger.turn(turn);
  const { outside, outsideChanges = [] } = await workOf(ws.objects, tip);
  const changes = visibleOutside(outsideChanges);
  const looked = new Set(changes.map(({ path }) => path));
  const unseen = { status: 'modified' as const, before: gap('late'), after: gap('late'), added: 0, deleted: 0 };
  return [...changes, ...outside.filter((path) => !looked.has(path)).map((path) => ({ path, ...unseen }))].sort(byPath);
}
