import { MB } from '../base';
import type { Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { writeHiddenRefs } from '../project/hidden-refs';
import { filteredPaths, plumbing } from '../project/plumbing';
import type { Part } from '../query/part';
import { snapshotAt } from '../query/turns';
import { diffSnapshots, EMPTY_SNAPSHOT, isBlob, largeSize, type BlobEntry } from '../store';
import { shareable } from './shareable';

/** A larger file would pass through memory, and swell the project's `.git`. */
const LARGEST_MB = 50;

type Files = Map<string, BlobEntry>;

/**
 * Writes the workspace as the turn found it, and that with the turn's own changes, to hidden refs of the project.
 * The commits hold no prompt and no private file.
 */
export async function exportRefs(
  ws: Workspace,
  asked: number | Pick<Part, 'turns'>,
): Promise<{ refs: string[]; withheld: string[] }> {
  const git = plumbing(ws);
  const { title, turns, changes, withheld, isPrivate } = await shareable(ws, asked);
  const [first, last] = [turns[0], turns.at(-1)] as [Turn, Turn];
  const before: Files = new Map();
  for (const { path, after } of await diffSnapshots(
    ws.objects,
    EMPTY_SNAPSHOT,
    await snapshotAt(ws, { turn: first.turn, at: 'before' }),
  )) {
    if (isBlob(after) && !after.ignored && !isPrivate(path)) before.set(path, after);
  }
  for (const path of withheld) before.delete(path);
  for (const change of changes) set(before, change.from ?? change.path, change.before);
  const after: Files = new Map(before);
  for (const { path, from } of changes) after.delete(from ?? path);
  for (const change of changes) set(after, change.path, change.after);

  // The store has these as they are on disk: what git-crypt would encrypt, or LFS keep out of the repository.
  const filtered = await filteredPaths(git, [...new Set([...before.keys(), ...after.keys()])]);
  for (const [path, { oid }] of [...before, ...after]) if ((largeSize(oid) ?? 0) > LARGEST_MB * MB) filtered.add(path);
  for (const { path, from } of changes) if (filtered.has(from ?? path)) filtered.add(path);
  for (const path of filtered) for (const files of [before, after]) files.delete(path);

  const name = [...new Set([first, last])].map(({ turn }) => String(turn).padStart(4, '0')).join('-');
  const refs = ['before', 'after'].map((end) => `refs/unturn/${name}-${end}`);
  await writeHiddenRefs(ws, [
    { ref: refs[0]!, files: before, message: `Before ${title.toLowerCase()}`, at: first.startedAt },
    { ref: refs[1]!, files: after, message: `After ${title.toLowerCase()}`, at: last.endedAt ?? Date.now() },
  ]);
  return { refs, withheld: [...withheld, ...changes.map(({ path }) => path).filter((path) => filtered.has(path))] };
}

function set(files: Files, path: string, entry: BlobEntry | undefined): void {
  if (entry) files.set(path, entry);
  else files.delete(path);
}
