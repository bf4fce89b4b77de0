import os from 'node:os';
import path from 'node:path';
import { unturnHome } from '../../engine';
import type { Command, Shell, Site } from '../adapter';

export interface SiteOptions {
  /** A project's root, to connect only that project. */
  project?: string;
  env?: NodeJS.ProcessEnv;
  platform?: NodeJS.Platform;
}

/** Our hooks are known by this name in their command, since agents may strip keys that they do not know. */
export const HOOK_LAUNCHER = 'unturn-hook';

/** Unturn's folder on whichever machine a committed file is used. */
export const PORTABLE_HOME = '${UNTURN_HOME:-$HOME/.unturn}';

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

// Each form exits 0 once the launcher is gone: Copilot and Gemini CLI refuse a tool call whose hook fails.
// These texts must not change in an upgrade, or Codex stops trusting them.
const HOOK_COMMANDS: Record<Shell, (place: Place, args: string, from?: string) => string> = {
  // Also valid in fish, and exits 0 in PowerShell, where other agents may run Claude Code's settings.
  sh: (place, args) => {
    const launch = place.project
      ? `-c '. "${PORTABLE_HOME}/bin/${HOOK_LAUNCHER}"' unturn`
      : quoteSh(shPath(path.join(place.unturnHome, 'bin', HOOK_LAUNCHER), place.windows));
    return `/bin/sh ${launch} ${args} 2>/dev/null; exit 0`;
  },
  // Starts with a program, because Cursor splices it into a pipeline.
  powershell: (place, args) => {
    const name = `\\bin\\${HOOK_LAUNCHER}.cmd`;
    const launcher = place.project
      ? `"$(if ($env:UNTURN_HOME) { $env:UNTURN_HOME } else { $env:USERPROFILE + '\\.unturn' })${name}"`
      : `'${(place.unturnHome + name).replace(/['‘’]/g, '$&$&')}'`;
    return `cmd /d /c if exist ${launcher} ${launcher} ${args}; exit 0`;
  },
  // Antigravity's way of starting cmd breaks quotes. A relative path needs none for a space in the person's name.
  cmd: (place, args, from = place.home) => {
    const launcher = path.win32.relative(from, path.win32.join(place.unturnHome, 'bin', `${HOOK_LAUNCHER}.cmd`));
    const usable = !place.project && /^[\w.\\:-]+$/.test(launcher);
    return usable ? `if exist ${launcher} (call ${launcher} ${args}) & exit 0` : `${HOOK_LAUNCHER}.cmd ${args} 2>nul & exit 0`;
  },
};

function serverCommand({ project, windows, unturnHome: home }: Place): Command {
  if (windows)
    return { command: 'cmd', args: ['/d', '/c', project ? 'unturn' : path.win32.join(home, 'bin', 'unturn.cmd'), 'mcp'] };
  const launch = project ? ['-c', `exec /bin/sh "${PORTABLE_HOME}/bin/unturn" mcp`] : [path.join(home, 'bin', 'unturn'), 'mcp'];
  return { command: '/bin/sh', args: launch };
}

export function quoteSh(word: string): string {
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A path as Git Bash takes it. */
export function shPath(file: string, windows: boolean): string {
  return windows ? file.replaceAll('\\', '/') : file;
}
