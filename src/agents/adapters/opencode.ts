import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import type { Adapter, HookCall, Site } from '../adapter';
import { folder, list, object, required, text } from '../payload';
import { pluginReply } from '../plugin-source';
import { toolCall, type Toolset } from '../tools';
import { opencodeChats } from './opencode-chats';
import { pluginSource } from './opencode-plugin';

const TOOLS: Toolset = {
  edits: ['write', 'edit', 'multiedit', 'patch', 'apply_patch'],
  passive: [
    'read',
    'glob',
    'grep',
    'list',
    'lsp',
    'webfetch',
    'websearch',
    'codesearch',
    'task',
    'subagent',
    'execute',
    'skill',
    'question',
    'todowrite',
    'todoread',
    'plan_enter',
    'plan_exit',
    'batch',
    'invalid',
  ],
};

function translate(agent: string, tools: Toolset, { event, payload }: HookCall): AgentEvent[] {
  const session = required('session', payload.session);
  const conversation = text(payload.root) ?? session;
  const subagent = session === conversation ? undefined : session;
  const base = { agent, conversation, cwd: folder('directory', payload.directory), subagent, reportsStarts: true };

  if (event === 'tool.execute.before' || event === 'tool.execute.after') {
    const tool = required('tool', payload.tool);
    const call = toolCall(tools, { id: text(payload.callID), tool, input: payload.args, cwd: base.cwd });
    return [{ ...base, type: event === 'tool.execute.before' ? 'tool-start' : 'tool-end', call }];
  }
  if (subagent) return [];
  switch (event) {
    case 'session.created':
      return [{ ...base, type: 'session-start' }];
    case 'chat.message': {
      const parts = list(payload.parts).map(object);
      const typed = parts.filter((part) => part.synthetic !== true).map((part) => text(part.text) ?? '');
      const synthetic = parts.length > 0 && typed.length === 0;
      const prompt = unquoted(typed.join('\n'));
      return [{ ...base, type: 'prompt', promptId: text(payload.messageID), prompt, synthetic, takesNote: true }];
    }
    case 'session.idle':
      return [
        {
          ...base,
          type: 'stop',
          answer: text(payload.answer),
          background: (['shell', 'subagent'] as const).find((kind) => list(payload.running).includes(kind)),
        },
      ];
    case 'dispose':
      return [{ ...base, type: 'session-end', answer: text(payload.answer) }];
    default:
      return [];
  }
}

/** `opencode run` puts quotes around an argument with spaces. */
function unquoted(prompt: string): string {
  const inner = prompt.slice(1, -1);
  const quoted = prompt.length > 1 && prompt.startsWith('"') && prompt.endsWith('"') && !/(?<!\\)"/.test(inner);
  return quoted ? inner.replaceAll('\\"', '"') : prompt;
}

/** What OpenCode shares with its forks, which name their folders and files after their own `id`. */
export function builtOnOpenCode(
  id: string,
  morePassive: string[] = [],
): Pick<Adapter, 'id' | 'translate' | 'reply' | 'traces' | 'configEntries'> {
  const tools = { ...TOOLS, passive: [...TOOLS.passive, ...morePassive] };
  const userFolder = (site: Site): string => path.join(site.env.XDG_CONFIG_HOME || path.join(site.home, '.config'), id);
  const configFile = (site: Site): string => {
    const plain = path.join(site.project ?? userFolder(site), `${id}.json`);
    return !fs.existsSync(plain) && fs.existsSync(`${plain}c`) ? `${plain}c` : plain;
  };
  return {
    id,
    translate: (call) => translate(id, tools, call),
    reply: pluginReply,
    traces: (site) => [userFolder(site)],
    configEntries: (site) => [
      {
        kind: 'plugin',
        file: path.join(site.project ? path.join(site.project, `.${id}`) : userFolder(site), 'plugins', 'unturn.js'),
        text: pluginSource(id, site),
      },
      {
        kind: 'server',
        file: configFile(site),
        at: 'mcp',
        entry: { type: 'local', command: [site.mcp.command, ...site.mcp.args] },
      },
    ],
  };
}

export const opencode: Adapter = {
  ...builtOnOpenCode('opencode'),
  name: 'OpenCode',
  chats: opencodeChats(),
  programs: ['opencode', 'opencode2'],
  shellVariable: 'OPENCODE',
  mcpClient: /^opencode/i,
  next: () => ['Restart OpenCode if it is running; from version 2, with `opencode service restart`.'],
};
