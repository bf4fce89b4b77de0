// The item `repository` says what stands at a folder's `.git`.
import { join } from 'node:path';
import { realPath, textIfFile } from '../base';
import { Repository, type Project } from './repository';
import { mirrorNameOf } from './vault';
import { sharedGitDirOf } from './worktrees';

export type DotGit =
  /** A repository of its own, by the name of its mirror in the vault. */
  | { kind: 'folder'; mirror: string }
  | { kind: 'worktree'; commonDir: string }
  /** A submodule's pointer into its parent's `.git`. */
  | { kind: 'file'; text: string }
  /** git would not read it. */
  | { kind: 'unreadable' };

export const UNREADABLE = JSON.stringify({ kind: 'unreadable' } satisfies DotGit);

export function dotGitIn(value: string | undefined): DotGit | undefined {
  return value === undefined ? undefined : (JSON.parse(value) as DotGit);
}

export function repositoryValue(ws: Project, { folder, gitDir }: Repository): string {
  const [commonDir, text] = [sharedGitDirOf(folder), textIfFile(join(folder, '.git'))];
  const value: DotGit = commonDir
    ? { kind: 'worktree', commonDir }
    : text
      ? { kind: 'file', text }
      : { kind: 'folder', mirror: mirrorNameOf(ws, realPath(gitDir)) };
  return JSON.stringify(value);
}
