import { HOOK_TIMEOUT_SECONDS, type Site } from './adapter';

/**
 * The head of a plugin, for an agent that has no command hooks. It defines `run(hook, payload)`, which
 * gives the launcher's reply and never throws.
 */
export function pluginHead(agent: string, site: Site): string {
  const home = site.project ? "process.env.UNTURN_HOME || join(homedir(), '.unturn')" : JSON.stringify(site.unturnHome);
  return `// Written by \`unturn install ${agent}\`, and replaced by it. Records each turn through unturn-hook.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const windows = process.platform === 'win32';
const bin = join(${home}, 'bin');
const launcher = windows ? '.\\\\unturn-hook.cmd' : './unturn-hook';

const run = (hook, payload) => new Promise((resolve) => {
  if (!existsSync(join(bin, launcher))) return resolve({});
  const args = [...(windows ? ['/d', '/c'] : []), launcher, '${agent}', hook];
  const options = { cwd: bin, timeout: ${HOOK_TIMEOUT_SECONDS * 1000}, windowsHide: true };
  const child = execFile(windows ? 'cmd.exe' : '/bin/sh', args, options, (_error, reply) => resolve(reply));
  child.stdin.on('error', () => {}).end(JSON.stringify(payload));
}).then(JSON.parse).catch(() => ({}));
`;
}

/** What such a plugin reads from the launcher. */
export function pluginReply(_call: unknown, note?: string): object | undefined {
  return note ? { note } : undefined;
}
