import * as vscode from 'vscode';
import { bisect } from '../../engine';
import { log, notify, runCommand, withCancel } from '../feedback';
import { answered, ask } from '../pickers';
import type { Session } from '../sessions/session';
import { asLabel, asNotice } from '../text';
import { checkOf, type Check } from './tasks';

const LAST_COMMAND = 'bisectCommand';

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
