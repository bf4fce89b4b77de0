// Which lines of two texts say the same, however they are laid out.
import { diffItems, placesAfter, shifted, slackOf, type Edit, type Slack } from '../edits';
import { append, isBlank, sameLines } from '../lines';
import { matchItems, type Span } from '../match';
import { MAX_BYTES_READ, readingOf, sameTokens, tokensOn, type Reading } from './reading';

/** The fewest whole lines on each side that hold the same tokens, or else the blank lines between two such blocks. */
export interface Block extends Span {
  blank?: true;
}

/** In order. Lines that are in no block were really changed. */
export function blocksOf(a: Reading, b: Reading): Block[] {
  const matches = matchTokens(a, b);
  const blocks: Block[] = [];
  const lineOf = ({ tokens, lines }: Reading, at: number): number => tokens[at]?.line ?? lines.length;
  const breaksAt = (i: number, j: number): boolean => {
    const [lineA, lineB] = [lineOf(a, i), lineOf(b, j)];
    return a.firstToken[lineA] === i && b.firstToken[lineB] === j && a.optionalDepth[lineA] === b.optionalDepth[lineB];
  };
  /** Takes in the lines that hold only optional tokens. */
  const endBefore = (text: Reading, at: number): number => {
    let end = lineOf(text, at);
    while (end > lineOf(text, at - 1) + 1 && isBlank(text.lines[end - 1]!)) end--;
    return end;
  };
  let reached = { i: 0, j: 0, aEnd: 0, bEnd: 0 };
  const addBlank = (i: number, j: number): void => {
    if (reached.i !== i || reached.j !== j) return;
    const gap = { aStart: reached.aEnd, aEnd: lineOf(a, i), bStart: reached.bEnd, bEnd: lineOf(b, j) };
    const lines = [...a.lines.slice(gap.aStart, gap.aEnd), ...b.lines.slice(gap.bStart, gap.bEnd)];
    if (lines.length && lines.every(isBlank)) blocks.push({ ...gap, blank: true });
  };
  for (let i = 0; i < matches.length;) {
    const j = matches[i]!;
    let length = 1;
    if (j >= 0 && breaksAt(i, j)) {
      while (!breaksAt(i + length, j + length) && matches[i + length] === j + length) length++;
      if (breaksAt(i + length, j + length)) {
        addBlank(i, j);
        reached = { i: i + length, j: j + length, aEnd: endBefore(a, i + length), bEnd: endBefore(b, j + length) };
        blocks.push({ aStart: lineOf(a, i), aEnd: reached.aEnd, bStart: lineOf(b, j), bEnd: reached.bEnd });
      }
    }
    i += length;
  }
  addBlank(a.tokens.length, b.tokens.length);
  return blocks;
}

/** Whole lines are matched first, since tokens alone would pair half of one line with half of its neighbour. */
function matchTokens(a: Reading, b: Reading): Int32Array {
  if (sameTokens(a, b)) return Int32Array.from(a.tokens.keys());
  const matches = new Int32Array(a.tokens.length).fill(-1);
  let [i, j] = [0, 0];
  const matchUpTo = (aEnd: number, bEnd: number): void => {
    const [left, right] = [a.tokens.slice(i, aEnd), b.tokens.slice(j, bEnd)].map((tokens) => tokens.map(({ key }) => key));
    if (!left!.length || !right!.length) return;
    const edits = diffItems(left!, right!);
    const slid = edits.map((edit, index) =>
      toLineBreak(a, b, i, j, edit, slackOf(left!, right!, edit, edits[index - 1], edits[index + 1])),
    );
    placesAfter(slid, left!.length).forEach((place, at) => (matches[i + at] = place < 0 ? -1 : j + place));
  };
  for (const [lineA, lineB] of telltaleLines(a, b)) {
    matchUpTo(a.firstToken[lineA]!, b.firstToken[lineB]!);
    for (i = a.firstToken[lineA]!, j = b.firstToken[lineB]!; i < a.firstToken[lineA + 1]!;) matches[i++] = j++;
  }
  matchUpTo(a.tokens.length, b.tokens.length);
  return matches;
}

