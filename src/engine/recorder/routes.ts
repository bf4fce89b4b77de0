// Part of the hook's small bundle. A turn stays in its prompt's workspace, wherever the agent's `cwd` moves.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { locateWorkspace, locationOf, shortHash, unturnHome, type Location } from '../location';
import type { AgentEvent } from '../record/event';

export function routesFolder(home: string): string {
  return join(home, 'conversations');
}

function routeFile(event: AgentEvent, home: string): string {
  return join(routesFolder(home), shortHash(`${event.agent} ${event.conversation}`));
}

/** Nothing at a conversation's first event. */
export function knownRoute(event: AgentEvent, home: string): Location | undefined {
  try {
    const root = readFileSync(routeFile(event, home), 'utf8');
    return root ? locationOf(root, home) : undefined;
  } catch {
    return undefined;
  }
}

/** `left` is the workspace of the conversation's earlier prompt, where that was another. */
export function routeOf(event: AgentEvent, env: NodeJS.ProcessEnv): { location: Location; left?: Location } {
  const home = unturnHome(env);
  const known = knownRoute(event, home);
  const isPrompt = event.type === 'prompt' && !event.synthetic;
  // Without git to mark the root, a subfolder that the agent went into would look like a workspace of its own.
  if (known && !isPrompt && event.type !== 'session-start') return { location: known };
  const location = locateWorkspace(event.cwd, env);
  if (location.root === known?.root || !(isPrompt || 'call' in event)) return { location };
  try {
    mkdirSync(routesFolder(home), { recursive: true, mode: 0o700 });
    writeFileSync(routeFile(event, home), location.root);
  } catch {
    // The event itself will meet the same trouble, and report it.
  }
  return { location, left: known };
}
