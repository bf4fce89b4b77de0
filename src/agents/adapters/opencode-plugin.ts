import type { Site } from '../adapter';
import { pluginHead } from '../plugin-source';

/** OpenCode has no command hooks. This plugin forwards its callbacks to the launcher, one at a time, and never throws. */
export function pluginSource(agent: string, site: Site): string {
  return `${pluginHead(agent, site)}
function forwarder(directory) {
  const parents = new Map();
  const rootOf = (session) => (parents.get(session) ? rootOf(parents.get(session)) : session);
  const busy = new Set();
  let queue = Promise.resolve();
  const answers = new Map();
  const send = (hook, session, fields) => {
    const answer = hook.startsWith('tool.') ? undefined : answers.get(session);
    if (answer) answers.delete(session);
    return (queue = queue.then(() => run(hook, { directory, session, root: rootOf(session), answer, ...fields })));
  };
  // Nothing waits for events, so their work is finished here.
  const dispose = async () => {
    for (const session of busy) send('dispose', session);
    await queue;
  };
  return { parents, busy, answers, send, dispose };
}

// OpenCode 1
async function server({ directory }) {
  const { parents, busy, answers, send, dispose } = forwarder(directory);
  return {
    'chat.message': async ({ sessionID }, { message, parts }) => {
      busy.add(sessionID);
      const texts = parts.filter((part) => part.type === 'text');
      const { note } = await send('chat.message', sessionID, { messageID: message.id, parts: texts });
      const id = \`\${parts.at(-1)?.id ?? 'prt_'}u\`;
      if (note) parts.push({ id, sessionID, messageID: message.id, type: 'text', text: note, synthetic: true });
    },
    'tool.execute.before': async ({ sessionID, tool, callID }, { args }) => {
      busy.add(sessionID);
      await send('tool.execute.before', sessionID, { tool, callID, args });
    },
    'tool.execute.after': async ({ sessionID, tool, callID, args }) => {
      await send('tool.execute.after', sessionID, { tool, callID, args });
    },
    'experimental.text.complete': async ({ sessionID }, { text }) => void answers.set(sessionID, text),
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.created' && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      else if (type === 'session.created') await send(type, properties.info.id);
      else if (type === 'session.idle' && busy.delete(properties.sessionID)) await send(type, properties.sessionID);
    },
    dispose,
  };
}

// OpenCode 2
async function setup({ location, session: sessions, tool: tools, event: events }) {
  if (!sessions?.hook || !tools?.hook) return;
  const { parents, busy, answers, send, dispose } = forwarder(location.directory);
  const [prompts, notes, scripts] = [new Map(), new Map(), new Set()];
  const hook = (domain, name, handle) => domain.hook(name, (event) => handle(event).catch(() => {}));
  const learnParents = async (sessionID) => {
    if (!sessionID || parents.has(sessionID)) return;
    parents.set(sessionID, (await sessions.get({ sessionID })).parentID);
    await learnParents(parents.get(sessionID));
  };

  // A prompt may wait in a queue, so its turn starts when the model is about to see it.
  await hook(sessions, 'prompt', async ({ messageID, prompt }) => void prompts.set(messageID, prompt.text));
  await hook(sessions, 'context', async ({ sessionID, messages }) => {
    busy.add(sessionID);
    await learnParents(sessionID);
    for (const { id, content } of messages) {
      const text = prompts.get(id);
      const { note } = prompts.delete(id) ? await send('chat.message', sessionID, { messageID: id, parts: [{ text }] }) : {};
      if (note) notes.set(id, note);
      if (notes.has(id)) content.push({ type: 'text', text: notes.get(id) });
    }
  });
  for (const name of ['execute.before', 'execute.after']) {
    await hook(tools, name, async ({ sessionID, tool, id, input }) => {
      // The calls that a script makes all carry the script's id.
      if (tool === 'execute') scripts[name === 'execute.before' ? 'add' : 'delete'](id);
      await send(\`tool.\${name}\`, sessionID, { tool, callID: scripts.has(id) ? undefined : id, args: input });
    });
  }
  await hook(sessions, 'experimental.idle', async ({ sessionID, background }) => {
    busy.delete(sessionID);
    await send('session.idle', sessionID, { running: background.map(({ kind }) => kind) });
  });

  // After an interrupt or an error, only an event says that the work has ended.
  const listening = new AbortController();
  (async () => {
    for await (const { type, data } of events.subscribe({ signal: listening.signal })) {
      if (type === 'session.text.ended') answers.set(data.sessionID, data.text);
      const ended = /^session\\.execution\\.(succeeded|failed|interrupted)$/.test(type);
      if (ended && busy.delete(data.sessionID)) send('session.idle', data.sessionID);
    }
  })().catch(() => {});
  return () => {
    listening.abort();
    return dispose();
  };
}

export default { id: 'unturn', server, setup };
`;
}
