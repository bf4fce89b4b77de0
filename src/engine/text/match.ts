import { diffArrays } from 'diff';

/** `a[aStart..aEnd)` beside `b[bStart..bEnd)`. */
export interface Span {
  aStart: number;
  aEnd: number;
  bStart: number;
  bEnd: number;
}

interface Job {
  a: Int32Array;
  b: Int32Array;
  matches: Int32Array;
  /** By item: its only place in the current span, or NOWHERE or REPEATED. */
  placeInA: Int32Array;
  placeInB: Int32Array;
  /** Work left. Both grow with the input, which keeps the whole near-linear. */
  patienceBudget: number;
  myersBudget: number;
}

const NOWHERE = -1;
const REPEATED = -2;
const MAX_EDIT_LENGTH = 1500;
const WINDOW = 128;

/** For each item of `a`, its place in `b` or -1, by git's patience algorithm. The places only ever rise. */
export function matchItems(a: string[], b: string[]): Int32Array {
  const ids = new Map<string, number>();
  const idOf = (item: string): number => ids.get(item) ?? ids.set(item, ids.size).size - 1;
  const size = a.length + b.length;
  const job: Job = {
    a: new Int32Array(a.map(idOf)),
    b: new Int32Array(b.map(idOf)),
    matches: new Int32Array(a.length).fill(-1),
    placeInA: new Int32Array(ids.size).fill(NOWHERE),
    placeInB: new Int32Array(ids.size).fill(NOWHERE),
    patienceBudget: 1e6 + 64 * size,
    myersBudget: 8e6 + 64 * size,
  };
  const pending: Span[] = [{ aStart: 0, aEnd: a.length, bStart: 0, bEnd: b.length }];
  for (let span = pending.pop(); span; span = pending.pop()) {
    if (span.aStart === span.aEnd || span.bStart === span.bEnd) continue;
    const anchors = job.patienceBudget > 0 ? longestRising(uniquePairs(job, span)) : [];
    if (anchors.length > 0) splitAtAnchors(job, span, anchors, pending);
    else matchRepeated(job, span);
  }
  return job.matches;
}

type Pair = [inA: number, inB: number];

function uniquePairs(job: Job, { aStart, aEnd, bStart, bEnd }: Span): Pair[] {
  const { a, b, placeInA, placeInB } = job;
  job.patienceBudget -= aEnd - aStart + bEnd - bStart;
  for (let i = aStart; i < aEnd; i++) placeInA[a[i]!] = placeInA[a[i]!] === NOWHERE ? i : REPEATED;
  for (let j = bStart; j < bEnd; j++) placeInB[b[j]!] = placeInB[b[j]!] === NOWHERE ? j : REPEATED;
  const pairs: Pair[] = [];
  for (let i = aStart; i < aEnd; i++) {
    if (placeInA[a[i]!] === i && placeInB[a[i]!]! >= 0) pairs.push([i, placeInB[a[i]!]!]);
  }
  for (let i = aStart; i < aEnd; i++) placeInA[a[i]!] = NOWHERE;
  for (let j = bStart; j < bEnd; j++) placeInB[b[j]!] = NOWHERE;
  return pairs;
}

function longestRising(pairs: Pair[]): Pair[] {
  const tops: number[] = [];
  const previous = new Int32Array(pairs.length);
  pairs.forEach(([, place], index) => {
    let [low, high] = [0, tops.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (pairs[tops[middle]!]![1] < place) low = middle + 1;
      else high = middle;
    }
    previous[index] = tops[low - 1] ?? -1;
    tops[low] = index;
  });
  const rising: Pair[] = [];
  for (let index = tops.at(-1) ?? -1; index >= 0; index = previous[index]!) rising.push(pairs[index]!);
  return rising.reverse();
}

function splitAtAnchors(job: Job, whole: Span, anchors: Pair[], pending: Span[]): void {
  let { aStart, bStart } = whole;
  const queue = (gap: Span): void => {
    if (gap.aStart < gap.aEnd && gap.bStart < gap.bEnd) pending.push(gap);
  };
  for (const [aEnd, bEnd] of anchors) {
    job.matches[aEnd] = bEnd;
    queue(matchStart(job, matchEnd(job, { aStart, aEnd, bStart, bEnd })));
    aStart = aEnd + 1;
    bStart = bEnd + 1;
  }
  queue(matchStart(job, { ...whole, aStart, bStart }));
}

function matchStart({ a, b, matches }: Job, span: Span): Span {
  while (span.aStart < span.aEnd && span.bStart < span.bEnd && a[span.aStart] === b[span.bStart]) {
    matches[span.aStart++] = span.bStart++;
  }
  return span;
}

function matchEnd({ a, b, matches }: Job, span: Span): Span {
  while (span.aStart < span.aEnd && span.bStart < span.bEnd && a[span.aEnd - 1] === b[span.bEnd - 1]) {
    matches[--span.aEnd] = --span.bEnd;
  }
  return span;
}

/** With nothing unique to go by: the shortest edit if it is short, else a good one found window by window. */
function matchRepeated(job: Job, span: Span): void {
  const { aStart, aEnd, bStart, bEnd } = matchEnd(job, matchStart(job, span));
  const left = placesOf(job.a, aStart, aEnd, new Set(job.b.subarray(bStart, bEnd)));
  const right = placesOf(job.b, bStart, bEnd, new Set(job.a.subarray(aStart, aEnd)));
  const whole = shortestEdit(job, left, right);
  if (whole) {
    for (const [i, j] of whole) job.matches[left[i]!] = right[j]!;
    return;
  }
  for (let [x, y] = [0, 0]; x < left.length && y < right.length;) {
    const pairs = shortestEdit(job, left.slice(x, x + WINDOW), right.slice(y, y + WINDOW));
    if (!pairs) return;
    // The end of a window is matched blind to what follows, so it is done again in the next.
    const trusted = pairs.slice(0, Math.ceil(pairs.length * 0.75));
    for (const [i, j] of trusted) job.matches[left[x + i]!] = right[y + j]!;
    const [i, j] = trusted.at(-1) ?? [WINDOW / 2, WINDOW / 2];
    x += i + 1;
    y += j + 1;
  }
}

function placesOf(items: Int32Array, start: number, end: number, wanted: Set<number>): number[] {
  const places: number[] = [];
  for (let place = start; place < end; place++) if (wanted.has(items[place]!)) places.push(place);
  return places;
}

/** Pairs of indexes into `left` and `right`; undefined when that would cost too much. */
function shortestEdit(job: Job, left: number[], right: number[]): Pair[] | undefined {
  if (left.length === 0) return [];
  if (job.myersBudget <= 0) return undefined;
  // Periodic text makes every diagonal run the whole length, so a long input gets fewer of them.
  const maxEditLength = Math.min(MAX_EDIT_LENGTH, Math.ceil(1e8 / (left.length + right.length)));
  const parts = diffArrays(
    left.map((i) => job.a[i]),
    right.map((j) => job.b[j]),
    { maxEditLength },
  );
  if (!parts) {
    job.myersBudget -= maxEditLength ** 2;
    return undefined;
  }
  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed) for (let k = 0; k < count; k++) pairs.push([i + k, j + k]);
    if (!added) i += count;
    if (!removed) j += count;
  }
  job.myersBudget -= Math.min(maxEditLength, left.length + right.length - 2 * pairs.length) ** 2;
  return pairs;
}
