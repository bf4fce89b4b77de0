import { AGENTS } from '../agents';
import { inert, type FileReview, type Layer, type Turn, type WaitingHunk } from '../engine';
import { turnsInWords } from '../engine/base/words';

const SOURCES = new Map([
  ['manual', 'By hand'],
  ['run', 'Command'],
  ['detected', 'Detected'],
]);

export function agentName(agent: string): string {
  return AGENTS.find(({ id }) => id === agent)?.name ?? SOURCES.get(agent) ?? inert(agent);
}

export function turnLabel(turn: Turn): string {
  return turn.label || 'No prompt';
}

/** Like `inert`, for text whose tabs and line breaks are meant. */
export function inertText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, (run) => inert(run));
}

export function capitalised(text: string): string {
  return text.replace(/^./, (first) => first.toUpperCase());
}

/** Oldest first, each once. */
export function turnsOf(layers: Layer[]): number[] {
  return [...new Set(layers.map(({ turn }) => turn.turn))].sort((a, b) => a - b);
}

/** Such as `Turn 2, edited since`. */
export function turnsBehind({ turns, touched }: Pick<WaitingHunk, 'turns' | 'touched'>): string {
  const named = turns.length > 4 ? `${turns.length} turns, up to turn ${turns.at(-1)}` : capitalised(turnsInWords(turns));
  return touched ? `${named}, edited since` : named;
}

/** What waits in a file beside its lines. */
export function itselfInWords({ status, from, mode, text }: FileReview): string {
  const facts = [
    status === 'deleted' ? 'deleted' : status === 'added' ? (text ? 'new and empty' : 'new') : '',
    from === undefined ? '' : `renamed from ${from}`,
    mode === undefined ? '' : `mode was ${mode.toString(8)}`,
  ];
  return capitalised(facts.filter(Boolean).join(', ') || 'changed');
}
