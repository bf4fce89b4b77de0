import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { allHooksDisabled, contextReply, forEvents, nativeShell, type Adapter, type HookCall, type Site } from '../adapter';
import { folder, list, object, required, text } from '../payload';
import { toolCall, type Toolset } from '../tools';

const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'StopFailure',
  'SessionEnd',
];

const TOOLS: Toolset = {
  edits: ['write_file', 'edit', 'notebook_edit'],
  passive: [
    'read_file',
    'list_directory',
    'glob',
    'grep_search',
    'lsp',
    'zoom_image',
    'display_image',
    'web_fetch',
    'web_search',
    'read_mcp_resource',
    'tool_search',
    'skill',
    'ask_user_question',
    'agent',
    'list_agents',
    'send_message',
    'todo_write',
    'task_create',
    'task_update',
    'task_list',
    'task_stop',
    'enter_plan_mode',
    'exit_plan_mode',
    'get_goal',
    'update_goal',
    'propose_goal',
    'cron_create',
    'cron_list',
    'cron_delete',
    'loop_wakeup',
    'structured_output',
    'report_findings',
  ],
};

function translate({ event, payload }: HookCall): AgentEvent[] {
  const base = {
    agent: 'qwen',
    conversation: required('session_id', payload.session_id),
    cwd: folder('cwd', payload.cwd),
    promptId: text(payload.prompt_id),
    subagent: text(payload.agent_id),
    reportsStarts: true,
  };
  if (['PreToolUse', 'PostToolUse', 'PostToolUseFailure'].includes(event)) {
    const tool = required('tool_name', payload.tool_name);
    const call = toolCall(TOOLS, { id: text(payload.tool_use_id), tool, input: payload.tool_input, cwd: base.cwd });
    if (tool === 'monitor') call.background = true;
    if (typeof payload.duration_ms === 'number') call.ranForMs = payload.duration_ms;
    return [{ ...base, type: event === 'PreToolUse' ? 'tool-start' : 'tool-end', call }];
  }
  if (base.subagent) return [];
  switch (event) {
    case 'SessionStart':
      return [{ ...base, type: 'session-start' }];
    case 'UserPromptSubmit': {
      // It fires again before each later request of the turn, mostly without words. Those lack `submitted_prompt`, but so
      // does a prompt that was typed in Vim mode or taken from the history.
      const submitted = text(payload.submitted_prompt);
      const prompt = submitted ?? text(payload.prompt);
      return prompt ? [{ ...base, type: 'prompt', prompt, mayRepeat: !submitted, takesNote: true, takesNotice: true }] : [];
    }
    case 'Stop':
    case 'StopFailure': {
      const background = list(payload.background_tasks).some((task) => object(task).status === 'running')
        ? 'subagent'
        : undefined;
      const answer = text(payload.last_assistant_message);
      return [{ ...base, type: 'stop', background, resumed: payload.stop_hook_active === true, answer }];
    }
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

const userFolder = (site: Site): string => site.env.QWEN_HOME || path.join(site.home, '.qwen');
const settingsFile = (site: Site): string =>
  path.join(site.project ? path.join(site.project, '.qwen') : userFolder(site), 'settings.json');

/** On Windows a hook runs in cmd unless it names its shell, and a file that teammates share cannot name one for all systems. */
const CMD_OBSTACLE = "On Windows it runs a project's hooks in cmd, where they record nothing. Run `unturn install qwen`.";

export const qwen: Adapter = {
  id: 'qwen',
  name: 'Qwen Code',
  translate,
  reply: contextReply,

  programs: ['qwen'],
  traces: (site) => [userFolder(site)],
  shellVariable: 'QWEN_CODE',
  mcpClient: /^qwen/i,

  configEntries: (site) => [
    {
      kind: 'hooks',
      file: settingsFile(site),
      at: 'hooks',
      // No timeout: the default is a minute, and older versions read the number as milliseconds.
      entries: forEvents(EVENTS, (event) => {
        const shell = nativeShell(site);
        return {
          hooks: [
            { type: 'command', name: 'unturn', command: site.hook(event, shell), ...(shell === 'powershell' && { shell }) },
          ],
        };
      }),
    },
    { kind: 'server', file: settingsFile(site), at: 'mcpServers', entry: { ...site.mcp } },
  ],
  next: (site) => [`Restart Qwen Code${site.project ? ', and trust this folder if it asks' : ' if it is running'}.`],
  obstacles: (site, read) => {
    const own = path.join(userFolder(site), 'settings.json');
    const unheard = site.windows && site.project && !JSON.stringify(read(own)).includes('unturn-hook');
    return [...allHooksDisabled([settingsFile(site), own], read), ...(unheard ? [CMD_OBSTACLE] : [])];
  },
};
