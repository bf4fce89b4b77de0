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

/** `code` is the tokens without comments. */
export function countFaults(code: Token[], language: Language): number {
  const scopes: Scope[] = [{ opener: '', isList: false, declared: new Set() }];
  const isScript = language === 'script' || language === 'json';
  let faults = 0;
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
      faults++;
    if (
      language === 'script' &&
      kind === 'word' &&
      DECLARES.has(previous?.key ?? '') &&
      scope.opener !== '(' &&
      key !== 'extends'
    ) {
      if (scope.declared.has(key)) faults++;
      scope.declared.add(key);
    }
    if (kind !== 'sign') return;
    if (Object.hasOwn(CLOSES, key)) {
      if (scope.opener !== CLOSES[key]) faults++;
      if (scopes.length > 1) scopes.pop();
    } else if ('([{'.includes(key)) {
      const isList =
        key === '[' || (key === '{' && (language === 'json' || code[at + 2]?.key === ':') && next?.key !== 'default');
      scopes.push({ opener: key, isList, declared: new Set() });
    }
  });
  return faults + scopes.length - 1;
}

/** A merge joins lines, so only the first token of a line can be newly out of place. */
function mayFollow(previous: Token, token: Token, next: Token | undefined, scope: Scope, language: Language): boolean {
  const isSign = token.kind === 'sign';
  if (previous.kind === 'sign' && ENDS_NO_VALUE.has(previous.key)) {
    if (isSign && NEEDS_LEFT.has(token.key)) return false;
    if (previous.key === ',' && language === 'json') return !isSign || !Object.hasOwn(CLOSES, token.key);
    return previous.key === ';' || previous.key === '{' || !STATEMENTS.has(token.key) || next?.key === ':' || scope.isList;
  }
  const endsValue = previous.kind !== 'sign' || Object.hasOwn(CLOSES, previous.key);
  return !(scope.isList && endsValue && (!isSign || token.key === '{'));
}
