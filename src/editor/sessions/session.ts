import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import { agentsConnected, getStatus, listTurns, messageOf, openWorkspace, relativePath, watchHistory } from '../../engine';
import type { Progress, Status, Turn, Workspace } from '../../engine';
import { coalesced } from '../../review/pacing';
import { ReviewQueue } from '../../review/queue';
import { inBackground, log } from '../feedback';

/** Older turns leave the review queue by themselves, so that marks cannot pile up. */
const RECENT_TURNS = 50;

/** One workspace's history, as this window sees it. */
export class Session {
  readonly root: string;
  readonly name: string;
  readonly queue: ReviewQueue;
  status?: Status;
  /** Oldest first. */
  recent: Turn[] = [];
  /** What this window last failed at, by job, until that job next succeeds. */
  readonly problems = new Map<'reading' | 'recording' | 'watching', string>();
  /** Grows whenever the history changes, for caches. */
  revision = 0;

  private readonly historyChanged = new vscode.EventEmitter<void>();
  private readonly reviewChanged = new vscode.EventEmitter<void>();
  readonly onDidChangeHistory = this.historyChanged.event;
  readonly onDidChangeReview = this.reviewChanged.event;
  private readonly watcher: { dispose(): void };
  private readonly realFolder: string;
  private closed = false;

  static async open(folder: vscode.Uri, { detect }: { detect: boolean }): Promise<Session> {
    const progress = new vscode.EventEmitter<Progress>();
    const ws = await openWorkspace(folder.fsPath, { detect, onProgress: (state) => progress.fire(state) });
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
    await this.queue.load(this.recent, { branch: this.status?.branch, agentsConnected: await agentsConnected(this.ws) });
    await this.queue.count();
    this.reviewChanged.fire();
  });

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
