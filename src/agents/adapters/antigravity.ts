import path from 'node:path';
import type { AgentEvent } from '../../engine/hook';
import { forEvents, HOOK_TIMEOUT_SECONDS, nativeShell, type Adapter, type HookCall, type Site } from '../adapter';
import { logTail } from '../log-ends';
import { list, nativePath, object, required, text, type Payload } from '../payload';
import { eachWorkspace, isProject, workspaceOf } from '../roots';
import { toolCall, type Toolset } from '../tools';

// `PreToolUse` is a permission gate where even `{}` denies the call, so we never hear when a call starts.
const EVENTS = ['PreInvocation', 'PostToolUse', 'Stop'];

const TOOLS: Toolset = {
  edits: ['write_to_file', 'replace_file_content', 'multi_replace_file_content'],
  passive: [
    'view_file',
    'view_file_outline',
    'view_code_item',
    'list_dir',
    'find_by_name',
    'grep_search',
    'search_web',
    'read_url_content',
    'command_status',
    'ask_question',
    'invoke_subagent',
    'send_message',
  ],
};

function translate({ event, payload, env, cwd: startedIn = process.cwd() }: HookCall): AgentEvent[] {
  // `PreInvocation` comes before every call of the model, and counts from 0 for each prompt.
  if (!EVENTS.includes(event) || (event === 'PreInvocation' && Number(payload.invocationNum) > 0)) return [];
  const conversation = required('conversationId', payload.conversationId);
  // It may name no workspace. A project's own hooks start in its `.agents` folder; else only a call tells where the work is.
  const named = list(payload.workspacePaths).filter((root) => text(root));
  const roots = named.length ? named : path.basename(startedIn) === '.agents' ? [path.dirname(startedIn)] : [];
  if (!roots.length && event !== 'PostToolUse') {
    // These go to the conversation's last workspace, if it has one: they end its turn there, and fetch its note.
    const base = { agent: 'antigravity', conversation, cwd: startedIn, reportsStarts: false };
    if (event === 'Stop') return [{ ...base, ...stopOf(payload) }];
    return promptOf(payload).synthetic ? [] : (['session-end', 'note'] as const).map((type) => ({ ...base, type }));
  }
  return eachWorkspace(roots.length ? roots : projectOfCall(payload, env), conversation, env).map((place): AgentEvent => {
    const base = { ...place, agent: 'antigravity', reportsStarts: false };
    if (event === 'PreInvocation') return { ...base, type: 'prompt', ...promptOf(payload), takesNote: true };
    if (event === 'Stop') return { ...base, ...stopOf(payload) };
    const { name, args } = object(payload.toolCall);
    const id = typeof payload.stepIdx === 'number' ? `step-${payload.stepIdx}` : undefined;
    const missedPrompt = roots.length ? undefined : promptOf(payload, true).prompt;
    return {
      ...base,
      type: 'tool-end',
      missedPrompt,
      call: toolCall(TOOLS, { id, tool: text(name) ?? 'tool', input: args, cwd: place.cwd }),
    };
  });
}

/** Only some builds send the prompt. The transcript has it too, and shows when background work woke the agent instead. */
function promptOf(payload: Payload, answered = false): { prompt: string; synthetic: boolean } {
  const steps = logTail(text(payload.transcriptPath));
  const sinceReply = answered ? steps : steps.slice(steps.findLastIndex((step) => step.type === 'PLANNER_RESPONSE') + 1);
  const typed = sinceReply.findLast((step) => step.type === 'USER_INPUT');
  const input = text(payload.lastUserInput, typed?.content) ?? '';
  return {
    prompt: (/<USER_REQUEST>(.*?)<\/USER_REQUEST>/s.exec(input)?.[1] ?? input).trim(),
    synthetic: !typed && sinceReply.some((step) => step.type === 'SYSTEM_MESSAGE'),
  };
}

function stopOf(payload: Payload): { type: 'stop'; background?: 'shell'; answer?: string } {
  const last = logTail(text(payload.transcriptPath)).findLast(({ type }) => type === 'USER_INPUT' || type === 'PLANNER_RESPONSE');
  const answer = last?.type === 'PLANNER_RESPONSE' ? text(last.content) : undefined;
  return { type: 'stop', background: payload.fullyIdle === false ? 'shell' : undefined, answer };
}

/** Only a repository or a folder with a history: any other folder that a file is written in need not be a project. */
function projectOfCall({ toolCall: call }: Payload, env: NodeJS.ProcessEnv): string[] {
  const { TargetFile, Cwd } = object(object(call).args);
  const place = nativePath(text(TargetFile, Cwd) ?? '');
  return path.isAbsolute(place) ? workspaceOf(place, env).filter((root) => isProject(root, env)) : [];
}

function reply({ event }: HookCall, note?: string): object | undefined {
  if (note) return { injectSteps: [{ ephemeralMessage: note }] };
  return EVENTS.includes(event) ? {} : undefined;
}

function configFolder(site: Site): string {
  return site.project ? path.join(site.project, '.agents') : path.join(site.home, '.gemini', 'config');
}

export const antigravity: Adapter = {
  id: 'antigravity',
  name: 'Antigravity',
  translate,
  reply,

  programs: ['agy', 'antigravity'],
  traces: (site) => ['antigravity', 'antigravity-cli'].map((name) => path.join(site.home, '.gemini', name)),
  shellVariable: 'ANTIGRAVITY_AGENT',
  mcpClient: /antigravity/i,

  host: { usesCmd: true },
  configEntries: (site) => [
    {
      kind: 'hooks',
      file: path.join(configFolder(site), 'hooks.json'),
      at: 'unturn',
      entries: forEvents(EVENTS, (event) => {
        const handler = {
          command: site.hook(event, site.windows ? 'cmd' : nativeShell(site), configFolder(site)),
          timeout: HOOK_TIMEOUT_SECONDS,
        };
        return event === 'PostToolUse' ? { matcher: '*', hooks: [handler] } : handler;
      }),
    },
    { kind: 'server', file: path.join(configFolder(site), 'mcp_config.json'), at: 'mcpServers', entry: { ...site.mcp } },
  ],
  next: (site) => [
    'Restart Antigravity if it is running.',
    ...(site.project ? ["Some versions ignore a project's hooks. If no turn appears, connect it without --project."] : []),
  ],
};
