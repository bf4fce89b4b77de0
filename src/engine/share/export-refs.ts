import { runGit, type GitTarget } from '../base/git';
import type { Workspace } from '../model/workspace';
import { filteredPaths } from '../project/filters';
import { buildTree, copyBlobs, gitLine, listIndex, plumbing, type Item } from '../project/plumbing';
import { snapshotAt } from '../query/turns';
import { isBlob, type BlobEntry, type Oid } from '../store/entry';
import { EMPTY_SNAPSHOT, gitModeOf } from '../store/folders';
import { diffSnapshots } from '../store/snapshots';
import { shareable } from './shareable';

type Files = Map<string, BlobEntry>;

/**
 * Writes the workspace as the turn found it, and that with the turn's own changes, to hidden refs of the project.
 * The commits hold no prompt and no private file.
 */
export async function exportRefs(ws: Workspace, number: number): Promise<{ refs: string[]; withheld: string[] }> {
  const git = plumbing(ws);
  const { turn, changes, withheld, isPrivate } = await shareable(ws, number);
  const before: Files = new Map();
  for (const { path, after } of await diffSnapshots(
    ws.objects,
    EMPTY_SNAPSHOT,
    await snapshotAt(ws, { turn: number, at: 'before' }),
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
  for (const { path, from } of changes) if (filtered.has(from ?? path)) filtered.add(path);
  for (const path of filtered) for (const files of [before, after]) files.delete(path);

  const ids = await idsInProject(
    ws,
    git,
    [...before.values(), ...after.values()].map(({ oid }) => oid),
  );
  const commit = async (files: Files, end: string, at: number, parents: string[]): Promise<string> => {
    const items = new Map<string, Item>(
      Array.from(files, ([path, entry]) => [path, { mode: gitModeOf(entry), oid: ids.get(entry.oid)! }]),
    );
    const who = `Unturn <unturn@localhost> ${Math.floor(at / 1000)} +0000`;
    const tree = await buildTree(ws, git, undefined, items);
    const header = [`tree ${tree}`, ...parents.map((id) => `parent ${id}`), `author ${who}`, `committer ${who}`];
    return gitLine(git, ['hash-object', '-t', 'commit', '-w', '--stdin'], `${header.join('\n')}\n\n${end} turn ${number}\n`);
  };
  const first = await commit(before, 'Before', turn.startedAt, []);
  const second = await commit(after, 'After', turn.endedAt ?? Date.now(), [first]);
  const refs = ['before', 'after'].map((end) => `refs/unturn/${String(number).padStart(4, '0')}-${end}`);
  await runGit(git, ['update-ref', '--stdin'], `update ${refs[0]} ${first}\nupdate ${refs[1]} ${second}\n`);
  return { refs, withheld: [...withheld, ...changes.map(({ path }) => path).filter((path) => filtered.has(path))] };
}

function set(files: Files, path: string, entry: BlobEntry | undefined): void {
  if (entry) files.set(path, entry);
  else files.delete(path);
}

/** Only what the project's index does not hold already is copied. */
async function idsInProject(ws: Workspace, git: GitTarget, oids: Oid[]): Promise<Map<Oid, string>> {
  const present = new Set(Array.from((await listIndex(git)).values(), ({ oid }) => oid));
  const ids = await copyBlobs(
    ws,
    git,
    oids.filter((oid) => !present.has(oid)),
  );
  for (const oid of oids) if (present.has(oid)) ids.set(oid, oid);
  return ids;
}
