import * as vscode from 'vscode';
import { inert, messageOf, sameEntry, type Plan, type PlannedWay } from '../../engine';
import { linesOfAction } from '../../review/plan-lines';
import { planPageMessageSchema, type PlanChoice, type PlanHostMessage, type PlanLine } from '../../review/plan-view';
import { inBackground, reportingErrors, runCommand } from '../feedback';
import { testTaskOf } from '../history/tasks';
import { openPage } from '../page';
import type { Session } from '../sessions/session';
import type { Decision } from './answers';
import { askAnAgent, previewActions, tryOnCopy } from './plan-helpers';
import { buttonWith, labelOfWay, viewOf } from './plan-layout';

const PAGE = { type: 'unturn.plan', script: 'dist/plan.js', style: 'media/plan.css' };

export interface Question {
  plan: Plan;
  ways: PlannedWay[];
  notices: string[];
  /** In place of the name that the plan's files give it. */
  button?: string;
}

/** The tab that shows one operation's plan, and any that replace it, until the person decides. */
export class PlanPage implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private shown?: Question & { decide(decision: Decision | undefined): void };
  private testTask?: ReturnType<typeof testTaskOf>;
  private closed = false;

  constructor(
    private readonly extensionUri: vscode.Uri,
    private readonly session: Session,
  ) {}

  get wasShown(): boolean {
    return this.shown !== undefined;
  }

  /** Undefined when the person cancels or closes the tab. */
  ask(question: Question): Promise<Decision | undefined> {
    return new Promise((decide) => {
      if (this.closed) return decide(undefined);
      this.shown = { ...question, decide };
      if (this.panel) this.send();
      else this.panel = this.open();
      this.panel.title = inert(question.plan.title);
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
    const view = viewOf(this.shown.plan, this.shown.ways);
    const warnings = [...this.shown.notices.map((message) => ({ message })), ...view.warnings];
    this.post({ type: 'plan', plan: { ...view, warnings, button: this.shown.button ?? view.button } });
    inBackground('Looking for a test task', this.offerTrial());
  }

  private post(message: PlanHostMessage): void {
    if (!this.closed) void this.panel?.webview.postMessage(message);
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
      case 'lines':
        return inBackground('Showing a change of the plan', this.sendLines(message.path));
      case 'ticks':
        return this.shown && this.post({ type: 'button', label: this.shown.button ?? buttonWith(this.shown.plan, message) });
      case 'preview-way':
        return void reportingErrors(() => this.previewWay(message.choice));
      case 'ask-agent':
        return void reportingErrors(() => this.shown && askAnAgent(this.session, this.shown.plan));
      case 'try':
        return void this.runTrial();
      case 'advice':
        return this.follow(message.command);
      case 'choose':
        return this.shown?.decide(message);
    }
  }

  private async offerTrial(): Promise<void> {
    const { shown } = this;
    if (!shown?.plan.actions.length || shown.plan.conflicts.length > 0) return;
    const task = await (this.testTask ??= testTaskOf(this.session));
    if (task && shown === this.shown) this.post({ type: 'trial', trial: { task: inert(task.name) } });
  }

  private async runTrial(): Promise<void> {
    const [{ shown }, task] = [this, await this.testTask];
    if (!shown || !task) return;
    this.post({ type: 'trial', trial: { task: inert(task.name), result: 'running' } });
    const trial = await reportingErrors(() => tryOnCopy(this.session, shown.plan, task));
    if (shown === this.shown) this.post({ type: 'trial', trial: trial ?? { task: inert(task.name) } });
  }

  /** What that way changes beyond the plan on the page. */
  private async previewWay(choice: PlanChoice): Promise<void> {
    const way = this.shown?.ways.find((candidate) => candidate.way === choice);
    if (!way) return;
    const listed = new Map(this.shown?.plan.actions.map(({ path, result }) => [path, result]));
    const own = way.plan.actions.filter(({ path, result }) => !listed.has(path) || !sameEntry(listed.get(path), result));
    await previewActions(this.session, own.length > 0 ? own : way.plan.actions, labelOfWay(way));
  }

  /** Only a command that the plan itself names. */
  private follow(command: string): void {
    const { warnings = [], skipped = [] } = this.shown?.plan ?? {};
    if ([...warnings, ...skipped].some((left) => left.command === command))
      void runCommand('followAdvice', command, this.session.root);
  }

  private async sendLines(path: string): Promise<void> {
    const { shown } = this;
    const action = shown?.plan.actions.find((candidate) => candidate.path === path);
    if (!action) return;
    const lines = await linesOfAction(this.session.ws, action).catch((error): PlanLine[] => [
      { kind: 'remark', text: messageOf(error) },
    ]);
    if (shown === this.shown) this.post({ type: 'lines', path, lines });
  }

  private async preview(path: string): Promise<void> {
    const action = this.shown?.plan.actions.find((candidate) => candidate.path === path);
    const turn = this.shown?.plan.uncertain.find((candidate) => candidate.path === path)?.turn;
    if (action) await previewActions(this.session, [action], 'planned');
    else if (turn !== undefined) await runCommand('openDiff', { root: this.session.root, turn, path });
  }
}
