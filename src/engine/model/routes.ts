// Part of the hook's small bundle. A turn stays in its prompt's workspace, wherever the agent's `cwd` moves.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../base/errors';
import { logFailure } from '../base/failures';
import { namesIn, textIfThere } from '../base/if-there';
import { isInside, locateWorkspace, locationOf, movedTo, realPath, shortHash, unturnHome, type Location } from '../base/location';
import type { AgentEvent } from './event';

export interface Route {
  location: Location;
  /** Where the workspace was at the prompt, if it has been moved since. */
  formerRoot?: string;
}

export function routesFolder(home: string): string {
  return join(home, 'conversations');
}

function routeFile(event: AgentEvent, home: string): string {
  return join(routesFolder(home), shortHash(`${event.agent} ${event.conversation}`));
}

function readRoute(file: string, home: string): Route | undefined {
  const [root = '', formerRoot] = textIfThere(file)?.split('\0') ?? [];
  return isAbsolute(root) ? { location: locationOf(root, home), formerRoot } : undefined;
}

/** Nothing at a conversation's first event. A route that cannot be read is reported, and the event goes by its `cwd`. */
export function knownRoute(event: AgentEvent, env: NodeJS.ProcessEnv): Route | undefined {
  const home = unturnHome(env);
  try {
    return readRoute(routeFile(event, home), home);
  } catch (error) {
    logFailure(locateWorkspace(event.cwd, env), `The workspace of a conversation could not be looked up: ${messageOf(error)}`);
    return undefined;
  }
}

/** The conversations of a workspace that was moved go with it. */
export function moveRoutes(from: Location, to: Location): void {
  for (const name of namesIn(routesFolder(from.home))) {
    const file = join(routesFolder(from.home), name);
    if (readRoute(file, from.home)?.location.root === from.root) writeFileSync(file, `${to.root}\0${from.root}`);
  }
}

/** Whether the event's own `cwd` names its workspace. Without git, a subfolder that the agent went into would look like one. */
export function choosesWorkspace(event: AgentEvent, { location, formerRoot }: Route): boolean {
  if ((event.type === 'prompt' && !event.synthetic) || event.type === 'session-start') return true;
  // The agent removed the worktree that it was in, and works on in another.
  if (event.type === 'tool-start' && !existsSync(location.root) && existsSync(join(event.cwd, '.git'))) return true;
  // The agent put the folder aside, and works on in a new one at the old path.
  return !!formerRoot && existsSync(formerRoot) && isInside(formerRoot, realPath(event.cwd));
}

/** `left` is the workspace that the conversation was in before, where that was another. */
export function routeOf(event: AgentEvent, env: NodeJS.ProcessEnv, known?: Route): { location: Location; left?: Location } {
  if (known && !choosesWorkspace(event, known)) return { location: known.location };
  // An agent may go on naming the path at which it was started.
  const named = locateWorkspace(event.cwd, env);
  const location = movedTo(named) ?? named;
  const left = known?.location.root === location.root ? undefined : known?.location;
  if (event.type === 'session-start') return { location };
  const isNews = !known || !!left || !!known.formerRoot;
  if (!isNews || !((event.type === 'prompt' && !event.synthetic) || 'call' in event)) return { location, left };
  try {
    mkdirSync(routesFolder(location.home), { recursive: true, mode: 0o700 });
    writeFileSync(routeFile(event, location.home), location.root);
  } catch (error) {
    logFailure(location, `The workspace of a conversation could not be noted: ${messageOf(error)}`);
  }
  return { location, left };
}
