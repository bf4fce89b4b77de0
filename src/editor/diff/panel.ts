import type { Part } from '../../engine';
import * as vscode from 'vscode';
import { messageOf, type Workspace } from '../../engine';
import {
  pageMessageSchema,
  preferencesSchema,
  type Command,
  type HostMessage,
  type Preferences,
  type ReviewKey,
} from '../../review/messages';
import { coalesced } from '../../review/pacing';
import { Review, type Subject } from '../../review/review';
import { WaitingReview } from '../../review/waiting';
import { inBackground, reportingErrors, runCommand, setContext } from '../feedback';
import { loadPage, openPage } from '../page';
import type { NamedPoint } from '../pickers';
import { Decisions } from '../review/decisions';
import { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { Operations } from '../undo/operations';
import { openFile } from './open';

const PAGE = { type: 'unturn.diff', script: 'dist/panel.js', style: 'dist/panel-style.css' };
const PREFERENCES = 'unturn.diffPanel';
const SHOWN = 'unturn.diffPanel.shown';

/** What the panel last showed. Without a subject, all that waits. */
interface Shown {
  root: string;
  subject?: Subject;
}

/** The one tab that shows a whole turn, all that waits for review, or a comparison of two points. */
export class DiffPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private review?: Review | WaitingReview;
  private reveal?: string;
  private listening = false;
  /** The newest view, as JSON. */
  private latest?: string;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly sessions: Sessions,
    private readonly operations: Operations,
    private readonly decisions: Decisions,
    ready: Promise<void>,
  ) {
    this.listener = vscode.Disposable.from(
      sessions.onDidChangeHistory(() => this.review instanceof Review && this.refresh()),
      sessions.onDidChangeReview(() => this.review instanceof WaitingReview && this.refresh()),
      vscode.window.registerWebviewPanelSerializer(PAGE.type, {
        deserializeWebviewPanel: (panel) => ready.then(() => this.revive(panel)),
      }),
    );
  }

  showWaiting({ queue }: Session, path?: string): void {
    this.show(new WaitingReview(queue), path);
  }

  /** False unless the panel is in front. */
  press(key: ReviewKey): boolean {
    if (this.panel?.active) this.post({ type: 'key', key });
    return this.panel?.active ?? false;
  }

  showTurn(ws: Workspace, turn: number, path?: string): void {
    this.show(new Review(ws, { turn }), path);
  }

  showPart(ws: Workspace, part: Part): void {
    this.show(new Review(ws, { part }));
  }

  showComparison(ws: Workspace, from: NamedPoint, to: NamedPoint): void {
    this.show(new Review(ws, { title: `From ${from.name} to ${to.name}`, from: from.point, to: to.point }));
  }

  dispose(): void {
    this.listener.dispose();
    this.panel?.dispose();
  }

  /** Brings the page up to date with the history. A hidden tab catches up when it is shown. */
  private refresh(): void {
    if (this.panel?.visible) void this.update();
  }

  private revive(panel: vscode.WebviewPanel): void {
    const { root, subject } = this.context.workspaceState.get<Shown>(SHOWN) ?? {};
    const session = this.sessions.shown.find((candidate) => candidate.root === root);
    if (!session || this.panel) return void panel.dispose();
    this.review = subject ? new Review(session.ws, subject) : new WaitingReview(session.queue);
    this.panel = this.follow(loadPage(this.context.extensionUri, PAGE, panel));
    void this.update();
  }

  private show(review: Review | WaitingReview, reveal?: string): void {
    const shown: Shown = { root: review.ws.root, subject: review instanceof Review ? review.subject : undefined };
    inBackground('Noting what the panel shows', this.context.workspaceState.update(SHOWN, shown));
    if (review.key !== this.review?.key || review.ws !== this.review.ws) this.review = review;
    this.reveal = reveal;
    this.panel ??= this.follow(openPage(this.context.extensionUri, PAGE));
    this.panel.reveal();
    void this.update();
  }

  private follow(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.webview.onDidReceiveMessage((message) => this.receive(message));
    setContext('inPanel', panel.active);
    panel.onDidChangeViewState(() => {
      setContext('inPanel', panel.active);
      this.refresh();
    });
    panel.onDidDispose(() => {
      this.panel = this.review = this.latest = undefined;
      this.listening = false;
      setContext('inPanel', false);
    });
    return panel;
  }

  private readonly update = coalesced(async () => {
    const { review } = this;
    const message = await review?.load().then(
      (view): HostMessage => ({ type: 'review', review: view }),
      (error): HostMessage => ({ type: 'problem', message: messageOf(error) }),
    );
    if (message && review === this.review) this.publish(message);
  });

  private publish(message: HostMessage): void {
    if (!this.panel) return;
    const json = JSON.stringify(message);
    if (json === this.latest && this.reveal === undefined) return;
    this.latest = json;
    if (message.type === 'review') this.panel.title = message.review.title;
    if (this.listening) this.sendView();
    else if (message.type === 'review') this.readAhead(this.reveal ?? message.review.files[0]?.path);
  }

  private sendView(): void {
    if (this.latest === undefined) return;
    this.post({ ...JSON.parse(this.latest), reveal: this.reveal });
    this.reveal = undefined;
  }

  /** Works out the first file's diff while the page is still starting. The page reports a failure when it asks. */
  private readAhead(path = ''): void {
    const hideWhitespace = this.preferences().hideWhitespace ?? false;
    this.review
      ?.answer({ about: 'outline', key: this.review.key, path, hideWhitespace, showPrivate: false })
      .catch(() => undefined);
  }

  private async receive(data: unknown): Promise<void> {
    const { data: message } = pageMessageSchema.safeParse(data);
    const { review } = this;
    if (!message || !review) return;
    switch (message.type) {
      case 'ready':
        // Also after the tab has moved to another window, which loads the page afresh.
        this.listening = true;
        this.post({ type: 'preferences', preferences: this.preferences() });
        return this.sendView();
      case 'preferences':
        return this.context.globalState.update(PREFERENCES, message.preferences);
      case 'ask':
        return this.reply(message.id, review.answer(message.question));
      case 'command':
        return this.reply(
          message.id,
          review instanceof Review ? this.run(review, message.command) : this.runOnWaiting(review, message.command),
        );
    }
  }

  /** A button does what the lenses and the timeline do. Only one that no longer fits the turn fails in the page. */
  private async run(review: Review, command: Command): Promise<void> {
    const { ws, turn } = review;
    const { action } = command;
    const session = this.sessions.get(ws.root);
    if (action === 'open') {
      const { path } = review.changeAt(command);
      return reportingErrors(() => openFile(session, { root: ws.root, turn, path }));
    }
    const selection = await review.selection(command);
    await reportingErrors(async () => {
      const request = { turns: [turn], ...selection };
      if (action === 'keep') await this.decisions.keepOfTurn(session, turn, selection);
      else await (action === 'undo' ? this.decisions.undoOfTurn(session, request) : this.operations.redo(session, request));
    });
    await this.update();
  }

  private async runOnWaiting(review: WaitingReview, command: Command): Promise<void> {
    const session = this.sessions.get(review.ws.root);
    const choices = review.choices(command);
    await reportingErrors(async () => {
      if (command.action === 'open') await runCommand('openWaiting', { root: session.root, waiting: choices[0] });
      if (command.action === 'keep') await this.decisions.keepWaiting(session, choices);
      if (command.action === 'undo') await this.decisions.undoWaiting(session, choices);
    });
    await this.update();
  }

  private async reply(id: number, work: Promise<unknown>): Promise<void> {
    const { panel } = this;
    const outcome = await work.then(
      (answer) => ({ answer }),
      (error) => ({ error: messageOf(error) }),
    );
    if (panel === this.panel) this.post({ type: 'reply', id, ...outcome });
  }

  private preferences(): Preferences {
    return preferencesSchema.safeParse(this.context.globalState.get(PREFERENCES)).data ?? {};
  }

  private post(message: HostMessage): void {
    void this.panel?.webview.postMessage(message);
  }
}
