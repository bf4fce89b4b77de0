import { createHash } from 'node:crypto';
import { existsSync, type Stats } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { realPath, type Location } from '../location';
import { childPath, nameOf, onDisk, relativePath } from '../paths';
import { MB, type Settings } from '../settings';
import type { BlobEntry, Entry, GapReason } from '../store/entry';
import { isGeneratedName } from './names';
import { textIfFile, type Repository } from './repository';

/** Patterns from one file, compiled on first use: a scan that finds nothing new needs none. */
interface Rules {
  folder: string;
  text: () => string | Promise<string>;
  compiled?: Ignore;
}

/** What decides coverage inside one folder. */
export interface Scope {
  /** Changes whenever a verdict in this folder might. */
  signature: string;
  /** Deepest first, which is their precedence. */
  gitRules: Rules[];
  ownRules: Rules[];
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
}

const digest = (...parts: string[]): string => createHash('sha1').update(parts.join('\0')).digest('base64').slice(0, 12);
const below = (path: string, folder: string): string => (folder ? path.slice(folder.length + 1) : path);

async function matches(layers: Rules[], path: string, isFolder: boolean): Promise<boolean> {
  for (const rules of layers) {
    rules.compiled ??= ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true }).add(
      (await rules.text()).normalize().replace(/\r\n?/g, '\n'),
    );
    const { ignored, unignored } = rules.compiled.test(below(path, rules.folder).normalize() + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** A path needs a verdict after all, so the survey must start again with no folder taken on trust. */
export class TrustMisplaced extends Error {}

/** Decides what is captured, for the length of one scan. */
export class Coverage {
  private readonly homePath: string | undefined;
  private hasTrusted = false;

  constructor(
    private readonly location: Location,
    private readonly settings: Settings,
    private readonly repositoryAt: (path: string) => Repository,
    /** Whether git need not be asked about a captured folder on the way to captured files. */
    private readonly mayTrust = false,
  ) {
    this.homePath = relativePath(location, realPath(location.home));
  }

  /** The scope above the workspace's root. */
  outermost(): Scope {
    const { exclude, maxFileMB, maxIgnoredFileMB, ignoredFolderFiles, ignoredFolderMB } = this.settings;
    return {
      signature: digest(JSON.stringify([exclude, maxFileMB, maxIgnoredFileMB, ignoredFolderFiles, ignoredFolderMB])),
      gitRules: [],
      ownRules: exclude.length ? [{ folder: '', text: () => exclude.join('\n') }] : [],
      ignored: false,
    };
  }

  /** The scope inside `folder`. `names` spares the look for files that are not there. */
  enter(outer: Scope, folder: string, verdict: Verdict, names?: string[]): Scope {
    const at = (name: string): string | Buffer => onDisk(this.location.root, childPath(folder, name));
    const textOf = (name: string): string => (!names || names.includes(name) ? textIfFile(at(name)) : '');
    const isRepository = names ? names.includes('.git') : existsSync(at('.git'));
    const [gitText, ownText] = [textOf('.gitignore'), textOf('.unturnignore')];
    const ignored = verdict.ignored ?? false;
    if (!isRepository && !gitText && !ownText && ignored === outer.ignored && verdict.leftOut === outer.leftOut) return outer;

    const scope: Scope = { ...outer, ignored, leftOut: verdict.leftOut };
    let excludes = '';
    if (isRepository) {
      const repository = this.repositoryAt(folder);
      excludes = repository.localExcludes();
      scope.repository = { at: folder, repository };
      scope.gitRules = [{ folder, text: async () => `${await repository.globalExcludes()}\n${excludes}` }];
    }
    if (gitText) scope.gitRules = [{ folder, text: () => gitText }, ...scope.gitRules];
    if (ownText) scope.ownRules = [{ folder, text: () => ownText }, ...scope.ownRules];
    scope.signature = digest(outer.signature, gitText, ownText, excludes, `${isRepository} ${ignored} ${verdict.leftOut}`);
    return scope;
  }

  /** Whether git ignores the path: a pattern matches and it is not tracked. */
  async isIgnored(scope: Scope, path: string, isFolder: boolean): Promise<boolean> {
    const matched = scope.ignored || (await matches(scope.gitRules, path, isFolder));
    return matched && (isFolder || !(await this.isTracked(scope, path)));
  }

  async judge(scope: Scope, path: string, stat: Stats, previous: Entry | undefined): Promise<Verdict> {
    if (this.hasTrusted) throw new TrustMisplaced();
    const isFolder = stat.isDirectory();
    if (path === this.homePath || (await matches(scope.ownRules, path, isFolder))) return { gap: 'excluded' };
    if (!isFolder && !stat.isFile() && !stat.isSymbolicLink()) return { gap: 'special' };
    const ignored = await this.isIgnored(scope, path, isFolder);
    const leftOut = scope.leftOut ?? (this.isGenerated(scope, path, isFolder, ignored, previous) ? 'generated' : undefined);
    if (leftOut) {
      const tracked = await this.isTracked(scope, path);
      // With an unreadable index, "not tracked" is a guess, and no reason to stop capturing.
      if (!(tracked ?? (previous && previous.kind !== 'gap'))) return { gap: leftOut };
      if (isFolder) return { ignored, leftOut };
    }
    return isFolder || this.fits(stat, ignored) ? { ignored } : { gap: 'too-large' };
  }

  /** For a captured file, where a few paths are checked with no stamps at hand: git is not asked again what it ignores. */
  async judgeAgain(scope: Scope, path: string, stat: Stats, previous: BlobEntry): Promise<Verdict> {
    const holds = stat.isFile() && this.fits(stat, previous.ignored) && !(await matches(scope.ownRules, path, false));
    return holds ? { ignored: previous.ignored } : this.judge(scope, path, stat, previous);
  }

  /** The same for a captured folder that the check only passes through. */
  async judgeOnTheWay(scope: Scope, path: string, stat: Stats, previous: Entry): Promise<Verdict> {
    if (!this.mayTrust || !stat.isDirectory() || (await matches(scope.ownRules, path, true)))
      return this.judge(scope, path, stat, previous);
    this.hasTrusted = true;
    return {};
  }

  fits(stat: Stats, ignored: boolean | undefined): boolean {
    return (
      stat.size <= (ignored ? Math.min(this.settings.maxIgnoredFileMB, this.settings.maxFileMB) : this.settings.maxFileMB) * MB
    );
  }

  async isTracked(scope: Scope, path: string): Promise<boolean | undefined> {
    if (!scope.repository) return undefined;
    return (await scope.repository.repository.trackedPaths())?.has(below(path, scope.repository.at));
  }

  /** A generated folder stays one when its ignore rule is dropped, so that dependencies are not copied by accident. */
  private isGenerated(scope: Scope, path: string, isFolder: boolean, ignored: boolean, previous: Entry | undefined): boolean {
    if (!isGeneratedName(nameOf(path), isFolder)) return false;
    return ignored || !scope.repository || (isFolder && previous?.kind === 'gap' && previous.reason === 'generated');
  }
}
