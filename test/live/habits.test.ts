// What Qwen Code, Pi, Droid and Cline each do in a way of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { put } from '../agents/support';
import { cline, droid, pi, qwen, type Driver } from './drivers';
import { NOTE, rig, tokenIn } from './rig';
import { terminal } from './tmux';
import type { Move } from './wire';

const PATIENCE = { timeout: 120_000, interval: 500 };
const HELP = { description: 'Help', prompt: 'Make sub' };

test.each<[string, Driver, Move]>([
  ['qwen', qwen, { tool: 'agent', input: { ...HELP, subagent_type: 'general-purpose', run_in_background: false } }],
  ['droid', droid, { tool: 'Task', input: { ...HELP, subagent_type: 'worker', await: true } }],
  ['cline', cline, { tool: 'spawn_agent', input: { systemPrompt: HELP.description, task: HELP.prompt } }],
])("%s: a subagent's work counts to the turn that started it", async (_name, agent, launch) => {
  const { ask, unturn } = await rig(agent);
  unturn('install', agent.id);
  await ask('The first', [launch, agent.shell('touch sub'), { say: 'Made.' }, agent.shell('touch main'), { say: 'All made.' }]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'The first', files: 2, steps: 2, state: 'done' }]);
  expect(unturn('show', 1, '--json').answer).toBe('All made.');
});

test("droid: is recorded beside the person's hooks in both of its files, and silences none of them", async () => {
  const { box, ask, unturn } = await rig(droid);
  const leaving = (name: string) => [{ hooks: [{ type: 'command', command: `touch '${box.base}/${name}'` }] }];
  put(path.join(box.dir, '.factory/hooks.json'), JSON.stringify({ PreToolUse: leaving('before') }));
  put(path.join(box.dir, '.factory/settings.json'), JSON.stringify({ hooks: { PostToolUse: leaving('after') } }));
  unturn('install', 'droid', '--project');
  await ask('The first', [droid.shell('rm -r old')]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'The first', files: 3, steps: 1, state: 'done' }]);
  expect(fs.readdirSync(box.base)).toEqual(expect.arrayContaining(['before', 'after']));
});

test("droid: lists its own turn through MCP, from a project's settings", async () => {
  const { ask, unturn } = await rig(droid);
  unturn('install', 'droid', '--project');
  const request = await ask('The first', [droid.shell('rm -r old'), ...droid.waitForMcp!, droid.mcp('list', {})]);
  expect(request).toContain('Turn 1 (droid, this conversation');
});

test('pi: a queued prompt becomes a turn of its own, and an interrupt ends it', async () => {
  const { box, env, model, unturn } = await rig(pi);
  unturn('install', 'pi');
  const [program, ...args] = [...pi.program, '--model', 'scripted/model', '--mode', 'rpc'];
  const child = spawn(program, args, { cwd: box.dir, env, stdio: ['pipe', 'ignore', 'ignore'] });
  const exited = once(child, 'exit');
  box.cleanups.push(() => child.stdin.end() && exited);
  const send = (command: object) => child.stdin.write(`${JSON.stringify(command)}\n`);
  const appears = (name: string) => expect.poll(() => box.exists(name), PATIENCE).toBe(true);

  model.play([pi.shell('touch one; until [ -e ../go ]; do sleep 0.2; done'), { say: 'One.' }, pi.shell('touch two; sleep 100')]);
  send({ type: 'prompt', message: 'First' });
  await appears('one');
  send({ type: 'follow_up', message: 'Queued' });
  box.sh('sleep 1; touch ../go');
  await appears('two');
  send({ type: 'abort' });
  await expect
    .poll(() => unturn('list', '--json'), PATIENCE)
    .toMatchObject([
      { label: 'First', files: 1, state: 'done' },
      { label: 'Queued', files: 1, state: 'done' },
    ]);
  expect(unturn('show', 1, '--json').answer).toBe('One.');
});

test('cline: a run that ends by submitting keeps the summary as its answer', async () => {
  const { ask, unturn } = await rig({ ...cline, args: (prompt) => ['--timeout', '120', prompt] });
  unturn('install', 'cline');
  const summary = 'The old folder is gone.';
  await ask('The first', [cline.shell('rm -r old'), { tool: 'submit_and_exit', input: { summary, verified: true } }]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'The first', files: 3, steps: 1, state: 'done' }]);
  expect(unturn('show', 1, '--json').answer).toBe(summary);
});

test("cline: is recorded by a project's plugin", async () => {
  const { ask, unturn } = await rig(cline);
  unturn('install', 'cline', '--project');
  await ask('The first', [cline.shell('rm -r old')]);
  expect(unturn('list', '--json')).toMatchObject([{ label: 'The first', files: 3, state: 'done' }]);
});

test('cline: in its terminal interface, it is told of an undo and undoes through MCP', async () => {
  const { box, env, model, unturn, file } = await rig(cline);
  unturn('install', 'cline');
  const before = box.state();
  const term = terminal(box, env, [...cline.program, '--tui', '--auto-approve', 'true']);
  // An advertisement comes a moment after the start.
  await term.shows(/any other key to close/);
  term.press('Escape');
  await term.shows(/What can I do for you/);
  const ask = async (prompt: string, script: Parameters<typeof model.play>[0]) => {
    model.play(script, `Answered ${prompt}.`);
    term.type(prompt);
    await term.shows(new RegExp(prompt));
    term.press('Enter');
    await term.shows(new RegExp(`Answered ${prompt}`));
    await expect.poll(() => unturn('status', '--json').open, PATIENCE).toEqual([]);
    return model.requests.at(-1) ?? '';
  };

  await ask('Greet', [cline.write(file('hello.txt'), 'hello\n')]);
  unturn('undo');
  expect((await ask('Tidy', [cline.shell('rm -r old')])).match(NOTE)).toHaveLength(1);
  await ask('Revert', [cline.mcp('undo', { turns: [2] }), (shown) => cline.mcp('apply', { token: tokenIn(shown) })]);
  expect(box.state()).toEqual(before);
  expect(unturn('list', '--json')).toMatchObject([
    { label: 'Greet', state: 'undone' },
    { label: 'Tidy', state: 'undone' },
    { label: 'Revert', state: 'done', files: 0 },
  ]);
});
