// What `git clean` may remove.
import { askGit, splitPaths } from '../base';
import { Repository } from './repository';

const FILTERS = { all: [], others: ['--exclude-standard'], ignored: ['--exclude-standard', '--ignored'] };

/** A folder that holds nothing tracked stands for all in it. Unknown where git will not say. */
export async function untrackedPaths(repository: Repository, which: keyof typeof FILTERS): Promise<string[] | undefined> {
  const output = await askGit(repository.git, ['ls-files', '-z', '--others', '--directory', ...FILTERS[which]]);
  return output && splitPaths(output);
}
