import { watch, type FSWatcher } from 'node:fs';
import type * as vscode from 'vscode';
import { gitFolderOf } from '../../engine';
import { coalesced, Debounce } from '../../review/pacing';
import { keepCommitted } from '../../review/queue-commits';
import { inBackground } from '../feedback';
import type { Session } from './session';

/** Notices commits and branch switches, which change what is left to review without changing the history. */
export class CommitWatcher implements vscode.Disposable {
  private watcher?: FSWatcher;
  private headMoved = false;
  private disposed = false;
  private readonly moved = new Debounce(() => inBackground('Looking at new commits', this.check()), 300);
  private readonly listener: vscode.Disposable;

  /** `observe` brings the history's idea of the branch up to date. */
  constructor(
    private readonly session: Session,
    private readonly observe: () => Promise<void>,
  ) {
    let lastTurn: number | undefined;
    // The repository may be made, or made again, by any turn.
    this.listener = session.onDidChangeHistory(() => {
      const closed = session.recent.findLast((turn) => turn.state !== 'open')?.turn;
      if (closed !== lastTurn) this.moved.trigger();
      lastTurn = closed;
    });
    this.moved.trigger();
  }

  dispose(): void {
    this.disposed = true;
    this.listener.dispose();
    this.moved.dispose();
    this.watcher?.close();
  }

  private readonly check = coalesced(async () => {
    const folder = await gitFolderOf(this.session.ws);
    if (this.disposed || folder === undefined) return;
    const previous = this.watcher;
    this.watcher = watch(folder, (_event, name) => {
      if (name !== null && !/^(HEAD|COMMIT_EDITMSG)/.test(name)) return;
      this.headMoved = true;
      this.moved.trigger();
    }).on('error', () => this.moved.trigger());
    previous?.close();
    if (this.headMoved) {
      this.headMoved = false;
      await this.observe();
    }
    await this.session.settle();
    await keepCommitted(this.session.queue);
  });
}
