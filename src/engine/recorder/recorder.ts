// The resident recorder: one for a workspace, in an editor or headless. It keeps the stamps in memory, knows from file
// events what changed, and records hooks' events for them. Other would-be recorders stand by and take over.
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { startBackground } from '../background';
import { messageOf, UnturnError } from '../errors';
import { logFailure } from '../failures';
import { recordEvent } from '../record/agent-events';
import { warm } from '../record/by-hand';
import { acquireLock } from '../store/lock';
import { withLock } from '../transaction';
import { maintenanceDue } from '../upkeep/usage';
import type { Workspace } from '../workspace';
import { connectToRecorder, send } from './client';
import { PROTOCOL } from './protocol';
import { claimRelay, decodeCall, type Relay } from './relay';
import { listen } from './server';
import { startWatcher } from './watcher';

export interface RecorderOptions {
  resident: 'editor' | 'headless';
  relay?: Relay;
  /** Files changed. Only the owner hears it, for every event. */
  onActivity?: () => void;
  /** No hook has called for the idle time of the settings, or an editor took over. */
  onIdle?: () => void;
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

  constructor(
    private readonly ws: Workspace,
    private readonly options: RecorderOptions,
  ) {}

  get owner(): boolean {
    return !!this.resign;
  }

  async start(): Promise<void> {
    await withLock(this.ws, async () => {});
    if (this.options.onIdle) this.idle = setTimeout(this.options.onIdle, this.ws.settings.recorderIdleMinutes * 60_000);
    await (this.campaign = this.tryToOwn());
  }

  async stop(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.idle);
    await this.campaign.catch(() => {});
    this.stopWaiting();
    await this.ws.queue;
    this.stepDown();
  }

  private async tryToOwn(): Promise<void> {
    this.stopWaiting();
    if (this.stopped || this.owner) return;
    const { ws, options } = this;
    const release = await acquireLock(ws.storeDir, LOCK, 0).catch((error: unknown) => {
      if (!(error instanceof UnturnError)) throw error;
    });
    if (!release) return this.standBy();
    const watcher = startWatcher(ws, () => options.onActivity?.());
    ws.scanner.hints = watcher;
    const server = await listen(ws, {
      onEvent: async ({ event, delivery, relayed }) => {
        this.idle?.refresh();
        // A hook had to start Node, so the recorder that launchers call may be gone or slow.
        if (options.relay && !relayed) claimRelay(ws, options.relay);
        const reply = await recordEvent(ws, event, delivery);
        if (event.type === 'stop') this.maintainIfDue();
        return reply;
      },
      onRelay: (call) => options.relay?.answer(decodeCall(call, ws.home)),
      onStandBy: (resident) => {
        if (resident === 'editor' && options.resident === 'headless') void this.makeWay();
      },
    });
    // The store can be forgotten under us, and with it the lock and the socket.
    const check = options.resident === 'editor' ? setInterval(() => this.startOverIfGone(), RETRY_MS * 5).unref() : undefined;
    this.resign = () => {
      clearInterval(check);
      ws.scanner.hints = undefined;
      watcher.close();
      server.close();
      release();
    };
    await warm(ws, { signal: options.signal });
    this.maintainIfDue();
  }

  private startOverIfGone(): void {
    if (existsSync(join(this.ws.storeDir, LOCK)) || !existsSync(this.ws.storeDir)) return;
    this.stepDown();
    this.retry(0);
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
      this.campaign = this.tryToOwn().catch((error: unknown) => {
        logFailure(this.ws, messageOf(error));
        this.options.onError?.(error);
      });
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
