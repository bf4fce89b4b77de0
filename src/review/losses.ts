import { entryAt, snapshotAt, type Workspace } from '../engine';

/** What a turn deleted, with the files of each folder that went whole under the topmost such folder. */
export async function byDeletedFolder(
  ws: Workspace,
  turn: number,
  deleted: { path: string }[],
): Promise<{ path: string; files: string[] }[]> {
  if (deleted.length === 0) return [];
  const after = await snapshotAt(ws, { turn, at: 'after' });
  const isGone = new Map<string, boolean>();
  const groups = new Map<string, string[]>();
  for (const { path } of deleted) {
    const names = path.split('/');
    let top = path;
    for (let depth = 1; depth < names.length && top === path; depth++) {
      const folder = names.slice(0, depth).join('/');
      if (!isGone.has(folder)) isGone.set(folder, !(await entryAt(ws, after, folder)));
      if (isGone.get(folder)) top = folder;
    }
    if (!groups.has(top)) groups.set(top, []);
    groups.get(top)!.push(path);
  }
  return Array.from(groups, ([path, files]) => ({ path, files }));
}
