import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import type { Adapter, HookCall, Site } from '../adapter';
import { folder, list, object, required, text } from '../payload';
import { pluginHead, pluginReply } from '../plugin-source';
import { toolCall, type Toolset } from '../tools';

const TOOLS: Toolset = {
  edits: ['editor', 'apply_patch'],
  passive: ['read_files', 'search_codebase', 'fetch_web_content', 'skills', 'ask_question', 'submit_and_exit', 'spawn_agent'],
};

/** Cline gives a plugin's hook 3 s, and switches off a plugin that keeps taking longer. */
const PATIENCE_MS = 2800;

/** A plugin, because Cline's hook scripts are not told the prompt. */
const PLUGIN = `
let [cwd, session, queue, submitted] = [process.cwd(), undefined, Promise.resolve(), undefined];
const wordsOf = ({ content }) => content.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\\n');

// Gives what the queue ends with, or nothing if Cline would not wait that long.
function inTime() {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, ${PATIENCE_MS})));
  return Promise.race([queue, late]).finally(() => clearTimeout(timer));
}

function send(hook, { agentId, parentAgentId, conversationId }, fields, isStale = () => false) {
  const payload = { cwd, session: session ?? conversationId, subagent: parentAgentId ? agentId : undefined, ...fields };
  queue = queue.then(() => (isStale() ? {} : run(hook, payload)));
  return inTime();
}

let untold;
const callOf = ({ toolCall, input }) => ({ id: toolCall.toolCallId, tool: toolCall.toolName, input });
const hooks = {
  async beforeRun({ snapshot }) {
    if (snapshot.parentAgentId) return;
    const prompt = snapshot.messages.findLast(({ role, metadata }) => role === 'user' && metadata?.userRunSpan !== 0);
    const reply = await send('beforeRun', snapshot, { promptId: prompt?.id, prompt: prompt && wordsOf(prompt) });
    const appendContext = [untold, reply?.note].filter(Boolean).join('\\n\\n');
    untold = undefined;
    // A note that comes too late goes with the next prompt.
    if (!reply) queue.then(({ note }) => (untold = note));
    if (appendContext) return { appendContext };
  },
  // Two more chances for a slow prompt to be recorded before the first call.
  beforeModel: async () => void (await inTime()),
  afterModel: async () => void (await inTime()),
  async beforeTool(context) {
    // A start that is recorded after the call would hide what the call changed.
    let late = false;
    late = !(await send('beforeTool', context.snapshot, callOf(context), () => late));
    if (late) void send('beforeTool', context.snapshot, { ...callOf(context), late });
  },
  async afterTool(context) {
    if (context.toolCall.toolName === 'submit_and_exit') submitted = context.input?.summary;
    await send('afterTool', context.snapshot, { ...callOf(context), durationMs: context.durationMs });
  },
  async afterRun({ snapshot, result }) {
    const answer = submitted ?? result.outputText;
    submitted = undefined;
    await send('afterRun', snapshot, { answer });
  },
};

export default {
  name: 'unturn',
  manifest: { capabilities: ['hooks'] },
  hooks,
  setup(_api, context) {
    [cwd, session] = [context.cwd ?? context.workspaceInfo?.rootPath ?? cwd, context.session?.sessionId];
    context.onDispose?.(async () => void (await inTime()));
  },
};
`;

/** `run_commands` takes several, each a line or a program with its arguments. */
function commandLines(commands: unknown): string {
  const lineOf = (entry: unknown): string => text(entry) ?? [object(entry).command, ...list(object(entry).args)].join(' ');
  return [commands ?? []].flat().map(lineOf).join('\n');
}

function translate({ event, payload }: HookCall): AgentEvent[] {
  const cwd = folder('cwd', payload.cwd);
  const subagent = text(payload.subagent);
  const base = { agent: 'cline', conversation: required('session', payload.session), cwd, subagent, reportsStarts: true };
  if (event === 'beforeTool' || event === 'afterTool') {
    const tool = required('tool', payload.tool);
    const input =
      tool === 'run_commands' ? { command: commandLines(object(payload.input).commands ?? payload.input) } : payload.input;
    const call = toolCall(TOOLS, { id: text(payload.id), tool, input, cwd });
    if (payload.late === true && call.kind === 'passive') return [];
    if (payload.late === true)
      throw new Error(`Cline waits only 3 s, so what its call of ${tool} changed may be missing from the turn`);
    if (typeof payload.durationMs === 'number') call.ranForMs = payload.durationMs;
    return [{ ...base, type: event === 'beforeTool' ? 'tool-start' : 'tool-end', call }];
  }
  if (subagent) return [];
  if (event === 'afterRun') return [{ ...base, type: 'stop', answer: text(payload.answer) }];
  if (event !== 'beforeRun') return [];
  const sent = text(payload.prompt) ?? '';
  const prompt = /<user_input\b[^>]*>(.*)<\/user_input>/s.exec(sent)?.[1] ?? sent;
  return [{ ...base, type: 'prompt', prompt, promptId: text(payload.promptId), takesNote: true }];
}

const userFolder = (site: Site): string => site.env.CLINE_DIR || path.join(site.home, '.cline');

const serversFile = (site: Site): string =>
  site.env.CLINE_MCP_SETTINGS_PATH ||
  path.join(site.env.CLINE_DATA_DIR || path.join(userFolder(site), 'data'), 'settings', 'cline_mcp_settings.json');

export const cline: Adapter = {
  id: 'cline',
  name: 'Cline',
  translate,
  reply: pluginReply,

  programs: ['cline'],
  traces: (site) => [userFolder(site)],
  shellVariable: 'CLINE_CONNECTOR_CLI_LAUNCH',
  mcpClient: /^@?cline/i,

  configEntries: (site) => [
    {
      kind: 'plugin',
      file: path.join(site.project ? path.join(site.project, '.cline') : userFolder(site), 'plugins', 'unturn.js'),
      text: pluginHead('cline', site) + PLUGIN,
    },
    // A project has no file for servers.
    ...(site.project ? [] : [{ kind: 'server' as const, file: serversFile(site), at: 'mcpServers', entry: { ...site.mcp } }]),
  ],
  next: () => ['Restart Cline if it is running.'],
};
