import fs from 'node:fs';
import path from 'node:path';
import * as vscode from 'vscode';
import type { TimelineNode } from '../../../src/editor/timeline/nodes';
import type { Unturn } from '../../../src/extension';
import { runTurn, turnsOf, unturn } from './agent';
import { box, eventually } from './api';

export const run = (name: string, ...args: unknown[]) => vscode.commands.executeCommand(`unturn.${name}`, ...args);
export const uriOf = (name: string) => vscode.Uri.file(path.join(box.dir, name));

/** The running extension, once its first snapshot is taken. */
export async function extension() {
  const api = await vscode.extensions.getExtension<Unturn>('unturn.unturn')!.activate();
  await api.ready;
  const [session] = api.sessions.all;
  await api.sessions.recordingOf(session)!.started;
  return { ...api, session };
}

/** No open editor, no open turn and nothing to review. */
export async function startAfresh() {
  const { session, timeline } = await extension();
  for (const document of vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty)) {
    await vscode.window.showTextDocument(document);
    await vscode.commands.executeCommand('workbench.action.revertAndCloseActiveEditor');
  }
  await vscode.commands.executeCommand('workbench.action.closeAllEditors');
  timeline.setFilter(undefined);
  await session.settle();
  await run('keepAll');
}

/** Adds a file of 60 numbered lines that no turn under test has touched. */
export async function newFile(name: string, script = `seq -f 'line %g' 60 >'${name}'`) {
  const turn = await record('set-up', script);
  await run('keep', { root: (await extension()).session.root, turn });
  return name;
}

/** Records a turn from outside the editor, and waits until the editor has heard of it. */
export async function record(label: string, script: string) {
  await runTurn(box, label, script);
  return caughtUp();
}

export async function caughtUp() {
  const { session } = await extension();
  const last = (await turnsOf(box)).at(-1);
  if (!last) return 0;
  await eventually(() => session.recent.some(({ turn, state }) => turn === last.turn && state === last.state));
  await session.refreshReview();
  return last.turn;
}

/** Ends a detected turn now, as its quiet would later. */
export async function closeDetectedTurn() {
  await unturn(box, ['begin']);
  await unturn(box, ['abort']);
}

export async function open(name: string) {
  const editor = await vscode.window.showTextDocument(uriOf(name));
  await eventually(() => editor.document.getText() === fs.readFileSync(uriOf(name).fsPath, 'utf8').replace(/^\ufeff/, ''));
  return editor;
}

export async function moveTo(editor: vscode.TextEditor, line: number, lastLine = line) {
  editor.selection = new vscode.Selection(line, 0, lastLine, lastLine === line ? 0 : 1);
  // Any round trip makes sure that the editor has taken the selection.
  await vscode.commands.executeCommand('noop');
}

/** Goes through the same code as the keyboard does. */
export async function type(editor: vscode.TextEditor, line: number, text: string) {
  await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  await moveTo(editor, line);
  await vscode.commands.executeCommand('type', { text });
  await eventually(() => editor.document.isDirty && editor.document.lineAt(line).text.startsWith(text.split('\n')[0]));
}

export async function lensesIn(name: string) {
  const lenses = await vscode.commands.executeCommand<vscode.CodeLens[]>('vscode.executeCodeLensProvider', uriOf(name), 100);
  return lenses.filter(({ command }) => command?.command.startsWith('unturn.'));
}

/** The lines, from 1, that have an "Undo hunk" lens. */
export async function lensLines(name: string) {
  return (await lensesIn(name)).filter(({ command }) => command?.title === 'Undo hunk').map(({ range }) => range.start.line + 1);
}

/** Runs the first lens whose title starts with `title`, once there is one. */
export async function clickLens(name: string, title: string) {
  const { command, arguments: args = [] } = await eventually(
    async () => (await lensesIn(name)).find(({ command }) => command?.title.startsWith(title))?.command ?? false,
  );
  await vscode.commands.executeCommand(command, ...args);
}

export async function hoverAt(name: string, line: number) {
  const hovers = await vscode.commands.executeCommand<vscode.Hover[]>(
    'vscode.executeHoverProvider',
    uriOf(name),
    new vscode.Position(line, 1),
  );
  return hovers.flatMap(({ contents }) => contents.map((part) => (part as vscode.MarkdownString).value)).join('\n');
}

export async function rows(parent?: TimelineNode) {
  const { timeline } = await extension();
  return (await timeline.childrenOf(parent)).map((node) => ({ node, ...timeline.itemOf(node) }));
}

export async function turnRow(turn: number) {
  return (await rows()).find(({ node }) => node.kind === 'turn' && node.turn === turn)!;
}

export async function withSetting(key: string, value: unknown, work: () => Promise<unknown>) {
  const update = (to: unknown) => vscode.workspace.getConfiguration().update(key, to, vscode.ConfigurationTarget.Global);
  const before = vscode.workspace.getConfiguration().inspect(key)?.globalValue;
  await update(value);
  try {
    await work();
  } finally {
    await update(before);
  }
}
