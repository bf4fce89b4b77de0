import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  ancestorsOf,
  askGit,
  askGitSync,
  GitFailure,
  runGit,
  splitPaths,
  stampOf,
  statOf,
  textIfFile,
  type GitTarget,
  type Settings,
} from '../base';
import type { Objects } from '../store';
import { projectGit } from './git-target';
import { DISK_FOLDS_CASE, fingerprintOf, gitRules, NO_IGNORE_FILE, readIgnoreFile, type Rules } from './ignore-rules';

/** What git's settings add to a repository's ignore files. */
export interface IgnoreSettings {
  /** False where git would not say, or the file that it named cannot be read. */
  known: boolean;
  ignoreCase: boolean;
  excludesFile?: string;
  excludes: Rules;
  /** Changes whenever a verdict might. */
  fingerprint: string;
}

// Every repository has a format version, so an answer without one comes from a git that did not read its settings.
const ASK_SETTINGS = ['config', '-z', '--path', '--get-regexp', '^core\\.(excludesfile|ignorecase|repositoryformatversion)$'];
const ASK_TRACKED = ['ls-files', '-z'];

/** What this layer needs of a workspace. */
export interface Project {
  readonly root: string;
  readonly home: string;
  readonly storeDir: string;
  readonly env: NodeJS.ProcessEnv;
  readonly objects: Objects;
  /** The one at the root, whether or not it exists. */
  readonly repository: Repository;
  settings: Settings;
}

/** git holds its index lock through a checkout. One that is older was left behind. */
const BUSY_FOR_MS = 10_000;

/** A git repository of the person's. Questions that files can answer start no process. */
export class Repository {
  readonly git: GitTarget;
  private tracked?: { stamp: string; paths: Promise<Set<string> | undefined> };
  private settings?: Promise<IgnoreSettings>;

  constructor(
    readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    /** Where it lies in the workspace. */
    private readonly path = '',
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

  exists(): boolean {
    return existsSync(join(this.folder, '.git'));
  }

  isBusy(): boolean {
    const lock = statOf(join(this.gitDir, 'index.lock'));
    return typeof lock === 'object' && Date.now() - lock.mtimeMs < BUSY_FOR_MS;
  }

  indexStamp(): string {
    return stampOf(join(this.gitDir, 'index'));
  }

  localExcludes(): string {
    return textIfFile(join(this.commonDir, 'info', 'exclude'));
  }

  /** As last read. */
  ignoreSettings(): Promise<IgnoreSettings> {
    return (this.settings ??= this.readIgnoreSettings());
  }

  async readIgnoreSettings(): Promise<IgnoreSettings> {
    return this.settingsFrom(await askGit(this.git, ASK_SETTINGS));
  }

  ignoreSettingsSync(): IgnoreSettings {
    return this.settingsFrom(askGitSync(this.git, ASK_SETTINGS));
  }

  /** Settings change without a sign, and a git that refused may answer now. */
  async forgetSettings(): Promise<void> {
    this.settings = undefined;
    if (!(await this.tracked?.paths.catch(() => undefined))) this.tracked = undefined;
  }

  /** git's own words, where it will not read this repository or its index. */
  async refusal(): Promise<string | undefined> {
    try {
      await runGit(this.git, [...ASK_TRACKED, '--', '.git']);
      return undefined;
    } catch (error) {
      if (error instanceof GitFailure) return error.message.replace(/^git \S+ failed: /, '');
      throw error;
    }
  }

  /** Tracked files and the folders above them; `undefined` where git cannot say. */
  trackedPaths(): Promise<Set<string> | undefined> {
    const stamp = this.indexStamp();
    if (this.tracked?.stamp !== stamp) this.tracked = { stamp, paths: askGit(this.git, ASK_TRACKED).then(trackedIn) };
    return this.tracked.paths;
  }

  trackedPathsSync(): Set<string> | undefined {
    return trackedIn(askGitSync(this.git, ASK_TRACKED));
  }

  private settingsFrom(output: Buffer | undefined): IgnoreSettings {
    const rows = (output?.toString() ?? '').matchAll(/core\.(\w+)\n([^\0]*)\0/g);
    const values = new Map(Array.from(rows, ([, key, value]) => [key, value]));
    const answered = values.has('repositoryformatversion');
    const configHome = this.env.XDG_CONFIG_HOME || join(this.env.HOME ?? this.env.USERPROFILE ?? '', '.config');
    const named = values.get('excludesfile') ?? join(configHome, 'git', 'ignore');
    const excludesFile = named ? resolve(this.folder, named) : undefined;
    const file = excludesFile ? readIgnoreFile(excludesFile) : NO_IGNORE_FILE;
    const ignoreCase = answered ? !/^(false|no|off|0|)$/i.test(values.get('ignorecase') ?? '') : DISK_FOLDS_CASE;
    const known = !file.fault && (answered || !existsSync(join(this.commonDir, 'config')));
    const fingerprint = `${known} ${ignoreCase} ${fingerprintOf(file)}`;
    return { known, ignoreCase, excludesFile, excludes: gitRules(this.path, file), fingerprint };
  }
}

function trackedIn(output: Buffer | undefined): Set<string> | undefined {
  if (!output) return undefined;
  const paths = new Set<string>();
  for (const path of splitPaths(output)) {
    paths.add(path);
    if (!paths.has(path.slice(0, path.lastIndexOf('/')))) for (const folder of ancestorsOf(path)) paths.add(folder);
  }
  return paths;
}
