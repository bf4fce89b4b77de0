import { hookRelay } from '../../agents';
import { catchUp, hasInterruptedTurn, nextLookIn, setEnabled, startRecorder, UnturnError, type Recorder } from '../../engine';
import { byteSize, count } from '../../engine/base/words';
import { coalesced, Debounce } from '../../review/pacing';
import { flash, inBackground, withCancel } from '../feedback';
import { asNotice } from '../text';
import { CommitWatcher } from './commit-watcher';
import type { Session } from './session';

/** A snapshot that takes longer than this shows its progress. */
const SILENT_MS = 2000;
const GIT_BUSY_RETRY_MS = 250;
const INTERRUPT_POLL_MS = 1000;

/** Keeps one session's history up to date: the recorder for hooks, and detected turns for everything else. */
export class Recording {
  /** Settles once the first snapshot is taken. */
  readonly started: Promise<void>;
  private recorder?: Recorder;
  private heldUntil = 0;
  private readonly closing = new AbortController();
  private readonly commits: CommitWatcher;
  private readonly activity = new Debounce(() => this.onFilesChanged(), 300, 1500);
  private readonly quiet = new Debounce(() => void this.observe(), 0);

  private readonly interruptPoll = setInterval(
    () => inBackground('Looking for an interrupt', this.endInterrupted()),
    INTERRUPT_POLL_MS,
  );

  constructor(readonly session: Session) {
    this.commits = new CommitWatcher(session, this.observe);
    this.started = this.start().catch((error: unknown) => session.noteProblem('recording', error));
  }

  /** Records everything here, also in a large folder without git. */
  async enable(): Promise<void> {
    await setEnabled(this.session.ws, true);
    await this.takeSnapshot((signal) => catchUp(this.session.ws, { extent: 'whole', unwatched: true, signal }));
  }

  /** Puts off opening a detected turn for up to `ms`. False where others may record meanwhile, so that it would not help. */
  holdBack(ms: number): boolean {
    this.heldUntil = Date.now() + ms;
    this.quiet.trigger(ms);
    return this.recorder?.owner === true && this.session.status?.open.every(({ source }) => source === 'detected') === true;
  }

  async close(): Promise<void> {
    this.closing.abort();
    clearInterval(this.interruptPoll);
    await this.started;
    for (const part of [this.activity, this.quiet, this.commits]) part.dispose();
    await this.recorder?.stop();
    await this.session.close();
  }

  private async start(): Promise<void> {
    const start = async (signal?: AbortSignal): Promise<void> => {
      this.recorder = await startRecorder(this.session.ws, {
        resident: 'editor',
        relay: hookRelay,
        signal,
        onActivity: () => this.activity.trigger(),
        onError: (error) => this.session.noteProblem('watching', error),
      });
    };
    await this.takeSnapshot(start);
    // After a cancel recording is off, and the recorder starts without a snapshot.
    if (!this.recorder && !this.closing.signal.aborted) await start();
    // A detected turn may be open from when the last window closed.
    if (this.session.status?.open.length) this.quiet.trigger();
  }

  /** No hook fires at an interrupt, and no file of the workspace need change. */
  private async endInterrupted(): Promise<void> {
    const isRunning = this.session.status?.open.some(({ source }) => source === 'hook');
    if (isRunning && (await hasInterruptedTurn(this.session.ws))) await this.observe();
  }

  private onFilesChanged(): void {
    void this.observe().then(() => inBackground('Counting the files to review', this.session.refreshReview()));
  }

  private readonly observe = coalesced(async () => {
    await this.started;
    if (this.closing.signal.aborted) return;
    if (Date.now() < this.heldUntil) return this.quiet.trigger(this.heldUntil - Date.now());
    // The files of a checkout must be seen together with HEAD's move.
    if (this.session.ws.repository.isBusy()) return this.quiet.trigger(GIT_BUSY_RETRY_MS);
    try {
      const again = nextLookIn(await catchUp(this.session.ws, { extent: 'hinted' }));
      if (again !== undefined) this.quiet.trigger(again);
      this.session.clearProblem('recording');
    } catch (error) {
      this.session.noteProblem('recording', error);
    }
  });

  private async takeSnapshot(capture: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
    const { session } = this;
    const cancel = new AbortController();
    const snapshot = capture(AbortSignal.any([cancel.signal, this.closing.signal]));
    const slow = setTimeout(() => {
      void withCancel(`Unturn is taking a snapshot of ${session.name}`, async (signal, progress) => {
        signal.addEventListener('abort', () => cancel.abort());
        let shown = 0;
        const listener = session.onProgress(({ files, total, large }) => {
          const percent = total ? (100 * files) / total : 0;
          progress.report({
            message: large
              ? asNotice(`${large.path}, ${byteSize(large.bytes)} of ${byteSize(large.total)}`)
              : count(files, 'file'),
            increment: percent - shown,
          });
          shown = percent;
        });
        await snapshot.catch(() => undefined);
        listener.dispose();
      });
    }, SILENT_MS);
    try {
      await snapshot;
    } catch (error) {
      if (!(error instanceof UnturnError && error.code === 'cancelled')) throw error;
      if (!cancel.signal.aborted) return;
      // Otherwise the next file event would start the same work again.
      await setEnabled(session.ws, false);
      flash(`Recording is off in ${session.name}. The status bar turns it on again.`);
    } finally {
      clearTimeout(slow);
    }
    await session.refresh();
  }
}
