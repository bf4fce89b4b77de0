import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { installRuntime } from '../../src/agents';
import { CLI, type Box } from '../support/box';
import { DIST, json, project, put } from './support';

/** A project with a recorder, and a launcher whose runtime notes each time that it is started. */
async function connected() {
  const box = project();
  const starts = put(path.join(box.base, 'starts'), '');
  const runtime = put(
    path.join(box.base, 'node'),
    `#!/bin/sh\necho "$3" >>'${starts}'\nexec '${process.execPath}' "$@"\n`,
    0o755,
  );
  const { launcher } = installRuntime({ distDir: DIST, runtime, env: box.env });
  const send = async (agent: string, event: string, payload: object, { env = {}, cwd = box.dir, leaveOpen = false } = {}) => {
    const child = spawn('/bin/sh', [launcher, agent, event], { cwd, env: { ...box.env, ...env } });
    child.stdin.on('error', () => {})[leaveOpen ? 'write' : 'end'](JSON.stringify(payload));
    const [output, exit] = await Promise.all([child.stdout.toArray(), once(child, 'exit')]);
    expect(exit).toEqual([0, null]);
    return output.join('');
  };
  const claude = (event: string, fields: object = {}, options = {}, dir = box.dir) =>
    send('claude', event, { session_id: dir, cwd: dir, hook_event_name: event, ...fields }, options);
  const step = async (command: string, { padding = '', dir = box.dir, ...options } = {}) => {
    const call = { tool_name: 'Bash', tool_input: { command }, tool_use_id: command, padding };
    await claude('PreToolUse', call, options, dir);
    box.sh(command, dir);
    await claude('PostToolUse', call, options, dir);
  };
  const recorder = await watch(box);
  await claude('UserPromptSubmit', { prompt: 'Go' });
  // The recorder answers a prompt before it has recorded it, and a command waits for that.
  box.unturn(['list']);
  fs.writeFileSync(starts, '');
  return { box, recorder, send, claude, step, nodeStarts: () => fs.readFileSync(starts, 'utf8').split('\n').filter(Boolean) };
}

