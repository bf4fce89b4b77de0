// Sees through a formatter's pass. Where `ours` only reformatted the base, the base and `theirs` are given that form too;
// what is then left of `ours` are its real edits, and the ordinary merge deals with those.
import { diffItems, type Edit } from '../edits';
import { append, sameLines } from '../lines';
import type { Versions } from '../regions';
import { blocksOf, type Block } from './align';
import { Indenter } from './indenter';
import { isCode } from './languages';
import type { Token } from './lexer';
import { isBroken, readingOf, sameTokens, tokensOn, type Reading } from './reading';

export interface Reformed {
  versions: Versions;
  /** By line of the new base, and one more: the line of the old base at which its block starts. */
  origins: number[];
}

/** The base is cut into these: a block, or a line that `ours` really changed. */
interface Unit {
  start: number;
  end: number;
  block?: Block;
}

/** Units `first` up to `last`, and the lines of `theirs` that take their place. */
interface Splice {
  first: number;
  last: number;
  start: number;
  end: number;
}

interface Texts {
  base: Reading;
  ours: Reading;
  theirs: Reading;
  blocks: Block[];
  units: Unit[];
}

/**
 * Old lines may not fit between reformatted ones, as `.then()` does not after a new semicolon. So each attempt must read
 * as `theirs` does, and the next brings more of the old text around it.
 */
const ATTEMPTS = [{ margin: 0, withinLines: true }, { margin: 0 }, { margin: 1 }, { margin: 4 }];

/** Nothing where `ours` shows no sign of a formatter, or where `theirs` cannot be fitted into its form. */
export function reform(path: string, versions: Versions): Reformed | undefined {
  const base = readingOf(path, versions.base);
  const ours = base && readingOf(path, versions.ours);
  if (!base || !ours) return undefined;
  const blocks = blocksOf(base, ours);
  // In prose, a blank line is more likely someone's edit.
  const isReformatted = blocks
    .filter(({ blank }) => !blank || isCode(base.language))
    .some(({ aStart, aEnd, bStart, bEnd }) => !sameLines(base.lines.slice(aStart, aEnd), ours.lines.slice(bStart, bEnd)));
  const theirs = isReformatted && readingOf(path, versions.theirs);
  if (!theirs) return undefined;
  const texts = { base, ours, theirs, blocks, units: unitsOf(blocks, base.lines.length) };
  const edits = diffItems(base.lines, theirs.lines);
  const plain = render(texts, [], false);
  for (const { margin, withinLines = false } of ATTEMPTS) {
    const { lines } = render(texts, splicesOf(texts, edits, margin), withinLines);
    const result = readingOf(path, lines);
    if (!result || !sameTokens(result, theirs) || isBroken(path, lines, { ...versions, ours: plain.lines })) continue;
    return { versions: { base: plain.lines, ours: ours.lines, theirs: lines }, origins: [...plain.origins, base.lines.length] };
  }
  return undefined;
}

function unitsOf(blocks: Block[], length: number): Unit[] {
  const units: Unit[] = [];
  let line = 0;
  for (const block of [...blocks, undefined]) {
    for (; line < (block?.aStart ?? length); line++) units.push({ start: line, end: line + 1 });
    if (block) units.push({ start: block.aStart, end: (line = block.aEnd), block });
  }
  return units;
}

function splicesOf({ base, theirs, units }: Texts, edits: Edit[], margin: number): Splice[] {
  const splices: Splice[] = [];
  const lineAt = (unit: number): number => units[unit]?.start ?? base.lines.length;
  const firstKey = (text: Reading, line: number): string | undefined =>
    tokensOn(text, line).find(({ kind }) => kind !== 'level')?.key;
  let cursor = 0;
  for (const { aStart, aEnd, bStart, bEnd } of edits) {
    while (cursor < units.length && units[cursor]!.end <= aStart) cursor++;
    let [first, last] = [cursor, cursor];
    while (last < units.length && units[last]!.start < aEnd) last++;
    // How many blank lines a formatter wants depends on the lines around them.
    const keepsKinds =
      aEnd - aStart === bEnd - bStart &&
      base.lines.slice(aStart, aEnd).every((_, at) => firstKey(base, aStart + at) === firstKey(theirs, bStart + at));
    if (!keepsKinds && units[first - 1]?.block?.blank) first--;
    if (!keepsKinds && units[last]?.block?.blank) last++;
    [first, last] = [Math.max(0, first - margin), Math.min(units.length, last + margin)];
    const previous = splices.at(-1);
    const end = lineAt(last) + bEnd - aEnd;
    if (previous && first <= previous.last)
      Object.assign(previous, { last: Math.max(last, previous.last), end: lineAt(Math.max(last, previous.last)) + bEnd - aEnd });
    else splices.push({ first, last, start: lineAt(first) + bStart - aStart, end });
  }
  return splices;
}

