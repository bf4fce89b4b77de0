import { runGit } from '../base';
import { withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import type { Part } from '../query/part';
import { asSingleBlob, editSnapshot, EMPTY_SNAPSHOT, type Entry, type Oid } from '../store';
import { nothingToShare, shareable } from './shareable';

const DIFF = ['diff-tree', '-r', '--patch', '--binary', '--full-index', '--find-renames', '--patience'];

/** The turn's own changes as a patch that `git apply` takes. */
export async function exportPatch(ws: Workspace, asked: number | Part): Promise<{ patch: Buffer; withheld: string[] }> {
  const shared = await shareable(ws, asked);
  const { changes, withheld } = shared;
  if (changes.length === 0) throw await nothingToShare(ws, shared);
  const treeOf = async (files: [string, Entry | undefined][]): Promise<Oid> => {
    const present: typeof files = [];
    for (const [path, entry] of files) if (entry) present.push([path, await asSingleBlob(ws.objects, entry)]);
    return (await editSnapshot(ws.objects, EMPTY_SNAPSHOT, present)).tree;
  };
  // No ref holds these two trees, so the lock keeps clean-up away from them.
  const patch = await withLock(ws, async () => {
    const found = await treeOf(changes.map(({ path, from, before }) => [from ?? path, before]));
    const left = await treeOf(changes.map(({ path, after }) => [path, after]));
    await ws.objects.flush();
    return runGit(ws.objects.git, [...DIFF, found, left]);
  });
  return { patch, withheld };
}
