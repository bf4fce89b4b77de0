import * as vscode from 'vscode';
import { count } from '../../engine/base/words';
import { coalesced, Debounce } from '../../review/pacing';
import { targetOfUri } from '../diff/content';
import { inBackground, setContext } from '../feedback';
import { onPreferenceChange, preference } from '../preferences';
import type { Sessions } from '../sessions/sessions';
import type { Placement } from './placement';

/** Marks unreviewed lines in the gutter and the overview ruler, and says where lines were removed. */
export function showGutter(sessions: Sessions, placement: Placement, extensionUri: vscode.Uri): vscode.Disposable {
  const colour = new vscode.ThemeColor('unturn.unreviewed');
  const markedWith = (icon: string): vscode.DecorationRenderOptions => ({
    isWholeLine: true,
    gutterIconPath: vscode.Uri.joinPath(extensionUri, 'media', icon),
    overviewRulerColor: colour,
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const written = vscode.window.createTextEditorDecorationType({
    ...markedWith('gutter-written.svg'),
    backgroundColor: new vscode.ThemeColor('unturn.unreviewedBackground'),
  });
  const removed = vscode.window.createTextEditorDecorationType({
    ...markedWith('gutter-removed.svg'),
    after: { color: colour, fontStyle: 'italic', margin: '0 0 0 3ch' },
  });

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const hunks = await placement.unreviewed(document);
    if (document.version !== version) return;
    const edits = preference('review.marks') ? hunks.flatMap(({ place }) => place.edits) : [];
    const ranges = edits
      .filter((edit) => edit.count > 0)
      .map((edit) => new vscode.Range(edit.line, 0, edit.line + edit.count - 1, 0));
    const gaps = edits
      .filter((edit) => edit.count === 0)
      .map(({ line, removedLines }) => ({
        range: document.lineAt(Math.min(line, document.lineCount - 1)).range,
        renderOptions: {
          after: {
            contentText: `${count(removedLines.length, 'line')} removed ${line < document.lineCount ? 'above' : 'below'}`,
          },
        },
      }));
    editor.setDecorations(written, ranges);
    editor.setDecorations(removed, gaps);
  }

  const markAll = coalesced(async () => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const file = sessions.locate(uri);
    setContext('showsTurn', targetOfUri(uri) !== undefined);
    setContext('fileHasTurns', file !== undefined && file.session.queue.changesOf(file.path).length > 0);
    setContext('fileHasReview', file?.session.queue.pending.has(file.path) ?? false);
    await Promise.all(vscode.window.visibleTextEditors.map(mark));
  });
  const update = (): void => inBackground('Marking unreviewed lines', markAll());
  const afterTyping = new Debounce(update, 200);

  return vscode.Disposable.from(
    written,
    removed,
    afterTyping,
    sessions.onDidChangeReview(update),
    onPreferenceChange('review', update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === 'file' && afterTyping.trigger()),
  );
}
