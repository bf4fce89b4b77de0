// A text as a formatter cannot change it: its tokens, less the optional ones.
import { LRUCache } from 'lru-cache';
import type { Versions } from '../regions';
import { faultsOf, hasNewFault } from './faults';
import { isCode, languageOf, type Language } from './languages';
import { lex, type Lexed, type Token } from './lexer';
import { lexLines } from './line-lexer';
import { markOptional } from './optional';
import { withPythonLevels } from './python-levels';
import { markSpacing } from './spacing';

export interface Reading extends Lexed {
  language: Language;
  lines: string[];
  /** By line, and one more: the first token on it or after it. */
  firstToken: Int32Array;
  /** By line, and one more: how many optional brackets are open at its start. */
  optionalDepth: Int32Array;
  /** The signs that it would not parse. */
  faults: string[];
}

/** Larger files are generated, and their tokens would take hundreds of megabytes. */
export const MAX_BYTES_READ = 1024 * 1024;

/** So are files with lines this long on average. */
const MAX_MEAN_LINE = 1000;

/** One plan reads the same few texts many times. */
const known = new LRUCache<string, Reading>({
  maxSize: 200_000,
  sizeCalculation: ({ tokens, lines }) => tokens.length + lines.length + 10,
});

/** Nothing for a text that is too large. Shared between callers, so not to be changed. */
export function readingOf(path: string, lines: string[]): Reading | undefined {
  const size = lines.reduce((sum, line) => sum + line.length, 0);
  if (size > Math.min(MAX_BYTES_READ, (lines.length + 10) * MAX_MEAN_LINE)) return undefined;
  const language = languageOf(path);
  const key = `${language} ${lines.join('')}`;
  const reading = known.get(key) ?? read(language, lines);
  known.set(key, reading);
  return reading;
}

function read(language: Language, lines: string[]): Reading {
  const lexed = isCode(language) ? lex(lines, language) : lexLines(lines, language);
  const levelled = language === 'python' ? withPythonLevels(lines, lexed.tokens) : { tokens: lexed.tokens, faults: [] };
  const code = isCode(language) ? levelled.tokens.filter(({ kind }) => kind !== 'comment') : [];
  markOptional(code, language);
  markSpacing(code, lines, language);
  const faults = [...levelled.faults, ...faultsOf(code, language)];
  const [firstToken, optionalDepth] = [new Int32Array(lines.length + 1), new Int32Array(lines.length + 1)];
  const tokens: Token[] = [];
  let [line, depth] = [0, 0];
  const reach = (last: number): void => {
    for (; line <= last; line++) [firstToken[line], optionalDepth[line]] = [tokens.length, depth];
  };
  for (const token of levelled.tokens) {
    reach(token.line);
    if (token.optional) depth += token.key === '(' ? 1 : token.key === ')' ? -1 : 0;
    else tokens.push(token);
    if (token.role) token.key += `\0${token.role}`;
  }
  reach(lines.length);
  return { language, lines, tokens, firstToken, optionalDepth, margins: lexed.margins, faults };
}

export function sameTokens({ tokens: a }: Reading, { tokens: b }: Reading): boolean {
  return a.length === b.length && a.every(({ key }, index) => key === b[index]!.key);
}

export function tokensOn({ tokens, firstToken }: Reading, line: number): Token[] {
  return tokens.slice(firstToken[line], firstToken[line + 1]);
}

/** All the blanks at the line's start are content, as inside a long string. */
export const isLiteral = ({ margins }: Reading, line: number): boolean => margins.get(line) === 0;

/** Whether `merged` shows a sign of not parsing that it did not get from either side. */
export function isBroken(path: string, merged: string[], { base, ours, theirs }: Versions): boolean {
  const faults = isCode(languageOf(path)) ? readingOf(path, merged)?.faults : undefined;
  if (!faults?.length) return false;
  const [inBase, inOurs, inTheirs] = [base, ours, theirs].map((lines) => readingOf(path, lines)?.faults);
  return !!inBase && !!inOurs && !!inTheirs && hasNewFault(faults, inBase, inOurs, inTheirs);
}
