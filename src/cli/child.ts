import { spawn } from 'node:child_process';
import os from 'node:os';
import { errnoOf } from '../engine';

export interface Outcome {
  /** As a shell gives it: 127 for not found, 126 for not runnable, 128 plus a signal's number. */
  exitCode: number;
  signal?: NodeJS.Signals;
  /** Why the command never started. */
  problem?: string;
}

const FROM_THE_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];
const ENDING: NodeJS.Signals[] = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Runs a command in the foreground. From here on, signals end the command and not this process. */
export function runChild([program = '', ...args]: string[], options: { cwd: string; stdoutToStderr: boolean }): Promise<Outcome> {
  return new Promise((resolve) => {
    // The launcher sets this where the editor's executable stands in for Node. It would break any Electron program.
    const env = process.versions.electron ? { ...process.env, ELECTRON_RUN_AS_NODE: undefined } : process.env;
    const child = spawn(program, args, { cwd: options.cwd, env, stdio: [0, options.stdoutToStderr ? 2 : 1, 2] });
    // A terminal sends Ctrl-C to the command itself, and a second one makes many agents quit.
    const onTerminal = [process.stdin, process.stdout, process.stderr].some((stream) => stream.isTTY);
    for (const signal of new Set([...ENDING, ...FROM_THE_KEYBOARD])) {
      process.on(signal, () => {
        if (!(onTerminal && FROM_THE_KEYBOARD.includes(signal))) child.kill(signal);
      });
    }
    child.on('error', (error) => {
      if (child.pid !== undefined) return;
      if (errnoOf(error) === 'ENOENT') resolve({ exitCode: 127, problem: `${program} was not found.` });
      else resolve({ exitCode: 126, problem: `${program} cannot be run (${errnoOf(error)}).` });
    });
    child.on('exit', (code, signal) => resolve(signal ? { exitCode: 128 + os.constants.signals[signal], signal } : { exitCode: code ?? 0 }));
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
