import * as vscode from 'vscode';
import { blameFile, getTurn, inert, type TurnDetail } from '../../engine';
import { shorten } from '../../engine/base/words';
import { Debounce } from '../../review/pacing';
import { agentName, turnLabel } from '../../review/words';
import { bytesOf } from '../documents';
import { inBackground, registerCommands } from '../feedback';
import { onPreferenceChange, preference, setPreference } from '../preferences';
import { markedHunkAt } from '../review/hover';
import { answerMarkdown, appendActions, promptMarkdown } from '../review/markdown';
import type { Placement } from '../review/placement';
import type { Sessions } from '../sessions/sessions';
import { asMarkdown, when } from '../text';

/** The turn that wrote a line: as a hover, and as a note on the current line if that is switched on. */
export function showBlame(sessions: Sessions, placement: Placement): vscode.Disposable {
  const blames = new WeakMap<vscode.TextDocument, { key: string; lines: ReturnType<typeof blameFile> }>();
  const note = vscode.window.createTextEditorDecorationType({
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), margin: '0 0 0 4ch' },
  });

  async function turnAt(document: vscode.TextDocument, line: number): Promise<TurnDetail | undefined> {
    const file = sessions.locate(document.uri);
    if (!file || file.session.recent.length === 0) return undefined;
    const { ws, revision } = file.session;
    const key = `${revision}:${document.version}`;
    let blame = blames.get(document);
    if (blame?.key !== key)
      blames.set(document, (blame = { key, lines: bytesOf(document).then((now) => blameFile(ws, file.path, now)) }));
    // A file that is too large, or not recorded, simply has no blame.
    const turn = (await blame.lines.catch(() => []))[line]?.turn;
    return turn ? getTurn(ws, turn) : undefined;
  }

  async function provideHover(document: vscode.TextDocument, { line }: vscode.Position): Promise<vscode.Hover | undefined> {
    // An unreviewed line has a fuller hover of its own.
    if (!preference('blame.hover') || (await markedHunkAt(placement, document, line))) return undefined;
    const file = sessions.locate(document.uri);
    const turn = await turnAt(document, line);
    if (!file || !turn) return undefined;
    const byline = asMarkdown(`${agentName(turn.agent)} · ${when(turn.startedAt)}`);
    const markdown = new vscode.MarkdownString(
      `Written in **turn ${turn.turn}** · ${byline}\n\n${promptMarkdown(turn)}\n\n${answerMarkdown(turn)}`,
    );
    return new vscode.Hover(
      appendActions(markdown, { 'Review turn': 'reviewTurn' }, { root: file.session.root, turn: turn.turn, path: file.path }),
    );
  }

  async function noteCurrentLine(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    // No note while the person is typing, so that typing starts no work.
    if (!editor || editor.document.isDirty || !preference('blame.lineNote')) return;
    const { line } = editor.selection.active;
    const turn = await turnAt(editor.document, line);
    if (!turn || editor.selection.active.line !== line || editor.document.isDirty) return;
    const contentText = inert(`Turn ${turn.turn} · ${agentName(turn.agent)} · ${shorten(turnLabel(turn), 60)}`);
    editor.setDecorations(note, [{ range: editor.document.lineAt(line).range, renderOptions: { after: { contentText } } }]);
  }

  const later = new Debounce(() => inBackground('Finding the turn of a line', noteCurrentLine()), 250);
  function renew(): void {
    for (const editor of vscode.window.visibleTextEditors) editor.setDecorations(note, []);
    later.trigger();
  }
  const renewIfOn = (): unknown => preference('blame.lineNote') && renew();

  return vscode.Disposable.from(
    note,
    later,
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    vscode.window.onDidChangeTextEditorSelection(renewIfOn),
    vscode.window.onDidChangeActiveTextEditor(renewIfOn),
    sessions.onDidChangeHistory(renewIfOn),
    onPreferenceChange('blame', renew),
    registerCommands({ toggleLineNote: () => setPreference('blame.lineNote', !preference('blame.lineNote')) }),
  );
}
