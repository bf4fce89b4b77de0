import fs from 'node:fs';
import path from 'node:path';
import { WRONG_FORK, type ChatPlace, type Chats, type ForkTools, type LoggedPrompt } from '../chats';
import { object, required, text } from '../payload';

export const copilotFolder = ({ env, home }: ChatPlace): string => env.COPILOT_HOME || path.join(home, '.copilot');

const logOf = (conversation: string, place: ChatPlace): string =>
  path.join(copilotFolder(place), 'session-state', conversation, 'events.jsonl');

async function readChat(
  conversation: string,
  tools: ForkTools,
): Promise<{ cwd?: string; prompts: (LoggedPrompt & { event: unknown })[] }> {
  const prompts = [];
  let cwd: string | undefined;
  for await (const { type, id, timestamp, data, agentId } of tools.readLog(logOf(conversation, tools))) {
    if (type === 'session.start') cwd = text(object(object(data).context).cwd);
    if (type === 'user.message' && !agentId)
      prompts.push({ event: id, text: text(object(data).content) ?? '', at: Date.parse(String(timestamp)) });
  }
  return { cwd, prompts };
}

export const copilotChats: Chats = {
  resume: (conversation) => ['--resume', conversation],

  whyNoFork: (conversation, place) =>
    fs.existsSync(logOf(conversation, place))
      ? undefined
      : "Copilot CLI does not have this chat, and VS Code's own agent offers no way to fork one from outside.",

  async fork({ conversation: sessionId, name }, tools) {
    const { cwd = tools.root, prompts } = await readChat(sessionId, tools);
    const cut = tools.findPrompt(prompts);
    if (cut === prompts[0]) {
      const conversation = crypto.randomUUID();
      return { conversation, cwd, args: ['--session-id', conversation, '--name', name] };
    }
    const server = tools.connect(['--headless', '--stdio', '--no-auto-update'], 'headers');
    const conversation = required(
      'sessionId',
      (await server.call('sessions.fork', { sessionId, toEventId: cut.event, name })).sessionId,
    );
    if ((await readChat(conversation, tools)).prompts.length !== prompts.indexOf(cut)) throw new Error(WRONG_FORK);
    return { conversation, cwd, args: this.resume(conversation) };
  },
};
