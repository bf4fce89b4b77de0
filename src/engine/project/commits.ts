// Questions about the person's commits.
import { resolve } from 'node:path';
import { askGit } from '../base';
import { projectGit } from './git-target';
import type { Project } from './repository';

/** Commits further back than this are not looked at. */
const MOST_COMMITS = 200;

export interface Commit {
  id: string;
  at: number;
  paths: Set<string>;
}

function git(ws: Project, ...args: string[]): Promise<Buffer | undefined> {
  return askGit(projectGit(ws.root, ws.env), args);
}

/** The project's own git folder, or undefined where it has no repository. */
export async function gitFolderOf(ws: Project): Promise<string | undefined> {
  return (await git(ws, 'rev-parse', '--absolute-git-dir'))?.toString().trimEnd();
}

/** Newest first; none before the first commit. */
export async function recentCommits(ws: Project): Promise<Commit[]> {
  const options = [
    `--max-count=${MOST_COMMITS}`,
    '--format=%x00%x00%H %ct',
    '--first-parent',
    '--no-renames',
    '--name-only',
    '--relative',
    '-z',
  ];
  const output = (await git(ws, 'log', ...options, 'HEAD', '--'))?.toString() ?? '';
  return output
    .split(/\0{2,}/)
    .filter(Boolean)
    .map((record) => {
      const [header = '', ...paths] = record.replace('\0\n', '\0').split('\0');
      const [id = '', seconds] = header.split(' ');
      return { id, at: Number(seconds) * 1000, paths: new Set(paths) };
    });
}

export async function pathsChangedSince(ws: Project, { id, paths }: Commit): Promise<Set<string>> {
  // Unlike `diff`, `diff-index` never writes the project's index.
  const output = await git(ws, 'diff-index', '--name-only', '--no-renames', '--relative', '-z', id, '--');
  return output ? new Set(output.toString().split('\0')) : paths;
}

export function committedFile(ws: Project, { id }: Commit, path: string): Promise<Buffer | undefined> {
  return git(ws, 'cat-file', 'blob', `${id}:./${path}`);
}

/** Where git looks for the hooks of the repository around `folder`. */
export async function hooksFolder(folder: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  // Not simple-git, which knows "not a repository" in two languages only.
  const answer = await askGit(projectGit(folder, env), ['rev-parse', '--git-path', 'hooks']);
  return answer && resolve(folder, answer.toString().trimEnd());
}
