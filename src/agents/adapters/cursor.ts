import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { forEvents, HOOK_TIMEOUT_SECONDS, nativeShell, type Adapter, type HookCall, type Site } from '../adapter';
import { folder, list, required, text, type Payload } from '../payload';
import { eachWorkspace } from '../roots';
import { ticketsFor, trackCall } from '../tickets';
import { toolCall, type Toolset } from '../tools';

// `preToolUse` is a permission gate with no reply that is known to be neutral, so we never hear when a call starts.
const EVENTS = [
  'sessionStart',
  'beforeSubmitPrompt',
  'postToolUse',
  'postToolUseFailure',
  'afterAgentResponse',
  'subagentStop',
  'stop',
  'sessionEnd',
];

const TOOLS: Toolset = {
  edits: ['Write', 'StrReplace', 'Edit', 'Delete', 'EditNotebook', 'ApplyPatch'],
  passive: [
    'Read',
    'ReadLints',
    'Grep',
    'Glob',
    'List',
    'SemanticSearch',
    'WebFetch',
    'WebSearch',
    'Task',
    'TodoWrite',
    'AskQuestion',
  ],
};

/** `cursor-agent -p` sends no prompt either, but unlike a subagent it starts a session. */
const SESSION = 'session';

/** On Windows some versions garble the payload's letters beyond ASCII. The variable has the first root as it really is. */
function pathMender({ workspace_roots: roots }: Payload, env: NodeJS.ProcessEnv): (file: string) => string {
  const [sent, known] = [text(list(roots)[0]), text(env.CURSOR_PROJECT_DIR)].map((root) => root && folder('workspace', root));
  if (!sent || !known || sent === known || !/[^ -~]/.test(known) || fs.existsSync(sent)) return (file) => file;
  const [garbled, right] = [sent.split(path.sep), known.split(path.sep)];
  const rightNames = new Map(garbled.length === right.length ? garbled.map((name, index) => [name, right[index]]) : []);
  return (file) =>
    file === sent
      ? known
      : file
          .split(path.sep)
          .map((name) => rightNames.get(name) ?? name)
          .join(path.sep);
}

function translate({ event, payload, env }: HookCall): AgentEvent[] {
  if (!EVENTS.includes(event)) return [];
  // User hooks start in ~/.cursor, and `cwd` is often empty. A window with no folder has nothing to record.
  const mended = pathMender(payload, env);
  const roots = list(payload.workspace_roots)
    .flatMap((root) => text(root) ?? [])
    .map((root) => mended(folder('workspace', root)));
  // A subagent has a conversation of its own. It has a turn of its own only where it outlives its parent's.
  const conversation =
    event === 'subagentStop' ? text(payload.child_conversation_id) : required('conversation_id', payload.conversation_id);
  if (conversation === undefined) return [];
  if (event === 'sessionStart' || event === 'sessionEnd')
    trackCall(SESSION, conversation, { agent: 'cursor', conversation }, event === 'sessionStart', env);
  const places = eachWorkspace(roots.length > 0 ? roots : [env.CURSOR_PROJECT_DIR], conversation, env);

  return places.map((place): AgentEvent => {
    const base = { ...place, agent: 'cursor', promptId: text(payload.generation_id), reportsStarts: false };
    switch (event) {
      case 'sessionStart':
        return { ...base, type: 'session-start' };
      case 'beforeSubmitPrompt':
        return { ...base, type: 'prompt', prompt: text(payload.prompt) ?? '', takesNote: true };
      case 'afterAgentResponse':
        return { ...base, type: 'answer', answer: text(payload.text) };
      case 'stop':
        return { ...base, type: 'stop', resumed: Number(payload.loop_count) > 0 };
      case 'subagentStop':
      case 'sessionEnd':
        return { ...base, type: 'session-end' };
      default: {
        const tool = required('tool_name', payload.tool_name);
        const cwd = folder('cwd', payload.cwd, roots[0], place.cwd);
        const call = toolCall(TOOLS, { id: text(payload.tool_use_id), tool, input: payload.tool_input, cwd });
        const mayBeSubagent = 'parent_tool_call_id' in payload || ticketsFor(SESSION, conversation, env).length === 0;
        return {
          ...base,
          type: 'tool-end',
          mayBeSubagent,
          call: { ...call, paths: call.paths.map(mended), cwd: call.cwd && mended(call.cwd) },
        };
      }
    }
  });
}

function reply({ event }: HookCall, note?: string): object | undefined {
  if (event === 'beforeSubmitPrompt') return { continue: true, additional_context: note };
  // Its gates reach us through Claude Code's settings, and silence is what passes there.
  return EVENTS.includes(event) ? {} : undefined;
}

function file(site: Site, name: string): string {
  return path.join(site.project ?? site.home, '.cursor', name);
}

export const cursor: Adapter = {
  id: 'cursor',
  name: 'Cursor',
  recognises: (payload) => 'cursor_version' in payload,
  translate,
  reply,

  programs: ['cursor', 'cursor-agent'],
  traces: (site) => [path.join(site.home, '.cursor')],
  shellVariable: 'CURSOR_AGENT',
  mcpClient: /^cursor/i,

  host: { appendsPayload: true },
  configEntries: (site) => [
    {
      kind: 'hooks',
      file: file(site, 'hooks.json'),
      at: 'hooks',
      needs: { version: 1 },
      entries: forEvents(EVENTS, (event) => ({
        command: site.hook(event, site.windows ? nativeShell(site) : 'any'),
        timeout: HOOK_TIMEOUT_SECONDS,
      })),
    },
    { kind: 'server', file: file(site, 'mcp.json'), at: 'mcpServers', entry: { ...site.mcp } },
  ],
  next: (site) => (site.project ? ["Enable the unturn MCP server in Cursor's settings."] : []),
};
