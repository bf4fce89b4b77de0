import fs from 'node:fs';
import path from 'node:path';
import { NO_SUCH_CHAT, WRONG_FORK, type ChatPlace, type Chats, type ForkTools, type LoggedPrompt } from '../chats';
import { object, text } from '../payload';

interface Entry extends LoggedPrompt {
  uuid: string;
  parent?: string;
  cwd?: string;
  type: unknown;
}

/** The fork's own run must start nothing that could touch the project. */
const QUIET = ['--strict-mcp-config', '--settings', '{"disableAllHooks":true}'];

export const claudeFolder = ({ env, home }: ChatPlace): string => env.CLAUDE_CONFIG_DIR || path.join(home, '.claude');

async function entriesOf(conversation: string, tools: ForkTools): Promise<Entry[]> {
  const projects = path.join(claudeFolder(tools), 'projects');
  const files = (fs.existsSync(projects) ? fs.readdirSync(projects) : []).map((name) =>
    path.join(projects, name, `${conversation}.jsonl`),
  );
  const file = files.find((candidate) => fs.existsSync(candidate));
  if (!file) throw new Error(`${NO_SUCH_CHAT} in ${projects}`);
  const entries: Entry[] = [];
  for await (const { uuid, parentUuid, promptId, cwd, type, timestamp, message, isSidechain } of tools.readLog(file)) {
    if (typeof uuid !== 'string' || isSidechain) continue;
    const words = type === 'user' ? text(object(message).content) : undefined;
    entries.push({
      uuid,
      type,
      parent: text(parentUuid),
      promptId: text(promptId),
      cwd: text(cwd),
      text: words ?? '',
      at: Date.parse(String(timestamp)),
    });
  }
  return entries;
}

export const claudeChats: Chats = {
  resume: (conversation) => ['--resume', conversation],

  async fork({ conversation: original, name }, tools) {
    const entries = await entriesOf(original, tools);
    const prompts = entries.filter(({ type }) => type === 'user');
    const cut = tools.findPrompt(prompts);
    const [conversation, cwd] = [crypto.randomUUID(), entries.find((entry) => entry.cwd)?.cwd ?? tools.root];
    if (cut === prompts[0] || !cut.parent) return { conversation, cwd, args: ['--session-id', conversation, '--name', name] };

    // Only with -p does it heed --resume-session-at. A local command makes it write the fork without asking the model.
    const args = [
      '-p',
      ...QUIET,
      '--resume',
      original,
      '--fork-session',
      `--resume-session-at=${cut.parent}`,
      '--session-id',
      conversation,
    ];
    await tools.run(args, { cwd, input: `/rename ${name}` });
    const held = new Set((await entriesOf(conversation, tools)).map(({ uuid }) => uuid));
    if (!held.has(cut.parent) || held.has(cut.uuid)) throw new Error(WRONG_FORK);
    return { conversation, cwd, args: this.resume(conversation) };
  },
};