async function watch(box: Box, cwd = box.dir) {
  const child = spawn(process.execPath, [CLI, 'watch'], { cwd, env: box.env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exit = once(child, 'exit');
  box.cleanups.push(() => child.kill('SIGKILL') && exit);
  await once(child.stdout, 'data');
  return child;
}

/** On a busy machine a slow step goes to Node, as it should, so one that does not is waited for. */
async function expectNoNode({ nodeStarts }: { nodeStarts(): string[] }, action: (attempt: number) => Promise<unknown>) {
  let attempt = 0;
  const startsOfNext = async () => {
    const before = nodeStarts().length;
    await action(++attempt);
    return nodeStarts().length - before;
  };
  await expect.poll(startsOfNext, { timeout: 30_000 }).toBe(0);
  return attempt;
}

describe.skipIf(process.platform !== 'linux' || !fs.existsSync('/usr/bin/perl'))('with a recorder, the launcher', () => {
  test.each([
    ['a step', {}],
    ['a step whose payload comes in many pieces', { padding: 'é日本'.repeat(40_000) }],
    ['a step whose input stays open', { leaveOpen: true }],
    [
      "a step among a Perl user's variables",
      { env: { PERL5OPT: '-Mnowhere', PERL_UNICODE: 'SDA', PERLIO: ':utf8', LC_ALL: 'xx_XX' } },
    ],
  ])('records %s without starting Node', async (_, options) => {
    const rig = await connected();
    const steps = await expectNoNode(rig, (attempt) => rig.step(`echo 'größer "${attempt}" $x' >>a.txt`, options));
    expect(json(rig.box, 'list')).toMatchObject([{ files: 1, steps }]);
    expect(rig.box.unturn(['steps', 1]).stdout).toContain(`echo 'größer "1" $x' >>a.txt`);
  });

  test('records the steps of a turn whose project is renamed, and then does without Node again', async () => {
    const rig = await connected();
    const [session_id, dir] = [rig.box.dir, path.join(rig.box.base, 'renamed')];
    fs.renameSync(rig.box.dir, (rig.box.dir = dir));
    rig.box.sh(`git clone -q . '${session_id}'`);
    const step = async (attempt: number) => {
      const call = { session_id, tool_name: 'Bash', tool_input: { command: 'echo' }, tool_use_id: `call-${attempt}` };
      await rig.claude('PreToolUse', call);
      rig.box.sh('echo x >>a.txt');
      await rig.claude('PostToolUse', call);
    };
    await step(0);
    await expect.poll(() => json(rig.box, 'status').recorder, { timeout: 30_000 }).toBe(true);
    const steps = 1 + (await expectNoNode(rig, step));
    await rig.claude('Stop', { session_id });
    expect(json(rig.box, 'list')).toMatchObject([{ label: 'Go', state: 'done', files: 1, steps }]);
  });

  test('prints the reply that the agent waits for', async () => {
    const rig = await connected();
    const common = { conversation_id: 'c', generation_id: 'g', workspace_roots: [rig.box.dir] };
    const call = { ...common, tool_name: 'Shell', tool_input: { command: 'true' } };
    await rig.send('cursor', 'beforeSubmitPrompt', { ...common, prompt: 'Go' });
    const fromNode = rig.box.unturn(['hook', 'cursor', 'postToolUse'], { input: JSON.stringify(call) }).stdout;
    expect(fromNode).not.toBe('');
    await expectNoNode(rig, async () =>
      expect(await rig.send('cursor', 'postToolUse', call, { cwd: rig.box.home })).toBe(fromNode),
    );
  });

  test('leaves prompts, broken payloads and very large ones to Node, whole', async () => {
    const { box, claude, send, step, nodeStarts } = await connected();
    await claude('UserPromptSubmit', { prompt: 'Größer }' });
    await step('rm b.txt', { padding: 'x'.repeat(3_000_000) });
    await send('claude', 'Stop', []);
    expect(nodeStarts()).toEqual(['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'Stop']);
    expect(json(box, 'list')).toContainEqual(expect.objectContaining({ label: 'Größer }', files: 1, steps: 1 }));
    expect(json(box, 'status').failures).toMatchObject([{ message: expect.stringContaining('not a JSON object') }]);
  });

  test('records nothing for a process that has UNTURN_DISABLE', async () => {
    const { box, step } = await connected();
    await step('true', { env: { UNTURN_DISABLE: '1' } });
    expect(json(box, 'list')).toMatchObject([{ steps: 0 }]);
  });

  test("records another workspace's steps there, with or without a recorder of its own", async () => {
    const rig = await connected();
    const dir = path.join(rig.box.base, 'other');
    rig.box.sh('git init -q other', rig.box.base);
    await rig.claude('UserPromptSubmit', { prompt: 'Elsewhere' }, {}, dir);
    await rig.step('touch one', { dir });
    expect(rig.nodeStarts()).toEqual(['UserPromptSubmit', 'PreToolUse', 'PostToolUse']);
    await watch(rig.box, dir);
    const steps = 1 + (await expectNoNode(rig, (attempt) => rig.step(`echo ${attempt} >two`, { dir })));
    expect(json(rig.box, '-C', dir, 'list')).toMatchObject([{ label: 'Elsewhere', files: 2, steps }]);
    expect(json(rig.box, 'list')).toMatchObject([{ label: 'Go', steps: 0 }]);
  });

  test('passes over a recorder that is stuck, which does not record the step again when it wakes', async () => {
    const rig = await connected();
    rig.recorder.kill('SIGSTOP');
    await rig.step('rm b.txt');
    await rig.claude('Stop');
    expect(fs.readdirSync(path.join(rig.box.unturnHome, 'relays'))).toEqual([]);
    rig.recorder.kill('SIGCONT');
    await rig.claude('SessionEnd');
    expect(json(rig.box, 'list')).toMatchObject([{ files: 1, steps: 1, state: 'done' }]);
  });

  test('passes over a recorder that has died, and finds the next one', async () => {
    const rig = await connected();
    rig.recorder.kill('SIGKILL');
    await once(rig.recorder, 'exit');
    await rig.step('rm b.txt');
    await watch(rig.box);
    const steps = 1 + (await expectNoNode(rig, (attempt) => rig.step(`echo ${attempt} >c.txt`)));
    expect(json(rig.box, 'list')).toMatchObject([{ files: 2, steps }]);
  });
});

test('the relay passes every variable that an adapter reads from a call', () => {
  const folder = path.resolve(import.meta.dirname, '../../src/agents/adapters');
  // Forks run in the person's own process.
  const sources = fs
    .readdirSync(folder)
    .filter((name) => !name.endsWith('-chats.ts'))
    .map((name) => fs.readFileSync(path.join(folder, name), 'utf8'));
  const read = sources.join('').match(/(?<=(?<!site\.|process\.)\benv\.)[A-Z_]+/g);
  const passed = /@NEEDED = qw\((.*)\)/.exec(fs.readFileSync(path.join(DIST, 'relay.pl'), 'utf8'))[1].split(' ');
  expect(passed).toEqual(expect.arrayContaining(read));
});
