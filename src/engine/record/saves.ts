// Finds the person's saves within the change of one path between two snapshots.
import { mergeEntries } from '../model/entries';
import type { Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { isBlob, sameEntry, type Entry, type FileEntry, type PathChange } from '../store';
import { dropClaim, flagClaim, type Claim } from './claims';

/** A version that the path went through, and whether the person wrote it. */
export interface Stage {
  entry?: Entry;
  byPerson: boolean;
}

/** `onto` with the edit from `found` to `saved` made in it, where that merges. */
async function withEdit(
  ws: Workspace,
  path: string,
  found: Entry | undefined,
  saved: FileEntry,
  onto: Entry | undefined,
): Promise<Entry | undefined> {
  if (found?.kind !== 'file' || onto?.kind !== 'file') return undefined;
  const merged = await mergeEntries(ws, path, [found, onto, saved]);
  return merged && merged.kind !== 'conflict' ? { ...onto, oid: ws.objects.write('blob', merged.bytes) } : undefined;
}

/** The versions up to the last of the person's. `claims` are those that cover the path, oldest first. */
export async function stagesOf(tx: Transaction, { path, before, after }: PathChange, claims: Claim[]): Promise<Stage[]> {
  const { ws } = tx;
  const like = [after, before].find((entry) => entry?.kind === 'file');
  const fileWith = (base64: string, mode = like?.mode ?? 0o644): FileEntry => ({
    kind: 'file',
    oid: ws.objects.write('blob', Buffer.from(base64, 'base64')),
    mode,
    ...([after, before].some((entry) => isBlob(entry) && entry.ignored) && { ignored: true }),
  });
  const isKnown = (claim: Claim): boolean => claim.path === path && after?.kind !== 'gap' && before?.kind !== 'gap';
  const foundBy = (claim: Claim | undefined): Entry | undefined =>
    claim?.found && isKnown(claim) ? fileWith(claim.found.bytes, claim.found.mode) : undefined;

  const stages: Stage[] = [];
  for (const [index, claim] of claims.entries()) {
    const found = foundBy(claim);
    const start = (claim.overtaken ? undefined : found) ?? (stages.length ? stages.at(-1)?.entry : before);
    const next = (claims[index + 1]?.overtaken ? undefined : foundBy(claims[index + 1])) ?? after;
    // A claim without content, such as the Explorer's, takes the path as it is next seen.
    let saved = next;
    if (claim.content !== undefined && isKnown(claim)) {
      const content = fileWith(claim.content);
      const isSeen = [next, after].some((entry) => entry?.kind === 'file' && entry.oid === content.oid);
      // Someone may have written on top of the save before the editor could say that it went through.
      const isInside = async (): Promise<boolean> => !!next && sameEntry(await withEdit(ws, path, found, content, next), next);
      saved =
        isSeen || (claim.written && !claim.overtaken)
          ? content
          : (await isInside())
            ? await withEdit(ws, path, found, content, start)
            : undefined;
      if (!saved) {
        // The save was refused, or is still on its way.
        tx.afterCommit.push(() => flagClaim(claim, 'overtaken'));
        continue;
      }
    }
    const typed = claim.typed !== undefined && isKnown(claim) && saved?.kind === 'file' ? fileWith(claim.typed) : undefined;
    stages.push({ entry: start, byPerson: false }, { entry: typed ?? saved, byPerson: true });
    if (claim.found || claim.content !== undefined) tx.afterCommit.push(() => dropClaim(claim));
  }
  return stages;
}
