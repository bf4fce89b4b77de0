// Today's ignore rules, for any path of the history: also one that is gone, or that no scan has looked at since they changed.
import { nameOf, parentPath } from '../base';
import { matches } from '../project/ignore-rules';
import type { IgnoreSettings, Repository } from '../project/repository';
import { inRepository, matchesGitRules, type Scope } from '../scan/coverage';
import type { Workspace } from './workspace';

/** A test for paths that git ignores or the person excludes, or of which that cannot be found out. It asks git when first needed. */
export function ignoredNow(ws: Workspace): (path: string) => boolean {
  const coverage = ws.scanner.coverage(ws.settings);
  const settingsOf = remembered((repository: Repository): IgnoreSettings => repository.ignoreSettingsSync());
  const trackedIn = remembered((repository: Repository): Set<string> | undefined => repository.trackedPathsSync());

  const matchesGit = (scope: Scope, path: string, isFolder: boolean): boolean =>
    matchesGitRules(scope, path, isFolder, scope.repository && settingsOf(scope.repository.repository));
  const isExcluded = (scope: Scope, path: string, isFolder: boolean): boolean =>
    !!scope.ownRulesUnknown || scope.leftOut === 'excluded' || matches(scope.ownRules, path, isFolder);
  const scopeIn: (folder: string) => Scope = remembered((folder: string): Scope => {
    if (!nameOf(folder)) return coverage.enter(coverage.outermost(), '', {});
    const outer = scopeIn(parentPath(folder));
    const leftOut = isExcluded(outer, folder, true) ? 'excluded' : undefined;
    return coverage.enter(outer, folder, { ignored: mayIgnore(outer, folder, true), leftOut });
  });
  const mayIgnore = (scope: Scope, path: string, isFolder: boolean): boolean =>
    !!scope.gitRulesUnknown ||
    (!!scope.repository && !settingsOf(scope.repository.repository).known) ||
    matchesGit(scope, path, isFolder);

  return (path) => {
    const scope = scopeIn(parentPath(path));
    if (isExcluded(scope, path, false)) return true;
    if (!mayIgnore(scope, path, false)) return false;
    return !scope.repository || !trackedIn(scope.repository.repository)?.has(inRepository(scope.repository, path));
  };
}

function remembered<Key, Value>(find: (key: Key) => Value): (key: Key) => Value {
  const found = new Map<Key, Value>();
  return (key) => {
    if (!found.has(key)) found.set(key, find(key));
    return found.get(key) as Value;
  };
}
