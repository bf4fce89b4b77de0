import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { contextReply, forEvents, HOOK_TIMEOUT_SECONDS, type Adapter, type HookCall, type Site } from '../adapter';
import { folder, list, object, required, text, type Payload } from '../payload';
import { toolCall, type Toolset } from '../tools';
import { codexChats } from './codex-chats';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'Interrupt', 'SessionEnd'];
const HURRIED_EVENTS = ['Interrupt', 'SessionEnd'];
const HURRIED_TIMEOUT_SECONDS = 3;
const TRUST = 'Start Codex, enter /hooks and trust the Unturn hooks. Codex skips them until you do.';

const TOOLS: Toolset = {
  edits: ['apply_patch'],
  passive: [
    'view_image',
    'web_search',
    'tool_search',
    'update_plan',
    'request_user_input',
    'read_file',
    'list_dir',
    'grep_files',
    'spawn_agent',
    'send_input',
    'send_message',
    'followup_task',
    'wait_agent',
    'resume_agent',
    'close_agent',
    'interrupt_agent',
    'list_agents',
    'list_mcp_resources',
    'list_mcp_resource_templates',
    'read_mcp_resource',
    'get_goal',
    'create_goal',
    'update_goal',
    'list_agent_models',
  ],
};

function translate({ event, payload }: HookCall): AgentEvent[] {
  const subagent = text(payload.agent_id);
  const base = {
    agent: 'codex',
    conversation: required('session_id', payload.session_id),
    cwd: folder('cwd', payload.cwd),
    // A subagent has turn ids of its own, which name no prompt of the person's.
    promptId: subagent ? undefined : text(payload.turn_id),
    subagent,
    reportsStarts: true,
  };
  if (event === 'PreToolUse' || event === 'PostToolUse') {
    // Some versions put the namespace of the tools for subagents straight before their names.
    const tool = required('tool_name', payload.tool_name).replace(/^collaboration[._]*/, '');
    const call = toolCall(TOOLS, { id: text(payload.tool_use_id), tool, input: payload.tool_input, cwd: base.cwd });
    if (payload.tool_target_is_remote === true) return [];
    return [{ ...base, type: event === 'PreToolUse' ? 'tool-start' : 'tool-end', call }];
  }
  if (subagent) return [];
  switch (event) {
    case 'SessionStart':
      return [{ ...base, type: 'session-start' }];
    case 'UserPromptSubmit':
      return [{ ...base, type: 'prompt', prompt: text(payload.prompt) ?? '', takesNote: true, takesNotice: true }];
    case 'Stop':
    case 'Interrupt':
      return [
        { ...base, type: 'stop', resumed: payload.stop_hook_active === true, answer: text(payload.last_assistant_message) },
      ];
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

function userFolder(site: Site): string {
  return site.env.CODEX_HOME || path.join(site.home, '.codex');
}

function file(site: Site, name: string): string {
  return path.join(site.project ? path.join(site.project, '.codex') : userFolder(site), name);
}

function obstacles(site: Site, read: (file: string) => Payload): string[] {
  const configFile = path.join(userFolder(site), 'config.toml');
  const config = read(configFile);
  if (object(config.features).hooks === false) return [`Its hooks are switched off. Remove "hooks = false" from ${configFile}.`];
  const hooksFile = file(site, 'hooks.json');
  const groups = list(object(read(hooksFile).hooks).UserPromptSubmit);
  const position = groups.findIndex((group) => JSON.stringify(group).includes('unturn-hook'));
  // Trust is kept under `<file>:<event>:<group>:<hook>`, and the file may be named through a link.
  const names = [hooksFile, path.join(fs.realpathSync(path.dirname(hooksFile)), 'hooks.json'), fs.realpathSync(hooksFile)];
  const states = names.map((name) => object(object(object(config.hooks).state)[`${name}:user_prompt_submit:${position}:0`]));
  return states.some((state) => text(state.trusted_hash) && state.enabled !== false) ? [] : [TRUST];
}

export const codex: Adapter = {
  id: 'codex',
  name: 'Codex',
  translate,
  reply: contextReply,
  chats: codexChats,

  programs: ['codex'],
  traces: (site) => [userFolder(site)],
  shellVariable: 'CODEX_THREAD_ID',
  mcpClient: /^codex/i,

  configEntries: (site) => [
    {
      kind: 'hooks',
      file: file(site, 'hooks.json'),
      at: 'hooks',
      entries: forEvents(EVENTS, (event) => ({
        hooks: [
          {
            type: 'command',
            command: site.hook(event, 'sh'),
            ...((site.windows || site.project) && { commandWindows: site.hook(event, 'powershell') }),
            timeout: HURRIED_EVENTS.includes(event) ? HURRIED_TIMEOUT_SECONDS : HOOK_TIMEOUT_SECONDS,
          },
        ],
      })),
    },
    // Codex hands a server only the variables that it names.
    { kind: 'server', file: file(site, 'config.toml'), at: 'mcp_servers', entry: { ...site.mcp, env_vars: ['UNTURN_HOME'] } },
  ],
  next: (site) => [...(site.project ? ['Trust this project when Codex asks.'] : []), TRUST],
  obstacles,
};
