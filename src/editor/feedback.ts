import * as vscode from 'vscode';
import { messageOf, UnturnError } from '../engine';
import { actionFor, splitHint } from '../review/advice';
import { asLabel, asNotice } from './text';

export const log = vscode.window.createOutputChannel('Unturn', { log: true });

/** A notice without a button is cut off after about this many characters. */
const ONE_LINE = 50;

/** For work that nobody is waiting for: a failure goes to the log. */
export function inBackground(what: string, work: PromiseLike<unknown>): void {
  work.then(undefined, (error: unknown) => log.error(`${what}: ${messageOf(error)}`));
}

/** A passing word in the status bar, for success and for "nothing to do". */
export function flash(message: string): void {
  log.info(message);
  vscode.window.setStatusBarMessage(asLabel(message), 5000);
}

/** Shows a notification and runs the chosen button, without keeping the caller waiting. */
export function notify(level: 'info' | 'warning' | 'error', message: string, buttons: Record<string, () => unknown> = {}): void {
  const { showInformationMessage: info, showWarningMessage: warning, showErrorMessage: error } = vscode.window;
  const labels = Object.keys(buttons);
  if (labels.length === 0 && message.length > ONE_LINE) labels.push('OK');
  void { info, warning, error }[level](asNotice(message), ...labels).then(async (choice) => {
    if (choice !== undefined) await reportingErrors(() => buttons[choice]?.());
  });
}

export async function reportingErrors<T>(work: () => T | PromiseLike<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UnturnError && error.code === 'cancelled') return undefined;
    // The engine's hints name a terminal command, and a button stands in for that.
    const { text, command } = splitHint(error instanceof UnturnError ? error.hint : undefined);
    const message = error instanceof UnturnError ? `${error.message} ${text}`.trim() : messageOf(error);
    const buttons = buttonForAdvice(command);
    if (error instanceof UnturnError && error.kind !== 'failed') {
      log.info(messageOf(error));
      notify(error.code === 'nothing-to-do' ? 'info' : 'warning', message, buttons);
    } else {
      log.error(error instanceof Error ? error : String(error));
      notify('error', message, { ...buttons, 'Show Log': () => log.show() });
    }
    return undefined;
  }
}

export function buttonForAdvice(command: string | undefined, root?: string): Record<string, () => unknown> {
  return command ? { [actionFor(command).label]: () => runCommand('followAdvice', command, root) } : {};
}

/** Registers `unturn.<name>` for each entry. */
export function registerCommands(commands: Record<string, (...args: never[]) => unknown>): vscode.Disposable {
  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`unturn.${name}`, (...args: never[]) => reportingErrors(() => run(...args))),
    ),
  );
}

export function runCommand(name: string, ...args: unknown[]): Thenable<unknown> {
  return vscode.commands.executeCommand(`unturn.${name}`, ...args);
}

interface ContextKeys {
  state: 'declined' | 'ready';
  off: boolean;
  connected: boolean;
  filtered: boolean;
  /** One that was begun by hand. */
  turnOpen: boolean;
  anyTurnOpen: boolean;
  hasReview: boolean;
  fileHasReview: boolean;
  fileHasTurns: boolean;
  showsTurn: boolean;
  inPanel: boolean;
  hasTurns: boolean;
  hasChats: boolean;
  hasUndone: boolean;
  canOops: boolean;
  canImport: boolean;
  canEnable: boolean;
}

export function setContext<Key extends keyof ContextKeys>(key: Key, value: ContextKeys[Key]): void {
  void vscode.commands.executeCommand('setContext', `unturn.${key}`, value);
}

/** Long work that shows its progress in a notification, with a Cancel button. */
export function withCancel<T>(
  title: string,
  work: (signal: AbortSignal, progress: vscode.Progress<{ message?: string; increment?: number }>) => Promise<T>,
): Thenable<T> {
  const options = { title: asNotice(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  return vscode.window.withProgress(options, (progress, token) => {
    const controller = new AbortController();
    token.onCancellationRequested(() => controller.abort());
    return work(controller.signal, progress);
  });
}

/** Work that is usually quick: a spinner in the status bar. */
export function withSpinner<T>(title: string, work: () => Promise<T>): Thenable<T> {
  return vscode.window.withProgress({ title: asLabel(title), location: vscode.ProgressLocation.Window }, work);
}
