// Signs that code would not parse, found without a parser. They only ever refuse a merge.
import { wordSet, type Language } from './languages';
import type { Token } from './lexer';

interface Scope {
  opener: string;
  /** Commas part its items, so two values cannot follow one another. */
  isList: boolean;
  declared: Set<string>;
}

const CLOSES: Record<string, string> = { ')': '(', ']': '[', '}': '{' };
const NEEDS_LEFT = wordSet('. ?. , ? && || = =>');
const ENDS_NO_VALUE = wordSet('; , ( { = && || . =>');
const STATEMENTS = wordSet('var const return if for while throw try');
const DECLARES = wordSet('const let class');

/** `code` is the tokens without comments. A fault is named so that it is known again in another version of the text. */
export function faultsOf(code: Token[], language: Language): string[] {
  const scopes: Scope[] = [{ opener: '', isList: false, declared: new Set() }];
  const isScript = language === 'script' || language === 'json';
  const faults: string[] = [];
  code.forEach((token, at) => {
    const [scope, previous, next] = [scopes.at(-1)!, code[at - 1], code[at + 1]];
    const { key, kind } = token;
    if (
      isScript &&
      previous &&
      previous.line < token.line &&
      !token.continues &&
      !mayFollow(previous, token, next, scope, language)
    )
      faults.push(`${token.key} after ${previous.key}`);
    if (
      language === 'script' &&
      kind === 'word' &&
      DECLARES.has(previous?.key ?? '') &&
      scope.opener !== '(' &&
      key !== 'extends'
    ) {
      if (scope.declared.has(key)) faults.push(`${key} declared twice`);
      scope.declared.add(key);
    }
    if (kind !== 'sign') return;
    // A merge of words can take away a list's first items. Only an array may have holes.
    if (key === ',' && scope.opener !== '[' && previous?.kind === 'sign' && ['(', '{', ','].includes(previous.key))
      faults.push('a comma after no item');
    if (Object.hasOwn(CLOSES, key)) {
      if (scope.opener !== CLOSES[key]) faults.push(`${key} closes ${scope.opener}`);
      if (scopes.length > 1) scopes.pop();
    } else if ('([{'.includes(key)) {
      const isList =
        key === '[' || (key === '{' && (language === 'json' || code[at + 2]?.key === ':') && next?.key !== 'default');
      scopes.push({ opener: key, isList, declared: new Set() });
    }
  });
  return [...faults, ...scopes.slice(1).map(({ opener }) => `unclosed ${opener}`)];
}

/** Whether `merged` has a fault more often than the changes of the two sides account for. */
export function hasNewFault(merged: string[], base: string[], ours: string[], theirs: string[]): boolean {
  const [inBase, inOurs, inTheirs] = [tally(base), tally(ours), tally(theirs)];
  return [...tally(merged)].some(([fault, count]) => {
    const [was, our, their] = [inBase.get(fault) ?? 0, inOurs.get(fault) ?? 0, inTheirs.get(fault) ?? 0];
    // Both sides may have mended the same one.
    return count > Math.max(our + their - was, Math.min(our, their));
  });
}

function tally(faults: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const fault of faults) counts.set(fault, (counts.get(fault) ?? 0) + 1);
  return counts;
}

/** A merge joins lines, so the first token of a line can be newly out of place. */
function mayFollow(previous: Token, token: Token, next: Token | undefined, scope: Scope, language: Language): boolean {
  if (previous.kind === 'jsx' || token.kind === 'jsx') return true;
  const isSign = token.kind === 'sign';
  if (previous.kind === 'sign' && ENDS_NO_VALUE.has(previous.key)) {
    if (isSign && NEEDS_LEFT.has(token.key)) return false;
    if (previous.key === ',' && language === 'json') return !isSign || !Object.hasOwn(CLOSES, token.key);
    return previous.key === ';' || previous.key === '{' || !STATEMENTS.has(token.key) || next?.key === ':' || scope.isList;
  }
  const endsValue = previous.kind !== 'sign' || Object.hasOwn(CLOSES, previous.key);
  return !(scope.isList && endsValue && (!isSign || token.key === '{'));
}
