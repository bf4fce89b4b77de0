// A line is a latin1 string that keeps its ending: one character a byte, so any 8-bit encoding survives.

export type Eol = '\n' | '\r\n';

export const BOM = '\xef\xbb\xbf';

/** As git decides it. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

export function splitLines(bytes: Buffer): string[] {
  const text = bytes.toString('latin1');
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    const end = text.indexOf('\n', start) + 1 || text.length;
    lines.push(text.slice(start, end));
    start = end;
  }
  return lines;
}

export function joinLines(lines: string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}

export function withoutEol(line: string): string {
  if (!line.endsWith('\n')) return line;
  return line.slice(0, line.endsWith('\r\n') ? -2 : -1);
}

export function withoutBom(lines: string[]): string[] {
  return lines[0]?.startsWith(BOM) ? lines.with(0, lines[0].slice(BOM.length)) : lines;
}

export function displayText(line: string): string {
  return Buffer.from(withoutEol(line), 'latin1').toString('utf8');
}

const MAX_SHOWN_BYTES = 1000;

/** For a plan, which must stay small even where a file is one line. */
export function excerptOf(line: string): string {
  return line.length > MAX_SHOWN_BYTES ? `${displayText(line.slice(0, MAX_SHOWN_BYTES))}…` : displayText(line);
}

export function sameLines(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((line, index) => line === b[index]);
}

/** The ending that most lines have; undefined when none has one. */
export function usualEol(lines: string[]): Eol | undefined {
  const ended = lines.length - (lacksFinalEol(lines) ? 1 : 0);
  if (ended === 0) return undefined;
  return lines.filter((line) => line.endsWith('\r\n')).length * 2 > ended ? '\r\n' : '\n';
}

/** Whether every line that has an ending has this one. */
export function hasOnlyEol(lines: string[], eol: Eol): boolean {
  return lines.every((line) => !line.endsWith('\n') || line.endsWith('\r\n') === (eol === '\r\n'));
}

export function convertEol(lines: string[], eol: Eol): string[] {
  return lines.map((line) => (line.endsWith('\n') ? withoutEol(line) + eol : line));
}

export function lacksFinalEol(lines: string[]): boolean {
  return lines.at(-1)?.endsWith('\n') === false;
}

export function withFinalEol(lines: string[], eol: Eol): string[] {
  return lacksFinalEol(lines) ? lines.with(-1, lines.at(-1) + eol) : lines;
}

export function isBlank(line: string): boolean {
  return !/[^ \t\r\n]/.test(line);
}

/** Blank, or punctuation alone: such lines are everywhere, so two being equal says nothing. */
export function isFiller(line: string): boolean {
  return !/[\w\x80-\xff]/.test(line);
}

export function leadOf(line: string): string {
  return /^[ \t]*/.exec(line)![0];
}

export function indentOf(line: string): number {
  let width = 0;
  for (const character of line) {
    if (character === ' ') width += 1;
    else if (character === '\t') width += 8 - (width % 8);
    else break;
  }
  return width;
}

/** `push(...items)` overflows the stack on a long list. */
export function append<T>(target: T[], items: T[]): void {
  for (const item of items) target.push(item);
}
