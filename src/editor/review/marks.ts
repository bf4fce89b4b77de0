import * as vscode from 'vscode';
import { partsReader, type FileReview } from '../../engine';
import { marksOf, type LineMarks } from '../../review/old-text';
import { coalesced, Debounce } from '../../review/pacing';
import { targetOfUri } from '../diff/content';
import { inBackground, setContext } from '../feedback';
import { onPreferenceChange, preference } from '../preferences';
import { Sessions } from '../sessions/sessions';
import { acceptedLines, Placement } from './placement';

/** Old text is drawn this many lines beyond the screen, since each piece costs the editor a style rule. */
const MARGIN_LINES = 100;

/** Shows what waits in the file itself: new lines and words in the theme's green, and the old text beside them in its red. */
export function showMarks(sessions: Sessions, placement: Placement, extensionUri: vscode.Uri): vscode.Disposable {
  const colour = (id: string): vscode.ThemeColor => new vscode.ThemeColor(id);
  const rangeBehavior = vscode.DecorationRangeBehavior.ClosedClosed;
  const markedWith = (icon: string): vscode.DecorationRenderOptions => ({
    isWholeLine: true,
    gutterIconPath: vscode.Uri.joinPath(extensionUri, 'media', icon),
    overviewRulerColor: colour('unturn.unreviewed'),
    overviewRulerLane: vscode.OverviewRulerLane.Center,
    rangeBehavior,
  });
  const struck: vscode.ThemableDecorationAttachmentRenderOptions = {
    color: colour('unturn.oldText'),
    backgroundColor: colour('diffEditor.removedTextBackground'),
    textDecoration: 'line-through',
  };
  const create = vscode.window.createTextEditorDecorationType;
  const types = {
    written: create({ ...markedWith('gutter-written.svg'), backgroundColor: colour('unturn.unreviewedBackground') }),
    removed: create(markedWith('gutter-removed.svg')),
    fresh: create({
      rangeBehavior,
      backgroundColor: colour('diffEditor.insertedTextBackground'),
      outline: '1px solid',
      outlineColor: colour('diffEditor.insertedTextBorder'),
    }),
    oldWords: create({ rangeBehavior, before: { ...struck, margin: '0 0.3ch 0 0' } }),
    oldLines: create({ rangeBehavior, after: { ...struck, margin: '0 0 0 3ch' } }),
  };

  async function mark(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const review = preference('review.marks') ? await placement.reviewOf(document) : undefined;
    const accepted = review && preference('review.oldText') ? await acceptedLines(document, review) : undefined;
    if (document.version !== version) return;
    const edits = review?.hunks.flatMap((hunk) => hunk.edits) ?? [];
    const lineAt = (line: number): vscode.Range => document.lineAt(Math.min(line, document.lineCount - 1)).range;
    editor.setDecorations(
      types.written,
      edits.filter(({ bStart, bEnd }) => bEnd > bStart).map(({ bStart, bEnd }) => new vscode.Range(bStart, 0, bEnd - 1, 0)),
    );
    editor.setDecorations(
      types.removed,
      edits.filter(({ bStart, bEnd }) => bEnd === bStart).map(({ bStart }) => lineAt(bStart)),
    );
    const marks = review && accepted ? marksNearScreen(editor, review, accepted) : [];
    const old = marks.flatMap((each) => each.old);
    // The editor would run blanks together.
    const shown = (text: string): { contentText: string } => ({ contentText: text.replaceAll(' ', '\u00a0') });
    editor.setDecorations(
      types.fresh,
      marks.flatMap(({ fresh }) => fresh.map(({ line, start, end }) => new vscode.Range(line, start, line, end))),
    );
    editor.setDecorations(
      types.oldWords,
      old.flatMap(({ line, column, text }) =>
        column === undefined
          ? []
          : { range: new vscode.Range(line, column, line, column), renderOptions: { before: shown(text) } },
      ),
    );
    editor.setDecorations(
      types.oldLines,
      old.flatMap(({ line, column, text }) => {
        const { end } = lineAt(line);
        return column === undefined ? { range: new vscode.Range(end, end), renderOptions: { after: shown(text) } } : [];
      }),
    );
  }

  const markAll = coalesced(async () => {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const file = sessions.locate(uri);
    setContext('showsTurn', targetOfUri(uri) !== undefined);
    setContext('fileHasTurns', file?.session.queue.hasTurns(file.path) ?? false);
    setContext('fileHasReview', file?.session.queue.files.has(file.path) ?? false);
    await Promise.all(vscode.window.visibleTextEditors.map(mark));
  });
  const update = (): void => inBackground('Marking unreviewed lines', markAll());
  const soon = new Debounce(update, 200, 1000);
  return vscode.Disposable.from(
    ...Object.values(types),
    soon,
    sessions.onDidChangeReview(update),
    onPreferenceChange('review', update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeTextEditorVisibleRanges(() => soon.trigger(50)),
    vscode.workspace.onDidChangeTextDocument(({ document }) => document.uri.scheme === 'file' && soon.trigger()),
  );
}

function marksNearScreen({ document, visibleRanges }: vscode.TextEditor, review: FileReview, accepted: string[]): LineMarks[] {
  // A diff editor shows the old text itself.
  const isInDiff = vscode.window.tabGroups.all.some(
    ({ activeTab }) =>
      activeTab?.input instanceof vscode.TabInputTextDiff && activeTab.input.modified.toString() === document.uri.toString(),
  );
  if (isInDiff) return [];
  const isNear = (first: number, last: number): boolean =>
    visibleRanges.some(({ start, end }) => last >= start.line - MARGIN_LINES && first <= end.line + MARGIN_LINES);
  const partsOf = partsReader(review);
  return review.hunks
    .filter(({ bStart, bEnd }) => isNear(bStart, bEnd))
    .flatMap(partsOf)
    .filter(({ bStart, bEnd }) => isNear(bStart, bEnd) && bEnd <= document.lineCount)
    .map(({ aStart, aEnd, bStart, bEnd, paired }) => {
      const now = Array.from({ length: bEnd - bStart }, (_, row) => document.lineAt(bStart + row).text);
      const marks = marksOf({ line: bStart, old: accepted.slice(aStart, aEnd), now, paired });
      return { ...marks, old: marks.old.filter(({ line }) => isNear(line, line)) };
    });
}
