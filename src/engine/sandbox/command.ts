import { execFile, spawn, type ChildProcess, type StdioOptions } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { constants } from 'node:os';
import { badUsage, errnoOf, noSuchPath } from '../base';
import type { Workspace } from '../model/workspace';
import { launchOf } from './launch';
import { relocated } from './relocate';
import type { Scratch } from './scratch';

export interface ScratchCommand {
  /** A string runs in the shell. */
  command: string[] | string;
  /** A folder of the workspace; the command runs in the copy's counterpart. */
  cwd?: string;
  signal?: AbortSignal;
  /** Takes the output. Without it, the command has the terminal. */
  onOutput?: (text: string) => void;
  /** For a caller that starts the process itself, to pass on a terminal's signals. Gives the exit code. */
  spawn?: (words: string[], options: { cwd: string; env: NodeJS.ProcessEnv }) => Promise<number>;
}

const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX)$/i;
const IS_WINDOWS = process.platform === 'win32';

export function checkCommand(command: string[] | string): void {
  if (![command].flat()[0]?.trim()) throw badUsage('Name a command to run.');
}

/** What shells, package managers and make say of a name that they do not know. */
const UNKNOWN_NAME =
  /^.*(?:is not recognized as an internal|Missing script: |Unknown command: "|Command "\S+" not found|No rule to make target '[^']+'\. +Stop|no such command: ).*$/m;
const SHELL_NOT_FOUND = 127;

/** The line in which a failed command says that it was mistyped. */
export function notFoundIn({ code, output }: { code: number; output: string }): string | undefined {
  const line = code === SHELL_NOT_FOUND ? /^.*(?:not found|No such file).*$/m.exec(output) : UNKNOWN_NAME.exec(output);
  return line?.[0].trim();
}

/** Runs a command in the copy, with the workspace's path replaced by the copy's in its words and environment. Gives its exit code. */
export function runInScratch(ws: Workspace, scratch: Scratch, request: ScratchCommand): Promise<number> {
  const { command, cwd, signal, onOutput } = request;
  const folder = scratch.folderFor(cwd);
  mkdirSync(folder, { recursive: true });
  const inherited = Object.entries(ws.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const env = {
    ...Object.fromEntries(inherited.map(([name, value = '']) => [name, relocated(value, scratch.relocation)])),
    PWD: folder,
    // An agent's hooks would otherwise record the copy as a workspace.
    UNTURN_DISABLE: '1',
  };
  const words = [command].flat().map((word) => relocated(word, scratch.relocation));
  if (request.spawn) return request.spawn(words, { cwd: folder, env });
  const { program, args, shell } =
    typeof command === 'string' ? { program: words.join(' '), args: [], shell: true } : launchOf(words, folder, env);
  const ownGroup = onOutput !== undefined && !IS_WINDOWS;
  return new Promise((resolve, reject) => {
    const stdio: StdioOptions = onOutput ? ['ignore', 'pipe', 'pipe'] : 'inherit';
    const child = spawn(program, args, { cwd: folder, env, shell, stdio, detached: ownGroup });
    const stop = (): void => stopProcess(child, ownGroup);
    signal?.addEventListener('abort', stop);
    for (const stream of [child.stdout, child.stderr]) stream?.setEncoding('utf8').on('data', (text: string) => onOutput?.(text));
    child.on('error', (error) => {
      signal?.removeEventListener('abort', stop);
      const why = errnoOf(error) === 'ENOENT' ? 'was not found' : `could not be started (${errnoOf(error)})`;
      reject(noSuchPath(`The command ${[command].flat()[0]} ${why}.`));
    });
    // A server that the command left behind would hold the output open, and its port in the next run.
    if (ownGroup) child.on('exit', stop);
    child.on('close', (code, killedBy) => {
      signal?.removeEventListener('abort', stop);
      resolve(code ?? 128 + (killedBy ? constants.signals[killedBy] : 0));
    });
  });
}

function stopProcess(child: ChildProcess, ownGroup: boolean): void {
  if (child.pid === undefined) return;
  try {
    if (IS_WINDOWS) execFile('taskkill', ['/pid', String(child.pid), '/t', '/f'], () => undefined);
    else if (ownGroup) process.kill(-child.pid, 'SIGKILL');
    else child.kill();
  } catch {
    // All of it has ended already.
  }
}
