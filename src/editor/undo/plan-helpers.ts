// What a plan's page offers beside deciding: a look at the result, a trial run, and a hand-over to an agent.
import { posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { briefFor, checkPlan, type Action, type Plan } from '../../engine';
import { inert } from '../../engine/base/words';
import type { Trial } from '../../review/plan-view';
import { inertText } from '../../review/words';
import { hasContent, recordedUri } from '../diff/content';
import { flash, log, notify, withCancel } from '../feedback';
import type { Check } from '../history/tasks';
import { Session } from '../sessions/session';

const CHAT = 'workbench.action.chat.open';
const SHOWN_OUTPUT_LINES = 12;

/** Today's files beside what the actions would leave. */
export async function previewActions(session: Session, actions: Action[], name: string): Promise<void> {
  const files = actions
    .filter(({ expected, result }) => hasContent({ before: expected, after: result }))
    .map(
      ({ path, expected, result }) =>
        [session.uriOf(path), recordedUri(session, path, expected, 'now'), recordedUri(session, path, result, name)] as const,
    );
  const [first, second] = files;
  if (!first) return flash('That would change no file.');
  if (second) return void (await vscode.commands.executeCommand('vscode.changes', `Now ↔ ${name}`, files));
  await vscode.commands.executeCommand(
    'vscode.diff',
    first[1],
    first[2],
    `${inert(posix.basename(first[0].path))} (now ↔ ${name})`,
    { preview: true },
  );
}

export async function tryOnCopy({ ws }: Session, plan: Plan, task: Check & { name: string }): Promise<Trial> {
  const { passes, output } = await withCancel(`Trying ${task.name} on a copy`, (signal) =>
    checkPlan(ws, plan, { ...task, signal, onOutput: (text) => log.info(String(text).trimEnd()) }),
  );
  const end = inertText(stripVTControlCharacters(output).trimEnd().split('\n').slice(-SHOWN_OUTPUT_LINES).join('\n'));
  return { task: inert(task.name), result: passes ? 'passes' : 'fails', output: passes ? undefined : end };
}

export async function askAnAgent({ ws }: Session, plan: Plan): Promise<void> {
  const content = await briefFor(ws, plan);
  await vscode.env.clipboard.writeText(content);
  const hasChat = (await vscode.commands.getCommands()).includes(CHAT);
  notify('info', 'A task that finishes this is on the clipboard, to paste to any agent. Nothing was written.', {
    'Read It': async () =>
      vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content })),
    ...(hasChat && { 'Put It in Chat': () => vscode.commands.executeCommand(CHAT, { query: content, isPartialQuery: true }) }),
  });
}
