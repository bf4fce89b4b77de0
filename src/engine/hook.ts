// The engine's entry point for hooks. An agent waits for it twice in every tool call, so it loads next to nothing:
// the rest of the engine comes in, from its own bundle, only when no recorder answers.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startBackground } from './background';
import { loadCompiled } from './compiled';
import { messageOf, UnturnError } from './errors';
import { logFailure } from './failures';
import { locateWorkspace, type Location } from './location';
import type { AgentEvent, EventReply } from './record/event';
import { leaveLatePrompt } from './record/late-prompt';
import { askRecorder } from './recorder/client';
import { routeOf } from './recorder/routes';

export { loadCompiled } from './compiled';
export { locateWorkspace, unturnHome } from './location';
export type { AgentEvent, EventReply, ToolCall } from './record/event';

export const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

type Standalone = typeof import('./recorder/standalone') & Pick<typeof import('./settings'), 'readSettings'>;

// Reading the settings takes the other bundle, so that waits until an event has been slow.
const SHORTEST_TIMEOUT_MS = 100;
const DEFAULT_TIMEOUT_MS = 15_000;

let loaded: Standalone | undefined;
const standalone = (): Standalone => (loaded ??= loadCompiled<Standalone>('record'));

function timeoutOf(location: Location): number {
  return existsSync(join(location.home, 'config.json'))
    ? standalone().readSettings(location.home).settings.hookTimeoutSeconds * 1000
    : DEFAULT_TIMEOUT_MS;
}

async function deliverTo(location: Location, event: AgentEvent, env: NodeJS.ProcessEnv): Promise<EventReply> {
  const startedAt = Date.now();
  const delivery = { id: `${process.pid}-${Math.random().toString(36).slice(2, 8)}`, startedAt };
  const attempt = async (): Promise<EventReply> => {
    const answer = await askRecorder(location, event, delivery);
    if (typeof answer === 'object') return answer;
    return standalone().recordHere(location, event, delivery, env, answer === 'absent');
  };
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<'late'>((resolve) => {
    const waitOn = (): unknown => (timer = setTimeout(() => resolve('late'), startedAt + timeoutOf(location) - Date.now()));
    timer = setTimeout(waitOn, SHORTEST_TIMEOUT_MS);
  });
  const reply = await Promise.race([attempt(), late]).finally(() => clearTimeout(timer));
  if (reply !== 'late') return reply;
  if (event.type === 'session-start') return {};
  logFailure(
    location,
    `A ${event.type} event of ${event.agent} was not recorded within ${timeoutOf(location) / 1000} s, so the history has a gap there.`,
  );
  leaveLatePrompt(location, event);
  startBackground('warm', location.root, env);
  return {};
}

/** For what went wrong before there was an event. */
export function reportHookFailure(cwd: string, message: string, env: NodeJS.ProcessEnv = process.env): void {
  try {
    logFailure(locateWorkspace(cwd, env), message);
  } catch {
    // No workspace there, so no status to show it in.
  }
}

/** Never throws. Work may still be under way when it returns, so the caller must end the process. */
export async function deliverEvent(event: AgentEvent, env: NodeJS.ProcessEnv = process.env): Promise<EventReply> {
  if (env.UNTURN_DISABLE && env.UNTURN_DISABLE !== '0') return {};
  if (event.type === 'tool-end' && event.call.kind === 'passive') return {};
  try {
    const { location, left } = routeOf(event, env);
    if (left) await deliverTo(left, { ...event, type: 'session-end' }, env);
    return await deliverTo(location, event, env);
  } catch (error) {
    if (!(error instanceof UnturnError && error.code === 'declined')) reportHookFailure(event.cwd, messageOf(error), env);
    return {};
  }
}
