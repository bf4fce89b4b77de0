import type { Command } from './adapter';
import { siteFor } from './connect/site';
import { ADAPTERS } from './registry';

export { GUARD_EXIT_CODE, installGitGuard, turnInTheWay, uninstallGitGuard } from './connect/git-guard';
export { checkAgent, detectAgents, probeRuntime, type AgentHealth, type DetectedAgent } from './connect/inspect';
export { installAgent, uninstallAgent, type Connection } from './connect/install';
export { gitFolderOf, withGitFrom } from './connect/git-path';
export { proveAgent } from './connect/probe';
export { updateHooks } from './connect/update';
export { installRuntime, isNewer, upgradeRuntime } from './connect/runtime';
export { hookRelay } from './relay';
export * from './rewind/rewind';

export const AGENTS: { id: string; name: string }[] = ADAPTERS.map(({ id, name }) => ({ id, name }));

/** How to start the MCP server, once `installRuntime` has run. */
export function mcpCommand(env?: NodeJS.ProcessEnv): Command {
  const { command, args } = siteFor('', { env }).mcp;
  // cmd strips the outer quotes of a line that starts with one, which breaks it once a second argument is quoted.
  return { command, args: command === 'cmd' ? args.toSpliced(args.indexOf('/c') + 1, 0, 'call') : args };
}
