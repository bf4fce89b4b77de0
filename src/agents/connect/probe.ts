// Proves the way from an agent to Unturn: runs each of its hook commands as the agent would, with a payload that makes no turn.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { shorten } from '../../engine/base/words';
import type { Adapter, Command, ConfigEntry, Site } from '../adapter';
import { list, object, text } from '../payload';
import { parsePayload, PROBE_FIELD } from '../stdin';
import { HOOK_LAUNCHER } from './hook-commands';
import { checkAgent, type AgentHealth } from './inspect';
import { adapterNamed } from './install';
import { siteFor, type SiteOptions } from './site';

interface Attempt extends Command {
  cwd: string;
  /** Left out where the command line holds the payload. */
  input?: string;
  windowsVerbatimArguments?: boolean;
}

const PROBE_TIMEOUT_MS = 20_000;

/** By its full path, since Windows looks in the working folder first, and that may be a repository's. */
function systemProgram({ env }: Site, name: string): string {
  return path.win32.join(env.SystemRoot ?? process.env.SystemRoot ?? 'C:\\Windows', 'System32', name);
}

function inShell({ host = {} }: Adapter, site: Site, line: string, input: string): Omit<Attempt, 'cwd'>[] {
  if (!site.windows) {
    const appended = host.appendsPayload ? [{ command: '/bin/sh', args: ['-c', `${line} <<'PAYLOAD'\n${input}\nPAYLOAD`] }] : [];
    return [{ command: '/bin/sh', args: ['-c', line], input }, ...appended];
  }
  if (host.usesCmd)
    return [
      { command: systemProgram(site, 'cmd.exe'), args: ['/d', '/c', line], input, windowsVerbatimArguments: host.keepsQuotes },
    ];
  const script = host.appendsPayload ? `'${input}' | & ${line}` : line;
  const args = ['-NoProfile', '-NonInteractive', '-EncodedCommand', Buffer.from(script, 'utf16le').toString('base64')];
  return [
    {
      command: systemProgram(site, 'WindowsPowerShell\\v1.0\\powershell.exe'),
      args,
      input: host.appendsPayload ? undefined : input,
    },
  ];
}

/** By the name of the event, or of the plugin's file. */
function attemptsFor(adapter: Adapter, site: Site, configEntry: ConfigEntry, input: string): [string, Attempt][] {
  if (configEntry.kind === 'server') return [];
  if (configEntry.kind === 'plugin') {
    const [command, ...args] = site.windows
      ? [systemProgram(site, 'cmd.exe'), '/d', '/c', `.\\${HOOK_LAUNCHER}.cmd`]
      : ['/bin/sh', `./${HOOK_LAUNCHER}`];
    const attempt = { command: command as string, args: [...args, adapter.id], input, cwd: path.join(site.unturnHome, 'bin') };
    return [[path.basename(configEntry.file), attempt]];
  }
  return Object.entries(configEntry.entries).flatMap(([event, entry]) => {
    const { command, commandWindows, bash, powershell } = object(list(object(entry).hooks)[0] ?? entry);
    const line = (site.windows ? text(commandWindows, powershell, command) : text(bash, command)) ?? '';
    return inShell(adapter, site, line, input).map((run): [string, Attempt] => [
      event,
      { ...run, cwd: path.dirname(configEntry.file) },
    ]);
  });
}

/** Why the probe did not come back, if it did not. */
function failureOf(
  { command, args, cwd, input, windowsVerbatimArguments }: Attempt,
  site: Site,
  probe: string,
): Promise<string | undefined> {
  if (!fs.existsSync(cwd)) return Promise.resolve(`${cwd} is missing`);
  // A copy of Unturn that is too old to know a probe must not take it for an event.
  const options = {
    cwd,
    env: { ...site.env, UNTURN_DISABLE: '1', NoDefaultCurrentDirectoryInExePath: '1' },
    timeout: PROBE_TIMEOUT_MS,
    windowsHide: true,
    windowsVerbatimArguments,
  };
  return new Promise((resolve) => {
    const child = execFile(command, args, options, (error, stdout, stderr) => {
      const said = stderr.trim() && `: ${shorten(stderr.trim().split('\n')[0] ?? '', 200)}`;
      if (error) resolve(error.killed ? `it took over ${PROBE_TIMEOUT_MS / 1000} s` : `it ended with ${error.code}${said}`);
      else resolve(parsePayload(stdout)?.[PROBE_FIELD] === probe ? undefined : `Unturn did not answer${said}`);
    });
    // A command that reads nothing shows in the missing answer.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/**
 * `checkAgent`, and then the probe. That runs only once the agent's files hold exactly our own commands, so nothing that a
 * repository brought along is ever run.
 */
export async function proveAgent(id: string, options: SiteOptions = {}): Promise<AgentHealth> {
  const health = checkAgent(id, options);
  if (!health.connected || health.problems.length) return health;
  const [adapter, site, probe] = [adapterNamed(id), siteFor(id, options), randomUUID()];
  const input = JSON.stringify({ [PROBE_FIELD]: probe });
  const attempts = adapter.configEntries(site).flatMap((configEntry) => attemptsFor(adapter, site, configEntry, input));
  const failures = await Promise.all(attempts.map(([, attempt]) => failureOf(attempt, site, probe)));
  const first = failures.findIndex((failure) => failure);
  if (first < 0) return health;
  const remedy = `Run \`unturn install ${id}${site.project ? ' --project' : ''}\`.`;
  return { ...health, problems: [`Its ${attempts[first]?.[0]} hook records nothing: ${failures[first]}. ${remedy}`] };
}
