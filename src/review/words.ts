import { AGENTS } from '../agents';
import { inert, type Turn } from '../engine';

const SOURCES = new Map([
  ['manual', 'By hand'],
  ['run', 'Command'],
  ['detected', 'Detected'],
]);

export function agentName(turn: Turn): string {
  return AGENTS.find(({ id }) => id === turn.agent)?.name ?? SOURCES.get(turn.agent) ?? inert(turn.agent);
}

/** Like `inert`, for text whose tabs and line breaks are meant. */
export function inertText(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, (run) => inert(run));
}

export function counted(amount: number, noun: string): string {
  return `${amount.toLocaleString('en-US')} ${noun}${amount === 1 ? '' : 's'}`;
}

export function byteSize(bytes: number): string {
  if (bytes < 1e3) return counted(bytes, 'byte');
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}
