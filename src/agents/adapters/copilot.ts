import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import {
  allHooksDisabled,
  contextReply,
  forEvents,
  HOOK_TIMEOUT_SECONDS,
  type Adapter,
  type HookCall,
  type Site,
} from '../adapter';
import { logTail } from '../log-ends';
import { folder, object, required, text, type Payload } from '../payload';
import { ticketsFor, trackCall } from '../tickets';
import { toolCall, type Toolset } from '../tools';
import { copilotChats, copilotFolder } from './copilot-chats';

// One file serves Copilot CLI and VS Code's own agent. Three dialects come back: the CLI's camelCase, its imitation
// of Claude Code when it runs a project's Claude settings, and VS Code's, which resembles that imitation.
const EVENTS = [
  'sessionStart',
  'userPromptSubmitted',
  'userPromptTransformed',
  'preToolUse',
  'postToolUse',
  'postToolUseFailure',
  'agentStop',
  'sessionEnd',
];

/** VS Code sends a subagent's prompt as if the person had typed it. It is known by the call that launched it. */
const SUBAGENT_TOOL = 'runSubagent';
const WAKE_UP = /^(<system_notification>|\[Terminal \S+ notification:)/;

/** The CLI's tools under the names of its imitation, so that both copies of a call become the same event. */
const CLAUDE_NAMES = new Map([
  ['bash', 'Bash'],
  ['powershell', 'Bash'],
  ['create', 'Write'],
  ['edit', 'Edit'],
  ['str_replace_editor', 'Edit'],
  ['apply_patch', 'Edit'],
  ['view', 'Read'],
  ['grep', 'Grep'],
  ['rg', 'Grep'],
  ['glob', 'Glob'],
  ['task', 'Agent'],
  ['web_fetch', 'WebFetch'],
  ['web_search', 'WebSearch'],
  ['ask_user', 'AskUserQuestion'],
  ['update_todo', 'TodoWrite'],
]);

const TOOLS: Toolset = {
  edits: [
    'Write',
    'Edit',
    'create_file',
    'create_directory',
    'replace_string_in_file',
    'multi_replace_string_in_file',
    'insert_edit_into_file',
    'edit_notebook_file',
  ],
  passive: [
    'Read',
    'Grep',
    'Glob',
    'Agent',
    'Task',
    'WebFetch',
    'WebSearch',
    'AskUserQuestion',
    'TodoWrite',
    'report_intent',
    'skill',
    'sql',
    'session_store_sql',
    'read_agent',
    'write_agent',
    'list_agents',
    'list_bash',
    'task_complete',
    'fetch_copilot_cli_documentation',
    'read_file',
    'list_dir',
    'file_search',
    'grep_search',
    'semantic_search',
    'search_workspace_symbols',
    'list_code_usages',
    'get_errors',
    'get_changed_files',
    'get_terminal_output',
    'fetch_webpage',
    'github_repo',
    'manage_todo_list',
    'runSubagent',
    'search_subagent',
    'execution_subagent',
    'view_image',
    'tool_search',
    'vscode_askQuestions',
    'memory',
    'get_vscode_api',
    'test_failure',
    'test_search',
    'read_project_structure',
    'get_project_setup_info',
    'get_search_view_results',
    'copilot_getNotebookSummary',
    'read_notebook_cell_output',
    'terminal_selection',
    'terminal_last_command',
    'get_task_output',
    'switch_agent',
    'resolve_memory_file_uri',
  ],
};

/** Claude Code stamps no time on its payloads, and keeps its transcripts in `projects/<project>/`. */
function recognises(payload: Payload): boolean {
  return 'timestamp' in payload && !/[\\/]projects[\\/][^\\/]+[\\/][^\\/]+\.jsonl$/.test(text(payload.transcript_path) ?? '');
}

function translate({ event, payload, env, cwd: startedIn }: HookCall): AgentEvent[] {
  const parent = text(payload.parentAgentId, payload.parent_agent_id);
  const session = required('sessionId', payload.sessionId, payload.session_id);
  // VS Code may leave out `cwd`; it starts hooks in the workspace.
  const cwd = folder('cwd', text(payload.cwd) ?? startedIn ?? process.cwd());
  const base = { agent: 'copilot', conversation: parent ?? session, cwd, subagent: parent && session, reportsStarts: true };

  if (/^(pre|post)ToolUse(Failure)?$/i.test(event)) {
    const name = required('toolName', payload.toolName, payload.tool_name);
    const input = payload.toolArgs ?? payload.tool_input;
    const call = toolCall(TOOLS, { id: text(payload.tool_use_id), tool: CLAUDE_NAMES.get(name) ?? name, input, cwd });
    const starts = /^pre/i.test(event);
    if (name === SUBAGENT_TOOL) {
      trackCall(name, text(object(input).prompt) ?? '', { agent: 'copilot', conversation: session }, starts, env);
    }
    // VS Code, whose events have no CLI behind them, names only the first folder of a multi-root window.
    const inWindow = ('hook_event_name' in payload && !env.COPILOT_CLI) || undefined;
    return [{ ...base, type: starts ? 'tool-start' : 'tool-end', call, inWindow }];
  }
  if (parent) return [];
  switch (event) {
    case 'sessionStart':
    case 'SessionStart':
      return [{ ...base, type: 'session-start' }];
    case 'userPromptSubmitted':
    case 'UserPromptSubmit': {
      const prompt = text(payload.prompt) ?? '';
      if (ticketsFor(SUBAGENT_TOOL, prompt, env).some((ticket) => ticket.conversation === session)) return [];
      // The CLI discards what this hook prints, and takes its note in the next event.
      const takesNote = event === 'UserPromptSubmit' && !env.COPILOT_CLI;
      return [{ ...base, type: 'prompt', prompt, synthetic: WAKE_UP.test(prompt), takesNote }];
    }
    case 'userPromptTransformed':
      return text(payload.transformedPrompt) ? [{ ...base, type: 'note' }] : [];
    case 'agentStop':
    case 'Stop':
      return [{ ...base, type: 'stop', resumed: payload.stop_hook_active === true, answer: answerOf(payload) }];
    case 'sessionEnd':
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

/** The CLI writes its log a moment late. */
const LOG_LAG_MS = 500;

/** Only its log has the answer: the last words since the prompt that are not a subagent's. */
function answerOf({ transcriptPath, transcript_path: inOtherDialect, timestamp: stoppedAt }: Payload): string | undefined {
  const read = (): Payload[] => logTail(text(transcriptPath, inOtherDialect)).filter(({ agentId }) => !agentId);
  const until = Date.now() + LOG_LAG_MS;
  let entries = read();
  // It logs the start of this very hook, so a log that ends earlier has not caught up.
  while (typeof stoppedAt === 'number' && Date.parse(String(entries.at(-1)?.timestamp)) < stoppedAt) {
    if (Date.now() > until) return undefined;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    entries = read();
  }
  const last = entries.findLast(
    ({ type, data }) => type === 'user.message' || (type === 'assistant.message' && text(object(data).content)),
  );
  return last?.type === 'assistant.message' ? text(object(last.data).content) : undefined;
}

function reply(call: HookCall, note?: string): object | undefined {
  if (call.event !== 'userPromptTransformed') return contextReply(call, note);
  return note ? { modifiedTransformedPrompt: `${text(call.payload.transformedPrompt)}\n\n${note}` } : undefined;
}

function hooksFile(site: Site): string {
  return path.join(site.project ? path.join(site.project, '.github') : copilotFolder(site), 'hooks', 'unturn.json');
}

function obstacles(site: Site, read: (file: string) => Payload): string[] {
  const folder = site.project && path.join(site.project, '.github', 'copilot');
  const inProject = folder ? ['settings.local.json', 'settings.json'].map((name) => path.join(folder, name)) : [];
  return [...allHooksDisabled([hooksFile(site)], read), ...allHooksDisabled(inProject, read)];
}

export const copilot: Adapter = {
  id: 'copilot',
  name: 'Copilot',
  recognises,
  translate,
  reply,
  chats: copilotChats,

  programs: ['copilot'],
  traces: (site) => [copilotFolder(site)],
  shellVariable: 'COPILOT_CLI',
  mcpClient: /copilot|^Visual Studio Code/i,

  configEntries: (site) => [
    {
      kind: 'hooks',
      file: hooksFile(site),
      at: 'hooks',
      needs: { version: 1 },
      entries: forEvents(EVENTS, (event) => ({
        type: 'command',
        bash: site.hook(event, 'sh'),
        ...((site.windows || site.project) && { powershell: site.hook(event, 'powershell') }),
        timeoutSec: HOOK_TIMEOUT_SECONDS,
      })),
    },
    {
      kind: 'server',
      file: site.project ? path.join(site.project, '.github', 'mcp.json') : path.join(copilotFolder(site), 'mcp-config.json'),
      at: 'mcpServers',
      entry: { type: 'local', ...site.mcp, tools: ['*'] },
    },
  ],
  next: (site) => [`Restart Copilot CLI${site.project ? ', and trust this folder when it asks' : ' if it is running'}.`],
  obstacles,
};
