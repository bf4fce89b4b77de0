// In Python the depth of a statement is a token, and the width of its indentation is formatting.
import { leadOf, withoutEol } from '../lines';
import { PYTHON_BLOCKS } from './languages';
import type { Token } from './lexer';

/** The keywords that each of these may follow at its own level. */
const CONTINUES: Record<string, string[]> = {
  elif: ['if', 'elif'],
  else: ['if', 'elif', 'for', 'while', 'except', 'async'],
  except: ['try', 'except'],
  finally: ['try', 'except', 'else'],
};

/** Puts a `level` token before each statement, and lists the statements that cannot stand where they do. */
export function withPythonLevels(lines: string[], tokens: Token[]): { tokens: Token[]; faults: string[] } {
  const result: Token[] = [];
  const blocks = [{ indent: '', keyword: '' }];
  const faults: string[] = [];
  let [depth, level] = [0, 0];
  const close = ({ keyword }: { keyword: string }): unknown => mayFollow(keyword, '') || faults.push(`unfinished ${keyword}`);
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
      const indent = leadOf(lines[token.line]!);
      const isDeeper = indent.length > blocks.at(-1)!.indent.length;
      if (isDeeper !== (previous?.key === ':')) faults.push(`${isDeeper ? 'indented' : 'no body before'} ${token.key}`);
      if (isDeeper && !indent.startsWith(blocks.at(-1)!.indent)) faults.push(`mixed tabs before ${token.key}`);
      if (isDeeper) blocks.push({ indent, keyword: '' });
      while (indent.length < blocks.at(-1)!.indent.length) close(blocks.pop()!);
      const block = blocks.at(-1)!;
      if (indent !== block.indent) faults.push(`between levels ${token.key}`);
      if (!mayFollow(block.keyword, token.key)) faults.push(`misplaced ${token.key}`);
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
  blocks.forEach(close);
  if (previous?.key === ':') faults.push('no body at the end');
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
