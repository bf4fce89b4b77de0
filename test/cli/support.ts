import { spawn } from 'node:child_process';
import path from 'node:path';
import { expect } from 'vitest';
import { unturn as succeeds } from '../editor/support/samples';
import { CLI, type Box } from '../support/box';
import { skipOnWindows } from '../support/skip-on-windows';

export const ROOT = path.resolve(import.meta.dirname, '../..');

export function turn(box: Box, script: string, label = 'a turn') {
  succeeds(box, 'begin', label);
  box.sh(script);
  succeeds(box, 'end');
}

export function json(box: Box, command: string, ...args: (string | number)[]) {
  return JSON.parse(box.unturn([command, '--json', ...args]).stdout);
}

/** Takes out what differs from run to run. */
export function steady(box: Box, text: string) {
  return text
    .replaceAll(box.base + path.sep, '/')
    .replaceAll(box.base, '')
    .replace(/(just now|\d+m ago) */g, (match) => 'just now' + (match.endsWith(' ') ? '  ' : ''))
    .replace(/hunk [0-9a-f]{8}/g, 'hunk <id>')
    .replace(/\/home[\\/]\.unturn[\\/]workspaces[\\/].*/g, '/home/.unturn/workspaces/<store>');
}

/** Runs each line's words, and gives what a person would see. Standard error is marked with `2>`. */
export function transcript(box: Box, ...lines: string[]) {
  const parts = lines.map((line) => {
    const { code, stdout, stderr } = box.unturn(line.split(' '));
    return `$ unturn ${line}\n${stdout}${stderr.replace(/^(?=.)/gm, '2> ')}${code ? `[exit ${code}]\n` : ''}`;
  });
  return `\n${steady(box, parts.join(''))}`;
}

/** Starts a process that the test goes on to talk to. */
export function start(box: Box, command: string[], options: { env?: Record<string, string> } = {}) {
  const child = spawn(command[0]!, command.slice(1), { cwd: box.dir, env: { ...box.env, ...options.env } });
  const running = {
    child,
    output: '',
    ended: new Promise<{ code: number | null; signal: string | null }>((resolve) =>
      child.on('close', (code, signal) => resolve({ code, signal })),
    ),
    sees: (text: string) => expect.poll(() => running.output, { timeout: 60_000 }).toContain(text),
  };
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (running.output += text));
  box.cleanups.push(() => (child.kill(), running.ended));
  return running;
}

export function unturn(...args: (string | number)[]) {
  return [process.execPath, CLI, ...args.map(String)];
}

export function quoted(words: string[]) {
  return words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
}

const PYTHON_PTY =
  'import os, pty, sys; code = os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])); sys.exit(code if code >= 0 else 128 - code)';

/** Starts a command on a real pseudo-terminal of 80 by 24. */
export function onTerminal(box: Box, command: string[], env: Record<string, string> = {}) {
  skipOnWindows('it needs a pseudo-terminal');
  const line = `stty cols 80 rows 24; exec ${quoted(command)}`;
  // util-linux's `script` and BSD's differ, and BSD's will not read from the socket that Node gives it.
  const script =
    process.platform === 'linux' ? ['script', '-qefc', line, '/dev/null'] : ['python3', '-c', PYTHON_PTY, 'sh', '-c', line];
  const running = start(box, script, { env: { TERM: 'xterm', SHELL: '/bin/sh', ...env } });
  return Object.assign(running, { type: (keys: string) => running.child.stdin.write(keys) });
}
