import type * as vscode from 'vscode';
import { messageOf, setKept, type Workspace } from '../../engine';
import { pageMessageSchema, preferencesSchema, type Command, type HostMessage, type Preferences } from '../../review/messages';
import { coalesced } from '../../review/pacing';
import { Review } from '../../review/review';
import { reportingErrors } from '../feedback';
import { openPage } from '../page';
import type { NamedPoint } from '../pickers';
import type { Sessions } from '../sessions/sessions';
import type { Operations } from '../undo/operations';
import { openFile } from './open';

const PAGE = { type: 'unturn.diff', script: 'dist/panel.js', style: 'dist/panel-style.css' };
const PREFERENCES = 'unturn.diffPanel';

/** The one tab that shows a whole turn, or a comparison of two points. */
export class DiffPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private review?: Review;
  private reveal?: string;
  private listening = false;
  /** The newest view, as JSON. */
  private latest?: string;
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly sessions: Sessions,
    private readonly operations: Operations,
  ) {
    this.listener = sessions.onDidChangeHistory(() => this.refresh());
  }

  showTurn(ws: Workspace, turn: number, path?: string): void {
    this.show(new Review(ws, { turn }), path);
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

  private show(review: Review, reveal?: string): void {
    if (review.key !== this.review?.key || review.ws !== this.review.ws) this.review = review;
    this.reveal = reveal;
    this.panel ??= this.createPanel();
    this.panel.reveal();
    void this.update();
  }

  private createPanel(): vscode.WebviewPanel {
    const panel = openPage(this.context.extensionUri, PAGE);
    panel.webview.onDidReceiveMessage((message) => this.receive(message));
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => {
      this.panel = this.review = this.latest = undefined;
      this.listening = false;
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
        return this.reply(message.id, this.run(review, message.command));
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
      if (action === 'keep') await setKept(ws, turn, selection).then(session.refresh);
      else await this.operations[action](session, { turns: [turn], ...selection });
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
