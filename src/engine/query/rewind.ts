// The history's side of a rewind: which turns go, and remembering the fork.
import { badUsage } from '../base';
import { readHistory } from '../model/history';
import { conversationKey, heldBy, holdersOf } from '../model/lineage';
import { stateOf } from '../model/subsets';
import { transact } from '../model/transaction';
import type { Fork } from '../model/turn';
import { queueAgentNote } from '../model/agent-notes';
import type { Workspace } from '../model/workspace';
import { getTurn } from './turns';

export interface RewindPoint {
  /** The first turn to go. Where one prompt made several turns, the earliest of them, since a chat forks only at a prompt. */
  turn: number;
  agent: string;
  conversation: string;
  promptId?: string;
  prompt: string;
  startedAt: number;
  /** It and the later turns of every conversation that holds it, oldest first, without those that are undone. */
  turns: number[];
}

const MOST_FORKS = 1000;

export async function rewindPointOf(ws: Workspace, asked: number): Promise<RewindPoint> {
  const { ledger } = await readHistory(ws);
  const named = await ledger.turn(asked);
  const { agent, conversation, promptId } = named;
  if (conversation === undefined)
    throw badUsage(`Turn ${asked} belongs to no agent's conversation.`, `\`unturn undo ${asked}\` takes back its files.`);
  const all = (await ledger.allTurns()).filter(({ aborted }) => !aborted);
  const first =
    all.find((other) => promptId && other.promptId === promptId && conversationKey(other) === conversationKey(named)) ?? named;
  const holders = new Set(holdersOf(await ledger.list('forks'), first).map(conversationKey));
  const going = all.filter(
    (other) => other.turn >= first.turn && holders.has(conversationKey(other)) && other.state !== 'undone',
  );
  const { turn, prompt, startedAt } = await getTurn(ws, first.turn);
  return { turn, agent, conversation, promptId, prompt, startedAt, turns: going.map((other) => other.turn) };
}

/** The fork's agent will be told what is undone of the turns that it inherits: its parent may have heard that after the fork's end. */
export function recordFork(ws: Workspace, fork: Fork): Promise<void> {
  return transact(ws, async (tx) => {
    const forks = [...(await tx.ledger.list('forks')), fork].slice(-MOST_FORKS);
    tx.ledger.setList('forks', forks);
    if (fork.conversation === undefined) return;
    const undone = (await tx.ledger.allTurns()).filter(heldBy(forks, fork)).filter((turn) => stateOf(turn.undone) !== 'done');
    await queueAgentNote(tx, Object.fromEntries(undone.map(({ turn }) => [turn, {}])), fork);
  });
}

/** Oldest first. */
export async function listForks(ws: Workspace): Promise<Fork[]> {
  return [...(await (await readHistory(ws)).ledger.list('forks'))];
}
