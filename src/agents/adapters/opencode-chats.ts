import { WRONG_FORK, type Chats, type ForkTools, type LoggedPrompt } from '../chats';
import { list, object, required, text, type Payload } from '../payload';

/** The sessions of either version's API. */
interface Sessions {
  prompts(session: string): Promise<LoggedPrompt[]>;
  fork(session: string, before: string | undefined): Promise<{ id: unknown; directory: unknown }>;
  rename(session: string, title: string): Promise<unknown>;
}

/** Version 1 forks only through its server, which is started on loopback, with a password, for as long as that takes. */
async function version1(tools: ForkTools, prefix: string): Promise<Sessions> {
  const password = crypto.randomUUID();
  const env = { [`${prefix}_SERVER_USERNAME`]: 'unturn', [`${prefix}_SERVER_PASSWORD`]: password };
  const url = await tools.serve(['serve', '--pure', '--hostname', '127.0.0.1'], /http:\/\/127\.0\.0\.1:\d+(?=\s)/, { env });
  const headers = { authorization: `Basic ${btoa(`unturn:${password}`)}`, 'content-type': 'application/json' };
  const ask = async (method: string, route: string, body?: object): Promise<unknown> => {
    const response = await fetch(`${url}/session/${route}`, { method, headers, body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`its server answered ${response.status}: ${(await response.text()).slice(0, 200)}`);
    return response.json();
  };
  return {
    prompts: async (session) =>
      list(await ask('GET', `${session}/message`))
        .map((message) => object(object(message).info))
        .filter(({ role }) => role === 'user')
        .map(promptOf),
    fork: async (session, messageID) => {
      const { id, directory } = object(await ask('POST', `${session}/fork`, { messageID }));
      return { id, directory };
    },
    rename: (session, title) => ask('PATCH', session, { title }),
  };
}

function version2(tools: ForkTools): Sessions {
  const ask = async (method: string, route: string, body?: object): Promise<Payload> => {
    const output = await tools.run([
      'api',
      '--standalone',
      method,
      `/api/session/${route}`,
      ...(body ? ['-d', JSON.stringify(body)] : []),
    ]);
    return object(JSON.parse(output.trim() || '{}'));
  };
  const PAGE = 100;
  return {
    async prompts(session) {
      const messages: unknown[] = [];
      for (let position: string | undefined = 'order=asc'; position;) {
        const { data, cursor } = await ask('get', `${session}/message?type=user&limit=${PAGE}&${position}`);
        messages.push(...list(data));
        position = list(data).length < PAGE ? undefined : `cursor=${required('cursor', object(cursor).next)}`;
      }
      return messages.map(object).map(promptOf);
    },
    async fork(session, before) {
      const { id, location } = object((await ask('post', `${session}/fork`, { before })).data);
      return { id, directory: object(location).directory };
    },
    rename: (session, title) => ask('patch', session, { title }),
  };
}

const promptOf = ({ id, time }: Payload): LoggedPrompt => ({ promptId: text(id), text: '', at: Number(object(time).created) });

/** `kin` is the prefix of the variables of a program that is built on version 1, whatever its own number. */
async function sessionsOf(tools: ForkTools, kin?: string): Promise<Sessions> {
  return kin || /^\D*[01]\./.test(await tools.run(['--version'])) ? version1(tools, kin ?? 'OPENCODE') : version2(tools);
}

export const opencodeChats = (kin?: string): Chats => ({
  resume: (conversation) => ['--session', conversation],

  async fork({ conversation: original, name }, tools) {
    const sessions = await sessionsOf(tools, kin);
    const prompts = await sessions.prompts(original);
    const cut = tools.findPrompt(prompts);
    const { id, directory } = await sessions.fork(original, cut.promptId);
    const conversation = required('id', id);
    await sessions.rename(conversation, name);
    if ((await sessions.prompts(conversation)).length !== prompts.indexOf(cut)) throw new Error(WRONG_FORK);
    return { conversation, cwd: text(directory) ?? tools.root, args: this.resume(conversation) };
  },
});
