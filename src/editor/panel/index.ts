import * as vscode from 'vscode';
import { messageOf, type Point, type Selection, type Workspace } from '../../engine';
import { pageMessageSchema, preferencesSchema, type Command, type HostMessage, type Preferences } from '../../review/messages';
import { pageHtml } from '../../review/page-html';
import { Review } from '../../review/review';

export interface PanelActions {
  undo(ws: Workspace, turn: number, selection: Selection): Promise<void>;
  redo(ws: Workspace, turn: number, selection: Selection): Promise<void>;
  keep(ws: Workspace, turn: number, selection: Selection): Promise<void>;
  /** `turn` is 0 in a comparison. */
  openFile(ws: Workspace, turn: number, path: string): Promise<void>;
}

const PREFERENCES = 'unturn.diffPanel';

/** The one tab that shows a whole turn, or a comparison of two points. */
export class DiffPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private review?: Review;
  private reveal?: string;
  private listening = false;
  /** The newest view, as JSON. */
  private latest?: string;
  private updating = Promise.resolve();
  private updateQueued = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly actions: PanelActions,
  ) {}

  showTurn(ws: Workspace, turn: number, path?: string): void {
    this.show(new Review(ws, { turn }), path);
  }

  showComparison(ws: Workspace, title: string, from: Point, to: Point): void {
    this.show(new Review(ws, { title, from, to }));
  }

  /** Brings the page up to date with the history. A hidden tab catches up when it is shown. */
  refresh(): void {
    if (this.panel?.visible) void this.update();
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private show(review: Review, reveal?: string): void {
    if (review.key !== this.review?.key || review.ws !== this.review.ws) this.review = review;
    this.reveal = reveal;
    this.panel ??= this.createPanel();
    this.panel.reveal();
    void this.update();
  }

  private createPanel(): vscode.WebviewPanel {
    const asset = (...parts: string[]): vscode.Uri => vscode.Uri.joinPath(this.context.extensionUri, ...parts);
    const panel = vscode.window.createWebviewPanel('unturn.diff', 'Unturn', vscode.ViewColumn.Active, {
      enableScripts: true,
      enableForms: false,
      enableFindWidget: true,
      retainContextWhenHidden: true,
      localResourceRoots: [asset('dist')],
    });
    const url = (name: string): string => panel.webview.asWebviewUri(asset('dist', name)).toString();
    panel.iconPath = asset('media', 'icon.png');
    panel.webview.html = pageHtml({ script: url('panel.js'), style: url('panel-style.css') });
    panel.webview.onDidReceiveMessage((message) => this.receive(message));
    panel.onDidChangeViewState(() => this.refresh());
    panel.onDidDispose(() => {
      this.panel = this.review = this.latest = undefined;
      this.listening = false;
    });
    return panel;
  }

  /** One reading at a time; any number of calls meanwhile lead to one more. */
  private update(): Promise<void> {
    if (this.updateQueued) return this.updating;
    this.updateQueued = true;
    return (this.updating = this.updating.then(async () => {
      this.updateQueued = false;
      const { review } = this;
      const message = await review?.load().then(
        (view): HostMessage => ({ type: 'review', review: view }),
        (error): HostMessage => ({ type: 'problem', message: messageOf(error) }),
      );
      if (message && review === this.review) this.publish(message);
    }));
  }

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

  private async run(review: Review, command: Command): Promise<void> {
    if (command.action === 'open') return this.actions.openFile(review.ws, review.turn, review.changeAt(command).path);
    await this.actions[command.action](review.ws, review.turn, await review.selection(command));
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
