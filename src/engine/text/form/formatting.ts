// How much of a change is only formatting.
import { splitLines } from '../lines';
import { blocksOf, lettersOf } from './align';
import { MAX_BYTES_READ, readingOf, sameTokens } from './reading';

export interface Formatting {
  /** How many of the old lines were changed in their form alone. */
  reformatted: number;
  /** Nothing else changed. */
  formatting?: true;
}

/** A cheap test that nearly every formatter's pass meets, and nearly no edit. */
export function hasSameLetters(before: Buffer, after: Buffer): boolean {
  if (Math.max(before.length, after.length) > MAX_BYTES_READ) return false;
  // Formatters also change the case and the zeros of numbers, and drop Python's `u` before a string.
  const [a, b] = [before, after].map((text) => lettersOf(text.toString('latin1')).toLowerCase().replace(/[0u_]/g, ''));
  return a === b;
}

export function formattingOf(path: string, before: Buffer, after: Buffer): Formatting {
  const [a, b] = [readingOf(path, splitLines(before)), readingOf(path, splitLines(after))];
  if (!a?.tokens.length || !b) return { reformatted: 0 };
  if (sameTokens(a, b)) return { reformatted: a.lines.length, formatting: true };
  const present = new Set(b.lines);
  const lines = blocksOf(a, b).flatMap(({ aStart, aEnd }) => a.lines.slice(aStart, aEnd));
  return { reformatted: lines.filter((line) => !present.has(line)).length };
}
