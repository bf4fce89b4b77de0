import path from 'node:path';
import { getHunks, inert, isTooLargeToCompare, largeSize, readEntry, type Change, type Entry, type Workspace } from '../engine';
import { byteSize, count } from '../engine/base/words';
import { paginate, type PagedDiff } from './pages';
import type { FileOutline } from './view';

export interface FileDiff extends Pick<FileOutline, 'notes' | 'images'> {
  text?: PagedDiff;
}

const MAX_IMAGE_BYTES = 5e6;
const IMAGE_TYPES = new Map([
  ...['png', 'gif', 'jpeg', 'webp', 'avif', 'bmp'].map((type) => [`.${type}`, type] as const),
  ['.jpg', 'jpeg'],
  ['.ico', 'x-icon'],
  ['.svg', 'svg+xml'],
]);
const KINDS: Record<Entry['kind'], string> = { file: 'a file', link: 'a link', folder: 'a folder', gap: 'not captured' };

/** Everything to show for one path. `turn` is 0 in a comparison. */
export async function readFileDiff(ws: Workspace, turn: number, change: Change, hideWhitespace: boolean): Promise<FileDiff> {
  const { before, after } = change;
  const notes = notesOnName(change);
  if (before?.kind === 'link') notes.push(`${after ? 'Linked' : 'Deleted link'} to ${await linkTarget(ws, before)}`);
  if (after?.kind === 'link') notes.push(`${before ? 'Now links' : 'New link'} to ${await linkTarget(ws, after)}`);

  const [oldFile, newFile] = [before, after].map((entry) => (entry?.kind === 'file' ? entry : undefined));
  if (oldFile?.oid === newFile?.oid || before?.kind === 'gap' || after?.kind === 'gap') return { notes };

  if ([oldFile, newFile].some((file) => file && isTooLargeToCompare(ws, file) && (largeSize(file.oid) ?? 0) > MAX_IMAGE_BYTES))
    return { notes: [...notes, 'Too large to show. It can be kept or undone as a whole.'] };
  const [old, current] = await Promise.all([oldFile && readEntry(ws, oldFile), newFile && readEntry(ws, newFile)]);
  const images = imagesOf(change.path, old, current);
  const sizes = [old, current].flatMap((bytes) => (bytes ? byteSize(bytes.length) : [])).join(' → ');
  if (change.binary) return { notes: [...notes, `${images ? 'Image' : 'Binary file'}, ${sizes}`], images };
  if (!old?.length && !current?.length) return { notes: [...notes, 'Empty file'] };

  const endings = old && current && change.added === change.deleted ? lineEndingChange(old, current) : undefined;
  if (endings) return { notes: [...notes, `Only the line endings changed: ${endings}`] };

  const hunks = await getHunks(ws, turn, change);
  if (hunks.length === 0 && (before?.kind ?? 'file') === (after?.kind ?? 'file')) {
    notes.push(`Too large to show line by line (${sizes}). The limit is the setting maxDiffMB.`);
  }
  const text = paginate(hunks, { hideWhitespace, headings: Boolean(oldFile && newFile) });
  if (text.hidden) notes.push(`Hidden: ${count(text.hidden, 'hunk')} where only whitespace changed`);
  return { notes, images, text };
}

/** What can be said without reading any content. */
export function notesOnName({ from, before, after }: Change): string[] {
  const notes = from === undefined ? [] : [`Renamed from ${inert(from)}`];
  if (before && after && before.kind !== after.kind) notes.push(`Was ${KINDS[before.kind]}, is now ${KINDS[after.kind]}`);
  else if (before && after && 'mode' in before && 'mode' in after && before.mode !== after.mode) {
    notes.push(`Mode changed from ${before.mode.toString(8)} to ${after.mode.toString(8)}`);
  }
  if (!before && after?.kind === 'folder') notes.push('New empty folder');
  if (!after && before?.kind === 'folder') notes.push('Deleted empty folder');
  return notes;
}

async function linkTarget(ws: Workspace, link: Entry): Promise<string> {
  return inert((await readEntry(ws, link)).toString());
}

function imagesOf(name: string, before?: Buffer, after?: Buffer): FileDiff['images'] {
  const type = IMAGE_TYPES.get(path.posix.extname(name).toLowerCase());
  if (!type || Math.max(before?.length ?? 0, after?.length ?? 0) > MAX_IMAGE_BYTES) return undefined;
  const url = (bytes?: Buffer): string | undefined =>
    bytes?.length ? `data:image/${type};base64,${bytes.toString('base64')}` : undefined;
  return { before: url(before), after: url(after) };
}

/** Such as `LF to CRLF`, when nothing else differs. */
function lineEndingChange(before: Buffer, after: Buffer): string | undefined {
  const [old, current] = [before.toString('latin1'), after.toString('latin1')];
  if (old.replaceAll('\r\n', '\n') !== current.replaceAll('\r\n', '\n')) return undefined;
  const style = (text: string): string => (text.includes('\r\n') ? (/(?<!\r)\n/.test(text) ? 'mixed' : 'CRLF') : 'LF');
  return `${style(old)} to ${style(current)}`;
}
