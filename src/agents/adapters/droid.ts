import fs from 'node:fs';
import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import {
  contextReply,
  forEvents,
  HOOK_TIMEOUT_SECONDS,
  type Adapter,
  type ConfigEntry,
  type HookCall,
  type Site,
} from '../adapter';
import { logHead, logTail } from '../log-ends';
import { folder, list, object, required, text, type Payload } from '../payload';
import { toolCall, type Toolset } from '../tools';

const EVENTS = ['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop', 'SessionEnd'];
/** Set by `droid exec`, which has no prompt event. */
const EXEC_VARIABLE = 'FACTORY_EXEC_TARGET_AUTONOMY';

const TOOLS: Toolset = {
  edits: ['Create', 'Edit', 'MultiEdit', 'ApplyPatch'],
  passive: [
    'Read',
    'LS',
    'Grep',
    'Glob',
    'WebSearch',
    'FetchUrl',
    'ToolSearch',
    'Skill',
    'AskUser',
    'TodoWrite',
    'Task',
    'TaskOutput',
    'TaskStop',
    'UpgradeSessionModel',
  ],
};

/** The last words of the person or of the model in a transcript, which also holds reminders and the results of hooks and calls. */
function lastSaid(transcript: string | undefined, role: 'user' | 'assistant'): { id?: string; words: string } | undefined {
  const wordsOf = ({ message }: Payload): string =>
    list(object(message).content)
      .flatMap((part) => text(object(part).text) ?? [])
      .filter((words) => !/^\s*<system-(reminder|notification)>/.test(words))
      .join('\n');
  const entry = logTail(transcript).findLast((found) => {
    const message = object(found.message);
    return message.role === role && message.visibility === undefined && !text(found.id)?.startsWith('context-') && wordsOf(found);
  });
  return entry && { id: text(entry.id), words: wordsOf(entry) };
}

function translate({ event, payload, env }: HookCall): AgentEvent[] {
  const [session, transcript] = [required('session_id', payload.session_id), text(payload.transcript_path)];
  // A subagent has a session of its own, and only its transcript says whose it is.
  const parent = text(payload.calling_session_id, logHead(transcript)?.callingSessionId);
  const cwd = folder('cwd', payload.cwd);
  const base = { agent: 'droid', conversation: parent ?? session, subagent: parent && session, cwd, reportsStarts: true };
  const inExec = !parent && !!env[EXEC_VARIABLE];
  const loggedPrompt = (): AgentEvent[] => {
    const said = inExec ? lastSaid(transcript, 'user') : undefined;
    return said ? [{ ...base, type: 'prompt', prompt: said.words, promptId: said.id, takesNote: false }] : [];
  };

  if (event === 'PreToolUse' || event === 'PostToolUse') {
    const call = toolCall(TOOLS, { tool: required('tool_name', payload.tool_name), input: payload.tool_input, cwd });
    if (object(payload.tool_input).fireAndForget === true) call.background = true;
    return event === 'PreToolUse'
      ? [...loggedPrompt(), { ...base, type: 'tool-start', call }]
      : [{ ...base, type: 'tool-end', call }];
  }
  if (parent) return [];
  switch (event) {
    case 'SessionStart':
      return inExec
        ? [
            { ...base, type: 'session-start' },
            { ...base, type: 'note' },
          ]
        : [{ ...base, type: 'session-start' }];
    case 'UserPromptSubmit':
      return [
        { ...base, type: 'prompt', prompt: text(payload.prompt) ?? '', promptId: text(payload.message_id), takesNote: true },
      ];
    case 'Stop': {
      const resumed = payload.stop_hook_active === true;
      return [
        ...(resumed ? [] : loggedPrompt()),
        { ...base, type: 'stop', resumed, answer: lastSaid(transcript, 'assistant')?.words },
      ];
    }
    case 'SessionEnd':
      return [{ ...base, type: 'session-end' }];
    default:
      return [];
  }
}

const userFolder = (site: Site): string => path.join(site.env.FACTORY_HOME_OVERRIDE || site.home, '.factory');
const settingsFolder = (site: Site): string => (site.project ? path.join(site.project, '.factory') : userFolder(site));

/** An event's list in this file replaces that event's list in `settings.json`. */
function hooksFile(settings: string): string | undefined {
  return [path.join(settings, 'hooks.json'), path.join(settings, 'hooks', 'hooks.json')].find((file) => fs.existsSync(file));
}

function configEntries(site: Site): ConfigEntry[] {
  const [settings, overriding] = [settingsFolder(site), hooksFile(settingsFolder(site))];
  const entries = forEvents(EVENTS, (event) => ({
    hooks: [
      {
        type: 'command',
        command: site.hook(event, site.windows || site.project ? 'quoted-cmd' : 'sh'),
        timeout: HOOK_TIMEOUT_SECONDS,
      },
    ],
  }));
  return [
    { kind: 'hooks', file: path.join(settings, 'settings.json'), at: 'hooks', entries },
    ...(overriding ? [{ kind: 'hooks' as const, file: overriding, entries, onlyListed: true as const }] : []),
    { kind: 'server', file: path.join(settings, 'mcp.json'), at: 'mcpServers', entry: { type: 'stdio', ...site.mcp } },
  ];
}

export const droid: Adapter = {
  id: 'droid',
  name: 'Droid',
  translate,
  reply: contextReply,

  programs: ['droid'],
  traces: (site) => [userFolder(site)],
  shellVariable: EXEC_VARIABLE,
  mcpClient: /^factory-cli/i,

  host: { usesCmd: true, keepsQuotes: true },
  configEntries,
  next: (site) => [`Restart Droid${site.project ? ', and trust this folder when it asks' : ' if it is running'}.`],
  obstacles: (site, read) => {
    const switches = [settingsFolder(site), userFolder(site)].flatMap((settings) => {
      const [overriding, general] = [hooksFile(settings), path.join(settings, 'settings.json')];
      return [
        { file: overriding, off: overriding && read(overriding).hooksDisabled },
        { file: general, off: object(read(general).hooks).hooksDisabled },
      ];
    });
    const deciding = switches.find(({ off }) => off !== undefined);
    return deciding?.off === true ? [`Its hooks are switched off. Remove "hooksDisabled" from ${deciding.file}.`] : [];
  },
};
