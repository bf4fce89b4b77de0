import { spawn } from 'node:child_process';
import os from 'node:os';
import { isatty } from 'node:tty';
import { errnoOf, quotedForCmd } from '../engine';

export interface Outcome {
  /** As a shell gives it: 127 for not found, 126 for not runnable, 128 plus a signal's number. */
  exitCode: number;
  signal?: NodeJS.Signals;
  /** Why the command never started. */
  problem?: string;
}

const FROM_THE_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const ENDING: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

interface ChildOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  stdoutToStderr: boolean;
}

/** Runs a command in the foreground. From here on, signals end the command and not this process. */
export function runChild(command: string[], { cwd, env: given = process.env, stdoutToStderr }: ChildOptions): Promise<Outcome> {
  // On Windows, `npm` and its like are batch files, which only the shell can start.
  const shell = process.platform === 'win32';
  const [program = '', ...args] = shell ? [command.map(quotedForCmd).join(' ')] : command;
  // The launcher sets this where the editor's executable stands in for Node. It would break any Electron program.
  const env = { ...given, PWD: cwd, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: undefined }) };
  return new Promise((resolve) => {
    // A terminal sends Ctrl-C to the command itself, and a second one makes many agents quit.
    const heardAlready = [0, 1, 2].some(isatty) ? FROM_THE_KEYBOARD : [];
    for (const signal of new Set([...ENDING, ...FROM_THE_KEYBOARD])) {
      process.on(signal, () => heardAlready.includes(signal) || child.kill(signal));
    }
    // Only now, since a signal that came between its start and the handlers would end us and leave it running.
    const child = spawn(program, args, { cwd, env, shell, stdio: [0, stdoutToStderr ? 2 : 1, 2] });
    child.on('error', (error) => {
      if (child.pid !== undefined) return;
      if (errnoOf(error) === 'ENOENT') resolve({ exitCode: 127, problem: `${program} was not found.` });
      else resolve({ exitCode: 126, problem: `${program} cannot be run (${errnoOf(error)}).` });
    });
    child.on('exit', (code, signal) => {
      resolve(signal ? { exitCode: 128 + os.constants.signals[signal], signal } : { exitCode: code ?? 0 });
    });
  });
}

/** A shell stops a loop or a script only if its command died of the signal, so an exit code is not enough. */
export function dieOfTheSameSignal({ signal }: Outcome): void {
  if (!signal || !ENDING.includes(signal) || process.platform === 'win32') return;
  process.once('exit', () => {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}
