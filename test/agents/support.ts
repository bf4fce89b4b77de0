import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { CLI, scratch, type Box } from '../support/box';
import { skipOnWindows } from '../support/skip-on-windows';

export const DIST = path.dirname(CLI);

/** A scratch repository whose hooks do the work themselves, so that no recorder outlives the test. */
export function project(tracked = '', afterwards = '') {
  const box = scratch().repo(tracked, afterwards);
  setting(box, {});
  return box;
}

export function setting(box: Box, settings: object) {
  put(path.join(box.unturnHome, 'config.json'), JSON.stringify({ recorder: false, ...settings }));
}

export function put(file: string, content: string | Buffer, mode?: number) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content, { mode });
  return file;
}

export function json(box: Box, ...args: (string | number)[]) {
  return JSON.parse(box.unturn([...args, '--json']).stdout);
}

/** Sends one event through the built CLI, checks that the agent is not held up, and gives the reply. */
export function hook(box: Box, agent: string, event: string, payload: object | string, env: Record<string, string> = {}) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const { code, stdout, stderr } = box.unturn(['hook', agent, event], { input, env });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).not.toMatch(/"(allow|deny|block)"/);
  return stdout ? JSON.parse(stdout) : undefined;
}

/** Runs a command line as an agent does. */
export function shell(box: Box, command: string, input = '', env: Record<string, string> = {}, program = ['/bin/sh', '-c']) {
  skipOnWindows("Wine has no Git Bash and no PowerShell; test/windows runs cmd's hooks");
  const [file, ...args] = program;
  const { status, stdout, stderr } = spawnSync(file, [...args, command], {
    cwd: box.dir,
    env: { ...box.env, ...env },
    input,
    encoding: 'utf8',
  });
  return { code: status, stdout, stderr };
}

/** One Claude Code conversation. */
export function conversation(box: Box, session_id: string) {
  let calls = 0;
  const send = (event: string, fields: object = {}) =>
    hook(box, 'claude', event, { session_id, cwd: box.dir, hook_event_name: event, ...fields });
  const start = (tool_name: string, tool_input: object) => {
    const call = { tool_name, tool_input, tool_use_id: `${session_id}-${++calls}` };
    send('PreToolUse', call);
    return () => send('PostToolUse', call);
  };
  const run = (command: string) => {
    const end = start('Bash', { command });
    box.sh(command);
    end();
  };
  const prompt = (text: string) => send('UserPromptSubmit', { prompt: text });
  const turn = (text: string, command: string) => {
    prompt(text);
    run(command);
    send('Stop');
  };
  return { send, start, run, prompt, turn };
}

/** What a real agent sent in one run, moved into the box. Copilot's payloads name no event, so a second file does. */
export function captured(box: Box, name: string) {
  const read = (file: string) => fs.readFileSync(path.join(import.meta.dirname, 'payloads', file), 'utf8').trim();
  const lines = read(`${name}.jsonl`).replaceAll('/home/dev/project', box.dir.replaceAll('\\', '/')).split('\n');
  const events = fs.existsSync(path.join(import.meta.dirname, 'payloads', `${name}.events.txt`))
    ? read(`${name}.events.txt`).split(/\s+/)
    : [];
  return lines.map((line, index) => {
    const payload = JSON.parse(line);
    return { event: (events[index] ?? payload.hook_event_name ?? payload.hook) as string, payload };
  });
}

export const hooksIn = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8')).hooks;
export const commandOf = (file: string, event: string): string => {
  const entry = hooksIn(file)[event].at(-1);
  return (entry.hooks?.[0] ?? entry).command;
};
export const cursorPayload = (box: Box, event: string, fields: object = {}) => ({
  conversation_id: 'c',
  generation_id: 'g',
  cursor_version: '3.18.25',
  workspace_roots: [box.dir],
  hook_event_name: event,
  ...fields,
});
