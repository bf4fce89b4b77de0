import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MB, onDisk, refusalError, statOf, UnturnError, type Location, type Settings } from '../base';
import { Repository } from '../project/repository';
import { EMPTY_SNAPSHOT, FOLDER_MODE, isBlob, LARGE_BYTES, sameEntry, type Objects, type Snapshot } from '../store';
import type { Budget } from './budget';
import { Coverage, digest } from './coverage';
import { addToFocus, focusOn, type Focus } from './focus';
import { LargeFiles, type LargeFileRules } from './large-files';
import { countReads } from './pending-folder';
import { settle, type SettleContext } from './settle';
import { checkStamps, type UnchangedExtent } from './stamp-check';
import type { StampCache } from './stamps';
import { folderText, layOut, loadStamps, saveStamps } from './stamps-file';
import { surveyFolder } from './survey';

export interface Progress {
  files: number;
  bytes: number;
  total?: number;
  /** The large file that is being copied. */
  large?: { path: string; bytes: number; total: number };
}

/** File events, as a scan uses them. */
export interface Hints {
  watchesEachFolder: boolean;
  watch(folder: string): void;
  /** Every path that changed since the last call, or `undefined` where that cannot be promised. */
  take(): Promise<Focus | undefined>;
  distrust(): void;
}

export interface ScanRequest {
  previous: Snapshot;
  settings: Settings;
  /** `hinted` trusts file events where there are any; `whole` checks every file; a list checks those paths. */
  extent: 'hinted' | 'whole' | string[];
  /** Look only at the paths known so far and these. */
  editsOnly?: string[];
  /** Past it, the scan throws `OverBudget` before it has read anything. */
  limit: Budget;
  large: LargeFileRules;
  /** What the person has asked to cover, whatever its size. */
  covered?: string[];
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}

export interface Scan {
  snapshot: Snapshot;
  /** Known after a scan of the whole workspace. */
  size?: Budget;
  /** Only what file events named was looked at. */
  hinted?: boolean;
  /** Files that git ignores and that the previous snapshot did not know as such. */
  newlyIgnored: string[];
  /** Those of the folders looked at whose ignore rules could not all be read. */
  ignoreProblems?: string[];
  /** Files that have changed, but keep their earlier entries. */
  passedOver?: string[];
  /** Some large file was left for later. */
  hasWaiting?: boolean;
  bytesRead?: number;
}

const BREATH_MS = 15;
const PROGRESS_AFTER_MS = 300;
// Saving the stamps of a large workspace costs more than reading a few files again.
const FILES_PER_UNSAVED_READ = 1000;
const MOST_UNSAVED_BYTES = 2 * MB;

/** Turns the workspace into a snapshot, at the cost of what changed since the previous one. */
export class Scanner {
  hints?: Hints;
  private cache?: StampCache;
  /** No further event may come for these, so the next scan looks at them unasked. */
  private readonly unread = new Set<string>();
  private unsaved = { files: 0, bytes: 0 };
  private readonly repositories = new Map<string, Repository>();

  constructor(
    private readonly location: Location,
    private readonly env: NodeJS.ProcessEnv,
    private readonly objects: Objects,
  ) {}

  /** The repository whose work tree starts at `path`, whether or not there is one. */
  repository(path = ''): Repository {
    const repository = this.repositories.get(path) ?? new Repository(join(this.location.root, path), this.env, path);
    this.repositories.set(path, repository);
    return repository;
  }

  /** Where scans have met a repository, or looked for one. */
  get repositoryPaths(): string[] {
    return [...this.repositories.keys()];
  }

  coverage(settings: Settings, covered?: string[]): Coverage {
    return new Coverage(this.location, settings, (path) => this.repository(path), covered);
  }

  /** After a transaction failed: the events it consumed never made it into a snapshot. */
  distrustHints(): void {
    this.hints?.distrust();
  }

  /** After a large file has gone, since another may fit the budget now. */
  judgeGapsAgain(): void {
    this.cache ??= loadStamps(this.location.storeDir);
    if (!this.cache) return;
    this.cache.index = this.cache.index.replace(/^[^|]*/, '');
    saveStamps(this.location.storeDir, this.cache);
  }

