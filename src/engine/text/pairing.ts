import type { Span } from './match';

/** A stretch of one edit: a line and its edited self (`paired`), or lines that have no counterpart. */
export interface Part extends Span {
  paired: boolean;
}

const ALIKE = 0.5;
/** Pairing weighs every line against every other, so a larger edit is only paired line for line. */
const MAX_COMPARISONS = 2500;
/** A generated line is known well enough by its start. */
const MAX_BYTES_COMPARED = 2000;

/** Splits an edit into parts, pairing the lines that were edited rather than replaced. */
export function splitEdit(a: string[], b: string[], edit: Span): Part[] {
  const parts: Part[] = [];
  let { aStart, bStart } = edit;
  const unpairedUpTo = (aEnd: number, bEnd: number): void => {
    if (aEnd > aStart || bEnd > bStart) parts.push({ aStart, aEnd, bStart, bEnd, paired: false });
  };
  for (const [i, j] of pairLines(a.slice(edit.aStart, edit.aEnd), b.slice(edit.bStart, edit.bEnd))) {
    const [inA, inB] = [edit.aStart + i, edit.bStart + j];
    unpairedUpTo(inA, inB);
    aStart = inA + 1;
    bStart = inB + 1;
    parts.push({ aStart: inA, aEnd: aStart, bStart: inB, bEnd: bStart, paired: true });
  }
  unpairedUpTo(edit.aEnd, edit.bEnd);
  return parts;
}

/** From 0 to 1: the share of their names, numbers and signs that two lines have in common. */
export function likeness(a: string, b: string): number {
  return overlap(termsOf(a), termsOf(b));
}

function termsOf(line: string): string[] {
  return (line.slice(0, MAX_BYTES_COMPARED).match(/[\w\x80-\xff]+|[^\w\x80-\xff \t\r\n]/g) ?? []).sort();
}

function overlap(a: string[], b: string[]): number {
  if (a.length + b.length === 0) return 1;
  let common = 0;
  for (let [i, j] = [0, 0]; i < a.length && j < b.length;) {
    if (a[i]! < b[j]!) i++;
    else if (a[i]! > b[j]!) j++;
    else [common, i, j] = [common + 1, i + 1, j + 1];
  }
  return (2 * common) / (a.length + b.length);
}

/** The pairs in order with the greatest total likeness. */
function pairLines(removed: string[], added: string[]): [number, number][] {
  if (removed.length === 0 || added.length === 0) return [];
  if (removed.length * added.length > MAX_COMPARISONS) {
    if (removed.length !== added.length) return [];
    return removed.flatMap((line, i): [number, number][] => (likeness(line, added[i]!) >= ALIKE ? [[i, i]] : []));
  }
  const [left, right] = [removed.map(termsOf), added.map(termsOf)];
  const best = Array.from({ length: left.length + 1 }, () => new Float64Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      const score = overlap(left[i]!, right[j]!);
      best[i]![j] = Math.max(best[i + 1]![j]!, best[i]![j + 1]!, score >= ALIKE ? score + best[i + 1]![j + 1]! : 0);
    }
  }
  const pairs: [number, number][] = [];
  for (let [i, j] = [0, 0]; i < left.length && j < right.length;) {
    const score = overlap(left[i]!, right[j]!);
    if (score >= ALIKE && best[i]![j] === score + best[i + 1]![j + 1]!) pairs.push([i++, j++]);
    else if (best[i]![j] === best[i + 1]![j]) i++;
    else j++;
  }
  return pairs;
}
