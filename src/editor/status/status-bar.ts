import * as vscode from 'vscode';
import { clearFailures, didSomething } from '../../engine';
import { count } from '../../engine/base/words';
import { splitHint } from '../../review/advice';
import { turnLabel } from '../../review/words';
import { buttonForAdvice, log, notify, registerCommands, runCommand, setContext } from '../feedback';
import { pickSession } from '../pickers';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { asMarkdown, turnFacts } from '../text';

interface Face {
  text: string;
  tooltip: string[];
  command: string;
  isWarning?: true;
}

/** The one status item: the open turn, else the last one, and a warning that stays until it is read. */
export function showStatus(sessions: Sessions): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left, 10);
  item.name = 'Unturn';

  function update(): void {
    const { all, declined } = sessions;
    publishWhatApplies(all);
    const unopened = declined.find(({ failed }) => failed);
    const session = mostRelevant(sessions);
    if (unopened) {
      show(
        { text: '$(warning) Unturn: not recording', tooltip: [unopened.reason], command: 'unturn.showUnopened', isWarning: true },
        unopened,
      );
    } else if (session) {
      const face = faceOf(session);
      show({ ...face, tooltip: [...(all.length > 1 ? [session.name] : []), ...face.tooltip] }, { root: session.root });
    } else {
      item.hide();
    }
  }

  function show({ text, tooltip, command, isWarning }: Face, argument: object): void {
    item.text = text;
    item.tooltip = new vscode.MarkdownString(tooltip.map(asMarkdown).join('\n\n'));
    item.command = { command, title: text, arguments: command.endsWith('.focus') ? [] : [argument] };
    item.backgroundColor = isWarning && new vscode.ThemeColor('statusBarItem.warningBackground');
    item.show();
  }

  function showUnopened({ name, reason }: Sessions['declined'][number]): void {
    notify('warning', `Unturn is not recording ${name}. ${reason}`, { 'Try Again': sessions.sync, 'Show Log': () => log.show() });
  }

  async function showFailures(row?: { root: string }): Promise<void> {
    const session = await pickSession(sessions, row);
    const { failures } = session;
    for (const failure of failures.toReversed()) log.warn(failure);
    const [newest = ''] = failures;
    const { text, command } = splitHint(newest);
    notify('warning', `Unturn could not record everything. ${command ? text : newest}`, {
      ...buttonForAdvice(command, session.root),
      'Show Log': () => log.show(),
      'Show Coverage': () => runCommand('coverage.focus'),
      Dismiss: () => {
        clearFailures(session.ws);
        session.problems.clear();
        return session.refresh();
      },
    });
  }

  return vscode.Disposable.from(
    item,
    sessions.onDidChangeHistory(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    registerCommands({
      showFailures,
      showUnopened,
      showLog: () => log.show(),
    }),
  );
}

function mostRelevant(sessions: Sessions): Session | undefined {
  const lastActive = (session: Session): number => session.recent.at(-1)?.startedAt ?? 0;
  const byRecency = sessions.all.sort((a, b) => lastActive(b) - lastActive(a));
  return (
    byRecency.find(({ failures }) => failures.length > 0) ??
    byRecency.find(({ status }) => status?.open.length) ??
    sessions.locate(vscode.window.activeTextEditor?.document.uri)?.session ??
    byRecency[0]
  );
}

function faceOf({ status, failures, recent }: Session): Face {
  if (failures.length > 0 || !status) {
    return {
      text: '$(warning) Unturn: recording failed',
      tooltip: failures.slice(0, 3),
      command: 'unturn.showFailures',
      isWarning: true,
    };
  }
  if (!status.enabled)
    return {
      text: '$(circle-slash) Unturn is off',
      tooltip: ['Click to record this workspace again.'],
      command: 'unturn.enable',
    };
  const command = 'unturn.timeline.focus';
  const notes = [
    ...(status.mode === 'edits-only' ? [status.modeReason ?? 'Only direct edits are recorded here.'] : []),
    ...status.warnings,
  ];
  const shown = status.open.length > 0 ? status.open : recent.filter(didSomething).slice(-1);
  const tooltip = [...shown.map((turn) => `Turn ${turn.turn}: ${turnLabel(turn)}\n${turnFacts(turn)}`), ...notes];
  const turn = shown.at(-1);
  if (!turn) return { text: '$(history) Unturn', tooltip: ['Recording. No turn has changed a file yet.', ...notes], command };
  if (turn.state !== 'open')
    return { text: `$(history) Turn ${turn.turn}${turn.state === 'undone' ? ' undone' : ''}`, tooltip, command };
  const others = shown.length > 1 ? ` (+${shown.length - 1})` : '';
  return { text: `$(record) Turn ${turn.turn}${others} · ${count(turn.files, 'file')}`, tooltip, command };
}

/** The palette and the menus show only the commands that apply. */
function publishWhatApplies(all: Session[]): void {
  const turns = all.flatMap(({ recent }) => recent);
  const operations = all.flatMap((session) => session.operations);
  setContext(
    'turnOpen',
    all.some(({ hasManualTurn }) => hasManualTurn),
  );
  setContext(
    'anyTurnOpen',
    all.some(({ status }) => status?.open.length),
  );
  setContext(
    'off',
    all.every(({ status }) => status?.enabled === false),
  );
  setContext(
    'canEnable',
    all.some(({ status }) => status?.enabled === false || status?.canEnable),
  );
  setContext('hasTurns', turns.length > 0);
  setContext(
    'hasChats',
    turns.some(({ source }) => source === 'hook'),
  );
  setContext(
    'hasUndone',
    turns.some(({ state }) => state.endsWith('undone')) || operations.some(({ kind, reversed }) => kind === 'undo' && !reversed),
  );
  setContext(
    'canOops',
    operations.some(({ kind, reversed }) => kind !== 'oops' && !reversed),
  );
}
