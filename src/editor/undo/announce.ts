import * as vscode from 'vscode';
import { describePlan, outcomeInWords, type Plan } from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { Debounce } from '../../review/pacing';
import { flash, notify } from '../feedback';
import { Session } from '../sessions/session';
import { outsideActions } from './answers';

/** Language servers get this long to report on what an operation wrote. */
const LISTENING_MS = 20_000;
const QUIET_MS = 1500;

/** Says what an operation did and what remains. A hunk undone in plain sight needs only a word in the status bar. */
export function announce(plan: Plan, { oops, also, quietly }: { oops?: () => unknown; also?: string; quietly: boolean }): void {
  const { prompt, complete, kind } = plan;
  const outside = outsideActions(plan).length;
  const rest = complete ? '' : outcomeInWords(plan);
  const outcome = [
    `${plan.title}:`,
    describePlan(plan).happened.replace(/^./, (first) => first.toLowerCase()) || (complete ? 'done.' : ''),
    outside > 0 && `Wrote ${count(outside, 'path')} outside the workspace.`,
    rest,
    also,
  ]
    .filter(Boolean)
    .join(' ');
  if (quietly && complete) return flash(outcome);
  const chat = prompt ? " The agent's chat stays as it is. Copy the prompt to reword it and try again." : '';
  notify(complete ? 'info' : 'warning', outcome + chat, {
    ...(oops && { [kind === 'oops' ? 'Take This Back' : 'Oops']: oops }),
    ...(prompt && { 'Copy Prompt': () => vscode.env.clipboard.writeText(prompt) }),
  });
}

/** The errors that language servers report, each by its file and message, since lines move. */
export function reportedErrors(session: Session): Map<string, { uri: vscode.Uri; error: vscode.Diagnostic }> {
  const errors = vscode.languages
    .getDiagnostics()
    .flatMap(([uri, all]) =>
      session.pathOf(uri) === undefined
        ? []
        : all.filter(({ severity }) => severity === vscode.DiagnosticSeverity.Error).map((error) => ({ uri, error })),
    );
  return new Map(errors.map((found) => [`${found.uri.toString()} ${found.error.message}`, found]));
}

/** Tells once of errors that were not among `known`, unless the person types or an agent starts first. */
export function watchForNewErrors(
  session: Session,
  known: ReadonlyMap<string, unknown>,
  title: string,
  oops: () => unknown,
): vscode.Disposable {
  const lastTurn = session.recent.at(-1)?.turn;
  const look = new Debounce(() => {
    const fresh = [...reportedErrors(session)].flatMap(([key, found]) => (known.has(key) ? [] : found));
    if (session.recent.at(-1)?.turn !== lastTurn) return watching.dispose();
    if (!fresh[0]) return;
    watching.dispose();
    const { uri, error } = fresh[0];
    const first = `${session.pathOf(uri)}, line ${error.range.start.line + 1}: ${shorten(error.message, 120)}`;
    notify('warning', `${count(fresh.length, 'new error')} after “${title}”. ${first}`, {
      Oops: oops,
      'Show Error': () => vscode.window.showTextDocument(uri, { selection: error.range }),
    });
  }, QUIET_MS);
  const timer = setTimeout(() => watching.dispose(), LISTENING_MS);
  const watching: vscode.Disposable = vscode.Disposable.from(
    look,
    { dispose: () => clearTimeout(timer) },
    vscode.languages.onDidChangeDiagnostics(() => look.trigger()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.isDirty && watching.dispose()),
  );
  look.trigger();
  return watching;
}
