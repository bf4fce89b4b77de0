// Reading and merging the files that entries name.
import { MB, refusalError } from '../base';
import { isTooLargeToCompare } from '../scan/large-files';
import { isBlob, isLarge, type Entry } from '../store';
import { isBinary, merge, type MergeResult } from '../text';
import type { Workspace } from './workspace';

/** The bytes of a file or the target of a link; empty for a folder or nothing. */
export async function readEntry(ws: Workspace, entry: Entry | undefined): Promise<Buffer> {
  if (entry?.kind === 'gap') throw refusalError('no-such-path', 'That file was not captured.', 'See why with `unturn status`.');
  return isBlob(entry) ? ws.objects.read(entry.oid) : Buffer.alloc(0);
}

/** The entries' bytes, where each is absent or a text file small enough to compare. */
export async function textsOf<Entries extends (Entry | undefined)[]>(
  ws: Workspace,
  ...entries: Entries
): Promise<{ [K in keyof Entries]: Buffer } | undefined> {
  if (entries.some((entry) => entry && (entry.kind !== 'file' || isTooLargeToCompare(ws, entry)))) return undefined;
  const texts = await Promise.all(entries.map((entry) => readEntry(ws, entry)));
  return texts.some((text) => isBinary(text) || text.length > ws.settings.maxDiffMB * MB)
    ? undefined
    : (texts as { [K in keyof Entries]: Buffer });
}

/** Nothing where one of them is not a text file small enough to merge. An absent file counts as empty. */
export async function mergeEntries(
  ws: Workspace,
  path: string,
  entries: [base: Entry | undefined, ours: Entry | undefined, theirs: Entry | undefined],
  labels?: [ours: string, theirs: string],
): Promise<MergeResult | undefined> {
  const texts = await textsOf(ws, ...entries);
  return texts && merge({ path, base: texts[0], ours: texts[1], theirs: texts[2], labels });
}

/** For pairing renames by likeness. A large file reads as empty, so it is paired only with its exact copy. */
export function readToPair(ws: Workspace): (item: { oid: string }) => Promise<Buffer> {
  return ({ oid }) => (isLarge(oid) ? Promise.resolve(Buffer.alloc(0)) : ws.objects.read(oid));
}
