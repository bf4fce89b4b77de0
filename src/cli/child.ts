import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import os from 'node:os';
import { isatty } from 'node:tty';
import { errnoOf, type Launch } from '../engine';
import { printToStderr } from './terminal/output';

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
export async function runChild(
  launch: Launch,
  { cwd, env: given = process.env, stdoutToStderr }: ChildOptions,
): Promise<Outcome> {
  const { program, args, shell } = launch;
  // The launcher sets this where the editor's executable stands in for Node. It would break any Electron program.
  const env = { ...given, PWD: cwd, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: undefined }) };
  // A terminal sends Ctrl-C to the command itself, and a second one makes many agents quit.
  const heardAlready = [0, 1, 2].some(isatty) ? FROM_THE_KEYBOARD : [];
  let child: ChildProcess | undefined;
  for (const signal of new Set([...ENDING, ...FROM_THE_KEYBOARD])) {
    process.on(signal, () => heardAlready.includes(signal) || child?.kill(signal));
  }
  try {
    // Only now, since a signal that came between its start and the handlers would end us and leave it running.
    child = spawn(program, args, { cwd, env, shell, stdio: [0, stdoutToStderr ? 2 : 1, 2] });
    await once(child, 'spawn');
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return { exitCode: 127, problem: `${program} was not found.` };
    return { exitCode: 126, problem: `${program} cannot be run (${errnoOf(error)}).` };
  }
  return new Promise((resolve) => {
    child.on('error', (error) => printToStderr([`The command goes on: it could not be sent the signal (${errnoOf(error)}).`]));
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
