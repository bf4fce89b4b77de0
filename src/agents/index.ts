import type { Command } from './adapter';
import { siteFor } from './connect/site';
import { ADAPTERS } from './registry';

export { GUARD_EXIT_CODE, installGitGuard, turnInTheWay, uninstallGitGuard } from './connect/git-guard';
export { checkAgent, detectAgents, probeRuntime, type AgentHealth, type DetectedAgent } from './connect/inspect';
export { installAgent, uninstallAgent, type Connection } from './connect/install';
export { installRuntime, isNewer } from './connect/runtime';
export { hookRelay } from './relay';
export * from './rewind/rewind';

export const AGENTS: { id: string; name: string }[] = ADAPTERS.map(({ id, name }) => ({ id, name }));

/** How to start the MCP server, once `installRuntime` has run. */
export function mcpCommand(env?: NodeJS.ProcessEnv): Command {
  return siteFor('', { env }).mcp;
}
