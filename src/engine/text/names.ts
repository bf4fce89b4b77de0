// Where a text defines and uses names. It goes by keywords and indentation, and knows no grammar.
import { indentOf, isBlank } from './lines';

interface Scope {
  indent: number;
  isClass: boolean;
  names: Set<string>;
  parent?: Scope;
}

export interface Use {
  name: string;
  /** From 0. */
  line: number;
  /** What it follows: nothing, `this.` or `self.`, or another dot. */
  owner?: 'self' | 'other';
  /** The text defines it somewhere that this line can see. */
  isBound: boolean;
}

export interface Names {
  /** What other files could use: defined at the top or as a member, and not by an import. */
  offered: Set<string>;
  imported: Set<string>;
  uses(): Use[];
}

const NAME = /(?<![\w$\x80-\xff])[A-Za-z_$\x80-\xff][\w$\x80-\xff]*/g;
const STRINGS_AND_COMMENTS = /\bf(?:"[^"]*"|'[^']*')|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|(?:\/\/|# |\/\*|^[ \t]*\* ).*)/g;
export const IMPORTS = /^[ \t]*(?:import|use|from \S+ import|#include)\b|\brequire\(/;
const DECLARED =
  /\b(?:def|class|function\*?|func(?: \([^()]*\))?|fn|let|mut|const|var|val|static|struct|enum|trait|type|interface|mod|define|as|for) +([\w$]+)/g;
/** Such as `a, b = `, `const { a, b } = ` and `for a, b in`. */
const UNPACKED = /^[ \t]*(?:(?:const|let|var|for)\b)?([\w$, ()[\]{}:]*[,}\]][\w$, ()[\]{}]*?)(?::?=(?![=>])| in | of )/;
const ASSIGNED = /^[ \t]*(?:, *)?([\w$.]*\.)?([\w$]+)(?:: [^=]+)? ?:?=(?![=>])/;
const PROPERTY_SET = /\.([\w$]+)(?:: [^=]{1,80})? ?=(?![=>])/g;
/** A function or method in the manner of C. */
const SIGNATURE = /(?<![\w$.])(?!(?:if|for|while|switch|catch|with|function)\b)([\w$]+) ?\([^()]*\)[^(){}=;]{0,80}\{/;
const OPENS_FUNCTION = /\b(?:def|function|func|fn|lambda)\b|=>/;
const OPENS_CLASS = /\b(?:class|impl|trait|interface|struct|enum|namespace) /;
/** Longer lines are generated. */
const MAX_LINE_LENGTH = 1000;

const namesOn = (text: string): string[] => text.match(NAME) ?? [];

function ownerAt(text: string, index: number): Use['owner'] {
  if (text[index - 1] !== '.' || text[index - 2] === '.') return undefined;
  return /^(?:this|self)\.$/.test(text.slice(Math.max(0, index - 5), index)) ? 'self' : 'other';
}

export function namesOf(lines: string[]): Names {
  const top: Scope = { indent: -1, isClass: false, names: new Set() };
  const [offered, imported, members] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const properties = new Set<string>();
  const codeLines: { text: string; line: number; scope: Scope }[] = [];
  let scope = top;
  let list: 'imports' | 'parameters' | undefined;
  lines.forEach((source, line) => {
    if (source.length > MAX_LINE_LENGTH) return;
    const text = source.replace(STRINGS_AND_COMMENTS, (all, skipped?: string) => (skipped ? '""' : all));
    if (isBlank(text.replaceAll('""', ''))) return;
    const isCloser = /^[ \t]*[)\]{}]/.test(text);
    while (indentOf(text) < scope.indent + Number(!isCloser)) scope = scope.parent!;
    if (isCloser) list = undefined;
    const isImport = list === 'imports' || IMPORTS.test(text);
    const [, owner, assigned] = ASSIGNED.exec(text) ?? [];
    const signature = SIGNATURE.exec(text)?.[1];
    const defined =
      list || (isImport && !text.includes('require('))
        ? namesOn(text)
        : [
            ...Array.from(text.matchAll(DECLARED), ([, name]) => name!),
            ...namesOn(UNPACKED.exec(text)?.[1] ?? ''),
            ...[owner || text.trimEnd().endsWith(',') ? undefined : assigned, signature].filter((name) => name !== undefined),
          ];
    for (const name of defined) (scope.isClass ? members : scope.names).add(name);
    for (const name of isImport ? defined : []) imported.add(name);
    for (const [, name] of text.matchAll(PROPERTY_SET)) properties.add(name!);
    if (!isImport)
      for (const name of [...(scope === top || scope.isClass ? defined : []), ...(owner ? [assigned!] : [])]) offered.add(name);
    const opensFunction = !list && (!!signature || OPENS_FUNCTION.test(text));
    if (opensFunction || OPENS_CLASS.test(text)) {
      const parameters = opensFunction
        ? /(?:\(|lambda |[\w$]+ =>).*/.exec(text)?.[0].replace(/\)[^()]*(?:\{|=>).*|=>.*/, '')
        : '';
      scope = { indent: indentOf(text), isClass: !opensFunction, names: new Set(namesOn(parameters ?? '')), parent: scope };
    }
    if (/[({][ \t\r]*\n$/.test(text) && isImport) list = 'imports';
    else if (/\b(?:def|function|func|fn) [\w$]+\([ \t\r]*\n$/.test(text)) list = 'parameters';
    else if (/[)}]/.test(text) && list === 'imports') list = undefined;
    codeLines.push({ text, line, scope });
  });
  const sees = (from: Scope | undefined, name: string): boolean => !!from && (from.names.has(name) || sees(from.parent, name));
  const uses = (): Use[] =>
    codeLines.flatMap(({ text, line, scope }) =>
      Array.from(text.matchAll(NAME), ({ 0: name, index }) => {
        const owner = ownerAt(text, index);
        return { name, line, owner, isBound: members.has(name) || (owner ? properties.has(name) : sees(scope, name)) };
      }),
    );
  return { offered, imported, uses };
}

/**
 * The uses in `merged` that have lost their definition: `user` defined and used the name, and `remover` has no need of it.
 * A name that `remover` uses without defining it must come from somewhere that this cannot see.
 */
export function danglingUses(merged: string[], user: string[], remover: string[]): Use[] {
  const keyOf = (lines: string[], { name, line, owner }: Use): string => `${owner} ${name} ${lines[line]!.trim()}`;
  const wereBound = new Set(
    namesOf(user)
      .uses()
      .flatMap((use) => (use.isBound ? keyOf(user, use) : [])),
  );
  const dangling = namesOf(merged)
    .uses()
    .filter((use) => !use.isBound && use.owner !== 'other' && wereBound.has(keyOf(merged, use)));
  const foreign = new Set(
    dangling.length
      ? namesOf(remover)
          .uses()
          .flatMap(({ name, isBound, owner }) => (isBound || owner === 'other' ? [] : name))
      : [],
  );
  return dangling.filter(({ name }) => !foreign.has(name));
}
