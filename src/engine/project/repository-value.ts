// The item `repository` says what stands at a folder's `.git`.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { realPath, textIfFile } from '../base';
import { findDroppedModule } from './mirror';
import { Repository, type Project } from './repository';
import { mirrorNameOf, outermostGitDir } from './vault';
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

/** For a submodule's pointer whose repository is gone from its parent's `.git`: where that was, and the vault's copy if any. */
export function droppedModuleOf(
  ws: Project,
  path: string,
  value: string | undefined,
): { gitDir: string; copy?: string[] } | undefined {
  const dotGit = dotGitIn(value);
  const target = dotGit?.kind === 'file' && /^gitdir: (.+?)\r?$/m.exec(dotGit.text)?.[1];
  const gitDir = target && resolve(ws.root, path, target);
  // Where the parent's `.git` is gone too, the submodule's comes back within it.
  if (!gitDir || existsSync(gitDir) || !existsSync(outermostGitDir({ commonDir: gitDir }))) return undefined;
  return { gitDir, copy: findDroppedModule(ws, gitDir) };
}
