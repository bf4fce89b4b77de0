import { askGit, runGit, splitPaths, type GitTarget } from '../base';
import type { Repository } from './repository';

/** A path as git has it. Where it is absent, both are zeros. */
export interface Side {
  mode: string;
  oid: string;
}

export interface GitChange {
  path: string;
  from: Side;
  to: Side;
  status: string;
}

const RAW = ['--raw', '-z', '--no-renames', '--no-abbrev'];

/** Runs one of git's plumbing diffs in the project. `undefined` where git cannot answer. */
export async function readRawDiff(repository: Repository, command: string, args: string[]): Promise<GitChange[] | undefined> {
  const output = await askGit(repository.git, [command, ...RAW, ...args, '--']);
  return output && changesIn(output);
}

/** Where the index differs from a commit. */
export async function diffIndex(git: GitTarget, commit: string): Promise<GitChange[]> {
  return changesIn(await runGit(git, ['diff-index', ...RAW, '--cached', '--ita-invisible-in-index', commit, '--']));
}

function changesIn(output: Buffer): GitChange[] {
  const fields = splitPaths(output);
  const changes: GitChange[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode = '', newMode = '', oldOid = '', newOid = '', status = ''] = (fields[at] as string).slice(1).split(' ');
    const [from, to] = [
      { mode: oldMode, oid: oldOid },
      { mode: newMode, oid: newOid },
    ];
    changes.push({ path: fields[at + 1] as string, from, to, status });
  }
  return changes;
}
