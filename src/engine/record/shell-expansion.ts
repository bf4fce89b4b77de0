// What a shell makes of a word before it runs the command: variables, braces and patterns. Only folders are read.
import { readdirSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { isUnreadable, statOf } from '../base';
import { isInvisible, isReinstalled } from '../scan/names';
import { SPECIAL, UNKNOWN, VARIABLE } from './shell-words';
import { fromGitBash } from './windows-commands';

/** A loop's variable has a value for each round. */
export type Variables = Map<string, string[]>;

const MOST_WORDS = 20_000;
const MOST_VISITED = 50_000;
const BRACES = new RegExp(`${SPECIAL}\\{([^{}]*,[^{}]*)\\}`);
const WILD = new RegExp(`${SPECIAL}[*?[]`);

const literal = (word: string): string => word.replaceAll(SPECIAL, '');

/** The absolute path that a word of a command stands for. */
export const resolveWord = (cwd: string, word: string): string =>
  resolve(cwd, process.platform === 'win32' ? fromGitBash(word) : word);

/** None where the folder cannot be listed, as for the shell. */
function namesOrNone(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch (error) {
    if (isUnreadable(error)) return [];
    throw error;
  }
}

/** A test for one name, against a pattern in which `*`, `?` and `[…]` are special. */
export function nameMatcher(pattern: string, ignoreCase = false): (name: string) => boolean {
  const fold = (text: string): string => (ignoreCase ? text.toLowerCase() : text);
  const pieces = fold(pattern).match(/\[[!^]?\]?[^\]]*\]|\\?[^]/gu) ?? [];
  const fits = (piece: string, char: string): boolean => {
    if (piece[0] !== '[' || piece.length < 3) return piece === '?' || piece.replace(/^\\(?=[^])/, '') === char;
    const isNegated = '!^'.includes(piece[1] as string);
    const ranges = Array.from(piece.slice(isNegated ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/gu));
    return ranges.some(([, low = '', high = low]) => char >= low && char <= high) !== isNegated;
  };
  // Going back only to the last star keeps the time in proportion, whatever the pattern.
  return (name) => {
    const chars = [...fold(name)];
    let [at, piece, star, resumeAt] = [0, 0, -1, 0];
    while (at < chars.length) {
      if (pieces[piece] === '*') [star, resumeAt] = [++piece, at];
      else if (piece < pieces.length && fits(pieces[piece] as string, chars[at] as string)) [at, piece] = [at + 1, piece + 1];
      else if (star < 0) return false;
      else [at, piece] = [++resumeAt, star];
    }
    return pieces.slice(piece).every((rest) => rest === '*');
  };
}

function matchesOf(word: string, cwd: string): string[] {
  if (!WILD.test(word) || word.includes(UNKNOWN)) return [literal(word)];
  if (cwd === UNKNOWN && !isAbsolute(word)) return [UNKNOWN];
  let found = [''];
  for (const [index, part] of word.split('/').entries()) {
    const pattern = part.replace(
      new RegExp(`${SPECIAL}([^])|([*?[\\\\])`, 'g'),
      (_, wild?: string, plain?: string) => wild ?? `\\${plain}`,
    );
    const fits = nameMatcher(pattern);
    found = found
      .flatMap((start) => {
        const above = index ? `${start}/` : '';
        if (!WILD.test(part)) return above + literal(part);
        const names = namesOrNone(resolveWord(cwd, above));
        return names.filter((name) => (name[0] !== '.' || part[0] === '.') && fits(name)).map((name) => above + name);
      })
      .slice(0, MOST_WORDS);
  }
  found = found.filter((path) => statOf(resolveWord(cwd, path)));
  return found.length ? found : [UNKNOWN];
}

/** Replaces the first match of `pattern` by each of its choices, until none is left. */
function multiplied(word: string, pattern: RegExp, choicesOf: (inner: string) => string[]): string[] {
  const [done, waiting]: [string[], string[]] = [[], [word]];
  for (let rounds = 0; waiting.length && rounds < 2 * MOST_WORDS; rounds++) {
    const next = waiting.pop() as string;
    const match = pattern.exec(next);
    if (!match) done.push(next);
    else for (const choice of choicesOf(match[1] ?? '').toReversed()) waiting.push(next.replace(pattern, () => choice));
  }
  return done;
}

export function expandWord(word: string, variables: Variables, cwd: string): string[] {
  return multiplied(word, BRACES, (inner) => inner.split(','))
    .flatMap((one) => multiplied(one, new RegExp(`${VARIABLE}(\\w+)${VARIABLE}`), (name) => variables.get(name) ?? [UNKNOWN]))
    .flatMap((one) => matchesOf(one, cwd));
}

/** What `find` would come to, going by names alone. It enters neither dependencies nor `.git`. */
export function findByName(start: string, fits: (name: string) => boolean, maxDepth: number): string[] {
  const found: string[] = [];
  const queue = [{ path: start, depth: 0 }];
  for (const { path, depth } of queue) {
    const name = basename(path);
    const stat = statOf(path);
    if (fits(name)) found.push(path);
    else if (typeof stat === 'object' && stat.isDirectory() && depth < maxDepth && !isInvisible(name) && !isReinstalled(name))
      for (const inner of namesOrNone(path).slice(0, Math.max(0, MOST_VISITED - queue.length)))
        queue.push({ path: join(path, inner), depth: depth + 1 });
  }
  return found;
}

export function childrenOf(folder: string): string[] {
  return namesOrNone(folder).map((name) => join(folder, name));
}
