// Which conversation was forked from which. No agent's hooks say it, so a rewind stores it.
import { shortHash } from '../base';
import type { Fork, Turn } from './turn';

/** An agent and its id for a conversation. Turns and events both name one. */
export type Chat = Pick<Turn, 'agent' | 'conversation'>;

// No digit, which would read as a turn, and no vowel, which could spell a word.
const TAG_LETTERS = 'bcdfghjkmnprstvz';
const TAG_LENGTH = 4;

export const conversationKey = ({ agent, conversation }: Chat): string => `${agent} ${conversation}`;

/** A short name for a conversation. Not the start of its id, which some agents fill with the time. */
export const conversationTag = (conversation: string): string =>
  shortHash(conversation)
    .slice(-TAG_LENGTH)
    .replace(/./g, (digit) => TAG_LETTERS.charAt(parseInt(digit, 16)));

export function forkThatMade(forks: readonly Fork[], { agent, conversation }: Chat): Fork | undefined {
  return conversation === undefined
    ? undefined
    : forks.find((fork) => fork.agent === agent && fork.conversation === conversation);
}

/** A test for the turns that a conversation holds: its own, and those that it inherited. */
export function heldBy(forks: readonly Fork[], chat: Chat): (turn: Chat & Pick<Turn, 'turn'>) => boolean {
  const ends = new Map([[chat.conversation, Infinity]]);
  for (let fork = forkThatMade(forks, chat); fork && !ends.has(fork.parent);) {
    ends.set(fork.parent, fork.turn);
    fork = forkThatMade(forks, { agent: chat.agent, conversation: fork.parent });
  }
  return ({ agent, conversation, turn }) => agent === chat.agent && turn < (ends.get(conversation) ?? 0);
}

/** The conversations that hold a turn: its own, and every fork that inherited it. */
export function holdersOf(forks: readonly Fork[], turn: Chat & Pick<Turn, 'turn'>): Chat[] {
  if (turn.conversation === undefined) return [];
  return [turn, ...forks.filter((fork) => fork.conversation && fork.turn > turn.turn && heldBy(forks, fork)(turn))];
}

/** A turn and the other tries of its prompt, oldest first. A fork's first turn tries again the turn that it was forked before. */
export function triesOf(forks: readonly Fork[], turns: Turn[], turn: number): number[] {
  const firstTurns = new Map(turns.toReversed().map((row) => [conversationKey(row), row.turn]));
  const pairs = forks.flatMap((fork) => {
    const retry = fork.conversation && firstTurns.get(conversationKey(fork));
    return retry ? [[fork.turn, retry]] : [];
  });
  const tries = new Set([turn]);
  for (const found of tries) for (const pair of pairs) if (pair.includes(found)) for (const other of pair) tries.add(other);
  return turns.map((row) => row.turn).filter((number) => tries.has(number));
}
