import { describe, expect, test } from 'vitest';
import { conversation, hook, json, project, setting } from '../agents/support';
import { connect } from './support';

/** Turn 1 is another conversation's and turn 2 is mine, and I am in turn 3. */
function history() {
  const box = project();
  const [other, me] = [conversation(box, 'other'), conversation(box, 'me')];
  other.turn('Theirs', 'echo theirs >theirs.txt');
  const beforeMine = box.state();
  me.turn('Mine', "sed -i 's/^line 5$/five/; s/^line 50$/fifty/' a.txt; rm b.txt");
  me.prompt('Take it back');
  return { box, other, me, beforeMine };
}

test('an agent undoes its earlier turn from inside a new one, in two steps', async () => {
  const { box, me, beforeMine } = history();
  const { call, apply } = await connect(box);
  const untouched = box.state();
  const plan = await call('undo', { turns: [2] });
  expect(plan).toContain('b.txt');
  expect(box.state()).toEqual(untouched);

  const end = me.start('mcp__unturn__apply', {});
  expect(await apply(plan)).toMatch(/^Done/);
  end();
  me.send('Stop');
  expect(box.state()).toEqual(beforeMine);
  expect(json(box, 'list')).toMatchObject([{ state: 'done' }, { state: 'undone' }, { state: 'done', files: 0, steps: 0 }]);
  box.unturn(['oops', '--yes']);
  expect(box.state()).toEqual(untouched);
});

test('it can undo one file or one hunk', async () => {
  const { box } = history();
  const { call, apply } = await connect(box);
  await apply(await call('undo', { turns: [2], files: ['b.txt'] }));
  const [, hunk] = /hunk (\w+)/.exec(await call('show', { turn: 2, file: 'a.txt' }))!;
  await apply(await call('undo', { turns: [2], hunks: [hunk] }));
  expect([box.read('b.txt'), box.read('a.txt').match(/five|fifty/g)]).toEqual(['b\n', ['fifty']]);
});

test('it can name its own conversation as `this`', async () => {
  const { box, beforeMine } = history();
  const { call, apply } = await connect(box);
  await apply(await call('undo', { conversation: 'this' }));
  expect(box.state()).toEqual(beforeMine);
});

test("it is offered no way out that would take another conversation's work", async () => {
  const { box, other } = history();
  other.turn('Theirs again', "sed -i 's/^five$/FIVE/' a.txt");
  const plan = await (await connect(box)).call('undo', { turns: [2] });
  expect(plan.match(/(?<=^ {2})\w+(?=: (also|leave))/gm)).toEqual(['skipConflictingHunks', 'skipConflicts']);
});

test.each([
  ['cat', { point: 'now' }],
  ['blame', {}],
])('%s withholds a copy of a secret that was made a moment ago', async (tool, args) => {
  const { box, me } = history();
  me.start('Bash', { command: 'make the secret' });
  box.sh('echo PASSWORD=hunter2-hunter2-hunter2 >.env; cp .env notes.txt');
  expect(await (await connect(box)).call(tool, { file: 'notes.txt', ...args })).toMatch(/^ERROR .*private/);
});

describe('a token', () => {
  test('works once, and only in the session that was given it', async () => {
    const { box } = history();
    const [mine, stranger] = [await connect(box), await connect(box)];
    const plan = await mine.call('undo', { turns: [2] });
    expect(await stranger.apply(plan)).toMatch(/^ERROR .*unknown/);
    expect(await mine.apply(plan)).toMatch(/^Done/);
    expect(await mine.apply(plan)).toMatch(/^ERROR .*used up/);
  });

  test('writes nothing once the disk has changed', async () => {
    const { box } = history();
    const { call, apply } = await connect(box);
    const plan = await call('undo', { turns: [2] });
    box.sh('echo typed >>a.txt');
    const now = box.state();
    expect(await apply(plan)).toMatch(/^ERROR .*changed/);
    expect(box.state()).toEqual(now);
  });

  test('is not given for a plan with conflicts', async () => {
    const { box } = history();
    box.sh("sed -i 's/^five$/mine/' a.txt");
    const { call, apply } = await connect(box);
    const plan = await call('undo', { turns: [2] });
    expect(plan).not.toContain('token:');
    expect(plan).toMatch(/Line 5 was changed outside any turn.\n +- mine\n +\+ line 5\n[^]*skipConflictingHunks: /);
    await apply(await call('undo', { turns: [2], skipConflicts: true }));
    expect([box.exists('b.txt'), box.read('a.txt').includes('mine')]).toEqual([true, true]);
  });
});

