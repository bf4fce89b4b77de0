import { randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import * as vscode from 'vscode';
import { inert, type Plan } from '../../engine';
import { PLAN_CHOICES, type PlanChoice, type PlanPageMessage } from '../../review/plan-view';
import { hasContent, recordedUri } from '../diff/content';
import { inBackground } from '../feedback';
import type { Session } from '../sessions/session';
import { viewOf } from './plan-view';

export interface Decision {
  choice: PlanChoice;
  unticked: string[];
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
    const asset = (...path: string[]): vscode.Uri => vscode.Uri.joinPath(this.extensionUri, ...path);
    const options = { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [asset('dist'), asset('media')] };
    const panel = vscode.window.createWebviewPanel('unturn.plan', 'Plan', vscode.ViewColumn.Active, options);
    panel.iconPath = asset('media', 'icon.png');
    const { webview } = panel;
    const nonce = randomUUID();
    webview.html = `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="UTF-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'">
<link rel="stylesheet" href="${webview.asWebviewUri(asset('media', 'plan.css'))}">
</head>
<body><script nonce="${nonce}" src="${webview.asWebviewUri(asset('dist', 'plan.js'))}"></script></body>
</html>`;
    webview.onDidReceiveMessage((message: Partial<PlanPageMessage> | undefined) => this.receive(message));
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

  private receive(message: Partial<PlanPageMessage> | undefined): void {
    if (message?.type === 'ready') this.send();
    if (message?.type === 'cancel') this.dispose();
    if (message?.type === 'preview') inBackground('Showing a file of the plan', this.preview(message.path));
    if (message?.type === 'choose') {
      const { choice, unticked } = message;
      if (choice && PLAN_CHOICES.includes(choice) && Array.isArray(unticked))
        this.shown?.decide({ choice, unticked: unticked.map(String) });
    }
  }

  private async preview(path: string | undefined): Promise<void> {
    const action = this.shown?.plan.actions.find((candidate) => candidate.path === path);
    const conflict = this.shown?.plan.conflicts.find((candidate) => candidate.path === path);
    const [before, after] = action ? [action.expected, action.result] : [conflict?.current, conflict?.wanted];
    if (path === undefined || !hasContent({ before, after })) return;
    const sides = [recordedUri(this.session, path, before, 'now'), recordedUri(this.session, path, after, 'planned')];
    await vscode.commands.executeCommand('vscode.diff', ...sides, `${inert(posix.basename(path))} (now ↔ planned)`, {
      preview: true,
    });
  }
}
