import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { acquireLock } from '../../src/engine/store/lock';
import type { Box } from '../support/box';
import { conversation, DIST, hook, json, project, put, setting, shell } from './support';

const HOOK = path.join(DIST, 'hook.js');
const prompt = (box: Box, text: string) => JSON.stringify({ session_id: 's', cwd: box.dir, prompt: text });
const start = (box: Box) => spawn(process.execPath, [HOOK, 'claude', 'UserPromptSubmit'], { cwd: box.dir, env: box.env });

test.each([
  ['', 'no payload'],
  ['not json', 'not a JSON object'],
  ['{"session_id": "s", "cwd"', 'not a JSON object'],
  ['[]', 'not a JSON object'],
  ['{"cwd": 7}', 'no cwd'],
])('the payload %j holds up no agent, and status says why it was not recorded', (payload, reason) => {
  const box = project();
  conversation(box, 's').turn('First', 'echo more >>a.txt');
  expect(hook(box, 'claude', 'PreToolUse', payload)).toBeUndefined();
  expect(json(box, 'status').failures).toMatchObject([{ message: expect.stringContaining(reason) }]);
});

test('an unknown agent, an unknown event and no arguments at all pass in silence', () => {
  const box = project();
  expect(hook(box, 'nobody', 'Stop', prompt(box, 'x'))).toBeUndefined();
  expect(hook(box, 'claude', 'Notification', prompt(box, 'x'))).toBeUndefined();
  expect(box.unturn(['hook'])).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(json(box, 'list')).toEqual([]);
});

test('a broken payload still gets the reply that Cursor waits for', () => {
  expect(hook(project(), 'cursor', 'beforeSubmitPrompt', '{')).toEqual({ continue: true });
});

test('a payload of megabytes is recorded, with its characters whole', () => {
  const box = project();
  hook(box, 'claude', 'UserPromptSubmit', {
    session_id: 's',
    cwd: box.dir,
    padding: 'é}'.repeat(2_000_000),
    prompt: 'Größer 日本',
  });
  expect(json(box, 'list')).toMatchObject([{ label: 'Größer 日本' }]);
});

test('an endless payload is given up, with the limit named', () => {
  const box = project();
  conversation(box, 's').turn('First', 'echo more >>a.txt');
  expect(shell(box, `yes 2>/dev/null | node '${HOOK}' claude Stop`)).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(json(box, 'status').failures).toMatchObject([{ message: expect.stringMatching(/larger than \d+ MB/) }]);
});

test.each([0, 1, 2])('standard input that never closes, after %i pieces of payload, does not hang the hook', async (pieces) => {
  const box = project();
  const child = start(box);
  const payload = JSON.stringify({
    session_id: 's',
    cwd: box.dir,
    prompt: 'Open',
    padding: pieces === 2 ? 'x'.repeat(200_000) : '',
  });
  if (pieces > 0) child.stdin.write(payload);
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(json(box, 'list')).toMatchObject(pieces > 0 ? [{ label: 'Open' }] : []);
});

test('closed standard streams are no failure', () => {
  const box = project();
  expect(shell(box, `node '${HOOK}' cursor stop <&- >&-`)).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('a hook that starts in a deleted folder still records', () => {
  const box = project();
  const command = `mkdir ../gone; cd ../gone; rmdir ../gone; node '${HOOK}' claude UserPromptSubmit`;
  expect(shell(box, command, prompt(box, 'From nowhere'))).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(shell(box, command, 'broken')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(json(box, 'list')).toMatchObject([{ label: 'From nowhere' }]);
});

test('a home that cannot be written, or no git, holds up no agent', () => {
  const box = project();
  expect(
    hook(box, 'claude', 'UserPromptSubmit', prompt(box, 'x'), { UNTURN_HOME: put(path.join(box.base, 'a-file'), '') }),
  ).toBeUndefined();
  expect(hook(box, 'claude', 'UserPromptSubmit', prompt(box, 'x'), { PATH: box.home })).toBeUndefined();
});

test('a held lock holds up the agent only until the timeout, and status shows the gap', async () => {
  const box = project();
  conversation(box, 's').turn('First', 'echo more >>a.txt');
  const release = await acquireLock(json(box, 'status').store, 'lock', 30_000);
  setting(box, { hookTimeoutSeconds: 1 });
  expect(hook(box, 'claude', 'UserPromptSubmit', prompt(box, 'Locked out'))).toBeUndefined();
  release();
  expect(json(box, 'status').failures).toMatchObject([{ message: expect.stringContaining('not recorded') }]);
});

test('UNTURN_DISABLE switches hooks off for one process', () => {
  const box = project();
  hook(box, 'claude', 'UserPromptSubmit', prompt(box, 'Unseen'), { UNTURN_DISABLE: '1' });
  hook(box, 'claude', 'UserPromptSubmit', 'broken', { UNTURN_DISABLE: '1' });
  expect(json(box, 'list')).toEqual([]);
  expect(json(box, 'status').failures).toEqual([]);
});

test('disable stops recording in the workspace until enable', () => {
  const box = project();
  const claude = conversation(box, 's');
  expect(json(box, 'disable')).toMatchObject({ enabled: false });
  claude.turn('Unseen', 'echo 1 >>a.txt');
  expect(json(box, 'enable')).toMatchObject({ enabled: true, mode: 'full' });
  claude.turn('Seen', 'echo 2 >>a.txt');
  expect(json(box, 'list')).toMatchObject([{ label: 'Seen', added: 1 }]);
});

test('the hook bundle stays small: it holds the adapters, and not the engine', () => {
  expect(fs.statSync(HOOK).size).toBeLessThan(80 * 1024);
});