  async scan(request: ScanRequest): Promise<Scan> {
    const { root } = this.location;
    const { previous, settings, extent, editsOnly } = request;
    const named = Array.isArray(extent) ? extent : undefined;
    const hinted = named || editsOnly ? undefined : await this.hints?.take();
    if (hinted) for (const path of this.unread) addToFocus(hinted, path);
    if (!named) this.unread.clear();
    if (extent === 'hinted' && hinted?.size === 0) return { snapshot: previous, newlyIgnored: [], hinted: true };
    const focus = editsOnly
      ? focusOn([...editsOnly, ...(named ?? [])].filter(Boolean))
      : named
        ? focusOn(named)
        : extent === 'hinted'
          ? hinted
          : undefined;

    const stat = statOf(root);
    if (stat === 'unreadable') throw new UnturnError('failed', 'bad-input', `${root} cannot be read.`, 'Check its permissions.');
    if (!stat?.isDirectory()) {
      this.distrustHints();
      return { snapshot: EMPTY_SNAPSHOT, newlyIgnored: [] };
    }
    const shared = { root, objects: this.objects, breathe: breather(request.signal) };
    const indexNow = focus ? undefined : this.repository().indexStamp();
    // Asking git costs too much for every step, so its settings are read at a turn's ends.
    const settingsNow = extent === 'whole' ? await this.readGitSettings() : undefined;
    if (!focus || editsOnly || namesLargeFile(root, named)) this.cache ??= loadStamps(this.location.storeDir);
    const { cache } = this;
    const [indexThen, settingsThen] = cache?.index.split('|') ?? [];
    const gitSettings = settingsNow ?? settingsThen ?? '';
    const index = `${indexNow ?? indexThen ?? ''}|${gitSettings}`;
    const recheckGaps = index !== cache?.index;
    const unchanged = cache && !focus ? await this.findUnchanged(cache, recheckGaps, shared.breathe) : undefined;
    const onFolder = editsOnly ? undefined : (path: string): void => this.hints?.watch(path);
    const coverage = this.coverage(settings, request.covered);
    const { stamps, pending } = await surveyFolder(
      { ...shared, coverage, editsOnly: !!editsOnly, recheckGaps, onFolder, unchanged },
      {
        path: '',
        stat,
        previous: { kind: 'folder', mode: FOLDER_MODE, ...previous },
        known: cache?.root,
        outer: coverage.outermost(gitSettings),
        verdict: {},
        focus,
        budgets: [{ ...request.limit }],
      },
    );

    const newlyIgnored: string[] = [];
    const progress = { files: 0, bytes: 0, total: pending ? countReads(pending) : 0 };
    let reportAt = Date.now() + PROGRESS_AFTER_MS;
    const report = (large?: Progress['large']): void => {
      if (!request.onProgress || Date.now() < reportAt) return;
      reportAt = Date.now() + 100;
      request.onProgress({ ...progress, large });
    };
    const passedOver: string[] = [];
    let hasWaiting = false;
    const context: SettleContext = {
      ...shared,
      large: new LargeFiles({ ...shared, coverage }, previous, request.large),
      onRead: (path, entry, was, bytes) => {
        if (isBlob(entry) && entry.ignored && !(isBlob(was) && was.ignored)) newlyIgnored.push(path);
        if (entry?.kind === 'gap' && entry.reason === 'waiting') hasWaiting ||= extent === 'whole' || !sameEntry(entry, was);
        progress.files++;
        progress.bytes += bytes;
        report();
      },
      onPassedOver: (path) => {
        passedOver.push(path);
        this.unread.add(path);
      },
      onChunk: (path, bytes, total) => report({ path, bytes, total }),
    };
    const scan: Scan = {
      snapshot: pending ? await settle(context, pending) : previous,
      newlyIgnored,
      ignoreProblems: [...coverage.problems],
      hinted: !!hinted && focus === hinted,
      passedOver,
      hasWaiting,
      bytesRead: progress.bytes,
    };
    if (focus && !cache && !editsOnly) return scan;
    this.unsaved = {
      files: this.unsaved.files + progress.files + (recheckGaps ? Infinity : 0),
      bytes: this.unsaved.bytes + progress.bytes,
    };
    this.cache = { root: stamps, index };
    if (pending && (!focus || (editsOnly && progress.files) || (named && progress.bytes > LARGE_BYTES))) this.saveIfWorthIt();
    return editsOnly ? scan : { ...scan, size: { files: stamps.files, bytes: stamps.bytes } };
  }

  /** A digest of the settings that decide what git ignores. */
  private async readGitSettings(): Promise<string> {
    for (const repository of this.repositories.values()) await repository.forgetSettings();
    if (!existsSync(join(this.location.root, '.git'))) return '';
    return digest((await this.repository().ignoreSettings()).fingerprint);
  }

  private async findUnchanged(
    cache: StampCache,
    recheckGaps: boolean,
    breathe: () => Promise<void> | undefined,
  ): Promise<UnchangedExtent> {
    const file = layOut(cache);
    // A folder must be watched before it is looked at, or a change between the two would be missed.
    for (let row = 0; this.hints?.watchesEachFolder && row < file.rows; row++) {
      this.hints.watch(folderText(file, row)[0]);
      await breathe();
    }
    return checkStamps(this.location, file, recheckGaps, breathe);
  }

  private saveIfWorthIt(): void {
    if (!this.cache) return;
    if (
      this.unsaved.files < Math.floor(this.cache.root.files / FILES_PER_UNSAVED_READ) &&
      this.unsaved.bytes < MOST_UNSAVED_BYTES
    )
      return;
    saveStamps(this.location.storeDir, this.cache);
    this.unsaved = { files: 0, bytes: 0 };
  }
}

/** Then the saved stamps cost less to load than the file does to read. */
function namesLargeFile(root: string, paths: string[] = []): boolean {
  return paths.some((path) => {
    const stat = statOf(onDisk(root, path));
    return typeof stat === 'object' && stat.size > LARGE_BYTES;
  });
}

/** A scan is mostly synchronous calls; this keeps an editor's extension host, and timers, alive through it. */
export function breather(signal: AbortSignal | undefined): () => Promise<void> | undefined {
  let next = Date.now() + BREATH_MS;
  return () => {
    if (signal?.aborted) throw refusalError('cancelled', 'Cancelled.');
    if (Date.now() < next) return undefined;
    return new Promise((resolve) =>
      setImmediate(() => {
        next = Date.now() + BREATH_MS;
        resolve();
      }),
    );
  };
}