/** Slides an insertion or a deletion of tokens up to where it starts a line, if it can. */
function toLineBreak(a: Reading, b: Reading, i: number, j: number, edit: Edit, { up }: Slack): Edit {
  const startsLine = ({ tokens }: Reading, at: number): boolean => tokens[at]?.line !== tokens[at - 1]?.line;
  for (let by = 0; by <= up; by++) {
    const { aStart, aEnd, bStart, bEnd } = shifted(edit, -by);
    if (startsLine(a, i + aStart) && startsLine(a, i + aEnd) && startsLine(b, j + bStart) && startsLine(b, j + bEnd))
      return shifted(edit, -by);
  }
  return edit;
}

/** Pairs of lines, in order, whose tokens no other line of either text has. */
function telltaleLines(a: Reading, b: Reading): [number, number][] {
  const [left, right] = [a, b].map((text) =>
    text.lines.map((_, line) =>
      tokensOn(text, line)
        .map(({ key }) => key)
        .join('\0'),
    ),
  );
  const counts = new Map<string, number>();
  for (const key of [...left!, ...right!]) counts.set(key, (counts.get(key) ?? 0) + 1);
  return Array.from(matchItems(left!, right!), (lineB, lineA): [number, number] => [lineA, lineB]).filter(
    ([lineA, lineB]) =>
      lineB >= 0 && counts.get(left![lineA]!) === 2 && /\w{2}.*\0.*\w{2}|^\d+ /s.test(left![lineA]!.slice(0, 200)),
  );
}

/** A line's letters and digits, which no formatter changes much. */
export const lettersOf = (text: string): string => text.replace(/[^\w\x80-\xff]+/g, '');

/** A cheap look for signs of a formatter, which spares most comparisons the reading of both texts. */
export function mayBeReformatted(a: string[], b: string[], edits: Edit[]): boolean {
  const [removed, added] = [
    edits.map(({ aStart, aEnd }) => a.slice(aStart, aEnd)),
    edits.map(({ bStart, bEnd }) => b.slice(bStart, bEnd)),
  ];
  if (!removed.some(({ length }) => length) || !added.some(({ length }) => length)) return false;
  if (removed.flat().reduce((sum, line) => sum + line.length, 0) > MAX_BYTES_READ) return false;
  const lettersIn = (runs: string[][]): string[] =>
    [...runs.flat(), ...runs.map((run) => run.join('')), runs.flat().join('')].map(lettersOf).filter(Boolean);
  const known = new Set(lettersIn(removed));
  return known.size === 0 || lettersIn(added).some((letters) => known.has(letters));
}

export interface LineChange extends Edit {
  /** Both sides say the same. */
  reformatted?: true;
}

/** The edits from `a` to `b`, with those that only change the formatting told apart. */
export function alignLines(path: string, a: string[], b: string[]): LineChange[] {
  const edits = diffMiddle(a, b);
  const from = mayBeReformatted(a, b, edits) && readingOf(path, a);
  const to = from && readingOf(path, b);
  if (!from || !to) return edits;
  const changes: LineChange[] = [];
  let [i, j] = [0, 0];
  for (const { aStart, aEnd, bStart, bEnd } of [
    ...blocksOf(from, to),
    { aStart: a.length, aEnd: a.length, bStart: b.length, bEnd: b.length },
  ]) {
    if (i < aStart || j < bStart)
      append(
        changes,
        diffItems(a.slice(i, aStart), b.slice(j, bStart)).map((edit) => movedBy(edit, i, j)),
      );
    if (!sameLines(a.slice(aStart, aEnd), b.slice(bStart, bEnd))) changes.push({ aStart, aEnd, bStart, bEnd, reformatted: true });
    [i, j] = [aEnd, bEnd];
  }
  return changes;
}

const movedBy = ({ aStart, aEnd, bStart, bEnd }: Edit, i: number, j: number): Edit => ({
  aStart: aStart + i,
  aEnd: aEnd + i,
  bStart: bStart + j,
  bEnd: bEnd + j,
});

/** Lines left around the changed middle, so that its edits can still slide to where a person would have made them. */
const MARGIN = 50;

/** As `diffItems`, at a cost that follows the changed part of a long file. */
function diffMiddle(a: string[], b: string[]): Edit[] {
  const shortest = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shortest && a[head] === b[head]) head++;
  while (head + tail < shortest && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  [head, tail] = [Math.max(0, head - MARGIN), Math.max(0, tail - MARGIN)];
  return diffItems(a.slice(head, a.length - tail), b.slice(head, b.length - tail)).map((edit) => shifted(edit, head));
}
