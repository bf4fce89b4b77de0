// The command lines that agents' settings hold. Each exits 0 once the launcher is gone, since some agents refuse a
// prompt or a tool call whose hook fails.
import path from 'node:path';
import type { Shell, Site } from '../adapter';

/** Our hooks are known by this name in their command, since agents may strip keys that they do not know. */
export const HOOK_LAUNCHER = 'unturn-hook';

/** Unturn's folder on whichever machine a committed file is used. */
export const PORTABLE_HOME = '${UNTURN_HOME:-$HOME/.unturn}';

type Place = Pick<Site, 'project' | 'windows' | 'home' | 'unturnHome'>;

export function quoteSh(word: string): string {
  return /^[\w./:@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A path as Git Bash takes it. */
export function shPath(file: string, windows: boolean): string {
  return windows ? file.replaceAll('\\', '/') : file;
}

const launcherOf = ({ unturnHome, windows }: Place): string => shPath(path.join(unturnHome, 'bin', HOOK_LAUNCHER), windows);

/** One simple command, so that a heredoc which the host appends reaches the launcher. `script` is a word for that `sh`. */
export function oneCommand(script: string, args: string): string {
  return `/bin/sh -c 'trap "exit 0" EXIT; exec 2>/dev/null; . ${script}' ${args}`;
}

/**
 * Puts a PowerShell script in front of a command for `sh`, and each shell runs only its own part. PowerShell ends a string
 * at `\"`, so to the others the script is one argument of a harmless `set`. In PowerShell that `set` keeps what a host pipes
 * in. The third quote keeps the script's `|` and `&` inside quotes for cmd, which only sets a variable.
 */
export function forEveryShell(args: string, sh: string): string {
  const script = [
    `$quote = '\\"'`,
    '$hook = $env:UNTURN_HOME',
    "if (-not $hook) { $hook = $env:USERPROFILE + '/.unturn' }",
    `$hook += '/bin/${HOOK_LAUNCHER}.cmd'`,
    `if (Test-Path -LiteralPath $hook) { if ($piped) { $piped | & $hook ${args} } else { & $hook ${args} } }`,
    'exit 0',
  ];
  return `set piped -Description "\\"; ${script.join('; ')}; \\""; ${sh}`;
}

// The texts for `sh` and `powershell` must not change in an upgrade, or Codex stops trusting them.
export const HOOK_COMMANDS: Record<Shell, (place: Place, args: string, from?: string) => string> = {
  // Also valid in fish.
  sh: (place, args) => {
    const launch = place.project ? `-c '. "${PORTABLE_HOME}/bin/${HOOK_LAUNCHER}"' unturn` : quoteSh(launcherOf(place));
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
    if (usable) return `if exist ${launcher} (call ${launcher} ${args}) & exit 0`;
    // On a teammate's Mac, `2>nul` would make a file of that name.
    return `${HOOK_LAUNCHER}.cmd ${args}${place.project ? '' : ' 2>nul'} & exit 0`;
  },

  'quoted-cmd': (place, args) => {
    const call = (home: string): string =>
      `if exist "${home}\\bin\\${HOOK_LAUNCHER}.cmd" "${home}\\bin\\${HOOK_LAUNCHER}.cmd" ${args}`;
    if (!place.project) return call(place.unturnHome);
    // To the other shells the rest is a comment. Its first quote ends the string that cmd is in by then.
    const forCmd = `if defined UNTURN_HOME (${call('%UNTURN_HOME%')}) else ${call('%USERPROFILE%\\.unturn')}`;
    return `${HOOK_COMMANDS.any(place, args)} # " & ${forCmd}`;
  },
  any: (place, args) => {
    if (place.project) return forEveryShell(args, oneCommand(`"${PORTABLE_HOME}/bin/${HOOK_LAUNCHER}"`, `unturn ${args}`));
    // PowerShell must be able to parse the quoting too.
    const own = oneCommand('"$0"', `${quoteSh(launcherOf(place)).replaceAll(`'\\''`, `'"'"'`)} ${args}`);
    return place.windows ? forEveryShell(args, own) : own;
  },
};

/** What version 0.1.0 may have written for an event. */
export function earlierCommands(site: Site, agent: string, event: string): string[] {
  const native = [site.hook(event, 'sh'), site.hook(event, 'powershell')];
  return [...native, `${HOOK_LAUNCHER}.cmd ${agent} ${event} 2>nul & exit 0`];
}
