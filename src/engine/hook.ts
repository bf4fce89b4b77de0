// The engine's entry point for hooks. An agent waits for it twice in every tool call, so it loads next to nothing:
// the rest of the engine comes in, from its own bundle, only when no recorder answers.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { startBackground } from './base/background';
import { messageOf, UnturnError } from './base/errors';
import { logFailure } from './base/failures';
import { locateWorkspace, mayHaveMoved, type Location } from './base/location';
import { askRecorder, changesNothing } from './daemon/client';
import type { AgentEvent, EventReply } from './model/event';
import { choosesWorkspace, knownRoute, routeOf, type Route } from './model/routes';
import { leaveLatePrompt } from './record/late-prompt';

export { locateWorkspace, unturnHome } from './base/location';
export type { AgentEvent, EventReply, ToolCall } from './model/event';
export type { Relay } from './daemon/relay';

export const MAX_PAYLOAD_BYTES = 64 * 1024 * 1024;

/** Set by a launcher that has tried a recorder, so that an event that both of them deliver is recorded once. */
export const DELIVERY_VARIABLE = 'UNTURN_DELIVERY';

// Reading the settings takes the other bundle, so that waits until an event has been slow.
const SHORTEST_TIMEOUT_MS = 100;
const DEFAULT_TIMEOUT_MS = 15_000;

async function timeoutOf({ home }: Location): Promise<number> {
  return existsSync(join(home, 'config.json')) ? (await import('./daemon/standalone')).hookTimeoutMs(home) : DEFAULT_TIMEOUT_MS;
}

async function deliverTo(location: Location, event: AgentEvent, env: NodeJS.ProcessEnv, id: string): Promise<EventReply> {
  const startedAt = Date.now();
  const delivery = { id, startedAt };
  const attempt = async (): Promise<EventReply> => {
    const answer = await askRecorder(location, event, delivery);
    if (typeof answer === 'object') return answer;
    const { recordHere } = await import('./daemon/standalone');
    return recordHere(location, event, delivery, env, answer === 'absent');
  };
  const attempted = attempt();
  const within = (timeoutMs: number): Promise<EventReply | 'late'> => {
    let timer: NodeJS.Timeout | undefined;
    const late = new Promise<'late'>((resolve) => (timer = setTimeout(resolve, startedAt + timeoutMs - Date.now(), 'late')));
    return Promise.race([attempted, late]).finally(() => clearTimeout(timer));
  };
  const early = await within(SHORTEST_TIMEOUT_MS);
  if (early !== 'late') return early;
  const timeoutMs = await timeoutOf(location);
  const reply = await within(timeoutMs);
  if (reply !== 'late') return reply;
  if (event.type === 'session-start') return {};
  logFailure(
    location,
    `A ${event.type} event of ${event.agent} was not recorded within ${timeoutMs / 1000} s, so the history has a gap there.`,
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

export function isDisabled(env: NodeJS.ProcessEnv): boolean {
  return (env.UNTURN_DISABLE || '0') !== '0';
}

/** The conversation's route, once a store whose folder was moved has gone after it. */
async function routeAfterMoves(event: AgentEvent, env: NodeJS.ProcessEnv): Promise<Route | undefined> {
  const known = knownRoute(event, env);
  if (known && !choosesWorkspace(event, known) && !mayHaveMoved(known.location)) return known;
  // Only the agent's `cwd` tells where a folder went that was moved far.
  const places = [known?.location, workspaceIfAllowed(event.cwd, env)].filter((place) => !!place).filter(mayHaveMoved);
  if (!places.length) return known;
  const { adoptFolder, followMove } = await import('./model/follow-move');
  for (const place of places) await followMove(place);
  for (const place of places) adoptFolder(place);
  return knownRoute(event, env);
}

function workspaceIfAllowed(cwd: string, env: NodeJS.ProcessEnv): Location | undefined {
  try {
    return locateWorkspace(cwd, env);
  } catch (error) {
    if (isDeclined(error)) return undefined;
    throw error;
  }
}

const isDeclined = (error: unknown): boolean => error instanceof UnturnError && error.code === 'declined';

/** Never throws. Work may still be under way when it returns, so the caller must end the process. */
export async function deliverEvent(event: AgentEvent, env: NodeJS.ProcessEnv, id: string): Promise<EventReply> {
  if (changesNothing(event)) return {};
  try {
    const { location, left } = routeOf(event, env, await routeAfterMoves(event, env));
    if (left) await deliverTo(left, { ...event, type: 'session-end' }, env, id);
    return await deliverTo(location, event, env, id);
  } catch (error) {
    if (!isDeclined(error)) reportHookFailure(event.cwd, messageOf(error), env);
    return {};
  }
}
