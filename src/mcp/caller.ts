import { ADAPTERS } from '../agents/registry';
import { ticketsFor, type Ticket } from '../agents/tickets';
import { badUsage, getStatus, heldBy, listForks, type Turn, type Workspace } from '../engine';

export interface Caller extends Ticket {
  /** A fork's agent owns the turns that it inherited too. */
  holds: (turn: Turn) => boolean;
}

/**
 * The conversation behind a call, or undefined where that cannot be told for certain. It never comes from the model's
 * own word: the caller has an open turn here, and either its hook left a ticket for this very call, or it is the only
 * open conversation of the agent that this client is.
 */
export async function findCaller(ws: Workspace, clientName: string, tool: string, turns = ''): Promise<Caller | undefined> {
  const found = await conversationCalling(ws, clientName, tool, turns);
  return found && { ...found, holds: heldBy(await listForks(ws), found) };
}

async function conversationCalling(ws: Workspace, clientName: string, tool: string, turns: string): Promise<Ticket | undefined> {
  const agent = ADAPTERS.find((adapter) => adapter.mcpClient.test(clientName))?.id;
  const open = (await getStatus(ws)).open.filter((turn) => turn.source === 'hook' && (!agent || turn.agent === agent));
  const ticketed = ticketsFor(tool, turns, ws.env).filter((ticket) => open.some((turn) => heldBy([], ticket)(turn)));
  if (ticketed.length > 0) return ticketed.length === 1 ? ticketed[0] : undefined;

  const [conversation, ...others] = new Set(open.map((turn) => turn.conversation));
  return agent && conversation && others.length === 0 ? { agent, conversation } : undefined;
}

export function belongsTo(turn: Turn, caller: Caller | undefined): boolean {
  return !!caller?.holds(turn);
}

export function conversationMeant(named: string | undefined, caller: Ticket | undefined): string | undefined {
  if (named !== 'this') return named;
  if (caller) return caller.conversation;
  throw badUsage('Unturn cannot tell which conversation is yours.', 'Name turns by their numbers.');
}
