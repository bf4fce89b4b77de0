import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { HOOK_TIMEOUT_SECONDS, type Adapter, type HookCall, type Site } from '../adapter';
import { folder, list, object, required, text } from '../payload';
import { toolCall, type Toolset } from '../tools';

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

/** OpenCode has no command hooks. This plugin forwards its callbacks to the launcher, one at a time, and never throws. */
function pluginSource(site: Site): string {
  const home = site.project ? "process.env.UNTURN_HOME || join(homedir(), '.unturn')" : JSON.stringify(site.unturnHome);
  return `// Written by \`unturn install opencode\`, and replaced by it. Records each turn through unturn-hook.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const windows = process.platform === 'win32';
const bin = join(${home}, 'bin');
const launcher = windows ? '.\\\\unturn-hook.cmd' : './unturn-hook';

const run = (hook, payload) => new Promise((resolve) => {
  if (!existsSync(join(bin, launcher))) return resolve({});
  const args = [...(windows ? ['/d', '/c'] : []), launcher, 'opencode', hook];
  const options = { cwd: bin, timeout: ${HOOK_TIMEOUT_SECONDS * 1000}, windowsHide: true };
  const child = execFile(windows ? 'cmd.exe' : '/bin/sh', args, options, (_error, reply) => resolve(reply));
  child.stdin.on('error', () => {}).end(JSON.stringify(payload));
}).then(JSON.parse).catch(() => ({}));

export const Unturn = async ({ directory }) => {
  const parents = new Map();
  const rootOf = (session) => (parents.has(session) ? rootOf(parents.get(session)) : session);
  const busy = new Set();
  let queue = Promise.resolve();
  const send = (hook, session, fields) =>
    (queue = queue.then(() => run(hook, { directory, session, root: rootOf(session), ...fields })));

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
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.created' && properties.info.parentID) parents.set(properties.info.id, properties.info.parentID);
      else if (type === 'session.created') await send(type, properties.info.id);
      else if (type === 'session.idle' && busy.delete(properties.sessionID)) await send(type, properties.sessionID);
    },
    // Nothing waits for \`event\`, so its work is finished here.
    dispose: async () => {
      for (const session of busy) send('dispose', session);
      await queue;
    },
  };
};
`;
}

function translate({ event, payload }: HookCall): AgentEvent[] {
  const session = required('session', payload.session);
  const conversation = text(payload.root) ?? session;
  const subagent = session === conversation ? undefined : session;
  const base = { agent: 'opencode', conversation, cwd: folder('directory', payload.directory), subagent, reportsStarts: true };

  if (event === 'tool.execute.before' || event === 'tool.execute.after') {
    const tool = required('tool', payload.tool);
    const call = toolCall(TOOLS, { id: text(payload.callID), tool, input: payload.args, cwd: base.cwd });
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
      return [{ ...base, type: 'stop' }];
    case 'dispose':
      return [{ ...base, type: 'session-end' }];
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

function userFolder(site: Site): string {
  return path.join(site.env.XDG_CONFIG_HOME || path.join(site.home, '.config'), 'opencode');
}

function configFile(site: Site): string {
  const plain = path.join(site.project ?? userFolder(site), 'opencode.json');
  return !fs.existsSync(plain) && fs.existsSync(`${plain}c`) ? `${plain}c` : plain;
}

export const opencode: Adapter = {
  id: 'opencode',
  name: 'OpenCode',
  translate,
  reply: (_call, note) => (note ? { note } : undefined),

  programs: ['opencode'],
  traces: (site) => [userFolder(site)],
  shellVariable: 'OPENCODE',
  mcpClient: /^opencode/i,

  fittings: (site) => [
    {
      kind: 'plugin',
      file: path.join(site.project ? path.join(site.project, '.opencode') : userFolder(site), 'plugins', 'unturn.js'),
      text: pluginSource(site),
    },
    {
      kind: 'server',
      file: configFile(site),
      at: 'mcp',
      entry: { type: 'local', command: [site.mcp.command, ...site.mcp.args] },
    },
  ],
  next: () => ['Restart OpenCode if it is running.'],
};