function render(texts: Texts, splices: Splice[], withinLines: boolean): { lines: string[]; origins: number[] } {
  const { base, ours, theirs, blocks, units } = texts;
  const indenter = new Indenter(base, ours, blocks);
  const [lines, origins]: [string[], number[]] = [[], []];
  const blocksIn = (first: number, last: number): Block[] => units.slice(first, last).flatMap(({ block }) => block ?? []);
  let next = 0;
  for (let at = 0; at < units.length || next < splices.length;) {
    const splice = splices[next];
    if (splice?.first === at) {
      const replaced = units.slice(at, splice.last);
      const old = indenter.indent(theirs, splice.start, splice.end, blocksIn(at, splice.last + 2));
      append(lines, withinLines ? withNewForm(texts, replaced, splice, old) : old);
      for (const block of blocksIn(at, splice.last)) indenter.pass(block);
      [at, next] = [splice.last, next + 1];
      continue;
    }
    const { start, end, block } = units[at++]!;
    const own = block ? ours.lines.slice(block.bStart, block.bEnd) : indenter.indent(base, start, end, blocksIn(at, at + 2));
    if (block) indenter.pass(block);
    append(lines, own);
    append(
      origins,
      own.map(() => start),
    );
  }
  return { lines, origins };
}

/** Where the formatter kept the line breaks, only the tokens that differ are put into its lines. */
function withNewForm(texts: Texts, replaced: Unit[], { start, end }: Splice, old: string[]): string[] {
  const isLineForLine = ({ start, end, block }: Unit): boolean =>
    end - start === 1 && (!block || block.bEnd - block.bStart === 1);
  if (replaced.length !== end - start || !replaced.every(isLineForLine) || !isCode(texts.base.language)) return old;
  return replaced.map(({ block }, index) => (block && spliceTokens(texts, block, start + index)) ?? old[index]!);
}

function spliceTokens({ base, ours, theirs }: Texts, { aStart, bStart }: Block, line: number): string | undefined {
  const [was, now, wanted] = [tokensOn(base, aStart), tokensOn(ours, bStart), tokensOn(theirs, line)];
  const [wasText, nowText, wantedText] = [base.lines[aStart]!, ours.lines[bStart]!, theirs.lines[line]!];
  const shortest = Math.min(was.length, wanted.length);
  /** What lies before token `at`, or after the last. */
  const gap = (text: string, tokens: Token[], at: number): string => text.slice(tokens[at - 1]?.end, tokens[at]?.start);
  const spelling = (text: string, { key, start, end }: Token): string => `${key} ${text.slice(start, end)}`;
  // These go by the bytes, so that an edit which seems to be formatting is still made.
  const sameToken = (at: number): boolean => spelling(wasText, was.at(at)!) === spelling(wantedText, wanted.at(at)!);
  const sameGap = (inBase: number, inTheirs: number): boolean => gap(wasText, was, inBase) === gap(wantedText, wanted, inTheirs);
  let [head, tail] = [0, 0];
  while (head < shortest && sameToken(head) && sameGap(head, head)) head++;
  while (head + tail < shortest && sameToken(-1 - tail) && sameGap(was.length - tail, wanted.length - tail)) tail++;
  if (wasText === nowText || head === 0) return undefined;
  const gapFor = (inBase: number, inTheirs: number): string =>
    sameGap(inBase, inTheirs) ? gap(nowText, now, inBase) : gap(wantedText, wanted, inTheirs);
  const [nowEnd, wantedEnd] = [now.length - tail, wanted.length - tail];
  const middle = head < wantedEnd ? gapFor(head, head) + wantedText.slice(wanted[head]!.start, wanted[wantedEnd - 1]!.end) : '';
  return (
    nowText.slice(0, now[head - 1]!.end) + middle + gapFor(nowEnd, wantedEnd) + (tail ? nowText.slice(now[nowEnd]!.start) : '')
  );
}
