import { gitInWords, inert, type Turn } from '../engine';
import { shorten } from '../engine/base/words';
import { agentName } from '../review/words';

// Prompts and file names are other people's text. Each of the editor's surfaces has its own markup to keep them out of.

/** For lenses, quick picks and the status bar, which draw `$(name)` as an icon. */
export function asLabel(text: string): string {
  return inert(text).replace(/\$\([A-Za-z0-9-]+(~[A-Za-z]+)?\)/g, '\\$&');
}

/** For notifications, which turn `[text](target)` into a link and have no escape for it. */
export function asNotice(text: string): string {
  return inert(text).replaceAll('](', ']\u200b(');
}

export function asMarkdown(text: string): string {
  return text
    .split(/\r?\n/)
    .map((line) => inert(line.trim()).replace(/[!-/:-@[-`{-~]/g, '\\$&'))
    .join('  \n');
}

export function listOf(items: string[]): string {
  return new Intl.ListFormat('en-GB').format(items);
}

export function lineCounts({ added, deleted }: { added: number; deleted: number }): string {
  return [added > 0 ? `+${added}` : '', deleted > 0 ? `−${deleted}` : ''].join(' ').trim();
}

/** The time for today, else the date too. Unlike "5 minutes ago", it stays true while it is on screen. */
export function when(at: number): string {
  const date = new Date(at);
  const time = { hour: 'numeric', minute: '2-digit' } as const;
  return date.toLocaleString(
    undefined,
    date.toDateString() === new Date().toDateString() ? time : { month: 'short', day: 'numeric', ...time },
  );
}

/** Such as `+12 −3 · Claude Code · 14:02`, with the state and the REWRITE flag first where they apply. */
export function turnFacts(turn: Turn): string {
  return [
    turn.state === 'done' ? '' : { open: 'running', undone: 'undone', 'partly-undone': 'partly undone' }[turn.state],
    turn.markers?.length ? 'conflict markers left' : '',
    turn.rewrites.length > 0 ? 'REWRITE' : '',
    turn.formatting ? 'formatting only' : '',
    turn.files > 0 ? lineCounts(turn) : '',
    turn.uncaptured ? `${turn.uncaptured} not captured` : '',
    turn.outsideFiles ? `${turn.outsideFiles} outside` : '',
    inert(shorten(gitInWords(turn).join(', '), 60)),
    turn.forkedFrom ? `fork at turn ${turn.forkedFrom.turn}` : '',
    agentName(turn.agent),
    when(turn.startedAt),
  ]
    .filter(Boolean)
    .join(' · ');
}
