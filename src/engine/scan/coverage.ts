import { createHash } from 'node:crypto';
import { existsSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import {
  childPath,
  isWithin,
  MB,
  nameOf,
  onDisk,
  readSettings,
  realPath,
  relativePath,
  SETTINGS,
  withinAny,
  type Location,
  type Settings,
} from '../base';
import {
  fingerprintOf,
  garbledLine,
  gitRules,
  matches,
  NO_IGNORE_FILE,
  ownRules,
  readIgnoreFile,
  type IgnoreFile,
  type Rules,
} from '../project/ignore-rules';
import type { IgnoreSettings, Repository } from '../project/repository';
import type { Entry, GapReason } from '../store';
import type { Budget } from './budget';
import { isGeneratedName, isReinstalled } from './names';

/** What decides coverage inside one folder. */
export interface Scope {
  /** Changes whenever a verdict in this folder might. */
  signature: string;
  /** Deepest first, which is their precedence. */
  gitRules: Rules[];
  ownRules: Rules[];
  /** One of the files that hold them cannot be read. */
  gitRulesUnknown?: boolean;
  ownRulesUnknown?: boolean;
  repository?: { at: string; repository: Repository };
  /** git ignores the folder itself. */
  ignored: boolean;
  /** The folder is left out, but for the tracked files in it. */
  leftOut?: GapReason;
}

export interface Verdict {
  gap?: GapReason;
  ignored?: boolean;
  leftOut?: GapReason;
  /** A pattern matches the file, so git ignores it as soon as it is no longer tracked. */
  onlyTracked?: boolean;
}

export const digest = (...parts: string[]): string => createHash('sha1').update(parts.join('\0')).digest('base64').slice(0, 12);

export const inRepository = ({ at }: { at: string }, path: string): string => (at ? path.slice(at.length + 1) : path);

/** Whether git would ignore the path if it were not tracked. `settings` are those of the scope's repository. */
export function matchesGitRules(scope: Scope, path: string, isFolder: boolean, settings: IgnoreSettings | undefined): boolean {
  const layers = settings ? [...scope.gitRules, settings.excludes] : scope.gitRules;
  return scope.ignored || matches(layers, path, isFolder, settings?.ignoreCase);
}

/** Decides what is captured, for the length of one scan. */
export class Coverage {
  /** The folders whose rules could not all be read. */
  readonly problems = new Set<string>();
  readonly isCovered: (path: string) => boolean;
  private readonly homePath: string | undefined;
  private excludeUnknown?: boolean;

  constructor(
    private readonly location: Location,
    private readonly settings: Settings,
    private readonly repositoryAt: (path: string) => Repository,
    /** What the person has asked to cover, whatever its size. */
    private readonly covered: string[] = [],
    /** For a look outside the workspace: its root, which is left out. */
    private readonly workspaceRoot?: string,
  ) {
    this.isCovered = withinAny(covered);
    this.homePath = relativePath(location, realPath(location.home));
  }

  /** The scope above the workspace's root. `gitSettings` changes whenever they might change a verdict. */
  outermost(gitSettings = ''): Scope {
    const { exclude, maxFileMB, maxIgnoredFileMB, ignoredFolderFiles, ignoredFolderMB, largeFilesMB, maxStoreMB } = this.settings;
    const limits = [maxFileMB, maxIgnoredFileMB, ignoredFolderFiles, ignoredFolderMB, largeFilesMB, maxStoreMB];
    return {
      signature: digest(JSON.stringify([exclude, limits, this.covered]), gitSettings),
      gitRules: [],
      ownRules: exclude.length ? [ownRules('', { bytes: Buffer.from(exclude.join('\n')) })] : [],
      ignored: false,
    };
  }

  /** The scope inside `folder`. `names` spares the look for files that are not there. */
  enter(outer: Scope, folder: string, verdict: Verdict, names?: string[]): Scope {
    const at = (name: string): string | Buffer => onDisk(this.location.root, childPath(folder, name));
    const fileAt = (name: string): IgnoreFile => (!names || names.includes(name) ? readIgnoreFile(at(name)) : NO_IGNORE_FILE);
    const isRepository = names ? names.includes('.git') : existsSync(at('.git'));
    const [gitFile, ownFile] = [fileAt('.gitignore'), fileAt('.unturnignore')];
    const [gitText, ownText] = [fingerprintOf(gitFile), fingerprintOf(ownFile)];
    const ignored = verdict.ignored ?? false;
    if (!isRepository && !gitText && !ownText && ignored === outer.ignored && verdict.leftOut === outer.leftOut) return outer;

    const scope: Scope = { ...outer, ignored, leftOut: verdict.leftOut };
    let excludes = NO_IGNORE_FILE;
    if (isRepository) {
      const repository = this.repositoryAt(folder);
      excludes = readIgnoreFile(join(repository.commonDir, 'info', 'exclude'));
      scope.repository = { at: folder, repository };
      scope.gitRules = [gitRules(folder, excludes)];
    }
    if (gitText) scope.gitRules = [gitRules(folder, gitFile), ...scope.gitRules];
    if (ownText) scope.ownRules = [ownRules(folder, ownFile), ...scope.ownRules];
    if (gitFile.fault || excludes.fault) scope.gitRulesUnknown = true;
    if (ownFile.fault) scope.ownRulesUnknown = true;
    if (gitFile.fault || excludes.fault || ownFile.fault || garbledLine(ownFile)) this.problems.add(folder);
    const standing = `${isRepository} ${ignored} ${verdict.leftOut}`;
    scope.signature = digest(outer.signature, gitText, ownText, fingerprintOf(excludes), standing);
    return scope;
  }

  async judge(scope: Scope, path: string, stat: Stats, previous: Entry | undefined): Promise<Verdict> {
    const isFolder = stat.isDirectory();
    if (path === this.homePath || this.isExcluded(scope, path, isFolder, previous)) return { gap: 'excluded' };
    if (!isFolder && !stat.isFile() && !stat.isSymbolicLink()) return { gap: 'special' };
    const settings = await scope.repository?.repository.ignoreSettings();
    if (scope.repository && !settings?.known) this.problems.add(scope.repository.at);
    const matched = matchesGitRules(scope, path, isFolder, settings);
    const ignored = matched && (isFolder || !(await this.isTracked(scope, path)));
    const leftOut = scope.leftOut ?? (this.isGenerated(scope, path, isFolder, ignored, previous) ? 'generated' : undefined);
    if (leftOut && !this.covered.includes(path)) {
      const tracked = await this.isTracked(scope, path);
      // With an unreadable index, "not tracked" is a guess, and no reason to stop capturing.
      if (!(tracked ?? (previous && previous.kind !== 'gap'))) return { gap: leftOut };
      if (isFolder) return { ignored, leftOut };
    }
    return isFolder || this.fits(path, stat, ignored) ? { ignored, onlyTracked: matched && !ignored } : { gap: 'too-large' };
  }

  /** For a path that a call has named: neither a budget nor being build output keeps it out. */
  async judgeNamed(scope: Scope, path: string, stat: Stats, isOutside: boolean): Promise<Verdict> {
    const isFolder = stat.isDirectory();
    const isWorkspace = isFolder && !!this.workspaceRoot && join(this.location.root, path) === this.workspaceRoot;
    // With rules that cannot be read, it is not known what the person has excluded.
    const isUnknown = scope.ownRulesUnknown || (this.excludeUnknown ??= readSettings(this.location.home).excludeUnknown);
    if (path === this.homePath || isWorkspace || isUnknown || matches(scope.ownRules, path, isFolder)) return { gap: 'excluded' };
    if (!isFolder && !stat.isFile() && !stat.isSymbolicLink()) return { gap: 'special' };
    const settings = isOutside ? undefined : await scope.repository?.repository.ignoreSettings();
    const ignored =
      !isOutside && matchesGitRules(scope, path, isFolder, settings) && (isFolder || !(await this.isTracked(scope, path)));
    if (isFolder && isReinstalled(nameOf(path)) && (ignored || isOutside || !scope.repository)) return { gap: 'generated' };
    return isFolder || this.fits(path, stat, ignored) ? { ignored } : { gap: 'too-large' };
  }

  fits(path: string, stat: Stats, ignored: boolean | undefined): boolean {
    const { maxFileMB, maxIgnoredFileMB } = this.settings;
    return stat.size <= (ignored ? Math.min(maxIgnoredFileMB, maxFileMB) : maxFileMB) * MB || this.isCovered(path);
  }

  /** What an ignored folder may hold. Nothing where the person has asked to cover it, or something in it. */
  budgetOf(folder: string): Budget | undefined {
    if (this.isCovered(folder) || this.covered.some((path) => isWithin(path, folder))) return undefined;
    const { ignoredFolderFiles: files, ignoredFolderMB } = this.settings;
    const bytes = ignoredFolderMB * MB;
    return { files, bytes, largeBytes: ignoredFolderMB === SETTINGS.ignoredFolderMB.default ? undefined : bytes };
  }

  async isTracked(scope: Scope, path: string): Promise<boolean | undefined> {
    if (!scope.repository) return undefined;
    return (await scope.repository.repository.trackedPaths())?.has(inRepository(scope.repository, path));
  }

  /** What was excluded stays so while the rules cannot be read. */
  private isExcluded(scope: Scope, path: string, isFolder: boolean, previous: Entry | undefined): boolean {
    if (matches(scope.ownRules, path, isFolder)) return true;
    if (previous?.kind !== 'gap' || previous.reason !== 'excluded') return false;
    return !!scope.ownRulesUnknown || (this.excludeUnknown ??= readSettings(this.location.home).excludeUnknown);
  }

  /** A generated folder stays one when its ignore rule is dropped, so that dependencies are not copied by accident. */
  private isGenerated(scope: Scope, path: string, isFolder: boolean, ignored: boolean, previous: Entry | undefined): boolean {
    if (!isGeneratedName(nameOf(path), isFolder)) return false;
    return ignored || !scope.repository || (isFolder && previous?.kind === 'gap' && previous.reason === 'generated');
  }
}

export const GAP_REASONS: Record<GapReason, string> = {
  'too-large': 'larger than the size limit',
  generated: 'dependencies, build output, a cache or a log',
  'over-budget': 'an ignored folder with too many files or bytes',
  'past-budget': 'the budget for large files is used up',
  'no-room': "the store's disk has too little room for it",
  waiting: 'a large file that has not been copied yet',
  unsteady: 'a database that was written to whenever it was read',
  late: 'there was no time or room to copy it at the call',
  foreign: 'it belongs to another user',
  repository: "git's own data",
  excluded: 'excluded by .unturnignore or the exclude setting',
  unreadable: 'it cannot be read',
  special: 'a socket, pipe or device',
  'edits-only': 'only files that edit tools name are recorded here',
  forgotten: 'erased with `unturn forget`',
  thinned: 'this version from between two steps was dropped, to keep the store within its size',
  damaged: 'its copy in the store was damaged',
  worktree: 'a linked worktree, which has a history of its own',
  imported: 'the tool that recorded this turn left it out',
};
