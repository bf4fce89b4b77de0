import { AGENTS } from '../agents';
import { inert, type Turn } from '../engine';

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
