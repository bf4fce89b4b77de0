// Finds which lines of an edit are the same lines, touched up, split or joined.
import { diffItems, placesAfter } from '../text/edits';
import { isBlank } from '../text/lines';
import type { Span } from '../text/match';

/** A line without what a formatter changes. */
export const essenceOf = (line: string): string => line.replace(/^\xef\xbb\xbf|[ \t\r\n'"`;,]+/g, '');

const wordsIn = (lines: string[]): string => lines.join('').replace(/[^\w\x80-\xff]+/g, '');

export const differInFormOnly = (a: string[], b: string[]): boolean => wordsIn(a) === wordsIn(b);

function termsIn(lines: string[]): { terms: string[]; lineOf: number[]; sizes: number[] } {
  const byLine = lines.map((line) => line.match(/[\w\x80-\xff]+|[^ \t\r\n'"`;,]/g) ?? []);
  return {
    terms: byLine.flat(),
    lineOf: byLine.flatMap((terms, line) => terms.map(() => line)),
    sizes: byLine.map(({ length }) => length),
  };
}

/** In order. Two lines belong together when they share at least half of the shorter one's words and signs. */
export function findSameLines(a: string[], b: string[]): Span[] {
  const [left, right] = [termsIn(a), termsIn(b)];
  const pairs: { i: number; j: number; shared: number; sharesWord: boolean }[] = [];
  placesAfter(diffItems(left.terms, right.terms), left.terms.length).forEach((place, term) => {
    if (place < 0) return;
    const [i, j] = [left.lineOf[term]!, right.lineOf[place]!];
    if (pairs.at(-1)?.i !== i || pairs.at(-1)?.j !== j) pairs.push({ i, j, shared: 0, sharesWord: false });
    pairs.at(-1)!.shared++;
    pairs.at(-1)!.sharesWord ||= /[\w\x80-\xff]/.test(left.terms[term]!);
  });
  const isReflow = differInFormOnly(a, b);
  const spans: Span[] = [];
  for (const { i, j, shared, sharesWord } of pairs) {
    const shorter = Math.min(left.sizes[i]!, right.sizes[j]!);
    if (!isReflow && shared < shorter && (!sharesWord || 2 * shared < shorter)) continue;
    const last = spans.at(-1);
    if (last && (i < last.aEnd || j < last.bEnd)) Object.assign(last, { aEnd: i + 1, bEnd: j + 1 });
    else spans.push({ aStart: i, aEnd: i + 1, bStart: j, bEnd: j + 1 });
  }
  // A bracket that a formatter put on a line of its own, or took away, belongs to the line above.
  for (const [index, span] of isReflow ? spans.entries() : []) {
    const next = spans[index + 1];
    while (span.aEnd < (next?.aStart ?? a.length) && !isBlank(a[span.aEnd]!)) span.aEnd++;
    while (span.bEnd < (next?.bStart ?? b.length) && !isBlank(b[span.bEnd]!)) span.bEnd++;
  }
  return spans;
}
