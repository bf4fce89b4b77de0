import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { MB, refusalError, statOf, UnturnError, type Location, type Settings } from '../base';
import { Repository } from '../project/repository';
import { EMPTY_SNAPSHOT, FOLDER_MODE, isBlob, type Objects, type Snapshot } from '../store';
import type { Budget } from './budget';
import { Coverage, digest } from './coverage';
import { focusOn, type Focus } from './focus';
import { countReads } from './pending-folder';
import { settle } from './settle';
import { checkStamps, type UnchangedExtent } from './stamp-check';
import type { StampCache } from './stamps';
import { folderText, loadStamps, saveStamps, storedRoot } from './stamps-file';
import { surveyFolder } from './survey';

export interface Progress {
  files: number;
  bytes: number;
  total?: number;
}

/** File events, as a scan uses them. */
export interface Hints {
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

  coverage(settings: Settings): Coverage {
    return new Coverage(this.location, settings, (path) => this.repository(path));
  }

  /** After a transaction failed: the events it consumed never made it into a snapshot. */
  distrustHints(): void {
    this.hints?.distrust();
  }

  async scan(request: ScanRequest): Promise<Scan> {
    const { root } = this.location;
    const { previous, settings, extent, editsOnly } = request;
    const named = Array.isArray(extent) ? extent : undefined;
    const hinted = named || editsOnly ? undefined : await this.hints?.take();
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
    if (!focus) this.cache ??= loadStamps(this.location.storeDir);
    const cache = editsOnly ? undefined : this.cache;
    const [indexThen, settingsThen] = cache?.index.split('|') ?? [];
    const gitSettings = settingsNow ?? settingsThen ?? '';
    const index = `${indexNow ?? indexThen ?? ''}|${gitSettings}`;
    const recheckGaps = index !== cache?.index;
    const unchanged = cache && !focus ? await this.findUnchanged(cache, recheckGaps, shared.breathe) : undefined;
    const onFolder = editsOnly ? undefined : (path: string): void => this.hints?.watch(path);
    const coverage = this.coverage(settings);
    const { stamps, pending } = await surveyFolder(
      { ...shared, coverage, settings, editsOnly: !!editsOnly, recheckGaps, onFolder, unchanged },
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
    const snapshot = !pending
      ? previous
      : await settle(
          {
            ...shared,
            onRead(path, entry, was, bytes) {
              if (isBlob(entry) && entry.ignored && !(isBlob(was) && was.ignored)) newlyIgnored.push(path);
              progress.files++;
              progress.bytes += bytes;
              if (!request.onProgress || Date.now() < reportAt) return;
              reportAt = Date.now() + 100;
              request.onProgress({ ...progress });
            },
          },
          pending,
        );
    const scan = { snapshot, newlyIgnored, ignoreProblems: [...coverage.problems], hinted: !!hinted && focus === hinted };
    if (editsOnly || (focus && !cache)) return scan;
    this.unsaved = {
      files: this.unsaved.files + progress.files + (recheckGaps ? Infinity : 0),
      bytes: this.unsaved.bytes + progress.bytes,
    };
    this.cache = { root: stamps, index };
    if (!focus && pending) this.saveIfWorthIt();
    return { ...scan, size: { files: stamps.files, bytes: stamps.bytes } };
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
    const { file } = (cache.root = storedRoot(cache));
    // A folder must be watched before it is looked at, or a change between the two would be missed.
    for (let row = 0; this.hints && row < file.rows; row++) {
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

/** A scan is mostly synchronous calls; this keeps an editor's extension host, and timers, alive through it. */
function breather(signal: AbortSignal | undefined): () => Promise<void> | undefined {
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
