// Finds the stretches of YAML, Markdown and other text in which every blank is content.
import { isBlank, leadOf, withoutEol } from '../lines';
import { dashesOf, type Language } from './languages';

export interface Verbatim {
  /** The first line after it. */
  end: number;
  /** How many blanks at the start of each line are only layout. */
  margin: number;
}

/** The stretch that this line opens. One that is never closed runs to the end. */
export function verbatimAfter(lines: string[], line: number, language: Language): Verbatim | undefined {
  if (language === 'yaml') return blockScalarAfter(lines, line);
  const text = lines[line]!;
  if (language === 'markdown') {
    const fence = /^[ \t]*(?:[*+-] +|\d+\. +)?(`{3,}(?!.*`)|~{3,})/.exec(text);
    if (!fence) return undefined;
    const closes = (later: string): boolean => later.trimStart().startsWith(fence[1]!);
    return { end: firstAfter(lines, line, closes) + 1, margin: fence[0].length - fence[1]!.length };
  }
  const closer = closerOf(text);
  return closer ? { end: firstAfter(lines, line, (later) => later.includes(closer)) + 1, margin: 0 } : undefined;
}

function firstAfter(lines: string[], line: number, fits: (text: string) => boolean): number {
  let at = line + 1;
  while (at < lines.length && !fits(lines[at]!)) at++;
  return at;
}

const HEREDOC = /(?<!<)<<<?[-~]? ?['"\\]?([A-Za-z_]\w+)['"]?(?![\w(])/;

/** What ends the here-document, the long string or the preformatted element that a line leaves open. */
function closerOf(text: string): string | undefined {
  const element = /<(pre|textarea)\b/.exec(text)?.[1];
  if (element && !text.includes(`</${element}`)) return `</${element}`;
  return HEREDOC.exec(text)?.[1] ?? ['"""', "'''", '`', '"'].find((quote) => text.split(quote).length % 2 === 0);
}

const BLOCK_HEADER = /(^|: +)(?:[!&]\S* +)*[|>]([1-9+-]{0,2})(?: +#.*| *)$/;

function blockScalarAfter(lines: string[], line: number): Verbatim | undefined {
  const text = withoutEol(lines[line]!);
  const column = leadOf(text).length + dashesOf(text).length;
  const header = text[column] === '#' ? null : BLOCK_HEADER.exec(text.slice(column));
  if (!header) return undefined;
  const [, colon, indicators] = header;
  const parent = colon ? column : dashesOf(text) ? text.lastIndexOf('-', column) : column - 1;
  const stated = /\d/.exec(indicators!)?.[0];
  const first = lines[firstAfter(lines, line, (later) => !isBlank(later))] ?? '';
  const margin = stated ? parent + Number(stated) : Math.max(parent + 1, leadOf(first).length);
  let end = firstAfter(lines, line, (later) => !isBlank(later) && leadOf(later).length < margin);
  while (!indicators!.includes('+') && isBlank(lines[end - 1]!)) end--;
  return { end, margin };
}
