import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import type { Adapter, HookCall, Site } from '../adapter';
import { folder, object, required, text } from '../payload';
import { pluginHead, pluginReply } from '../plugin-source';
import { toolCall, type Toolset } from '../tools';

const TOOLS: Toolset = {
  edits: ['write', 'edit'],
  passive: ['read', 'grep', 'find', 'ls', 'codemode', 'tool_search', 'list_mcp_resources', 'read_mcp_resource'],
};

/** Pi blocks a call whose handler throws, and takes what a handler returns for a decision. These do neither. */
const EXTENSION = `
const wordsOf = ({ content }) =>
  typeof content === 'string' ? content : content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\\n');

export default function unturn(pi) {
  const inputs = new Map();
  let [queue, promptHeard, answer] = [Promise.resolve(), false, undefined];
  const on = (name, handle) =>
    pi.on(name, async (event, context) => {
      const send = (hook, fields) => {
        const payload = { cwd: context.cwd, session: context.sessionManager.getSessionId(), ...fields };
        return (queue = queue.then(() => run(hook, payload)));
      };
      return handle(event, send).catch(() => {});
    });
  const takeAnswer = (said = answer) => ((answer = undefined), { answer: said });

  on('session_start', async (_event, send) => void (await send('session_start')));
  on('before_agent_start', async ({ prompt }, send) => {
    promptHeard = true;
    const { note } = await send('before_agent_start', { prompt });
    if (note) return { message: { customType: 'unturn', content: note, display: false } };
  });
  on('message_end', async ({ message }, send) => {
    if (message.role === 'assistant') answer = wordsOf(message);
    if (message.role !== 'user') return;
    // A prompt that was queued behind another has no event of its own.
    if (!promptHeard) await send('queued_prompt', { prompt: wordsOf(message), ...takeAnswer() });
    promptHeard = false;
  });
  on('tool_call', async ({ toolCallId: id, toolName: tool, input }, send) => {
    inputs.set(id, input);
    await send('tool_call', { id, tool, input });
  });
  on('tool_execution_end', async ({ toolCallId: id, toolName: tool, durationMs }, send) => {
    const input = inputs.get(id);
    if (inputs.delete(id)) await send('tool_execution_end', { id, tool, input, durationMs });
  });
  for (const name of ['agent_settled', 'session_shutdown']) on(name, async (_event, send) => void (await send(name, takeAnswer())));
}
`;

function translate({ event, payload, env }: HookCall): AgentEvent[] {
  const cwd = folder('cwd', payload.cwd);
  const base = {
    agent: 'pi',
    conversation: required('session', payload.session),
    cwd,
    reportsStarts: true,
    answer: text(payload.answer),
  };
  switch (event) {
    case 'session_start':
      return [{ ...base, type: 'session-start' }];
    case 'before_agent_start':
    case 'queued_prompt':
      return [{ ...base, type: 'prompt', prompt: text(payload.prompt) ?? '', takesNote: event === 'before_agent_start' }];
    case 'tool_call':
    case 'tool_execution_end': {
      const given = object(payload.input);
      // Its tools read `~` as the home folder.
      const file = text(given.path)
        ?.replace(/^~(?=[\\/])/, () => text(env.HOME, env.USERPROFILE) ?? '~');
      const call = toolCall(TOOLS, {
        id: text(payload.id),
        tool: required('tool', payload.tool),
        input: { ...given, path: file },
        cwd,
      });
      if (typeof payload.durationMs === 'number') call.ranForMs = payload.durationMs;
      return [{ ...base, type: event === 'tool_call' ? 'tool-start' : 'tool-end', call }];
    }
    case 'agent_settled':
      return [{ ...base, type: 'stop' }];
    case 'session_shutdown':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

const userFolder = (site: Site): string => site.env.PI_CODING_AGENT_DIR || path.join(site.home, '.pi', 'agent');
const settingsFolder = (site: Site): string => (site.project ? path.join(site.project, '.pi') : userFolder(site));

export const pi: Adapter = {
  id: 'pi',
  name: 'Pi',
  translate,
  reply: pluginReply,

  // Other programs are called `pi` too, so only its folder shows that it is here.
  programs: [],
  traces: (site) => [userFolder(site)],
  shellVariable: 'PI_CODING_AGENT',
  mcpClient: /^pi$/i,

  configEntries: (site) => [
    {
      kind: 'plugin',
      file: path.join(settingsFolder(site), 'extensions', 'unturn.js'),
      text: pluginHead('pi', site) + EXTENSION,
    },
    // Any other exposure would switch on a tool for scripts or searches that the person has not asked for.
    {
      kind: 'server',
      file: path.join(settingsFolder(site), 'mcp.json'),
      at: 'mcpServers',
      entry: { ...site.mcp, exposure: 'direct' },
    },
  ],
  next: (site) => [site.project ? 'Restart Pi, and trust this project when it asks.' : 'Run /reload in Pi if it is running.'],
};
