import { describe, expect, test } from 'vitest';
import { findAdapter } from '../../src/agents/registry';
import { removeTree } from '../support/remove-tree';
import { claude, copilot, DRIVERS } from './drivers';
import { NOTE, rig, tokenIn } from './rig';

const FIRST = 'Create hello.txt and delete the old folder';
const SECOND = 'Now change hello to goodbye';

describe.each(Object.entries(DRIVERS))('%s', (_name, agent) => {
  test('records each prompt, gives back every byte, and tells the model once', async () => {
    const { box, ask, unturn, file } = await rig(agent);
    unturn('install', agent.id);
    // Codex is run with its trust in hooks bypassed, which doctor cannot know.
    const verdict = agent.id === 'codex' ? 'has hooks for the user, with problems.*\\n.*trust' : 'connected for the user';
    expect(box.unturn(['doctor']).stdout).toMatch(new RegExp(`${findAdapter(agent.id)?.name}\\W+${verdict}`));
    const before = box.state();

    await ask(FIRST, [agent.write(file('hello.txt'), 'hello\n'), agent.shell('rm -r old'), { say: 'Both are done.' }]);
    const reading = agent.read ? [agent.read(file('hello.txt'))] : [];
    const untold = await ask(SECOND, [...reading, agent.replace(file('hello.txt'), 'hello', 'goodbye')]);
    expect([box.read('hello.txt'), box.exists('old')]).toEqual(['goodbye\n', false]);
    expect(untold.match(NOTE)).toBeNull();
    expect(unturn('list', '--json')).toMatchObject([
      { turn: 1, agent: agent.id, label: FIRST, state: 'done', files: 4 },
      { turn: 2, agent: agent.id, label: SECOND, state: 'done', files: 1 },
    ]);
    expect(unturn('steps', 1, '--json')).toMatchObject([{ summary: 'hello.txt' }, { summary: 'rm -r old' }]);
    expect(unturn('steps', 2, '--json')).toMatchObject([{ summary: 'hello.txt' }]);
    expect(unturn('show', 1, '--json').answer).toBe('Both are done.');

    unturn('undo');
    unturn('undo');
    expect(box.state()).toEqual(before);
    expect(unturn('status', '--json')).toMatchObject({ open: [], failures: [] });
    if (!agent.latest) return;

    const told = await ask('Carry on', []);
    expect(told.match(NOTE)).toHaveLength(1);
    expect(told).not.toContain('s3cret');
    // Some agents keep the note in the conversation; none may be given it again.
    expect((await ask('And on', [])).match(NOTE)?.length ?? 0).toBeLessThanOrEqual(1);
    expect(unturn('status', '--json')).toMatchObject({ open: [], failures: [] });
  });

  test.runIf(agent.latest)(
    "lists and undoes its own turn through MCP, from a project's settings, but not another conversation's",
    async () => {
      const { approveMcp = [] } = agent;
      const { box, ask, unturn, file } = await rig({
        ...agent,
        args: (prompt, chat) => agent.args(prompt, [...approveMcp, ...chat]),
      });
      unturn('install', agent.id, '--project');
      await ask('Write a draft', [agent.write(file('draft.txt'), 'draft\n')]);
      const before = box.state();
      await ask(FIRST, [agent.shell('rm -r old')], []);

      const request = await ask('Take that back', [
        ...(agent.waitForMcp ?? []),
        agent.mcp('list', {}),
        agent.mcp('undo', { turns: [1] }),
        agent.mcp('undo', { turns: [2] }),
        (shown) => agent.mcp('apply', { token: tokenIn(shown) }),
      ]);
      expect(request).toContain(`Turn 2 (${agent.id}, this conversation, done`);
      expect(request).toContain('Turn 1 is not from this conversation');
      expect(request).not.toContain('s3cret');
      expect(box.state()).toEqual(before);
      expect(unturn('list', '--json')).toMatchObject([{ state: 'done' }, { state: 'undone' }, { state: 'done', files: 0 }]);
    },
  );

  test('sets the variable by which the commit guard knows its shells, and is not recorded after an uninstall', async () => {
    const { box, ask, unturn } = await rig(agent);
    unturn('install', agent.id);
    await ask('Look around', [agent.shell(`printenv ${findAdapter(agent.id)?.shellVariable} >value`)]);
    expect(box.read('value')).toMatch(/\S/);
    unturn('uninstall', agent.id);
    await ask('Look again', [agent.shell('rm value')]);
    expect([box.exists('value'), unturn('list', '--json').length]).toEqual([false, 1]);
  });

  test('works on when Unturn has been deleted', async () => {
    const { box, ask, unturn, file } = await rig(agent);
    unturn('install', agent.id, '-C', box.home);
    removeTree(box.unturnHome);
    await ask(FIRST, [agent.write(file('hello.txt'), 'hello\n'), agent.shell('rm -r old')]);
    expect([box.read('hello.txt'), box.exists('old')]).toEqual(['hello\n', false]);
  });
});

test("Copilot is recorded once, under its own name, when it also runs the project's Claude Code hooks", async () => {
  const { box, ask, unturn, file } = await rig(copilot);
  unturn('install', 'claude', '--project');
  const before = box.state();
  await ask(FIRST, [copilot.write(file('hello.txt'), 'hello\n'), copilot.shell('rm -r old')]);
  unturn('install', 'copilot');
  await ask(SECOND, [
    copilot.replace(file('hello.txt'), 'hello', 'goodbye'),
    {
      tool: 'task',
      input: { name: 'helper', description: 'Help', prompt: 'Make sub.txt', agent_type: 'general-purpose', mode: 'sync' },
    },
    copilot.shell('echo sub >sub.txt'),
  ]);

  expect(unturn('list', '--json')).toMatchObject([
    { agent: 'copilot', label: FIRST, files: 4, steps: 2, state: 'done' },
    { agent: 'copilot', label: SECOND, files: 2, steps: 2, state: 'done' },
  ]);
  unturn('undo', 1, 2, '--yes');
  expect(box.state()).toEqual(before);
  expect((await ask('Carry on', [])).match(NOTE)).toHaveLength(1);
});

test('the commit guard lets Claude Code commit inside a turn that `begin` left open', async () => {
  const { box, ask, unturn } = await rig(claude);
  unturn('install', 'git');
  unturn('begin', 'By hand');
  await ask('Commit', [claude.shell('git commit --allow-empty -m agent')]);
  expect(box.sh('git log -1 --format=%s')).toBe('agent\n');
  expect(() => box.sh('git commit --allow-empty -m person')).toThrow(/still open/);
});
