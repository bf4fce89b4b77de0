// The resident recorder: one for a workspace, in an editor or headless. It keeps the stamps in memory, knows from file
// events what changed, and records hooks' events for them. Other would-be recorders stand by and take over.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import {
  connectToRecorder,
  errnoOf,
  hasStore,
  identityOf,
  lastRootOf,
  logFailure,
  messageOf,
  socketPath,
  startBackground,
} from '../base';
import type { AgentEvent, Delivery, EventReply } from '../model/event';
import { followMove } from '../model/follow-move';
import { withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { catchUp } from '../record/catch-up';
import { leaveLatePrompt } from '../record/late-prompt';
import { recordEvent } from '../record/worktree-calls';
import { acquireLock, maintenanceDue, type HeldLock } from '../store';
import { send } from './client';
import { PROTOCOL } from './protocol';
import { answerRelayed, claimRelay, type Relay } from './relay';
import { listen } from './server';
import { startWatcher } from './watcher';

export interface RecorderOptions {
  resident: 'editor' | 'headless';
  relay?: Relay;
  /** Files changed. Only the owner hears it, for every event. */
  onActivity?: () => void;
  /** No hook has called for the idle time of the settings, or an editor took over. */
  onIdle?: () => void;
  /** The folder was moved, and its history with it. This recorder stays with the old path. */
  onMoved?: (root: string) => void;
  onError?: (error: unknown) => void;
  /** Cancels the first snapshot. */
  signal?: AbortSignal;
}

export interface Recorder {
  readonly owner: boolean;
  stop(): Promise<void>;
}

const LOCK = 'recorder';
const RETRY_MS = 2000;

class ResidentRecorder implements Recorder {
  private resign?: () => void;
  private waiting?: { socket?: Socket; timer: NodeJS.Timeout };
  private idle?: NodeJS.Timeout;
  private campaign: Promise<void> = Promise.resolve();
  private stopped = false;
  private lock?: HeldLock;
  private checks?: NodeJS.Timeout;
  /** The identity of the folder that was last seen at our path. */
  private folder?: string;

  constructor(
    private readonly ws: Workspace,
    private readonly options: RecorderOptions,
  ) {}

  get owner(): boolean {
    return !!this.resign;
  }

  /** Where there is no socket, as on Windows, an editor asks a headless owner to make way by writing this file. */
  private get editorWaitingFile(): string {
    return join(this.ws.storeDir, 'editor-waiting');
  }

  async start(): Promise<void> {
    await withLock(this.ws, async () => {});
    this.folder = identityOf(this.ws.root);
    this.checks = setInterval(() => void this.check().catch((error: unknown) => this.report(error)), RETRY_MS).unref();
    if (this.options.onIdle) this.idle = setTimeout(this.options.onIdle, this.ws.settings.recorderIdleMinutes * 60_000);
    await (this.campaign = this.tryToOwn());
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.idle);
    clearInterval(this.checks);
    await this.campaign.catch(() => {});
    this.stopWaiting();
    await this.ws.queue;
    this.stepDown();
  }

  private async tryToOwn(): Promise<void> {
    this.stopWaiting();
    if (this.stopped || this.owner) return;
    const { ws, options } = this;
    if (!hasStore(ws)) return this.retry(RETRY_MS);
    const release = await acquireLock(ws.storeDir, LOCK, 0).catch((error: unknown) => {
      if (errnoOf(error) !== 'locked' && hasStore(ws)) throw error;
    });
    if (!release) return this.standBy();
    const watcher = startWatcher(ws, () => options.onActivity?.());
    ws.scanner.hints = watcher;
    const server = await listen(ws, {
      onEvent: ({ event, delivery, relayed }) => {
        // A hook had to start Node, so the recorder that launchers call may be gone or slow.
        if (options.relay && !relayed) claimRelay(ws, options.relay);
        return this.record(event, delivery);
      },
      onRelay: (call) =>
        options.relay && answerRelayed(ws, options.relay, call, (event, delivery) => this.record(event, delivery)),
      onStandBy: (resident) => {
        if (resident === 'editor' && options.resident === 'headless') void this.makeWay();
      },
    });
    this.lock = release;
    this.resign = () => {
      ws.scanner.hints = undefined;
      watcher.close();
      server.close();
      release();
    };
    await catchUp(ws, { extent: 'whole', unwatched: true, signal: options.signal });
    this.maintainIfDue();
  }

  private record(event: AgentEvent, delivery: Delivery): Promise<EventReply> {
    this.idle?.refresh();
    return new Promise((resolve, reject) => {
      let fail: (error: unknown) => void = reject;
      const answerEarly = (reply: EventReply): void => {
        // Should the rest fail, the hook is no longer there to try it itself, and the first call opens the turn.
        fail = (error) => {
          leaveLatePrompt(this.ws, event);
          this.report(error);
        };
        resolve(reply);
      };
      recordEvent(this.ws, event, { ...delivery, answerEarly })
        .then((reply) => {
          resolve(reply);
          if (event.type === 'stop') this.maintainIfDue();
        })
        .catch((error: unknown) => fail(error));
    });
  }

  private async check(): Promise<void> {
    await this.checkPlace();
    if (!this.owner || !existsSync(this.editorWaitingFile)) return;
    rmSync(this.editorWaitingFile, { force: true });
    if (this.options.resident === 'headless') await this.makeWay();
  }

  /** The folder can be moved under us, and the store moved or forgotten with our lock and socket in it. */
  private async checkPlace(): Promise<void> {
    const { ws, folder } = this;
    const now = identityOf(ws.root);
    if (now !== folder) await followMove(ws);
    if (this.stopped) return;
    if (this.owner && !this.lock?.isHeld()) {
      this.stepDown();
      this.retry(0);
    }
    const root = now === folder ? undefined : lastRootOf(ws.home, folder);
    // A folder that was not found nearby may yet turn up.
    if (root === ws.root) return;
    this.folder = now;
    if (root) this.options.onMoved?.(root);
  }

  private report(error: unknown): void {
    logFailure(this.ws, messageOf(error));
    this.options.onError?.(error);
  }

  private maintainIfDue(): void {
    if (maintenanceDue(this.ws)) startBackground('maintain', this.ws.root, this.ws.env);
  }

  private async makeWay(): Promise<void> {
    await this.ws.queue;
    this.stepDown();
    this.retry(RETRY_MS);
    this.options.onIdle?.();
  }

  private stepDown(): void {
    this.resign?.();
    this.resign = undefined;
  }

  /** The line to the owner closes when it stops or dies. The timer is for an owner without a socket. */
  private standBy(): void {
    const socket = connectToRecorder(this.ws);
    this.retry(RETRY_MS);
    if (this.options.resident === 'editor' && !socketPath(this.ws)) writeFileSync(this.editorWaitingFile, '');
    if (!socket || !this.waiting) return;
    const waiting = Object.assign(this.waiting, { socket });
    socket.on('error', () => {}).resume();
    socket.on('connect', () => {
      clearTimeout(waiting.timer);
      socket.on('close', () => this.waiting === waiting && this.retry(20));
      send(socket, { protocol: PROTOCOL, type: 'stand-by', resident: this.options.resident });
    });
  }

  private retry(afterMs: number): void {
    this.stopWaiting();
    if (this.stopped) return;
    const again = (): void => {
      this.campaign = this.tryToOwn().catch((error: unknown) => this.report(error));
    };
    this.waiting = { timer: setTimeout(again, afterMs) };
  }

  private stopWaiting(): void {
    const { waiting } = this;
    this.waiting = undefined;
    clearTimeout(waiting?.timer);
    waiting?.socket?.destroy();
  }
}

/** Resolves once the recorder has its first snapshot, or is standing by for another. */
export async function startRecorder(ws: Workspace, options: RecorderOptions): Promise<Recorder> {
  const recorder = new ResidentRecorder(ws, options);
  try {
    await recorder.start();
  } catch (error) {
    await recorder.stop();
    throw error;
  }
  return recorder;
}
