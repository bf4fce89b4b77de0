// Finding a turn's lines after a formatter: they are looked for in the form that they had, and the places carried over.
import { append, isBlank, isFiller } from '../lines';
import type { HunkPlace, LineRange, PlacedEdit } from '../types';
import { alignLines, lettersOf } from './align';
import { MAX_BYTES_READ } from './reading';

export interface OldForm {
  lines: string[];
  /** By line, and one more: the lines of today's text that it became. Lines that were joined share theirs. */
  became: LineRange[];
}

const MOST_LINES_TRIED = 200;

/** A cheap look for one of `lines` that `now` has in another form. Recording asks this while an agent waits. */
export function mayHoldReformatted(now: string[], lines: string[]): boolean {
  const present = new Set(now);
  const missing = lines.filter((line) => !present.has(line) && !isFiller(line)).slice(0, MOST_LINES_TRIED);
  const text = missing.length ? now.join('') : '';
  const letters = text.length > MAX_BYTES_READ ? '' : lettersOf(text);
  return letters !== '' && missing.some((line) => letters.includes(lettersOf(line)));
}

/** `now` with each reformatted block as the first of `olds` that holds it had it. Nothing where there is no such block. */
export function inOldForm(path: string, now: string[], olds: string[][]): OldForm | undefined {
  const blocks = new Map<number, { end: number; lines: string[] }>();
  /** Lines of `now` that an earlier of `olds` accounts for. */
  let known = new Uint8Array(now.length);
  for (const old of olds) {
    const found = new Uint8Array(now.length).fill(1);
    for (const { aStart, aEnd, bStart, bEnd, reformatted } of alignLines(path, old, now)) {
      const lines = old.slice(aStart, aEnd);
      // Blank lines stay as they are, or one that was deleted by hand would seem to stand.
      const isOld = reformatted && !lines.every(isBlank) && !known.subarray(bStart, bEnd).includes(1);
      if (isOld) blocks.set(bStart, { end: bEnd, lines });
      else found.fill(0, bStart, bEnd);
    }
    known = known.map((was, at) => was | found[at]!);
  }
  if (!blocks.size) return undefined;
  const form: OldForm = { lines: [], became: [] };
  for (let at = 0; at < now.length;) {
    const { end, lines } = blocks.get(at) ?? { end: at + 1, lines: [now[at]!] };
    const placeOf = (index: number): number => at + Math.floor((index * (end - at)) / lines.length);
    append(form.lines, lines);
    append(
      form.became,
      lines.map((_, index): LineRange => [placeOf(index), Math.max(placeOf(index) + 1, placeOf(index + 1))]),
    );
    at = end;
  }
  form.became.push([now.length, now.length]);
  return form;
}

export function inNewForm(place: HunkPlace, { became }: OldForm): HunkPlace {
  const edits = place.edits.map((edit): PlacedEdit => {
    const line = became[edit.line]![0];
    const addedLines: number[] = [];
    edit.addedLines.forEach((index, offset) => {
      while (line + addedLines.length < became[edit.line + offset]![1]) addedLines.push(index);
    });
    return { ...edit, line, count: addedLines.length, addedLines };
  });
  return { ...place, line: became[place.line]![0], edits };
}
