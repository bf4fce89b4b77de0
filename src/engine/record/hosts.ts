// What some hosts leave unsaid: whose subagent is calling, and which folders their window holds.
import { dirname } from 'node:path';
import { hasRepository, hasStore, isInside, locationOf, realPath, userHome } from '../base';
import type { AgentEvent, ToolCall } from '../model/event';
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

/**
 * The other workspaces that these real paths lie in, where the host's window may hold several. Only an edit starts a history,
 * and only in a repository: a command's words also name programs, and Homebrew's folder is a repository too.
 */
export function otherFolders(ws: Workspace, { inWindow, call }: AgentEvent & { call: ToolCall }, places: string[]): string[] {
  const roots = new Set<string>();
  const personal = realPath(userHome(ws.env));
  for (const place of inWindow ? places : []) {
    const mayStart = call.kind === 'edit' && !isInside(ws.root, place);
    const isRoot = (folder: string): boolean => hasStore(locationOf(folder, ws.home)) || (mayStart && hasRepository(folder));
    for (let folder = place; ![ws.root, personal, dirname(folder)].includes(folder); folder = dirname(folder)) {
      if (!isRoot(folder)) continue;
      roots.add(folder);
      break;
    }
  }
  return [...roots];
}
