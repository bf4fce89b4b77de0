import * as vscode from 'vscode';
import type { PlacedEdit } from '../../engine';
import type { PlacedHunk } from '../../review/queue';
import { agentName } from '../../review/words';
import { preference } from '../preferences';
import type { Sessions } from '../sessions/sessions';
import { asMarkdown, when } from '../text';
import { appendActions, appendLines, promptMarkdown } from './markdown';
import { targetOfHunk, type Placement } from './placement';

/** On an unreviewed line: who changed it, what they were asked, and what was there before. */
export function registerReviewHover(sessions: Sessions, placement: Placement): vscode.Disposable {
  async function provideHover(document: vscode.TextDocument, { line }: vscode.Position): Promise<vscode.Hover | undefined> {
    const file = sessions.locate(document.uri);
    const found = await markedEditAt(placement, document, line);
    if (!file || !found) return undefined;
    const { turn, hunk } = found.placed;
    const markdown = new vscode.MarkdownString(
      `**Turn ${turn.turn}** · ${asMarkdown(`${agentName(turn.agent)} · ${when(turn.startedAt)}`)}`,
    );
    markdown.appendMarkdown(`\n\n${promptMarkdown(turn)}\n\n`);
    const oldLines = found.edit.removedLines.map((index) => `-${hunk.lines[index]?.text}`);
    if (oldLines.length > 0) appendLines(markdown, oldLines);
    appendActions(
      markdown,
      { 'Undo hunk': 'undoHunk', Keep: 'keepHunk', 'Review turn': 'reviewTurn' },
      targetOfHunk(file.session, found.placed),
    );
    return new vscode.Hover(markdown, document.lineAt(line).range);
  }
  return vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover });
}

/** The run of changed lines whose mark is on `line`. */
export async function markedEditAt(
  placement: Placement,
  document: vscode.TextDocument,
  line: number,
): Promise<{ placed: PlacedHunk; edit: PlacedEdit } | undefined> {
  if (!preference('review.marks')) return undefined;
  const isOnLine = (edit: PlacedEdit): boolean =>
    line >= Math.min(edit.line, document.lineCount - 1) && line < edit.line + Math.max(edit.count, 1);
  const edits = (await placement.unreviewed(document)).flatMap((placed) =>
    placed.place.edits.filter(isOnLine).map((edit) => ({ placed, edit })),
  );
  return edits.sort((a, b) => b.placed.turn.turn - a.placed.turn.turn)[0];
}
