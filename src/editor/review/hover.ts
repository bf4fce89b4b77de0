import * as vscode from 'vscode';
import { getTurn, type WaitingHunk } from '../../engine';
import { agentName } from '../../review/words';
import { preference } from '../preferences';
import { Sessions } from '../sessions/sessions';
import { asMarkdown, when } from '../text';
import { answerMarkdown, appendActions, appendLines, promptMarkdown } from './markdown';
import { acceptedLines, Placement } from './placement';

const MOST_PROMPTS = 3;

/** On an unreviewed line: who changed it, what they were asked, and what was there before. */
export function registerReviewHover(sessions: Sessions, placement: Placement): vscode.Disposable {
  async function provideHover(document: vscode.TextDocument, { line }: vscode.Position): Promise<vscode.Hover | undefined> {
    const file = sessions.locate(document.uri);
    const [review, hunk] = [await placement.reviewOf(document), await markedHunkAt(placement, document, line)];
    if (!file || !review || !hunk) return undefined;
    const { ws, root } = file.session;
    const markdown = new vscode.MarkdownString();
    const turns = await Promise.all(hunk.turns.slice(-MOST_PROMPTS).map((turn) => getTurn(ws, turn)));
    for (const turn of turns) {
      const byline = asMarkdown(`${agentName(turn.agent)} · ${when(turn.startedAt)}`);
      markdown.appendMarkdown(`**Turn ${turn.turn}** · ${byline}\n\n${promptMarkdown(turn)}\n\n`);
    }
    markdown.appendMarkdown(answerMarkdown(turns.at(-1)!));
    const oldLines = (await acceptedLines(document, review)).slice(hunk.aStart, hunk.aEnd);
    if (oldLines.length > 0)
      appendLines(
        markdown,
        oldLines.map((text) => `-${text}`),
      );
    const target = { root, waiting: { path: file.path, hunk: hunk.id }, turn: turns.at(-1)!.turn, path: file.path };
    appendActions(markdown, { 'Undo hunk': 'undoHunk', Keep: 'keepHunk', 'Review turn': 'reviewTurn' }, target);
    return new vscode.Hover(markdown, document.lineAt(line).range);
  }
  return vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover });
}

export async function markedHunkAt(
  placement: Placement,
  document: vscode.TextDocument,
  line: number,
): Promise<WaitingHunk | undefined> {
  return preference('review.marks') ? placement.hunkAt(document, line) : undefined;
}
