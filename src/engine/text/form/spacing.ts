// Where a blank or a line break between two tokens has meaning, one of them is given a role that says so.
import { withoutEol } from '../lines';
import { wordSet, type Language } from './languages';
import type { Token } from './lexer';
import { endsValue } from './optional';

/** `code` is the tokens without comments. */
export function markSpacing(code: Token[], lines: string[], language: Language): void {
  if (language === 'script' || language === 'go') markStatementEnds(code, language);
  if (language === 'c') markDirectives(code, lines);
  if (language === 'css') markStyles(code);
}

const touch = (a: Token, b: Token): boolean => a.line === b.line && a.end === b.start;

const ENDS_AT_LINE_BREAK = wordSet('return throw break continue yield');
const MODIFIERS = wordSet('async get set static');

function markStatementEnds(code: Token[], language: Language): void {
  code.forEach((token, at) => {
    const [previous, next] = [code[at - 1], code[at + 1]];
    const isFirst = !previous || previous.line < token.line || previous.key === ';' || previous.key === '{';
    const isLast = !next || next.line > token.line || next.key === ';' || next.key === '}';
    if (token.kind === 'word' && previous?.key !== '.') {
      if (ENDS_AT_LINE_BREAK.has(token.key) && isLast) token.role = 'alone';
      if (MODIFIERS.has(token.key) && !isLast && next.kind === 'word') token.role = 'modifier';
    } else if (token.kind === 'sign' && !isFirst) {
      // After a line break, these would start a statement of their own.
      const mayStart = language === 'go' ? /^[([*&+-]$/ : /^(?:\+\+|--)$/;
      if (mayStart.test(token.key) && endsValue(previous, language)) token.role = 'after a value';
    }
  });
}

/** A directive ends with its line, and a macro has parameters only where the bracket touches its name. */
function markDirectives(code: Token[], lines: string[]): void {
  code.forEach((token, at) => {
    if (token.key !== '#' || code[at - 1]?.line === token.line) return;
    let [line, last] = [token.line, at];
    while (withoutEol(lines[line] ?? '').endsWith('\\')) line++;
    while ((code[last + 1]?.line ?? Infinity) <= line) last++;
    code[last]!.role = 'ends a directive';
    const [directive, name, bracket] = code.slice(at + 1, at + 4);
    if (directive?.key === 'define' && bracket?.key === '(' && touch(name!, bracket)) name!.role = 'has parameters';
  });
}

const LOOSE_AFTER = wordSet('( [');
const LOOSE_BEFORE = wordSet(') ]');
const LOOSE_IN_SELECTOR = wordSet(', > ~ = +');
const LOOSE_IN_VALUE = wordSet(', > < = : / * !');

/** In CSS every blank counts, but for those beside a separator. */
function markStyles(code: Token[]): void {
  let [start, interpolations] = [0, 0];
  code.forEach((token, at) => {
    const previous = code[at - 1];
    if (token.key === '{' && previous && /[#@]$/.test(previous.key) && touch(previous, token)) interpolations++;
    else if (token.key === '}' && interpolations > 0) interpolations--;
    else if (token.key === '{' || token.key === '}' || token.key === ';') {
      markStyle(code.slice(start, at), token.key === '{' && !code[start]!.key.startsWith('@'));
      start = at + 1;
    }
  });
  markStyle(code.slice(start), true);
}

function markStyle(statement: Token[], isSelector: boolean): void {
  const loose = isSelector ? LOOSE_IN_SELECTOR : LOOSE_IN_VALUE;
  statement.forEach((token, at) => {
    if (!isSelector && /^#[\da-f]+$/i.test(token.key)) token.key = token.key.toLowerCase();
    const previous = statement[at - 1];
    if (!previous || touch(previous, token) || LOOSE_AFTER.has(previous.key) || LOOSE_BEFORE.has(token.key)) return;
    if (!loose.has(previous.key) && !loose.has(token.key)) token.role = 'after a blank';
  });
}
