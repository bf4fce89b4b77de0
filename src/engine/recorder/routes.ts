// Part of the hook's small bundle. A turn stays in its prompt's workspace, wherever the agent's `cwd` moves.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { locateWorkspace, locationOf, shortHash, unturnHome, type Location } from '../location';
import type { AgentEvent } from '../record/event';

export function routesFolder(home: string): string {
  return join(home, 'conversations');
}

/** `left` is the workspace of the conversation's earlier prompt, where that was another. */
export function routeOf(event: AgentEvent, env: NodeJS.ProcessEnv): { location: Location; left?: Location } {
  const home = unturnHome(env);
  const file = join(routesFolder(home), shortHash(`${event.agent} ${event.conversation}`));
  let known: Location | undefined;
  try {
    const root = readFileSync(file, 'utf8');
    known = root ? locationOf(root, home) : undefined;
  } catch {
    // The conversation's first event.
  }
  const isPrompt = event.type === 'prompt' && !event.synthetic;
  // Without git to mark the root, a subfolder that the agent went into would look like a workspace of its own.
  if (known && !isPrompt && event.type !== 'session-start') return { location: known };
  const location = locateWorkspace(event.cwd, env);
  if (location.root === known?.root || !(isPrompt || 'call' in event)) return { location };
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, location.root);
  } catch {
    // The event itself will meet the same trouble, and report it.
  }
  return { location, left: known };
}
