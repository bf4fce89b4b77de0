import fs from 'node:fs';
import path from 'node:path';
import { hooksFolder, type Turn } from '../../engine';
import { ADAPTERS } from '../registry';
import { isLink, lineEnding, readText, Untouchable, writeText } from './files';
import { PORTABLE_HOME } from './hook-commands';
import { leftAlone, type Connection } from './install';

/** `unturn guard` stops a commit with this code alone, so that a crash or a missing Unturn stops none. */
export const GUARD_EXIT_CODE = 75;

const CLI = `"${PORTABLE_HOME}/bin/unturn"`;
const GUARD_LINE = `[ ! -f ${CLI} ] || /bin/sh ${CLI} guard || [ $? != ${GUARD_EXIT_CODE} ] || exit 1 # unturn guard`;
const GUARD_PATTERN = /^.*# unturn guard\r?(\n|$)/m;
const NEW_SCRIPT = '#!/bin/sh\n';

/** The turn that a commit should wait for: one that `begin` left open, unless an agent may be the one committing. */
export function turnInTheWay(open: Turn[], env: NodeJS.ProcessEnv): Turn | undefined {
  if (ADAPTERS.some((adapter) => env[adapter.shellVariable])) return undefined;
  if (open.some(({ source }) => source === 'hook' || source === 'run')) return undefined;
  return open.find((turn) => turn.source === 'manual');
}

export function installGitGuard(root: string): Promise<Connection> {
  return editPreCommit(root, (file, script = NEW_SCRIPT) => {
    if (GUARD_PATTERN.test(script)) return script;
    const shebang = /^#!.*\n?/.exec(script)?.[0] ?? '';
    if (script.includes('\0') || (shebang && !/\b(ba|da|k|z)?sh\b/.test(shebang))) {
      throw new Untouchable('it is not a shell script. Have it run `unturn guard`, and stop the commit on exit code 75');
    }
    if (isSwitchedOff(file)) throw new Untouchable('it is not executable, so git does not run it');
    // First, since the script may end with `exit` or `exec`.
    const eol = lineEnding(script);
    return `${shebang}${shebang.endsWith('\n') || !shebang ? '' : eol}${GUARD_LINE}${eol}${script.slice(shebang.length)}`;
  });
}

export function uninstallGitGuard(root: string): Promise<Connection> {
  return editPreCommit(root, (_file, script) => script?.replace(GUARD_PATTERN, ''));
}

async function editPreCommit(root: string, edit: (file: string, script?: string) => string | undefined): Promise<Connection> {
  const connection: Connection = { agent: 'git', files: [], problems: [], next: [] };
  const file = await preCommitFile(root);
  if (!file) return { ...connection, problems: [`${root} is not in a git repository, and the guard is a git hook.`] };
  try {
    const before = readText(file);
    const after = edit(file, before);
    const changed = after !== undefined && after !== before;
    if (changed && after === NEW_SCRIPT && !isLink(file)) fs.rmSync(file);
    else if (changed) writeText(file, after, 0o755);
    connection.files.push({ path: file, changed });
  } catch (error) {
    connection.problems.push(leftAlone(file, error));
  }
  return connection;
}

async function preCommitFile(root: string): Promise<string | undefined> {
  const hooks = await hooksFolder(root, process.env);
  if (!hooks) return undefined;
  // Husky writes `.husky/_` anew at each npm install, and from there runs the scripts one folder up.
  return path.join(hooks.replace(/(?<=[\\/]\.husky)[\\/]_$/, ''), 'pre-commit');
}

function isSwitchedOff(file: string): boolean {
  if (process.platform === 'win32' || path.basename(path.dirname(file)) === '.husky') return false;
  return fs.existsSync(file) && !(fs.statSync(file).mode & 0o100);
}
