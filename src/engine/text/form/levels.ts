// Where indentation has meaning, its depth is a token and its width is formatting.
import { indentOf, isBlank, withoutEol } from '../lines';
import { PYTHON_BLOCKS, type Language } from './languages';
import type { Lexed, Token } from './lexer';

/** The keywords that each of these may follow at its own level. */
const CONTINUES: Record<string, string[]> = {
  elif: ['if', 'elif'],
  else: ['if', 'elif', 'for', 'while', 'except', 'async'],
  except: ['try', 'except'],
  finally: ['try', 'except', 'else'],
};

/** Puts a `level` token before each statement, and counts the statements that cannot stand where they do. */
export function withPythonLevels(lines: string[], tokens: Token[]): { tokens: Token[]; faults: number } {
  const result: Token[] = [];
  const blocks = [{ indent: '', keyword: '' }];
  let [depth, faults, level] = [0, 0, 0];
  let previous: Token | undefined;
  const startAt = ({ line, start }: Token): void =>
    void result.push({ kind: 'level', key: `\n${level}`, line, start, end: start });
  for (const token of tokens) {
    if (token.kind === 'comment') {
      result.push(token);
      continue;
    }
    const isNewLine = !previous || (token.line > previous.line && !isContinued(lines, previous, token));
    if (depth === 0 && isNewLine) {
      const indent = /^[ \t]*/.exec(lines[token.line]!)![0];
      const isDeeper = indent.length > blocks.at(-1)!.indent.length;
      if (isDeeper !== (previous?.key === ':')) faults++;
      if (isDeeper && !indent.startsWith(blocks.at(-1)!.indent)) faults++;
      if (isDeeper) blocks.push({ indent, keyword: '' });
      while (indent.length < blocks.at(-1)!.indent.length) if (!mayFollow(blocks.pop()!.keyword, '')) faults++;
      const block = blocks.at(-1)!;
      if (indent !== block.indent || !mayFollow(block.keyword, token.key)) faults++;
      block.keyword = token.key;
      level = blocks.length - 1;
      startAt(token);
    } else if (depth === 0 && previous?.key === ';') {
      startAt(token);
    } else if (depth === 0 && previous?.key === ':' && PYTHON_BLOCKS.has(blocks.at(-1)!.keyword) && level < blocks.length) {
      level++;
      startAt(token);
    }
    if (token.kind === 'sign' && '([{'.includes(token.key)) depth++;
    if (token.kind === 'sign' && ')]}'.includes(token.key)) depth = Math.max(0, depth - 1);
    result.push((previous = token));
  }
  faults += blocks.filter(({ keyword }) => !mayFollow(keyword, '')).length + Number(previous?.key === ':');
  return { tokens: result, faults };
}

/** By a backslash, or as the next line of a long string. */
function isContinued(lines: string[], previous: Token, token: Token): boolean {
  return !!token.continues || withoutEol(lines[previous.line]!).slice(previous.end).trim() === '\\';
}

function mayFollow(earlier: string, keyword: string): boolean {
  if (earlier === 'try') return keyword === 'except' || keyword === 'finally';
  if (earlier === '@') return ['@', 'def', 'class', 'async'].includes(keyword);
  return !Object.hasOwn(CONTINUES, keyword) || CONTINUES[keyword]!.includes(earlier);
}

/** For text that is not known to be code: each line is one token, made of its depth and its words. */
export function lexLines(lines: string[], language: Language): Lexed {
  const tokens: Token[] = [];
  const widths = [0];
  lines.forEach((text, line) => {
    if (isBlank(text)) return;
    const width = indentOf(text);
    while (width < widths.at(-1)!) widths.pop();
    if (width > widths.at(-1)!) widths.push(width);
    let [start, end] = [0, text.length];
    while (' \t'.includes(text[start]!)) start++;
    while (' \t\r\n'.includes(text[end - 1]!)) end--;
    tokens.push({ kind: 'word', key: `${widths.length} ${lineKey(text.slice(start, end), language)}`, line, start, end });
  });
  return { tokens, literalLines: new Set() };
}

/** Evens out what Prettier changes within a line. */
function lineKey(text: string, language: Language): string {
  if (language === 'yaml')
    return text
      .replace(/'([^'"\\]*)'/g, '"$1"')
      .replace(/"[^"]*"|([[{,:]) +| +([\]}])/g, (all, open?: string, close?: string) =>
        open === ':' ? ': ' : (open ?? close ?? all),
      );
  if (language !== 'markdown') return text;
  if (text.startsWith('|'))
    return text
      .replace(/[ \t]+/g, ' ')
      .replace(/ ?\| ?/g, '|')
      .replace(/-{2,}/g, '-');
  return text.replace(/^[*+-] +/, '- ').replace(/`[^`]*`|\\?[*_]/g, (found) => (found.startsWith('`') ? found : '*'));
}
