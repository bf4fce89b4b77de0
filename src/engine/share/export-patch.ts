import { runGit } from '../base';
import { withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { editSnapshot, EMPTY_SNAPSHOT, type Entry, type Oid } from '../store';
import { nothingToShare, shareable } from './shareable';

const DIFF = ['diff-tree', '-r', '--patch', '--binary', '--full-index', '--find-renames', '--patience'];

/** The turn's own changes as a patch that `git apply` takes. */
export async function exportPatch(ws: Workspace, turn: number): Promise<{ patch: Buffer; withheld: string[] }> {
  const { changes, withheld } = await shareable(ws, turn);
  if (changes.length === 0) throw await nothingToShare(ws, turn, withheld);
  const treeOf = async (files: [string, Entry | undefined][]): Promise<Oid> =>
    (
      await editSnapshot(
        ws.objects,
        EMPTY_SNAPSHOT,
        files.filter(([, entry]) => entry),
      )
    ).tree;
  // No ref holds these two trees, so the lock keeps clean-up away from them.
  const patch = await withLock(ws, async () => {
    const found = await treeOf(changes.map(({ path, from, before }) => [from ?? path, before]));
    const left = await treeOf(changes.map(({ path, after }) => [path, after]));
    await ws.objects.flush();
    return runGit(ws.objects.git, [...DIFF, found, left]);
  });
  return { patch, withheld };
}
