// What some hosts leave unsaid: whose subagent is calling, and which folders their window holds.
import { dirname } from 'node:path';
import { hasStore, locationOf } from '../base';
import type { AgentEvent } from '../model/event';
import { readHistory } from '../model/history';
import { conversationKey } from '../model/lineage';
import type { Workspace } from '../model/workspace';

const SEARCHED_TURNS = 256;

/** A call of a conversation that never had a turn, while another of that agent has one open, is that one's subagent's. */
export async function underParent(ws: Workspace, event: AgentEvent): Promise<AgentEvent> {
  if (!event.mayBeSubagent) return event;
  const { state, ledger } = await readHistory(ws);
  const isOwn = (chat: Parameters<typeof conversationKey>[0]): boolean => conversationKey(chat) === conversationKey(event);
  const open = state.open.filter(({ record }) => record.agent === event.agent);
  const [parent] = open.toSorted((a, b) => b.lastEventAt - a.lastEventAt);
  if (!parent || open.some(({ record }) => isOwn(record)) || (await ledger.newest(SEARCHED_TURNS)).some(isOwn)) return event;
  const { conversation = event.conversation, promptId } = parent.record;
  return { ...event, conversation, promptId, subagent: event.conversation };
}

/** The other workspaces that these real paths lie in, where the host's window may hold several. Only those with a history. */
export function otherFolders(ws: Workspace, { inWindow }: AgentEvent, places: string[]): string[] {
  const roots = new Set<string>();
  for (const place of inWindow ? places : []) {
    let folder = place;
    while (folder !== ws.root && folder !== dirname(folder) && !hasStore(locationOf(folder, ws.home))) folder = dirname(folder);
    if (folder !== ws.root && folder !== dirname(folder)) roots.add(folder);
  }
  return [...roots];
}
