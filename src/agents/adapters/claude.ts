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
import { folder, list, object, required, text, type Payload } from '../payload';
import { toolCall, type Toolset } from '../tools';
import { claudeChats, claudeFolder } from './claude-chats';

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
  edits: ['Write', 'Edit', 'MultiEdit', 'NotebookEdit'],
  passive: [
    'Read',
    'Glob',
    'Grep',
    'LS',
    'LSP',
    'WebFetch',
    'WebSearch',
    'ToolSearch',
    'Skill',
    'AskUserQuestion',
    'Agent',
    'Task',
    'Workflow',
    'SendMessage',
    'TodoWrite',
    'TaskCreate',
    'TaskGet',
    'TaskList',
    'TaskUpdate',
    'TaskOutput',
    'TaskStop',
    'BashOutput',
    'KillShell',
    'EnterPlanMode',
    'ExitPlanMode',
    'CronCreate',
    'CronDelete',
    'CronList',
    'ScheduleWakeup',
    'ListMcpResourcesTool',
    'ReadMcpResourceTool',
    'PushNotification',
    'ReadNotifications',
    'ListAgents',
    'ReportFindings',
  ],
};

const REJECTED = { type: 'user', toolDenialKind: 'user-rejected' };
const saying = (text: string): Record<string, string> => ({ type: 'user', 'message.content.0.text': text });

/** After No or Esc no hook fires, and only the transcript tells. Its format is private: where it differs, the end is unknown. */
function transcriptAt(file: string | undefined): AgentEvent['transcript'] {
  if (!file) return undefined;
  return {
    file,
    timeField: 'timestamp',
    signs: [
      { where: { ...REJECTED, feedbackTyped: true }, call: 'refused' },
      { where: { ...REJECTED, toolDenialBeforeRun: true }, call: 'refused', endsTurn: true },
      { where: { ...REJECTED, toolCallEnded: 'stopped_during_run' }, call: 'interrupted', endsTurn: true },
      { where: saying('[Request interrupted by user]'), endsTurn: true },
      { where: saying('[Request interrupted by user for tool use]'), endsTurn: true },
    ],
  };
}

function translate({ event, payload, env }: HookCall): AgentEvent[] {
  const cwd = folder('cwd', payload.cwd);
  const base = {
    agent: 'claude',
    conversation: required('session_id', payload.session_id),
    cwd: projectFolder(cwd, env),
    promptId: text(payload.prompt_id),
    subagent: text(payload.agent_id),
    reportsStarts: true,
    transcript: transcriptAt(text(payload.transcript_path)),
  };
  switch (event) {
    case 'SessionStart':
      return [{ ...base, type: 'session-start' }];
    case 'UserPromptSubmit': {
      const prompt = text(payload.prompt) ?? '';
      const synthetic = prompt.startsWith('<task-notification>');
      return base.subagent ? [] : [{ ...base, type: 'prompt', prompt, synthetic, takesNote: true, takesNotice: true }];
    }
    case 'PreToolUse':
    case 'PostToolUse':
    case 'PostToolUseFailure': {
      const tool = required('tool_name', payload.tool_name);
      const call = toolCall(TOOLS, { id: text(payload.tool_use_id), tool, input: payload.tool_input, cwd });
      // A command also goes to the background when it runs long, or when the person sends it there.
      if (tool === 'Monitor' || text(object(payload.tool_response).backgroundTaskId)) call.background = true;
      if (typeof payload.duration_ms === 'number') call.ranForMs = payload.duration_ms;
      return [{ ...base, type: event === 'PreToolUse' ? 'tool-start' : 'tool-end', call }];
    }
    case 'Stop':
    case 'StopFailure':
      if (base.subagent) return [];
      return [
        {
          ...base,
          type: 'stop',
          background: stillRunning(payload),
          resumed: payload.stop_hook_active === true,
          answer: text(payload.last_assistant_message),
        },
      ];
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

/** `cwd` follows the model's `cd`. The project's folder does not, even into one of Claude Code's own worktrees. */
function projectFolder(cwd: string, env: NodeJS.ProcessEnv): string {
  const worktree = /^.*[\\/]\.claude[\\/]worktrees[\\/][^\\/]+/.exec(cwd)?.[0];
  const project = folder('cwd', worktree, env.CLAUDE_PROJECT_DIR, cwd);
  return project === env.HOME || project === env.USERPROFILE ? cwd : project;
}

function stillRunning(payload: Payload): 'shell' | 'subagent' | undefined {
  const running = list(payload.background_tasks)
    .map(object)
    .filter((task) => task.status === 'running' || task.status === 'pending');
  if (running.length === 0) return undefined;
  return running.some((task) => task.type === 'shell' || task.type === 'monitor') ? 'shell' : 'subagent';
}

function settingsFile(site: Site): string {
  return path.join(site.project ? path.join(site.project, '.claude') : claudeFolder(site), 'settings.json');
}

/** Strongest first. */
function settingsInForce(site: Site): string[] {
  const inProject = site.project ? [path.join(site.project, '.claude', 'settings.local.json'), settingsFile(site)] : [];
  return [...inProject, path.join(claudeFolder(site), 'settings.json')];
}

export const claude: Adapter = {
  id: 'claude',
  name: 'Claude Code',
  translate,
  reply: contextReply,
  chats: claudeChats,

  programs: ['claude'],
  traces: (site) => [claudeFolder(site)],
  shellVariable: 'CLAUDECODE',
  mcpClient: /^claude-code/i,

  // Cursor runs these hooks too.
  host: { appendsPayload: true },
  configEntries: (site) => [
    {
      kind: 'hooks',
      file: settingsFile(site),
      at: 'hooks',
      // On Windows it runs hooks in Git Bash, or else PowerShell. Quitting waits for SessionEnd.
      entries: forEvents(EVENTS, (event) => ({
        hooks: [
          { type: 'command', command: site.hook(event, 'any'), timeout: event === 'SessionEnd' ? 5 : HOOK_TIMEOUT_SECONDS },
        ],
      })),
    },
    {
      kind: 'server',
      file: site.project
        ? path.join(site.project, '.mcp.json')
        : path.join(site.env.CLAUDE_CONFIG_DIR || site.home, '.claude.json'),
      at: 'mcpServers',
      entry: { type: 'stdio', ...site.mcp },
    },
  ],
  next: (site) => (site.project ? ['Approve the unturn MCP server when Claude Code asks.'] : []),
  obstacles: (site, read) => allHooksDisabled(settingsInForce(site), read),
};
