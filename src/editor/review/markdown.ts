import * as vscode from 'vscode';
import { gitInWords, type Hunk, type TurnDetail } from '../../engine';
import { count, shorten } from '../../engine/base/words';
import { agentName, capitalised, turnLabel } from '../../review/words';
import { asMarkdown, lineCounts, when } from '../text';

const SHOWN_LINES = 20;

export function turnMarkdown(turn: TurnDetail): vscode.MarkdownString {
  const facts = [agentName(turn.agent), when(turn.startedAt), count(turn.files, 'file'), lineCounts(turn), turn.branch].filter(
    Boolean,
  );
  const markdown = new vscode.MarkdownString(
    `**Turn ${turn.turn}** · ${asMarkdown(facts.join(' · '))}\n\n${promptMarkdown(turn)}`,
  );
  if (turn.rewrites.length > 0) markdown.appendMarkdown(`\n\n**Rewrote** ${asMarkdown(shorten(turn.rewrites.join(', '), 200))}`);
  for (const deed of gitInWords(turn)) markdown.appendMarkdown(`\n\n${asMarkdown(capitalised(deed))}`);
  return markdown.appendMarkdown(`\n\n${answerMarkdown(turn)}`);
}

/** The agent's last words, without which a prompt such as "yes" means nothing. */
export function answerMarkdown({ answer }: TurnDetail): string {
  return answer?.trim() ? `**Answer:** ${asMarkdown(shorten(answer.trim(), 400))}\n\n` : '';
}

export function promptMarkdown(turn: TurnDetail): string {
  return asMarkdown(shorten(turn.prompt.trim() || turnLabel(turn), 400));
}

export function hunkMarkdown({ lines }: Hunk): vscode.MarkdownString {
  const signs = { context: ' ', added: '+', removed: '-' };
  return appendLines(
    new vscode.MarkdownString(),
    lines.map(({ kind, text }) => signs[kind] + text),
  );
}

/** Lines that each start with a diff's sign. */
export function appendLines(markdown: vscode.MarkdownString, lines: string[]): vscode.MarkdownString {
  const shown = lines
    .slice(0, SHOWN_LINES)
    .map((line) => shorten(line, 200))
    .join('\n');
  // Longer than any run of backticks inside, so that a line cannot end the block.
  const fence = '`'.repeat(Math.max(2, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  markdown.appendMarkdown(`\n\n${fence}diff\n${shown}\n${fence}\n\n`);
  return lines.length > SHOWN_LINES
    ? markdown.appendMarkdown(`and ${count(lines.length - SHOWN_LINES, 'more line')}\n\n`)
    : markdown;
}

/** Appends links that run our commands, and allows those commands alone. */
export function appendActions(
  markdown: vscode.MarkdownString,
  actions: Record<string, string>,
  argument: object,
): vscode.MarkdownString {
  const query = encodeURIComponent(JSON.stringify([argument])).replace(/[()]/g, (bracket) => (bracket === '(' ? '%28' : '%29'));
  markdown.isTrusted = { enabledCommands: Object.values(actions).map((name) => `unturn.${name}`) };
  return markdown.appendMarkdown(
    Object.entries(actions)
      .map(([label, name]) => `[${label}](command:unturn.${name}?${query})`)
      .join(' · '),
  );
}
