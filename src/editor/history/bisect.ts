import path from 'node:path';
import * as vscode from 'vscode';
import { bisect } from '../../engine';
import { log, notify, runCommand, withCancel } from '../feedback';
import { answered, ask } from '../pickers';
import type { Session } from '../sessions/session';
import { asLabel, asNotice } from '../text';

const LAST_COMMAND = 'bisectCommand';

interface Check {
  /** A string runs in the shell. */
  command: string | string[];
  cwd?: string;
}

/** Asks for a build or test command, and finds the first turn after which it fails. */
export async function findBreakingTurn(session: Session, memory: vscode.Memento, given?: string): Promise<void> {
  const { ws, root } = session;
  const check = given === undefined ? await pickCheck(session, memory) : { command: given };
  const { turn, outcome, message } = await withCancel('Finding the turn that broke it', (signal, progress) => {
    let shown = 0;
    return bisect(ws, {
      ...check,
      signal,
      onOutput: (output) => log.info(String(output).trimEnd()),
      onProgress: ({ message, done, total }) => {
        const percent = (100 * done) / Math.max(total, 1);
        progress.report({ message: asNotice(message), increment: percent - shown });
        shown = percent;
      },
    });
  });
  if (outcome !== 'found' || turn === null) return notify('info', message, { 'Show Output': () => log.show() });
  notify('warning', message, {
    Review: () => runCommand('reviewTurn', { root, turn }),
    Undo: () => runCommand('undo', { root, turn }),
  });
}

async function pickCheck(session: Session, memory: vscode.Memento): Promise<Check> {
  const title = 'Find the Turn That Broke…';
  const last = memory.get<string>(LAST_COMMAND);
  const items = async (): Promise<(vscode.QuickPickItem & { check?: Check })[]> => [
    { label: '$(terminal) Type a command…', description: last && asLabel(last) },
    ...(await vscode.tasks.fetchTasks()).flatMap((task) => {
      const check = checkOf(task, session);
      return check
        ? [{ label: `$(tools) ${asLabel(task.name)}`, description: asLabel([check.command].flat().join(' ')), check }]
        : [];
    }),
  ];
  const { check } = answered(
    await vscode.window.showQuickPick(items(), { title, placeHolder: 'What fails now, and used to pass?' }),
  );
  if (check) return check;
  const validateInput = (text: string): string | undefined =>
    text.trim() === '' ? 'Type a command, such as npm test.' : undefined;
  const command = await ask({ title, value: last, validateInput, prompt: 'It runs on a scratch copy, never on your files.' });
  await memory.update(LAST_COMMAND, command);
  return { command };
}

/** Undefined for a task that only the editor can run: a watcher, one of an extension's own, or one with variables. */
function checkOf({ execution, scope, isBackground }: vscode.Task, session: Session): Check | undefined {
  const isPlain = execution instanceof vscode.ShellExecution || execution instanceof vscode.ProcessExecution;
  if (!isPlain || isBackground) return undefined;
  const folder = typeof scope === 'object' ? scope.uri.fsPath : session.root;
  const given = (execution.options?.cwd ?? '.').replace('${workspaceFolder}', '.');
  const cwd = session.pathOf(vscode.Uri.file(path.resolve(folder, given)));
  // The scratch copy stands in for the folder, so its path must not appear in the command.
  const resolve = (word: string): string => word.replaceAll('${workspaceFolder}', '.');
  const command =
    execution instanceof vscode.ProcessExecution
      ? [execution.process, ...execution.args].map(resolve)
      : resolve(commandLineOf(execution));
  return cwd === undefined || [given, command].flat().some((word) => word.includes('${')) ? undefined : { command, cwd };
}

function commandLineOf({ commandLine, command, args = [] }: vscode.ShellExecution): string {
  const text = (word: string | vscode.ShellQuotedString): string => (typeof word === 'string' ? word : word.value);
  const mark = process.platform === 'win32' ? '"' : "'";
  const quoted = args.map(text).map((word) => (/\s/.test(word) && !word.includes(mark) ? mark + word + mark : word));
  return commandLine ?? [text(command ?? ''), ...quoted].join(' ');
}
