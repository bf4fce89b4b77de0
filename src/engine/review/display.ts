// Waiting hunks in the shapes that a front end draws.
import { CONTEXT } from '../text/hunks';
import { displayText, splitLines } from '../text/lines';
import type { Span } from '../text/match';
import { splitEdit } from '../text/pairing';
import type { Hunk, HunkLine } from '../text/types';
import type { FileReview } from './file-review';
import type { WaitingHunk } from './waiting-hunks';

/** Cuts a hunk's edits so that a line and its edited self are a `paired` part of their own. */
export function partsReader({ text }: FileReview): (hunk: WaitingHunk) => (Span & { paired: boolean })[] {
  const [accepted, now] = text ? [splitLines(text.accepted), splitLines(text.now)] : [[], []];
  return ({ edits }) => edits.flatMap((edit) => splitEdit(accepted, now, edit));
}

/** As in a unified diff, but hunks that lie close together stay apart and share out the lines between them. */
export function unifiedHunks({ text, hunks, status }: FileReview): Hunk[] {
  if (!text) return [];
  const [a, b] = [splitLines(text.accepted), splitLines(text.now)];
  const all = { aStart: 0, aEnd: a.length, bStart: 0, bEnd: 0 };
  const shown =
    status === 'deleted' && a.length > 0 ? [{ ...all, id: 'deleted', edits: [all], added: 0, deleted: a.length }] : hunks;
  let taken = 0;
  return shown.map((hunk, index): Hunk => {
    const room = (shown[index + 1]?.aStart ?? Infinity) - hunk.aEnd;
    const above = Math.min(CONTEXT, hunk.aStart - taken);
    const below = Math.min(CONTEXT, Math.floor(room / 2), a.length - hunk.aEnd);
    const lines: HunkLine[] = [];
    const show = (kind: HunkLine['kind'], run: string[]): void => {
      for (const line of run) lines.push({ kind, text: displayText(line), ...(line.endsWith('\n') ? {} : { noNewline: true }) });
    };
    let done = hunk.aStart - above;
    for (const edit of hunk.edits) {
      show('context', a.slice(done, edit.aStart));
      show('removed', a.slice(edit.aStart, edit.aEnd));
      show('added', b.slice(edit.bStart, edit.bEnd));
      done = edit.aEnd;
    }
    taken = hunk.aEnd + below;
    show('context', a.slice(done, taken));
    return {
      id: hunk.id,
      beforeStart: hunk.aStart - above + 1,
      beforeCount: above + hunk.aEnd - hunk.aStart + below,
      afterStart: hunk.bStart - above + 1,
      afterCount: above + hunk.bEnd - hunk.bStart + below,
      added: hunk.added,
      deleted: hunk.deleted,
      lines,
    };
  });
}
