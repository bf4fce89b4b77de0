// OpenCode 2 as people use it: one server that outlives each prompt.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import readline from 'node:readline';
import { expect, test } from 'vitest';
import { CLI } from '../support/box';
import { opencode2, OPENCODE_2_PROGRAM } from './drivers';
import { rig } from './rig';

const PATIENCE = { timeout: 120_000, interval: 500 };
const { shell } = opencode2;

async function served() {
  const tools = await rig({ ...opencode2, env: (model) => ({ ...opencode2.env(model), OPENCODE_PASSWORD: 'made-up' }) });
  const { box, env, run, unturn } = tools;
  unturn('install', 'opencode');
  const server = spawn(OPENCODE_2_PROGRAM, ['serve', '--hostname', '127.0.0.1', '--port', '0'], {
    cwd: box.dir,
    env,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(server, 'exit');
  box.cleanups.push(() => server.kill() && exited);
  const [greeting] = await once(readline.createInterface(server.stdout), 'line');
  const url = /http:\S+/.exec(greeting)![0];
  const post = (route: string, body: object) =>
    run([OPENCODE_2_PROGRAM, 'api', '--server', url, 'post', `/api${route}`, '-d', JSON.stringify(body)]);
  const { id } = JSON.parse(await post('/session', { location: { directory: box.dir } })).data;
  return {
    ...tools,
    send: (action: string, body: object = {}) => post(`/session/${id}/${action}`, body),
    idle: () => post(`/experimental/session/${id}/wait`, {}),
    appears: (name: string) => expect.poll(() => box.exists(name), PATIENCE).toBe(true),
    turns: () => expect.poll(() => unturn('list', '--json'), PATIENCE),
  };
}

const untilGo = 'until [ -e ../go ]; do sleep 0.2; done';

test('a queued prompt becomes a turn only when the one before it has ended', async () => {
  const { box, model, send, appears, turns } = await served();
  model.play([shell(`touch one; ${untilGo}`), shell('touch two'), { say: 'Done.' }, shell('touch three')]);
  await send('prompt', { text: 'First' });
  await appears('one');
  await send('prompt', { text: 'Queued', delivery: 'queue' });
  box.sh('touch ../go');
  await turns().toMatchObject([
    { label: 'First', files: 2, state: 'done' },
    { label: 'Queued', files: 1, state: 'done' },
  ]);
});

test('an interrupt ends the turn', async () => {
  const { model, send, appears, turns } = await served();
  model.play([shell(`touch one; ${untilGo}`)]);
  await send('prompt', { text: 'First' });
  await appears('one');
  await send('interrupt');
  await turns().toMatchObject([{ label: 'First', files: 1, state: 'done' }]);
});

test('the work of a subagent and of a background shell counts to the turn that started them', async () => {
  const { box, model, send, idle, turns } = await served();
  model.play([
    { tool: 'subagent', input: { agent: 'general', description: 'Help', prompt: 'Make sub' } },
    shell('touch sub'),
    { say: 'Made.' },
    { tool: 'shell', input: { command: `${untilGo}; touch late`, background: true } },
    { say: 'Started.' },
  ]);
  await send('prompt', { text: 'First' });
  await expect.poll(() => model.unplayed, PATIENCE).toBe(0);
  await idle();
  box.sh('touch ../go');
  await turns().toMatchObject([{ label: 'First', files: 2, state: 'done' }]);
});

test('a compacted chat is rewound to either side of that while its server runs', async () => {
  const { model, send, idle, run, ask } = await served();
  for (const name of ['one', 'two', 'summary', 'three', 'four']) {
    model.play([], name === 'summary' ? '## Objective\nA-summary' : `A-${name}`);
    await (name === 'summary' ? send('compact') : send('prompt', { text: `Q-${name}` }));
    await idle();
  }
  const seenAfterRewind = async (turn: number) => {
    const { conversation } = JSON.parse(await run([process.execPath, CLI, 'rewind', String(turn), '--yes', '--json']));
    const request = await ask('Q-next', [], ['--session', conversation]);
    return [...new Set(request.match(/(?<![A-Z])[QA]-[a-z]+/g))].join(' ');
  };
  expect(await seenAfterRewind(4)).toMatch(/A-summary.*Q-three A-three Q-next$/);
  expect(await seenAfterRewind(2)).toBe('Q-one A-one Q-next');
});
