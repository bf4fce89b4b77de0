import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

/** The checkout. Every runner is started by an npm script, which starts there. */
export const ROOT = process.cwd();

/** The first of `names` that is on the PATH. */
export function findProgram(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return names.flatMap((name) => folders.map((folder) => path.join(folder, name + suffix))).find((file) => fs.existsSync(file));
}

/** Runs an installer in plain sight, and says whether it worked. */
export function install(command: string, ...args: string[]) {
  console.log(`$ ${[command, ...args].join(' ')}`);
  return spawnSync(command, args, { stdio: 'inherit', env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } }).status === 0;
}

/** The program that an environment variable names. A wrong name is an error, not a reason to look elsewhere. */
export function namedProgram(variable: string) {
  const file = process.env[variable];
  if (file && !fs.existsSync(file)) throw new Error(`${variable} names ${file}, which does not exist.`);
  return file || undefined;
}

/** A signal ends a process without its `exit` handlers, which are what stop the editor. */
export function exitOnSignals() {
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(130));
}
