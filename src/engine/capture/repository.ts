import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { ancestorsOf, splitPaths } from '../paths';
import { readText } from '../settings';
import { askGit, projectGit, type GitTarget } from '../store/git';

/** The text of a regular file; empty for anything else, so that a pipe of that name cannot block us. */
export function textIfFile(file: string | Buffer): string {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : '';
  } catch {
    return '';
  }
}

/** Changes whenever one of the files does. */
export function stampOf(...files: string[]): string {
  const stats = files.map((file) => {
    try {
      return statSync(file, { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  });
  return stats.map((stat) => (stat ? `${stat.ino}:${stat.size}:${stat.ctimeMs}` : '-')).join(' ');
}

/** A git repository of the person's, which we only read. Questions that files can answer start no process. */
export class Repository {
  readonly git: GitTarget;
  private tracked?: { stamp: string; paths: Promise<Set<string> | undefined> };
  private excludesFile?: Promise<string>;

  constructor(
    readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.git = projectGit(folder, env);
    // With a broken `.git` here, git would go on to the repository above.
    this.git.env.GIT_CEILING_DIRECTORIES = resolve(folder, '..');
  }

  /** `.git` is a file in a linked worktree or a submodule. */
  get gitDir(): string {
    const dotGit = join(this.folder, '.git');
    const pointer = /^gitdir: (.+?)\r?$/m.exec(textIfFile(dotGit))?.[1];
    return pointer ? resolve(this.folder, pointer) : dotGit;
  }

  get commonDir(): string {
    const gitDir = this.gitDir;
    return resolve(gitDir, textIfFile(join(gitDir, 'commondir')).trim());
  }

  indexStamp(): string {
    return stampOf(join(this.gitDir, 'index'));
  }

  localExcludes(): string {
    return textIfFile(join(this.commonDir, 'info', 'exclude'));
  }

  async globalExcludes(): Promise<string> {
    const fallback = join(
      this.env.XDG_CONFIG_HOME || join(this.env.HOME ?? this.env.USERPROFILE ?? '', '.config'),
      'git',
      'ignore',
    );
    this.excludesFile ??= askGit(this.git, ['config', '--path', '--get', 'core.excludesFile']).then(
      (output) => output?.toString().trim() || fallback,
    );
    return textIfFile(resolve(this.folder, await this.excludesFile));
  }

  /** Tracked files and the folders above them; `undefined` where git cannot say. */
  trackedPaths(): Promise<Set<string> | undefined> {
    const stamp = this.indexStamp();
    if (this.tracked?.stamp !== stamp) this.tracked = { stamp, paths: this.listTracked() };
    return this.tracked.paths;
  }

  private async listTracked(): Promise<Set<string> | undefined> {
    const output = await askGit(this.git, ['ls-files', '-z']);
    if (!output) return undefined;
    const paths = new Set<string>();
    for (const path of splitPaths(output)) {
      paths.add(path);
      if (!paths.has(path.slice(0, path.lastIndexOf('/')))) for (const folder of ancestorsOf(path)) paths.add(folder);
    }
    return paths;
  }
}
