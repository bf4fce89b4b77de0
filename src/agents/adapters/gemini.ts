import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { contextReply, forEvents, HOOK_TIMEOUT_SECONDS, nativeShell, type Adapter, type HookCall, type Site } from '../adapter';
import { folder, object, required, text } from '../payload';
import { toolCall, type Toolset } from '../tools';
import { geminiChats } from './gemini-chats';

const EVENTS = ['SessionStart', 'BeforeAgent', 'BeforeTool', 'AfterTool', 'AfterAgent', 'SessionEnd'];
const TIMEOUT_MS = HOOK_TIMEOUT_SECONDS * 1000;

const TOOLS: Toolset = {
  edits: ['write_file', 'replace'],
  passive: [
    'read_file',
    'read_many_files',
    'list_directory',
    'glob',
    'grep_search',
    'search_file_content',
    'web_fetch',
    'google_web_search',
    'get_internal_docs',
    'list_mcp_resources',
    'read_mcp_resource',
    'activate_skill',
    'ask_user',
    'invoke_agent',
    'complete_task',
    'write_todos',
    'update_topic',
    'enter_plan_mode',
    'exit_plan_mode',
    'list_background_processes',
    'read_background_output',
  ],
};

function translate({ event, payload }: HookCall): AgentEvent[] {
  const cwd = folder('cwd', payload.cwd);
  const base = { agent: 'gemini', conversation: required('session_id', payload.session_id), cwd, reportsStarts: true };
  switch (event) {
    case 'SessionStart':
      return [{ ...base, type: 'session-start' }];
    case 'BeforeAgent': {
      // What other hooks said at the session's start stands before the person's words.
      const prompt = (text(payload.prompt) ?? '').replace(/^<hook_context>.*?<\/hook_context>\s*/s, '');
      return [{ ...base, type: 'prompt', prompt, takesNote: true, takesNotice: true }];
    }
    case 'BeforeTool':
    case 'AfterTool': {
      const call = toolCall(TOOLS, { tool: required('tool_name', payload.tool_name), input: payload.tool_input, cwd });
      return [{ ...base, type: event === 'BeforeTool' ? 'tool-start' : 'tool-end', call }];
    }
    case 'AfterAgent': {
      const answer = payload.prompt_response === '[no response text]' ? undefined : text(payload.prompt_response);
      return [{ ...base, type: 'stop', resumed: payload.stop_hook_active === true, answer }];
    }
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

function settingsFile(site: Site): string {
  return path.join(site.project ?? (site.env.GEMINI_CLI_HOME || site.home), '.gemini', 'settings.json');
}

export const gemini: Adapter = {
  id: 'gemini',
  name: 'Gemini CLI',
  translate,
  reply: contextReply,
  chats: geminiChats,

  programs: ['gemini'],
  // Not the folder, which Antigravity uses too.
  traces: (site) => [settingsFile(site)],
  shellVariable: 'GEMINI_CLI',
  mcpClient: /^gemini-cli/i,

  configEntries: (site) => [
    {
      kind: 'hooks',
      file: settingsFile(site),
      at: 'hooks',
      entries: forEvents(EVENTS, (event) => ({
        hooks: [{ type: 'command', name: 'unturn', command: site.hook(event, nativeShell(site)), timeout: TIMEOUT_MS }],
      })),
    },
    { kind: 'server', file: settingsFile(site), at: 'mcpServers', entry: { ...site.mcp } },
  ],
  next: (site) => [`Restart Gemini CLI${site.project ? ', and trust this folder when it asks' : ' if it is running'}.`],
  obstacles: (site, read) => {
    const { enabled, disabled } = object(read(settingsFile(site)).hooksConfig);
    const off = enabled === false || (Array.isArray(disabled) && disabled.includes('unturn'));
    return off ? [`Its hooks are switched off under "hooksConfig" in ${settingsFile(site)}. Switch them on there.`] : [];
  },
};
