import os from 'node:os';
import path from 'node:path';
import { unturnHome } from '../../engine';
import type { Command, Site } from '../adapter';
import { HOOK_COMMANDS, PORTABLE_HOME } from './hook-commands';

export interface SiteOptions {
  /** A project's root, to connect only that project. */
  project?: string;
  env?: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

export function siteFor(agent: string, { project, env = process.env, platform = process.platform }: SiteOptions): Site {
  const windows = platform === 'win32';
  const place = {
    env,
    project,
    windows,
    home: (windows ? env.USERPROFILE : env.HOME) || os.homedir(),
    unturnHome: unturnHome(env),
  };
  const hook: Site['hook'] = (event, shell, from) => HOOK_COMMANDS[shell](place, `${agent} ${event}`, from);
  return { ...place, hook, mcp: serverCommand(place) };
}

type Place = Omit<Site, 'hook' | 'mcp'>;

function serverCommand({ project, windows, unturnHome: home }: Place): Command {
  if (windows)
    return { command: 'cmd', args: ['/d', '/c', project ? 'unturn' : path.win32.join(home, 'bin', 'unturn.cmd'), 'mcp'] };
  const launch = project ? ['-c', `exec /bin/sh "${PORTABLE_HOME}/bin/unturn" mcp`] : [path.join(home, 'bin', 'unturn'), 'mcp'];
  return { command: '/bin/sh', args: launch };
}
