// Cuts code into tokens. No token spans lines: a long string or comment gives one for each of its lines.
import { BOM, indentOf, isBlank, leadOf } from '../lines';
import { JsxReader, type Nesting } from './jsx';
import { BEFORE_A_VALUE, type Language } from './languages';

export interface Token {
  /** `level` is the start of one of Python's statements, and has no width. */
  kind: 'word' | 'sign' | 'string' | 'comment' | 'jsx' | 'level';
  /** The same for every way in which a formatter could write it. */
  key: string;
  line: number;
  /** Columns in its line. */
  start: number;
  end: number;
  /** It is a later line of a long string or comment. */
  continues?: true;
  /** A formatter may add or drop it. */
  optional?: true;
  /** What the layout or an optional bracket beside it makes of it. Tokens in different roles differ. */
  role?: string;
}

export interface Lexed {
  tokens: Token[];
  /** For the lines that may start with blanks that are content, as in a long string: how many before those are layout. */
  margins: Map<number, number>;
}

const BLANKS = /(?:[ \t\r\n\f]|\\\r?\n)+/y;
const WORD = /[A-Za-z_$\x80-\xff][\w$\x80-\xff]*/y;
const CSS_WORD = /[\w#.%@$\x80-\xff-]+/y;
const NUMBER = /0[xX][\w]+|(?:\d[\d_]*(?:\.(?![.A-Za-df-z_])\d*)?|\.\d+)(?:[eE][+-]?\d+)?\w*/y;
const SIGN = /\.\.\.|\?\.(?!\d)|=>|->|:=|\+\+|--|[=!]==?|(?:>>>|>>|<<|\*\*|&&|\|\||\?\?|\/\/|[-+*/%&|^<>])=?|[^]/y;
/** `>>` also closes two lists of type arguments, and formatters write it either way. */
const SYSTEMS_SIGN = /=>|->|::|:=|\+\+|--|(?:<<|&&|\|\||[-+*/%&|^<>=!])=?|[^]/y;
const QUOTED = /"(?:[^"\\\n]|\\\r?[^])*"|'(?:[^'\\\n]|\\\r?[^])*'/y;
const PYTHON_STRING = /[rRbBuUfFtT]{0,2}(?:("""|''')(?:[^\\]|\\[^])*?\1|"(?:[^"\\\n]|\\\r?[^])*"|'(?:[^'\\\n]|\\\r?[^])*')/y;
const DOCSTRING = /[rRuU]?(?:"""|''')/y;
const STRINGS: Partial<Record<Language, RegExp>> = {
  python: PYTHON_STRING,
  go: new RegExp(`\`[^\`]*\`|${QUOTED.source}`, 'y'),
  rust: /b?r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|[\x80-\xff]{2,4}|\\[^\n][^'\n]{0,8})'/y,
  c: new RegExp(`R"(\\w*)\\([^]*?\\)\\1"|"""[^]*?"""|@\\$?"(?:[^"]|"")*"|${QUOTED.source}`, 'y'),
};
const COMMENTS: Partial<Record<Language, RegExp>> = { python: /#[^\n]*/y, css: /\/\*[^]*?(?:\*\/|$)|(?<![:(\w/])\/\/[^\n]*/y };
const COMMENT = /\/\/[^\n]*|\/\*[^]*?(?:\*\/|$)/y;
const COMMENT_WORD = /^\/\/+|^\/\*+|\*+\/$|(?:(?!\*\/$)[^ \t\r\n])+/g;
/** Bounded, since a slash that opens none would otherwise read to the end of a generated line. */
const REGULAR_EXPRESSION = /\/(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,300}\]){1,1000}\/\w*/y;
/** From a backtick, or from the brace that ends a placeholder, to the next of either. */
const TEMPLATE_PART = /[`}](?:[^`\\$]|\\[^]|\$(?!\{))*(?:`|\$\{|\\?$)/y;

export function lex(lines: string[], language: Language): Lexed {
  const text = lines.join('');
  const lexed: Lexed = { tokens: [], margins: new Map() };
  const isScript = language === 'script' || language === 'json';
  const nesting: Nesting[] = [];
  const jsx = language === 'script' ? new JsxReader(text, nesting) : undefined;
  let openBrackets = 0;
  let [at, line, lineStart] = [text.startsWith(BOM) ? BOM.length : 0, 0, 0];
  let previous: Token | undefined;
  const read = (pattern: RegExp): string | undefined => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0];
  };
  const advance = (length: number): void => {
    at += length;
    while (line < lines.length - 1 && at >= lineStart + lines[line]!.length) lineStart += lines[line++]!.length;
  };
  const add = (kind: Token['kind'], key: string, length: number, continues = false): void => {
    const token: Token = { kind, key, line, start: at - lineStart, end: at - lineStart + length };
    if (continues) token.continues = true;
    lexed.tokens.push(token);
    if (kind !== 'comment') previous = token;
    advance(length);
  };
  const addLines = (
    kind: Token['kind'],
    source: string,
    keys: (string | undefined)[],
    marginOf: (part: string) => number | undefined = () => 0,
  ): void =>
    source.split('\n').forEach((part, index) => {
      if (index > 0) advance(1);
      const margin = index > 0 ? marginOf(part) : undefined;
      if (margin !== undefined) lexed.margins.set(line, margin);
      if (keys[index] === undefined) advance(part.length);
      else add(kind, keys[index], part.length, index > 0);
    });
  while (at < text.length) {
    let found: string | undefined;
    const piece = jsx?.read(at, () => startsValue(previous));
    if (piece?.key) {
      addLines('jsx', piece.source, `jsx ${piece.key}`.split(/\r?\n/));
    } else if ((found = piece?.source ?? read(BLANKS))) {
      advance(found.length);
    } else if (language === 'c' && (found = read(COMMENT))) {
      // clang-format rewraps comments, so each of their words is a token.
      const [start, firstLine] = [at, line];
      for (const { 0: word, index } of found.matchAll(COMMENT_WORD)) {
        advance(start + index - at);
        if (!/^(?:\*|\/\/+)$/.test(word)) add('comment', `#${word}`, word.length, line > firstLine);
      }
      advance(start + found.length - at);
    } else if ((found = read(COMMENTS[language] ?? COMMENT))) {
      addLines('comment', found, found.split('\n').map(commentKey), (part) => (/^[ \t]*\*/.test(part) ? undefined : 0));
    } else if (isScript && (text[at] === '`' || (text[at] === '}' && nesting.at(-1) === 'placeholder'))) {
      if (text[at] === '}') nesting.pop();
      found = read(TEMPLATE_PART) ?? text[at]!;
      if (found.endsWith('${')) nesting.push('placeholder');
      addLines('string', found, found.split(/\r?\n/));
    } else if ((found = read(STRINGS[language] ?? QUOTED))) {
      const opensBlock = !previous || (previous.key === ':' && previous.line < line && openBrackets === 0);
      const docstring = language === 'python' && opensBlock && read(DOCSTRING) ? docstringOf(found) : undefined;
      if (docstring) addLines('string', found, docstring.keys, (part) => (/[^\s"']/.test(part) ? docstring.margin : undefined));
      else addLines('string', found, stringKey(found, language).split(/\r?\n/));
    } else if (isScript && text[at] === '/' && startsValue(previous) && (found = read(REGULAR_EXPRESSION))) {
      add('string', found, found.length);
    } else if (language === 'css' && (found = read(CSS_WORD))) {
      add('word', found.replace(/^(-?)0\./, '$1.'), found.length);
    } else if ((found = read(WORD))) {
      add('word', found, found.length);
    } else if ((found = read(NUMBER))) {
      add('word', language === 'json' ? found : numberKey(found, isScript), found.length);
    } else {
      found = read(isScript || language === 'python' ? SIGN : SYSTEMS_SIGN)!;
      if (found === '{') nesting.push('brace');
      if (found === '}') nesting.pop();
      if ('([{'.includes(found)) openBrackets++;
      if (')]}'.includes(found)) openBrackets--;
      add('sign', found, found.length);
    }
  }
  return lexed;
}

function startsValue(previous: Token | undefined): boolean {
  if (!previous || previous.key.endsWith('${')) return true;
  return previous.kind === 'sign' ? !/^(?:[)\]}<]|\+\+|--)$/.test(previous.key) : BEFORE_A_VALUE.has(previous.key);
}

/** `trim` would also take the byte 0xA0, which ends many characters of UTF-8. */
const trimmed = (line: string): string => line.replace(/^[ \t]+|(?<![ \t\r])[ \t\r]+$/g, '').replace(/^\r$/, '');

/** Formatters indent a comment, and put a blank after its mark. */
function commentKey(line: string): string | undefined {
  const words = trimmed(line).replace(/^([#/*!]+)[ \t]+/, '$1');
  return words ? `#${words}` : undefined;
}

/** The kind of quote is formatting where both kinds mean the same. */
function stringKey(source: string, language: Language): string {
  if (!['script', 'python', 'css'].includes(language)) return source;
  const [opening, prefix, quote] = /^(\w*)("""|'''|"|')/.exec(source)!;
  const content = source.slice(opening.length, -quote!.length);
  const unescaped = /r/i.test(prefix!)
    ? content
    : content.replace(/\\([^])/g, (pair, next: string) => (/["']/.test(next) ? next : pair));
  return `${prefix!.toLowerCase().replace('u', '')}"${unescaped}"`;
}

/** Formatters indent a docstring as a whole, trim the ends of its lines, and may move its closing quotes. */
function docstringOf(source: string): { keys: (string | undefined)[]; margin: number } {
  const lines = source
    .replace(/^\w*("""|''')/, '')
    .slice(0, -3)
    .split('\n');
  const body = lines.slice(1).filter((line) => !isBlank(line));
  const shallowest = body.reduce((least, line) => (indentOf(line) < indentOf(least) ? line : least), body[0] ?? '');
  const last = lines.findLastIndex((line) => !isBlank(line));
  const keys = lines.map((line, index) => {
    const depth = index === 0 || isBlank(line) ? 0 : indentOf(line) - indentOf(shallowest);
    return index === 0 || index <= last ? `"${' '.repeat(depth)}${trimmed(line)}` : undefined;
  });
  return { keys, margin: leadOf(shallowest).length };
}

function numberKey(source: string, isScript: boolean): string {
  const lower = source.toLowerCase();
  if (lower.startsWith('0x')) return lower;
  const padded = lower
    .replace(/^\./, '0.')
    .replace('e+', 'e')
    .replace(/\.(?!\d)/, '.0');
  return isScript ? padded.replace(/(\.\d{0,30}?)0+(?!\d)/, '$1').replace(/\.(?!\d)/, '') : padded;
}
