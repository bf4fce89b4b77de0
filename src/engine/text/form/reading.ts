// A text as a formatter cannot change it: its tokens, less the optional ones.
import { LRUCache } from 'lru-cache';
import { countFaults } from './faults';
import { isCode, languageOf, type Language } from './languages';
import { lexLines, withPythonLevels } from './levels';
import { lex, type Token } from './lexer';
import { markOptional } from './optional';

export interface Reading {
  language: Language;
  lines: string[];
  tokens: Token[];
  /** By line, and one more: the first token on it or after it. */
  firstToken: Int32Array;
  /** By line, and one more: how many optional brackets are open at its start. */
  optionalDepth: Int32Array;
  literalLines: Set<number>;
  /** How many signs there are that it would not parse. */
  faults: number;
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
  const levelled = language === 'python' ? withPythonLevels(lines, lexed.tokens) : { tokens: lexed.tokens, faults: 0 };
  const code = isCode(language) ? levelled.tokens.filter(({ kind }) => kind !== 'comment') : [];
  markOptional(code, language);
  const [firstToken, optionalDepth] = [new Int32Array(lines.length + 1), new Int32Array(lines.length + 1)];
  const tokens: Token[] = [];
  let [line, depth] = [0, 0];
  const reach = (last: number): void => {
    for (; line <= last; line++) [firstToken[line], optionalDepth[line]] = [tokens.length, depth];
  };
  for (const token of levelled.tokens) {
    reach(token.line);
    if (!token.optional) tokens.push(token);
    else depth += token.key === '(' ? 1 : token.key === ')' ? -1 : 0;
  }
  reach(lines.length);
  const faults = levelled.faults + countFaults(code, language);
  return { language, lines, tokens, firstToken, optionalDepth, literalLines: lexed.literalLines, faults };
}

export function sameTokens({ tokens: a }: Reading, { tokens: b }: Reading): boolean {
  return a.length === b.length && a.every(({ key }, index) => key === b[index]!.key);
}

export function tokensOn({ tokens, firstToken }: Reading, line: number): Token[] {
  return tokens.slice(firstToken[line], firstToken[line + 1]);
}

/** Whether `merged` shows more signs of not parsing than the two texts that it was made from. */
export function isBroken(path: string, merged: string[], sources: string[][]): boolean {
  const faultsIn = (lines: string[]): number => readingOf(path, lines)?.faults ?? Infinity;
  const faults = isCode(languageOf(path)) ? faultsIn(merged) : 0;
  return faults > 0 && faults !== Infinity && faults > sources.reduce((sum, lines) => sum + faultsIn(lines), 0);
}
