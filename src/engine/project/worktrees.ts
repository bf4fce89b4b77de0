// A repository's worktrees, read from the files that git keeps about them.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { askGit, isInside, namesIn, realPath, runGitSync, textIfFile, textIfThere } from '../base';
import { targetOf, type GitPlace } from './git-items';
import { projectGit } from './git-target';
import { Repository, type Project } from './repository';

export interface Worktree {
  root: string;
  gitDir: string;
}

/** The main one and the linked ones, as far as their folders exist. */
export function worktreesOf({ commonDir }: Pick<GitPlace, 'commonDir'>): Worktree[] {
  const linked = namesIn(join(commonDir, 'worktrees')).flatMap((name) => {
    const gitDir = join(commonDir, 'worktrees', name);
    const pointer = textIfThere(join(gitDir, 'gitdir'))?.replace(/\r?\n$/, '');
    const dotGit = pointer && resolve(gitDir, pointer);
    return dotGit && existsSync(dotGit) ? [{ root: realPath(dirname(dotGit)), gitDir }] : [];
  });
  return basename(commonDir) === '.git' ? [{ root: realPath(dirname(commonDir)), gitDir: commonDir }, ...linked] : linked;
}

/** The roots of the repository's other worktrees, each of which is a workspace of its own. */
export function otherWorktrees({ repository, root }: Project): string[] {
  return repository.exists() ? worktreesOf(repository).flatMap((worktree) => (worktree.root === root ? [] : worktree.root)) : [];
}

/** The git folder that a linked worktree shares with the others. A submodule has a `.git` file too, but not one like this. */
export function sharedGitDirOf(folder: string | Buffer): string | undefined {
  const shared = /^gitdir: (.+)[\\/]worktrees[\\/][^\\/\r\n]+\r?$/m.exec(textIfFile(`${folder}/.git`))?.[1];
  return shared && resolve(String(folder), shared);
}

/** git wants an empty folder, so the worktree is made in `temp`, and only its `.git` file then moves to `root`. */
export function registerWorktree({ git, commonDir }: GitPlace, root: string, head: string, temp: string): void {
  const branch = targetOf(head)?.replace(/^refs\/heads\//, '');
  const made = join(temp, basename(root));
  // A plain `rm -rf` of the folder leaves its registration behind.
  for (const stale of registrationsOf(commonDir, root)) rmSync(stale, { recursive: true });
  runGitSync(git, [
    'worktree',
    'add',
    '--force',
    '--no-checkout',
    ...(branch ? ['--', made, branch] : ['--detach', '--', made, head]),
  ]);
  const { gitDir } = new Repository(made, git.env);
  // git reads these with forward slashes, on Windows too.
  writeFileSync(join(gitDir, 'gitdir'), `${root.replaceAll(sep, '/')}/.git\n`);
  writeFileSync(join(root, '.git'), `gitdir: ${gitDir.replaceAll(sep, '/')}\n`);
  rmSync(temp, { recursive: true });
}

/** The folders in which git keeps what it knows of the worktree at `root`, whether or not that exists. */
export function registrationsOf(commonDir: string, root: string): string[] {
  return namesIn(join(commonDir, 'worktrees'))
    .map((name) => join(commonDir, 'worktrees', name))
    .filter((gitDir) => realPath(dirname(resolve(gitDir, textIfThere(join(gitDir, 'gitdir'))?.trim() ?? ''))) === root);
}

export async function isWorktreeClean(root: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  return (await askGit(projectGit(root, env), ['status', '--porcelain', '--untracked-files=normal']))?.length === 0;
}

/** The other worktree that a real, absolute path lies in. `others` are the workspace's `otherWorktrees`. */
export function worktreeAt(ws: Project, others: string[], path: string): string | undefined {
  for (let folder = path; folder !== ws.root && folder !== dirname(folder); folder = dirname(folder))
    if (others.includes(folder) || (isInside(ws.root, folder) && sharedGitDirOf(folder))) return folder;
  return undefined;
}
