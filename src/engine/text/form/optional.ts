// Marks the tokens that a formatter may add or drop: final semicolons, trailing commas and brackets that group nothing.
import { BEFORE_A_VALUE, PYTHON_KEYWORDS, wordSet, type Language } from './languages';
import type { Token } from './lexer';

interface Bracket {
  /** Its place among the tokens. */
  at: number;
  /** The lowest precedence of the operators directly inside it. */
  loosest: number;
  commas: number;
  /** It holds, directly, a `?.` or a call. */
  hasOptionalChain?: true;
  hasCall?: true;
  /** The first token of the statement being read. */
  statement?: string;
}

const [COMMA, ASSIGNMENT, CONDITION, UNARY, MEMBER, ATOM] = [1, 2, 3, 16, 17, 18];

/** From the loosest up, starting at `ASSIGNMENT`. */
const ranked = (...ranks: string[]): Map<string, number> =>
  new Map(ranks.flatMap((rank, index) => rank.split(' ').map((operator): [string, number] => [operator, index + ASSIGNMENT])));
const ASSIGNMENTS = '= += -= *= /= //= %= **= <<= >>= >>>= &= |= ^= &&= ||= ??= := => -> yield';
const ARITHMETIC = ['<< >> >>>', '+ -', '* / // % @', '**'];
const C_OPERATORS = ranked(
  `${ASSIGNMENTS} ...`,
  '? :',
  '|| ??',
  '&&',
  '|',
  '^',
  '&',
  '== != === !==',
  '< > <= >= in instanceof as satisfies',
  ...ARITHMETIC,
);
const PYTHON_OPERATORS = ranked(
  `${ASSIGNMENTS} lambda as`,
  'if else :',
  'or',
  'and',
  'not',
  '== != < > <= >= in is',
  '|',
  '^',
  '&',
  ...ARITHMETIC,
);
const PYTHON_COMPARISON = PYTHON_OPERATORS.get('==')!;
const NEEDS_BRACKETED_TUPLE = wordSet('assert except raise with :');
const PREFIXES = wordSet('! ~ ++ -- typeof void delete await new keyof');
const CLOSERS = wordSet(') ] }');
const OPENERS = wordSet('( [ {');
/** Without a semicolon before it, such a token would carry on the statement above. */
const CARRIES_ON = /^(?:[([`/.,?:*+<=-]|&&|\|\||\?\.)$|^[`/]/;

/** `code` is the tokens without comments. */
export function markOptional(code: Token[], language: Language): void {
  if (language === 'python') joinStrings(code);
  const open: Bracket[] = [{ at: -1, loosest: ATOM, commas: 0 }];
  /** By the place of a closing bracket, that of its opener. */
  const openers = new Map<number, number>();
  code.forEach((token, at) => {
    const [bracket, next] = [open.at(-1)!, code[at + 1]];
    const sign = token.kind === 'sign' ? token.key : '';
    bracket.statement ??= token.key;
    if (sign === '?.') bracket.hasOptionalChain = true;
    if (sign === '(') bracket.hasCall = true;
    if (OPENERS.has(sign)) {
      open.push({ at, loosest: ATOM, commas: 0 });
    } else if (CLOSERS.has(sign)) {
      if (open.length > 1) open.pop();
      if (sign === '}') open.at(-1)!.statement = undefined;
      const opener = code[bracket.at];
      openers.set(at, bracket.at);
      if (sign === ')' && opener?.key === '(' && groupsNothing(code, bracket, at, open.length === 1, language)) {
        opener.optional = token.optional = true;
        if (language === 'script') markExpression(code, bracket.at);
        // Without these brackets, what they hold lies directly in those around them.
        const outer = open.at(-1)!;
        outer.hasOptionalChain ??= bracket.hasOptionalChain;
      }
    } else if (sign === ';') {
      const isNeeded = code[bracket.at]?.key === '(' || (language === 'script' && isEmptyBody(code, at, openers));
      if (!isNeeded && isFinalSemicolon(bracket, next, language)) token.optional = true;
      [bracket.statement, bracket.loosest] = [undefined, 0];
    } else if (sign === ',') {
      if (isTrailingComma(code, at, bracket, language)) token.optional = true;
      [bracket.commas, bracket.loosest] = [bracket.commas + 1, Math.min(bracket.loosest, COMMA)];
    } else if (token.kind === 'string') {
      const isKey = next?.key === ':' && ['{', ','].includes(code[at - 1]?.key ?? '');
      if (language === 'script' && isKey && /^"(?:[A-Za-z_$][\w$]*|0|[1-9]\d{0,14})"$/.test(token.key))
        token.key = token.key.slice(1, -1);
    } else if (code[at - 1]?.key !== '.') {
      bracket.loosest = Math.min(bracket.loosest, token.key === 'for' ? 0 : (precedenceOf(token.key, language) ?? ATOM));
    }
  });
}

/** Where a statement or an arrow's body starts, only brackets make an object of a block, or a value of a declaration. */
function markExpression(code: Token[], opener: number): void {
  let first = opener;
  while (code[first]!.optional) first++;
  const [before, token] = [code[opener - 1]?.key ?? ';', code[first]!];
  const startsStatement = [';', '{', '}'].includes(before);
  if (token.key === '{' ? startsStatement || before === '=>' : startsStatement && ['function', 'class'].includes(token.key))
    token.role = 'expression';
}

/** As in `while (next());`, which is not the end of a `do`. */
function isEmptyBody(code: Token[], at: number, openers: Map<number, number>): boolean {
  const wordBefore = (closer: number): number => (openers.get(closer) ?? -1) - 1;
  if (code[at - 1]?.key !== ')') return code[at - 1]?.key === 'else';
  const keyword = wordBefore(at - 1);
  if (code[keyword - 1]?.key === '.' || code[wordBefore(keyword - 1)]?.key === 'do') return false;
  return ['if', 'for', 'while', 'with'].includes(code[keyword]?.key ?? '');
}

/** Python joins strings that follow one another, and Ruff writes them as one where they fit on a line. */
function joinStrings(code: Token[]): void {
  const isWhole = ({ kind, key, continues }: Token): boolean => kind === 'string' && !continues && /^\w*"[^]*"$/.test(key);
  let first: Token | undefined;
  for (const token of code) {
    if (!first || !isWhole(token)) {
      first = isWhole(token) ? token : undefined;
      continue;
    }
    const start = token.key.indexOf('"') + 1;
    if (token.key.slice(0, start) !== first.key.slice(0, start)) first = token;
    else [first.key, token.optional] = [first.key.slice(0, -1) + token.key.slice(start), true];
  }
}

function precedenceOf(key: string, language: Language): number | undefined {
  return (
    (language === 'python' ? PYTHON_OPERATORS : C_OPERATORS).get(key) ??
    (PREFIXES.has(key) && (language !== 'python' || /~|await/.test(key)) ? UNARY : undefined)
  );
}

function isFinalSemicolon({ statement = '' }: Bracket, next: Token | undefined, language: Language): boolean {
  if (language === 'script') return !next || !CARRIES_ON.test(next.key);
  if (language === 'rust') return next?.key === '}' && ['return', 'break', 'continue'].includes(statement);
  if (language === 'css') return next?.key === '}';
  return language === 'python' || language === 'go';
}

function isTrailingComma(code: Token[], at: number, bracket: Bracket, language: Language): boolean {
  const [opener, next] = [code[bracket.at]?.key, code[at + 1]?.key ?? ''];
  if (language === 'json' || code[at - 1]?.key === ',' || bracket.at === at - 1) return false;
  if (next === '>' || (language === 'rust' && next === '{' && opener !== '(' && opener !== '[')) return true;
  if (!CLOSERS.has(next)) return false;
  if (bracket.commas > 0 || (language !== 'python' && language !== 'rust')) return true;
  // The comma is what makes `(a,)` and `x[a,]` tuples.
  const isApplied = endsValue(code[bracket.at - 1], language) || code[bracket.at - 1]?.key === 'import';
  return opener === '{' || (opener === '(') === isApplied;
}

export function endsValue(token: Token | undefined, language: Language): boolean {
  if (token?.kind === 'jsx') return true;
  if (token?.kind === 'word') return !(language === 'python' ? PYTHON_KEYWORDS : BEFORE_A_VALUE).has(token.key);
  if (token?.kind === 'string') return !token.key.endsWith('${');
  return (
    token?.kind === 'sign' && (CLOSERS.has(token.key) || token.key === '?.' || (language === 'rust' && /^[!>]$/.test(token.key)))
  );
}

/** Whether what is inside binds more tightly than both neighbours, so that it reads the same without the brackets. */
function groupsNothing(
  code: Token[],
  { at: start, loosest, hasOptionalChain, hasCall }: Bracket,
  end: number,
  isOutermost: boolean,
  language: Language,
): boolean {
  const [before, after] = [code[start - 1], code[end + 1]];
  if (language === 'go') return after?.key === '{' && ['if', 'for', 'switch'].includes(before?.key ?? '');
  if (language !== 'script' && language !== 'python') return false;
  const isMember = after?.kind === 'sign' ? ['.', '?.', '(', '['].includes(after.key) : !!after?.key.startsWith('`');
  if (end === start + 1) return language === 'python' ? code[start - 2]?.key === 'class' : !isMember && followsNew(code, start);
  if (endsValue(before, language) || code[start - 2]?.key === '.') return false;
  if (language === 'python' && before?.key === 'for' && after?.key === 'in') return true;
  // Brackets end an optional chain, and keep a call's arguments from being those of `new`.
  if (hasOptionalChain && (isMember || after?.key === '!') && after?.key !== '?.') return false;
  if (hasCall && before?.key === 'new') return false;
  // An assignment and the branches of a condition take any expression but a list.
  const binding = (token: Token | undefined): number => {
    const precedence =
      !token || token.kind === 'string' ? 0 : token.key === ',' ? COMMA : (precedenceOf(token.key, language) ?? 0);
    return precedence === ASSIGNMENT || token?.key === ':' ? COMMA / 2 : precedence;
  };
  const opensStatement = code[start - 2]?.kind === 'level' && before?.kind === 'word';
  const isSign = (before?.key === '-' || before?.key === '+') && !endsValue(code[start - 2], language);
  const isLoose = opensStatement && before.key !== 'not' && before.key !== 'await';
  const left = isLoose ? 0 : isSign ? UNARY : before?.key === '?' ? COMMA : binding(before);
  const right = isMember ? MEMBER : language === 'python' && after?.key === 'not' ? PYTHON_COMPARISON : binding(after);
  if (loosest <= COMMA) {
    const isTuple = language === 'python' && loosest === COMMA && isOutermost && !NEEDS_BRACKETED_TUPLE.has(before?.key ?? '');
    return isTuple && Math.max(left, right) < COMMA;
  }
  // Python chains comparisons, and JavaScript does not let `??` meet `||` or `&&`.
  if (language === 'python' && loosest === PYTHON_COMPARISON && right === loosest) return false;
  if ((before?.key === '??' || after?.key === '??') && loosest <= C_OPERATORS.get('&&')!) return false;
  const leansRight = loosest <= CONDITION || after?.key === '**';
  return loosest > left && (leansRight ? loosest > right : loosest >= right);
}

function followsNew(code: Token[], start: number): boolean {
  let at = start - 1;
  while (code[at - 1]?.key === '.') at -= 2;
  return code[at - 1]?.key === 'new';
}
