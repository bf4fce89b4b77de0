// The one way of naming paths: files, folders and globs.
import ignore from 'ignore';
import { ancestorsOf, withinAny } from '../base';

export const isGlob = (name: string): boolean => /[*?]/.test(name);

/**
 * A test for the paths that `names` stand for. `*`, `**` and `?` work as in `.gitignore`, so a glob without a slash fits
 * at any depth. Brackets are plain, as in `app/[id]/*.tsx`. A name that is itself among `known` is no glob.
 */
export function pathMatcher(names: string[], known: string[]): (path: string) => boolean {
  const isNamed = withinAny(names);
  if (!names.some(isGlob)) return isNamed;
  const literal = new Set(known.flatMap((path) => [path, ...ancestorsOf(path)]));
  const globs = names.filter((name) => isGlob(name) && !literal.has(name));
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(
    globs.map((glob) => glob.replace(/[[\\]|^[!#]/g, '\\$&')),
  );
  return (path) => isNamed(path) || (path !== '' && rules.ignores(path));
}
