// Gemini CLI has no fork of its own. Its log of a chat only grows, so the start of one is the chat as it was.
import fs from 'node:fs';
import path from 'node:path';
import { NO_SUCH_CHAT, type Chats, type ForkTools } from '../chats';
import { list, object, text, type Payload } from '../payload';

const ID_IN_NAME = 8;
const namesIn = (folder: string): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder) : []);

/** A chat goes on in another file once it is compressed. */
async function logsOf(conversation: string, tools: ForkTools): Promise<{ file: string; entries: Payload[] }[]> {
  const projects = path.join(tools.env.GEMINI_CLI_HOME || tools.home, '.gemini', 'tmp');
  const files = namesIn(projects)
    .map((project) => path.join(projects, project, 'chats'))
    .flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name)))
    .filter((file) => file.endsWith(`-${conversation.slice(0, ID_IN_NAME)}.jsonl`));
  const logs = [];
  for (const file of files.sort()) {
    const entries: Payload[] = [];
    for await (const entry of tools.readLog(file)) entries.push(entry);
    if (entries[0]?.sessionId === conversation) logs.push({ file, entries });
  }
  if (!logs.length) throw new Error(`${NO_SUCH_CHAT} in ${projects}`);
  return logs;
}

const wordsOf = ({ content }: Payload): string =>
  text(content) ??
  list(content)
    .map((part) => text(object(part).text) ?? '')
    .join('');

export const geminiChats: Chats = {
  resume: (conversation) => ['--resume', conversation],

  async fork({ conversation: original, name }, tools) {
    // Tool results and the opening context are `user` entries too.
    const prompts = (await logsOf(original, tools)).flatMap((log) =>
      log.entries
        .map((entry, index) => ({
          log,
          index,
          text: entry.type === 'user' ? wordsOf(entry) : '',
          at: Date.parse(String(entry.timestamp)),
        }))
        .filter((prompt) => prompt.text && !prompt.text.startsWith('<session_context>')),
    );
    const cut = tools.findPrompt(prompts);
    const [folder, conversation, now] = [path.dirname(cut.log.file), crypto.randomUUID(), new Date().toISOString()];
    const cwd = fs.readFileSync(path.join(folder, '..', '.project_root'), 'utf8').trim();
    if (cut === prompts[0]) return { conversation, cwd, args: ['--session-id', conversation] };

    const kept = cut.log.entries.slice(0, cut.index).map((entry) => {
      if (entry.sessionId) return { ...entry, sessionId: conversation, startTime: now };
      return object(entry.$set).sessionId ? { $set: { ...object(entry.$set), sessionId: conversation } } : entry;
    });
    const lines = [...kept, { $set: { summary: name, lastUpdated: now } }].map((entry) => `${JSON.stringify(entry)}\n`);
    const file = `session-${now.slice(0, 16).replace(':', '-')}-${conversation.slice(0, ID_IN_NAME)}.jsonl`;
    fs.writeFileSync(path.join(folder, file), lines.join(''), { flag: 'wx', mode: 0o600 });
    return { conversation, cwd, args: this.resume(conversation) };
  },
};
