import path from 'node:path';
import { DELIVERY_VARIABLE } from '../../engine/hook';
import { HOOK_LAUNCHER, quoteSh, shPath } from './hook-commands';

export interface LauncherTarget {
  home: string;
  /** The folder with the bundles. */
  bundles: string;
  /** Of the bundles. */
  version: string;
  /** Node, or an editor's executable, in the order to try them. */
  runtimes: string[];
  gitFolder?: string;
  windows: boolean;
}

const NO_RUNTIME = 'unturn: Node.js was not found. Open your editor once, or install Node.js 20 or newer.';

export function isPlainNode(runtime: string): boolean {
  return /^node(js)?(\.exe)?$/i.test(path.win32.basename(runtime));
}

/** The scripts of the `bin` folder, by name. Windows gets the sh ones too, for Git Bash. */
export function launchers(target: LauncherTarget): Record<string, string> {
  const scripts = { [HOOK_LAUNCHER]: shHook(target), unturn: shCli(target), 'git-unturn': shCli(target) };
  return target.windows ? { ...scripts, [`${HOOK_LAUNCHER}.cmd`]: cmdHook(target), 'unturn.cmd': cmdCli(target) } : scripts;
}

function shWord(target: LauncherTarget, ...parts: string[]): string {
  return quoteSh(shPath(path.join(...parts), target.windows));
}

function shHeader(target: LauncherTarget): string {
  // Git Bash brings its own git.
  const git = target.gitFolder && !target.windows ? `\nexport PATH=${quoteSh(target.gitFolder)}:"$PATH"` : '';
  return `#!/bin/sh
# Written by Unturn, and replaced when it is upgraded.
[ -n "\${UNTURN_HOME-}" ] || export UNTURN_HOME=${shWord(target, target.home)}${git}`;
}

/** Only built-ins, so the relay or the runtime is the one process it starts. A project's hooks source it, so it cannot use `$0`. */
function shHook(target: LauncherTarget): string {
  return `${shHeader(target)}
exec 2>/dev/null
relay="$UNTURN_HOME"/relays/${quoteSh(target.version)}
if [ -z "\${${DELIVERY_VARIABLE}-}" ] && [ -S "$relay" ] && [ -x /usr/bin/perl ]; then
  unset PERL5OPT PERLIO PERL_UNICODE
  /usr/bin/perl ${shWord(target, target.bundles, 'relay.pl')} "$relay" ${shWord(target, target.home, 'bin', HOOK_LAUNCHER)} "$@" && exit 0
fi
# Extra certificates add 100 ms to every start of Node, and a project's options may load anything.
unset NODE_EXTRA_CA_CERTS NODE_OPTIONS
export ELECTRON_RUN_AS_NODE=1
for runtime in ${target.runtimes.map((runtime) => shWord(target, runtime)).join(' ')} node; do
  [ -x "$runtime" ] || [ "$runtime" = node ] || continue
  "$runtime" ${shWord(target, target.bundles, 'hook.js')} "$@"
  # These mean that it could not start, so the payload is still unread.
  case $? in 126 | 127) ;; *) break ;; esac
done
exit 0
`;
}

function shCli(target: LauncherTarget): string {
  const cli = shWord(target, target.bundles, 'cli.js');
  const attempts = target.runtimes.map((runtime) => {
    const word = shWord(target, runtime);
    return `[ -x ${word} ] && ${isPlainNode(runtime) ? '' : 'export ELECTRON_RUN_AS_NODE=1 && '}exec ${word} ${cli} "$@"`;
  });
  return `${shHeader(target)}
${attempts.join('\n')}
command -v node >/dev/null && exec node ${cli} "$@"
echo '${NO_RUNTIME}' >&2
exit 3
`;
}

/** cmd reads a script in the console's code page, so a name outside ASCII must come from a variable. */
function cmdPath(file: string): string {
  const { env } = process;
  const variable = ['LOCALAPPDATA', 'APPDATA', 'USERPROFILE'].find((name) => env[name] && file.startsWith(`${env[name]}\\`));
  const rest = variable ? file.slice(env[variable]?.length) : file;
  return (variable ? `%${variable}%` : '') + rest.replaceAll('%', '%%');
}

function cmdScript(target: LauncherTarget, body: (bundles: string) => string[]): string {
  return [
    '@echo off',
    'rem Written by Unturn, and replaced when it is upgraded.',
    'setlocal DisableDelayedExpansion',
    'if not defined UNTURN_HOME for %%H in ("%~dp0..") do set "UNTURN_HOME=%%~fH"',
    'set "UNTURN_NODE="',
    ...target.runtimes.map(cmdPath).map((file) => `if not defined UNTURN_NODE if exist "${file}" set "UNTURN_NODE=${file}"`),
    // Looked up on the PATH alone: cmd would take a node.exe from the project's folder first.
    'if not defined UNTURN_NODE for %%N in (node.exe) do set "UNTURN_NODE=%%~$PATH:N"',
    ...(target.gitFolder ? [`set "PATH=${cmdPath(target.gitFolder)};%PATH%"`] : []),
    'set "ELECTRON_RUN_AS_NODE=1"',
    ...body(`%~dp0..\\${path.win32.relative(target.home, target.bundles)}`),
    '',
  ].join('\r\n');
}

function cmdHook(target: LauncherTarget): string {
  return cmdScript(target, (bundles) => [
    'set "NODE_EXTRA_CA_CERTS="',
    'set "NODE_OPTIONS="',
    `if defined UNTURN_NODE "%UNTURN_NODE%" "${bundles}\\hook.js" %* 2>nul`,
    'exit /b 0',
  ]);
}

function cmdCli(target: LauncherTarget): string {
  return cmdScript(target, (bundles) => [
    `if not defined UNTURN_NODE (echo ${NO_RUNTIME} >&2 & exit /b 3)`,
    `"%UNTURN_NODE%" "${bundles}\\cli.js" %*`,
    'exit /b %ERRORLEVEL%',
  ]);
}
