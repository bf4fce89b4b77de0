// The one way of naming turns: numbers, ranges and a conversation.
import { badUsage, noSuchTurn } from '../base';
import { readHistory, type History } from '../model/history';
import { conversationKey, conversationTag, heldBy, type Chat } from '../model/lineage';
import type { TurnRecord } from '../model/state';
import type { Workspace } from '../model/workspace';

export interface TurnChoice {
  /** Numbers, and ranges such as `3..7`, `3..` and `..7`, which hold both their ends. */
  turns?: (string | number)[];
  /** A conversation's id, the start of one, or its tag. With `turns`, only those of them that it holds. */
  conversation?: string;
}

const SHORTEST_PREFIX = 6;

/** A test for the turns that the named conversation holds, inherited ones too. Nothing where there is no such conversation. */
export async function inConversation({ ledger }: History, name: string): Promise<((turn: TurnRecord) => boolean) | undefined> {
  const forks = await ledger.list('forks');
  const chats = new Map<string, Chat>([...(await ledger.allTurns()), ...forks].map((chat) => [conversationKey(chat), chat]));
  const fitting = (test: (id: string) => boolean): Chat[] =>
    [...chats.values()].filter(({ conversation }) => conversation !== undefined && test(conversation));
  const exact = fitting((id) => id === name);
  const found = exact.length
    ? exact
    : fitting((id) => conversationTag(id) === name.toLowerCase() || (name.length >= SHORTEST_PREFIX && id.startsWith(name)));
  if (!exact.length && found.length > 1) {
    const ids = found.map(({ conversation }) => conversation).join(', ');
    throw badUsage(`"${name}" fits several conversations.`, `Name one of: ${ids}.`);
  }
  const tests = found.map((chat) => heldBy(forks, chat));
  return tests.length ? (turn) => tests.some((holds) => holds(turn)) : undefined;
}

async function turnsNamed({ ledger }: History, word: string): Promise<TurnRecord[]> {
  if (/^\d{1,15}$/.test(word)) return [await ledger.turn(Number(word))];
  const [, first, last] = /^(\d{0,15})\.\.(\d{0,15})$/.exec(word) ?? [];
  if (!first && !last)
    throw badUsage(`"${word}" is not a turn number or a range such as 3..7.`, 'See the turns with `unturn list`.');
  const [from, to] = [first ? Number(first) : 0, last ? Number(last) : Infinity];
  if (from > to) throw badUsage(`${word} runs backwards.`, `Write ${to}..${from}.`);
  for (const end of [first, last]) if (end) await ledger.turn(Number(end));
  // A checkout or a pull that fell between two turns is no part of their work.
  return (await ledger.allTurns()).filter(
    ({ turn, aborted, source }) => turn >= from && turn <= to && !aborted && source !== 'git',
  );
}

/** Oldest first, each once. Nothing where the choice names nothing, so that the caller's default applies. */
export async function selectTurns(ws: Workspace, { turns = [], conversation }: TurnChoice): Promise<number[] | undefined> {
  if (!turns.length && conversation === undefined) return undefined;
  const history = await readHistory(ws);
  const named: TurnRecord[][] = [];
  for (const word of turns) named.push(await turnsNamed(history, String(word)));
  let records = turns.length ? named.flat() : (await history.ledger.allTurns()).filter(({ aborted }) => !aborted);
  if (conversation !== undefined) {
    const isHeld = await inConversation(history, conversation);
    if (!isHeld) throw noSuchTurn(`There is no conversation "${conversation}".`);
    records = records.filter(isHeld);
  }
  if (records.length) return [...new Set(records.map(({ turn }) => turn))].sort((a, b) => a - b);
  const among = turns.length ? ` among ${turns.join(' ')}` : '';
  throw noSuchTurn(
    conversation === undefined ? `There is no turn${among}.` : `Conversation "${conversation}" has no turn${among}.`,
  );
}
