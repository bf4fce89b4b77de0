import { posix } from 'node:path';
import * as vscode from 'vscode';
import { inert, type Plan } from '../../engine';
import { planPageMessageSchema, type PlanChoice } from '../../review/plan-view';
import { hasContent, recordedUri } from '../diff/content';
import { inBackground, runCommand } from '../feedback';
import { openPage } from '../page';
import type { Session } from '../sessions/session';
import { viewOf } from './plan-layout';

const PAGE = { type: 'unturn.plan', script: 'dist/plan.js', style: 'media/plan.css' };

interface Decision {
  choice: PlanChoice;
  unticked: string[];
  /** The uncertain files that the person wants taken too. */
  ticked: string[];
}

/** The tab that shows one operation's plan, and any that replace it, until the person decides. */
export class PlanPage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private shown?: { plan: Plan; notice?: string; decide(decision: Decision | undefined): void };
  private closed = false;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly session: Session,
  ) {}

  get wasShown(): boolean {
    return this.shown !== undefined;
  }

  /** Undefined when the person cancels or closes the tab. */
  ask(plan: Plan, notice?: string): Promise<Decision | undefined> {
    return new Promise((decide) => {
      if (this.closed) return decide(undefined);
      this.shown = { plan, notice, decide };
      if (this.panel) this.send();
      else this.panel = this.open();
      this.panel.title = inert(plan.title);
    });
  }

  dispose(): void {
    this.closed = true;
    this.panel?.dispose();
  }

  private open(): vscode.WebviewPanel {
    const panel = openPage(this.extensionUri, PAGE);
    panel.webview.onDidReceiveMessage((message) => this.receive(message));
    panel.onDidDispose(() => {
      this.closed = true;
      this.shown?.decide(undefined);
    });
    return panel;
  }

  private send(): void {
    if (!this.shown) return;
    const view = viewOf(this.shown.plan);
    const notices = this.shown.notice === undefined ? [] : [{ message: this.shown.notice }];
    void this.panel?.webview.postMessage({ ...view, warnings: [...notices, ...view.warnings] });
  }

  private receive(data: unknown): void {
    const { data: message } = planPageMessageSchema.safeParse(data);
    switch (message?.type) {
      case 'ready':
        return this.send();
      case 'cancel':
        return this.dispose();
      case 'preview':
        return inBackground('Showing a file of the plan', this.preview(message.path));
      case 'choose':
        return this.shown?.decide(message);
    }
  }

  private async preview(path: string): Promise<void> {
    const action = this.shown?.plan.actions.find((candidate) => candidate.path === path);
    const conflict = this.shown?.plan.conflicts.find((candidate) => candidate.path === path);
    const turn = this.shown?.plan.uncertain.find((candidate) => candidate.path === path)?.turn;
    if (turn !== undefined && !action && !conflict)
      return void (await runCommand('openDiff', { root: this.session.root, turn, path }));
    const [before, after] = action ? [action.expected, action.result] : [conflict?.current, conflict?.wanted];
    if (!hasContent({ before, after })) return;
    const sides = [recordedUri(this.session, path, before, 'now'), recordedUri(this.session, path, after, 'planned')];
    await vscode.commands.executeCommand('vscode.diff', ...sides, `${inert(posix.basename(path))} (now ↔ planned)`, {
      preview: true,
    });
  }
}
