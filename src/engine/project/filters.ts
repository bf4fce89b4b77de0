import { runGit, type GitTarget } from '../base/git';
import { pathToBytes, splitPaths } from '../base/paths';

/** The paths that git stores through a filter, such as LFS or git-crypt: their blobs are not what is on disk. */
export async function filteredPaths(git: GitTarget, paths: string[]): Promise<Set<string>> {
  const input = pathToBytes(paths.map((path) => `${path}\0`).join(''));
  const fields = splitPaths(await runGit(git, ['check-attr', '-z', '--stdin', 'filter'], input));
  return new Set(fields.filter((_, at) => at % 3 === 0 && !['unspecified', 'unset'].includes(fields[at + 2]!)));
}
