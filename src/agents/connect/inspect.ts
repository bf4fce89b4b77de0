import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import type { Adapter, Site } from '../adapter';
import { ADAPTERS } from '../registry';
import { readText } from './files';
import { HOOK_LAUNCHER } from './hook-commands';
import { adapterNamed, obstaclesOf } from './install';
import { hasEntry, withEntry } from './settings';
import { siteFor, type SiteOptions } from './site';

export interface DetectedAgent {
  id: string;
  name: string;
  present: boolean;
  connected: boolean;
}

export interface AgentHealth {
  connected: boolean;
  /** Each says what is wrong and how to mend it. */
  problems: string[];
}

const PROBE_TIMEOUT_MS = 20_000;

/** Which agents are on this machine, and which have Unturn's hooks in the user's settings. */
export function detectAgents(env: NodeJS.ProcessEnv = process.env): DetectedAgent[] {
  return ADAPTERS.map((adapter) => {
    const site = siteFor(adapter.id, { env });
    const present = adapter.traces(site).some((file) => fs.existsSync(file)) || findPrograms(adapter, site).length > 0;
    return { id: adapter.id, name: adapter.name, present, connected: isConnected(adapter, site) };
  });
}

export function checkAgent(id: string, options: SiteOptions = {}): AgentHealth {
  const [adapter, site] = [adapterNamed(id), siteFor(id, options)];
  const connected = isConnected(adapter, site);
  const remedy = `\`unturn install ${id}${site.project ? ' --project' : ''}\``;
  const problems = new Set<string>();
  for (const configEntry of adapter.configEntries(site)) {
    try {
      const text = readText(configEntry.file);
      if (withEntry(text, configEntry) === text || !connected) continue;
      const part = configEntry.kind === 'server' ? 'MCP server' : configEntry.kind;
      problems.add(
        `${configEntry.file} ${hasEntry(text, configEntry) ? 'is out of date for' : 'lacks'} Unturn's ${part}. Run ${remedy}.`,
      );
    } catch (error) {
      problems.add(`${configEntry.file} cannot be used: ${(error as Error).message}. Mend it, then run ${remedy}.`);
    }
  }
  const obstacles = connected && problems.size === 0 ? obstaclesOf(adapter, site) : [];
  return { connected, problems: [...problems, ...obstacles] };
}

/** Starts the installed copy the way agents do. Gives its version, or undefined if it does not run. */
export function probeRuntime(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const { mcp, unturnHome } = siteFor('', { env });
  if (!fs.existsSync(path.join(unturnHome, 'bin', HOOK_LAUNCHER))) return undefined;
  const run = spawnSync(mcp.command, [...mcp.args.slice(0, -1), '--version'], {
    env,
    encoding: 'utf8',
    timeout: PROBE_TIMEOUT_MS,
  });
  return run.status === 0 ? run.stdout.trim() : undefined;
}

function isConnected(adapter: Adapter, site: Site): boolean {
  try {
    return adapter
      .configEntries(site)
      .some((configEntry) => configEntry.kind !== 'server' && hasEntry(readText(configEntry.file), configEntry));
  } catch {
    return false; // The agent cannot read that file either.
  }
}

/** The agent's programs that are on the PATH. A relative folder there could lead into the project, so it does not count. */
export function findPrograms({ programs }: Adapter, { env, windows }: Site): { name: string; file: string }[] {
  const folders = (env.PATH ?? env.Path ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const endings = windows ? ['.exe', '.cmd'] : [''];
  return programs
    .flatMap((name) => folders.flatMap((folder) => endings.map((ending) => ({ name, file: path.join(folder, name + ending) }))))
    .filter(({ file }) => fs.existsSync(file));
}
