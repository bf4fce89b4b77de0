// Part of the hook's small bundle, so child_process is loaded only when needed.
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { logFailure } from './failures';
import { locationOf, unturnHome } from './location';

/** The path of a bundle that lies beside the running one. Code that runs from its sources has none. */
export function bundleFile(name: string): string | undefined {
  return typeof __dirname === 'string' && existsSync(join(__dirname, name)) ? join(__dirname, name) : undefined;
}

/** Runs a command of the CLI beside this bundle, without waiting for it. Outside a bundle it does nothing. */
export function startBackground(
  command: 'warm' | 'maintain' | 'fill-vault' | string[],
  root: string,
  env: NodeJS.ProcessEnv = process.env,
): void {
  const cli = bundleFile('cli.js');
  if (!cli) return;
  const child = process.getBuiltinModule('node:child_process').spawn(process.execPath, [cli, ...[command].flat(), '-C', root], {
    env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
    cwd: parse(cli).root,
    detached: true,
    stdio: 'ignore',
    windowsHide: true,
  });
  child.on('error', ({ message }) =>
    logFailure(locationOf(root, unturnHome(env)), `\`unturn ${[command].flat().join(' ')}\` could not be started: ${message}`),
  );
  child.unref();
}
