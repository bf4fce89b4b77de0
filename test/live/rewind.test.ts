import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { parse } from 'shell-quote';
import { describe, expect, test } from 'vitest';
import { findAdapter } from '../../src/agents/registry';
import { CLI } from '../support/box';
import { claude, codex, copilot, DRIVERS, gemini, kilo, opencode, type Driver } from './drivers';
import { NOTE, rig } from './rig';

/** A real agent whose every turn has a name: the prompt is `Q-name`, the answer `A-name`, and it makes the file `name.txt`. */
async function chatWith(agent: Driver) {
  const rigged = await rig(agent);
  const { ask, run, model, unturn } = rigged;
  unturn('install', agent.id);
  const argsOf = (command: string) => parse(command).slice(1) as string[];
  return {
    ...rigged,

    /** Gives the prompts and answers that the model was shown. `command` opens the chat. */
    async turn(name: string, command?: string) {
      const script = [agent.shell(`echo made >${name}.txt`), { say: `A-${name}` }];
      const request = await ask(`Q-${name} please`, script, command === undefined ? undefined : argsOf(command));
      return [...new Set(request.match(/(?<![A-Z])[QA]-[a-z]+/g))].join(' ');
    },

    async takeBack(...args: (string | number)[]) {
      model.play([]);
      const output = await run([process.execPath, CLI, ...args.map(String), '--yes', '--json']);
      expect(model.requests).toEqual([]);
      return JSON.parse(output);
    },
  };
}

const forks = ([, { id }]: [string, Driver]) => !!findAdapter(id)?.chats;

describe.each(Object.entries(DRIVERS).filter(forks))('%s', (_name, agent) => {
  test('a rewind forks the chat and undoes the files; so does one of the fork; the original resumes whole', async () => {
    const { box, model, unturn, turn, takeBack } = await chatWith(agent);
    await turn('one');
    const wanted = box.stateAfter('echo mine >>b.txt');
    await turn('two');
    await turn('three');
    box.sh('echo mine >>b.txt');
    expect(unturn('show', 2, '--json').answer).toBe('A-two');

    const fork = await takeBack('rewind', 2);
    expect(fork).toMatchObject({ turns: [2, 3], prompt: 'Q-two please', complete: true });
    expect(box.state()).toEqual(wanted);
    expect(unturn('list', '--json')).toHaveLength(3);
    expect(await turn('four', fork.command)).toBe('Q-one A-one Q-four');
    expect(model.requests.at(-1)).not.toContain('with Unturn');
    expect(unturn('show', 4, '--json')).toMatchObject({
      conversation: fork.conversation,
      forkedFrom: { turn: 2 },
      tries: [2, 4],
    });

    await turn('five', fork.command);
    const second = await takeBack('rewind', 5, '--chat-only');
    expect(box.exists('five.txt')).toBe(true);
    expect(await turn('six', second.command)).toBe('Q-one A-one Q-four A-four Q-six');

    const { warnings } = await takeBack('oops');
    expect(box.exists('three.txt')).toBe(true);
    const original = warnings.find(({ kind }: { kind: string }) => kind === 'chat').command;
    expect(await turn('seven', original)).toBe('Q-one A-one Q-two A-two Q-three A-three Q-seven');
    expect(model.requests.at(-1)).not.toContain('with Unturn');
    expect(unturn('status', '--json')).toMatchObject({ open: [], failures: [] });
  });

  test('a rewind of the first turn gives an empty chat', async () => {
    const { box, unturn, turn, takeBack } = await chatWith(agent);
    const before = box.state();
    await turn('one');
    const fork = await takeBack('rewind', 1);
    expect(box.state()).toEqual(before);
    expect(await turn('two', fork.command)).toBe('Q-two');
    expect(unturn('show', 2, '--json').tries).toEqual([1, 2]);
  });

  test('a rewind takes a turn that was cut short, and one after it', async () => {
    const { box, unturn, turn, takeBack, cutShort } = await chatWith(agent);
    await turn('one');
    const before = box.state();
    await cutShort('Q-two please', [agent.shell('echo made >two.txt; sleep 20')], () => box.exists('two.txt'));
    const fork = await takeBack('rewind', 2, '--uncertain');
    expect(box.state()).toEqual(before);

    const { warnings } = await takeBack('oops');
    await turn('three', warnings.find(({ kind }: { kind: string }) => kind === 'chat').command);
    const later = await takeBack('rewind', unturn('list', '--json').at(-1).turn);
    expect(await turn('four', later.command)).toBe('Q-one A-one Q-two Q-four');
    expect(await turn('five', fork.command)).toBe('Q-one A-one Q-five');
  });
});

test('a fork is told of an undo that its parent heard of only in a turn that is dropped', async () => {
  const { ask, file, model, unturn, turn, takeBack } = await chatWith(claude);
  await ask('Greet', [claude.write(file('hello.txt'), 'hello\n')]);
  unturn('undo', 1);
  await turn('two');
  await turn('three', (await takeBack('rewind', 2)).command);
  expect(model.requests.at(-1)?.match(NOTE)).toHaveLength(1);
});

test.each(Object.entries({ claude, codex, gemini, copilot }))(
  '%s: a compacted chat is rewound to either side of that',
  async (_name, agent) => {
    const { unturn, turn, takeBack, compact } = await chatWith(agent);
    await turn('one');
    await turn('two');
    await compact('A-summary');
    await turn('three');
    await turn('four');
    const numberOf = (name: string) => unturn('search', `Q-${name}`, '--json').at(-1).turn;
    const afterwards = await turn('five', (await takeBack('rewind', numberOf('four'))).command);
    expect(afterwards).toMatch(/A-summary.*Q-three A-three Q-five$/);
    expect(await turn('six', (await takeBack('rewind', numberOf('two'))).command)).toBe('Q-one A-one Q-six');
  },
);

test.each(Object.entries({ opencode, kilo }))(
  '%s: a chat that its server compacted is rewound to either side of that',
  async (_name, agent) => {
    const { box, env, model, unturn, turn, takeBack } = await chatWith(agent);
    await turn('one');
    await turn('two');
    const server = spawn(agent.program[0], ['serve', '--hostname', '127.0.0.1'], {
      cwd: box.dir,
      env,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exited = once(server, 'exit');
    try {
      let output = '';
      server.stdout.on('data', (chunk) => (output += chunk));
      await expect.poll(() => output, { timeout: 120_000 }).toMatch(/http:\S+\s/);
      model.play([], 'A-summary');
      const response = await fetch(
        `${/http:\S+/.exec(output)![0]}/session/${unturn('show', 1, '--json').conversation}/summarize`,
        {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ providerID: 'scripted', modelID: 'model' }),
        },
      );
      expect(await response.json()).toBe(true);
    } finally {
      server.kill();
      await exited;
    }
    await turn('three');
    await turn('four');
    expect(unturn('list', '--json')).toHaveLength(4);
    expect(await turn('five', (await takeBack('rewind', 4)).command)).toMatch(/A-summary.*Q-three A-three Q-five$/);
    expect(await turn('six', (await takeBack('rewind', 2)).command)).toBe('Q-one A-one Q-six');
  },
);

test.each(Object.entries(DRIVERS).filter((entry) => !forks(entry)))(
  '%s: a rewind says that it cannot fork, and undoes the files',
  async (_name, agent) => {
    const { box, unturn, turn } = await chatWith(agent);
    const before = box.state();
    await turn('one');
    expect(unturn('rewind', 1, '--yes')).toContain(`Unturn has no way to fork a chat of ${findAdapter(agent.id)?.name}.`);
    expect(box.state()).toEqual(before);
  },
);