describe('by default', () => {
  test("another conversation's turn and restore are refused, with the way forward", async () => {
    const { call } = await connect(history().box);
    expect(await call('undo', { turns: [2, 1] })).toMatch(/^ERROR Turn 1 is not from this conversation.*mcpUndo/);
    expect(await call('restore', { turn: 2 })).toMatch(/^ERROR .*mcpUndo/);
  });

  test("a cascade does not reach another conversation's turn", async () => {
    const { box, other } = history();
    other.turn('On top', "sed -i 's/^five$/theirs/' a.txt");
    expect(await (await connect(box)).call('undo', { turns: [2], cascade: true })).toMatch(
      /^ERROR Turn 4 is not from this conversation/,
    );
  });

  test('of two conversations at work, the hook before the call tells which is asking', async () => {
    const { box, me, other } = history();
    other.prompt('Busy too');
    const { call } = await connect(box);
    expect(await call('undo', { turns: [2] })).toMatch(/^ERROR .*cannot tell/);

    const end = me.start('mcp__unturn__undo', { turns: [2] });
    expect(await call('undo', { turns: [2] })).toContain('token:');
    const endOther = other.start('mcp__unturn__undo', { turns: [2] });
    expect(await call('undo', { turns: [2] })).toMatch(/^ERROR .*cannot tell/);
    end();
    expect(await call('undo', { turns: [2] })).toMatch(/^ERROR Turn 2 is not from this conversation/);
    endOther();
  });

  test.each(['some-chat-app', 'cursor-vscode'])(
    'the client %s is not taken for the Claude Code conversation that is at work',
    async (name) => {
      const { call } = await connect(history().box, { name });
      expect(await call('undo', { turns: [2] })).toMatch(/^ERROR .*cannot tell/);
    },
  );

  test('Cursor, which reports no call before it runs, is known by being the only one of its conversations at work', async () => {
    const { box } = history();
    const send = (event: string, generation_id: string) =>
      hook(box, 'cursor', event, { conversation_id: 'c', generation_id, workspace_roots: [box.dir], prompt: generation_id });
    send('beforeSubmitPrompt', 'first');
    box.sh('echo c >cursor.txt');
    send('stop', 'first');
    send('beforeSubmitPrompt', 'second');
    const { call, apply } = await connect(box, { name: 'cursor-vscode' });
    await apply(await call('undo', { turns: [4] }));
    expect(box.exists('cursor.txt')).toBe(false);
  });

  test("a change that may be another conversation's is left to the person", async () => {
    const { box, me, other } = history();
    other.prompt('Beside');
    me.run('echo sure >sure.txt');
    const ends = [other.start('Bash', { command: 'one' }), me.start('Bash', { command: 'two' })];
    box.sh('echo whose >whose.txt');
    for (const end of ends.reverse()) end();
    other.send('Stop');
    me.prompt('Undo that');
    const { call, apply } = await connect(box);
    await apply(await call('undo', { turns: [3] }));
    expect([box.exists('sure.txt'), box.exists('whose.txt')]).toEqual([false, true]);
  });
});

describe('the mcpUndo setting', () => {
  test('"any" allows every turn but no restore, and counts again when the plan is applied', async () => {
    const { box } = history();
    setting(box, { mcpUndo: 'any' });
    const { call, apply } = await connect(box, { name: 'some-chat-app' });
    expect(await call('restore', { turn: 1 })).toMatch(/^ERROR/);
    const [first, second] = [await call('undo', { turns: [1] }), await call('undo', { turns: [2] })];
    expect(await apply(first)).toMatch(/^Done/);
    setting(box, { mcpUndo: 'own' });
    expect(await apply(second)).toMatch(/^ERROR/);
    expect([box.exists('theirs.txt'), box.exists('b.txt')]).toEqual([false, false]);
  });

  test('"restore" allows going back to a turn or a mark', async () => {
    const { box, beforeMine } = history();
    setting(box, { mcpUndo: 'restore' });
    const { call, apply } = await connect(box);
    const marked = box.state();
    await call('mark', { label: 'here' });
    await apply(await call('restore', { turn: 2 }));
    expect(box.state()).toEqual(beforeMine);
    await apply(await call('restore', { mark: 'here' }));
    expect(box.state()).toEqual(marked);
    expect(await call('restore', { turn: 2, mark: 'here' })).toMatch(/^ERROR Give either/);
  });
});

test('it changes git only where the setting allows', async () => {
  const box = project();
  const me = conversation(box, 'me');
  box.sh('git branch spare');
  const before = box.gitState();
  me.turn('Mine', 'git branch -D spare; echo x >>b.txt; git commit -qam agent');
  me.prompt('Take it back');
  const { call, apply } = await connect(box);
  expect(await call('list')).toContain('committed 1, deleted branch spare');
  expect(await call('undo', { turns: [1], git: true })).toMatch(/^ERROR .*mcpGit/);
  expect(await call('undo', { turns: [1] })).toMatch(/not complete: branch spare and HEAD remain/);
  setting(box, { mcpGit: true });
  expect(await apply(await call('undo', { turns: [1], git: true }))).toMatch(/^Done/);
  expect(box.gitState()).toEqual(before);
});
