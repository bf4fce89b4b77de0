import { WRONG_FORK, type Chats, type LoggedPrompt, type Rpc } from '../chats';
import { list, object, required, text } from '../payload';

async function turnsOf(server: Rpc, threadId: string): Promise<(LoggedPrompt & { promptId: string })[]> {
  const turns: unknown[] = [];
  let cursor: string | undefined;
  do {
    const page = await server.call('thread/turns/list', {
      threadId,
      cursor,
      limit: 100,
      sortDirection: 'asc',
      itemsView: 'notLoaded',
    });
    turns.push(...list(page.data));
    cursor = text(page.nextCursor);
  } while (cursor);
  return turns.map(object).map(({ id, startedAt }) => ({ promptId: String(id), text: '', at: Number(startedAt) * 1000 }));
}

export const codexChats: Chats = {
  resume: (conversation) => ['resume', conversation],

  async fork({ conversation: threadId, name }, tools) {
    const server = tools.connect(['app-server'], 'lines');
    await server.call('initialize', { clientInfo: { name: 'unturn', version: '1' }, capabilities: { experimentalApi: true } });
    server.notify('initialized');
    const turns = await turnsOf(server, threadId);
    const cut = tools.findPrompt(turns);
    const request = { threadId, beforeTurnId: cut.promptId, excludeTurns: true, deferGoalContinuation: true };
    const thread = object((await server.call('thread/fork', request)).thread);
    const conversation = required('id', thread.id);
    await server.call('thread/name/set', { threadId: conversation, name });
    const held = await turnsOf(server, conversation);
    if (held.at(-1)?.promptId !== turns[turns.indexOf(cut) - 1]?.promptId) throw new Error(WRONG_FORK);
    return { conversation, cwd: text(thread.cwd) ?? tools.root, args: this.resume(conversation) };
  },
};
