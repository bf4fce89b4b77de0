import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { withGitFrom } from '../../agents/connect/git-path';
import {
  getStatus,
  listOperations,
  listTurns,
  messageOf,
  openWorkspace,
  relativePath,
  ReviewQueue,
  watchHistory,
  type Operation,
  type Progress,
  type Status,
  type Turn,
  type Workspace,
} from '../../engine';
import { coalesced } from '../../review/pacing';
import { turnsOf } from '../../review/words';
import { inBackground, log } from '../feedback';
import { configuredGitFolder } from '../setup/git-path';

const RECENT_TURNS = 50;

/** `text`: only unsaved lines changed, and the same turns wait in the same files. */
export type ReviewChange = 'text' | 'all';

/** One workspace's history, as this window sees it. */
export class Session {
  readonly root: string;
  readonly name: string;
  readonly queue: ReviewQueue;
  status?: Status;
  /** Oldest first. */
  recent: Turn[] = [];
  operations: Operation[] = [];
  /** What this window last failed at, by job, until that job next succeeds. */
  readonly problems = new Map<'reading' | 'recording' | 'watching', string>();
  /** Grows whenever the history changes, for caches. */
  revision = 0;

  private readonly historyChanged = new vscode.EventEmitter<void>();
  private readonly reviewChanged = new vscode.EventEmitter<ReviewChange>();
  readonly onDidChangeHistory = this.historyChanged.event;
  readonly onDidChangeReview = this.reviewChanged.event;
  private readonly watcher: { dispose(): void };
  private readonly realFolder: string;
  private closed = false;

  static async open(folder: vscode.Uri, { detect }: { detect: boolean }): Promise<Session> {
    const progress = new vscode.EventEmitter<Progress>();
    const ws = await openWorkspace(folder.fsPath, {
      detect,
      env: withGitFrom(configuredGitFolder()),
      onProgress: (state) => progress.fire(state),
    });
    return new Session(ws, folder, progress.event);
  }

  private constructor(
    readonly ws: Workspace,
    private readonly folder: vscode.Uri,
    readonly onProgress: vscode.Event<Progress>,
  ) {
    this.root = ws.root;
    this.name = path.basename(ws.root);
    this.realFolder = existsSync(folder.fsPath) ? realpathSync.native(folder.fsPath) : folder.fsPath;
    this.queue = new ReviewQueue(ws);
    this.watcher = watchHistory(ws, () => inBackground('Reading the history', this.refresh()));
  }

  /** Reads the history again. The count of files to review follows, since a large turn takes a while. */
  readonly refresh = coalesced(async () => {
    if (this.closed) return;
    try {
      [this.status, this.recent] = await Promise.all([getStatus(this.ws), listTurns(this.ws, { limit: RECENT_TURNS })]);
      // Read last, so that no turn is seen to have changed without the operation that did it.
      this.operations = await listOperations(this.ws);
      this.problems.delete('reading');
    } catch (error) {
      this.noteProblem('reading', error);
    }
    this.revision++;
    this.historyChanged.fire();
    inBackground('Counting the files to review', this.refreshReview());
  });

  readonly refreshReview = coalesced(async () => {
    if (this.closed) return;
    await this.queue.refresh();
    this.reviewChanged.fire('all');
  });

  /** For files whose unsaved text has changed. */
  async recount(paths: string[]): Promise<void> {
    const waiting = (): string => JSON.stringify(paths.map((path) => turnsOf(this.queue.files.get(path)?.layers ?? [])));
    const before = waiting();
    await this.queue.recount(paths);
    this.reviewChanged.fire(waiting() === before ? 'text' : 'all');
  }

  /** Waits until everything shown reflects the history as it is now. */
  async settle(): Promise<void> {
    await this.refresh();
    await this.refreshReview();
  }

  noteProblem(job: 'reading' | 'recording' | 'watching', error: unknown): void {
    if (this.closed || this.problems.get(job) === messageOf(error)) return;
    log.error(`${this.name}: ${messageOf(error)}`);
    this.problems.set(job, messageOf(error));
    this.historyChanged.fire();
  }

  clearProblem(job: 'recording' | 'watching'): void {
    if (this.problems.delete(job)) this.historyChanged.fire();
  }

  /** A turn begun by hand is open, so it can be ended by hand. */
  get hasManualTurn(): boolean {
    return this.status?.open.some(({ source }) => source === 'manual') ?? false;
  }

  /** Everything that went wrong with recording, newest first. */
  get failures(): string[] {
    return [...this.problems.values(), ...(this.status?.failures ?? []).map(({ message }) => message).reverse()];
  }

  pathOf(uri: vscode.Uri): string | undefined {
    return uri.scheme === 'file' ? relativePath(this.ws, uri.fsPath) : undefined;
  }

  /** Spelled as the window spells its folder, which may be through a link: two spellings would be two buffers. */
  uriOf(file: string): vscode.Uri {
    const absolute = path.join(this.root, file);
    const inside = path.relative(this.realFolder, absolute);
    const isOutside = inside.split(path.sep)[0] === '..' || path.isAbsolute(inside);
    return vscode.Uri.file(isOutside ? absolute : path.join(this.folder.fsPath, inside));
  }

  async close(): Promise<void> {
    this.closed = true;
    this.watcher.dispose();
    this.historyChanged.dispose();
    this.reviewChanged.dispose();
    await this.ws.close();
  }
}
