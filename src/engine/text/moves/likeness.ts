// How alike a line is to one in another place.
import { showsDepth, type SharedLine } from '../form/indenter';
import { isCode } from '../form/languages';
import { isLiteral, tokensOn, type Reading } from '../form/reading';
import { indentOf, isFiller, leadOf, withoutEol } from '../lines';
import { IMPORTS } from '../names';

/** Longer lines are generated. */
const MAX_LINE_LENGTH = 1000;

/** The same after a formatter's pass, as long as that did not wrap the line. */
export function keyOf(line: string): string {
  if (line.length > MAX_LINE_LENGTH) return line;
  const evened = line.trim().replace(/"([^"]*)"|'([^']*)'|(?<!\w)[ \t]+|[ \t]+(?!\w)/g, (_, double?: string, single?: string) => {
    const content = double ?? single;
    return content === undefined ? '' : `"${content}"`;
  });
  return evened.replace(/[;,]$/, '');
}

export const isSame = (line: string | undefined, other: string): boolean => line !== undefined && keyOf(line) === keyOf(other);
/** Imports are copied from file to file without being moved. */
export const isTelling = (line: string): boolean => !isFiller(line) && !IMPORTS.test(line);

/** At least half of their words are shared. */
export function resembles(line: string, other: string): boolean {
  const wordsOf = (text: string): Set<string> => new Set(text.slice(0, MAX_LINE_LENGTH).match(/[\w\x80-\xff]+/g));
  const [a, b] = [wordsOf(line), wordsOf(other)];
  return [...a].filter((word) => b.has(word)).length * 4 >= a.size + b.size;
}

export function sharedLines(
  base: string[],
  { from, to }: { from: number; to: number },
  lines: string[],
  offset: number,
): SharedLine[] {
  return base
    .slice(from, to)
    .flatMap((line, index) =>
      isSame(lines[from + index + offset], line) ? { aStart: from + index, bStart: from + index + offset } : [],
    );
}

/** The key by which a line is found leaves out more than formatting. */
export function saysTheSame(was: Reading, from: number, is: Reading, to: number): boolean {
  const [old, now] = [withoutEol(was.lines[from]!), withoutEol(is.lines[to]!)];
  if (isLiteral(was, from) || isLiteral(is, to)) return old === now;
  const words = (text: Reading, line: number): string =>
    tokensOn(text, line)
      .flatMap(({ kind, key }) => (kind === 'level' ? [] : key))
      .join('\0')
      .replace(/^\d+ |\0[;,]$/g, '');
  return old.slice(leadOf(old).length) === now.slice(leadOf(now).length) || words(was, from) === words(is, to);
}

type Depths = [was: number, is: number];

export function depthsOf(was: Reading, lines: string[], shared: SharedLine[]): Depths[] {
  return shared
    .filter(({ aStart }) => showsDepth(was, aStart))
    .map(({ aStart, bStart }) => [indentOf(was.lines[aStart]!), indentOf(lines[bStart]!)]);
}

/** Where depth has meaning, lines that were level must still be, and a deeper one must still be deeper. */
export function keepsDepths({ language }: Reading, depths: Depths[]): boolean {
  if (isCode(language) && language !== 'python') return true;
  const sorted = depths.toSorted(([x], [y]) => x - y);
  return sorted.slice(1).every(([was, is], above) => Math.sign(was - sorted[above]![0]) === Math.sign(is - sorted[above]![1]));
}
