import path from 'node:path';
import { expect, test } from 'vitest';
import { claude, CLAUDE_PROGRAM } from './drivers';
import { NOTE, rig, tokenIn } from './rig';

const REPOSITORY = path.resolve(import.meta.dirname, '../..');
const viaPlugin = (tool: string, input: object) => ({ tool: `mcp__plugin_unturn_unturn__${tool}`, input });

async function withPlugin() {
  const tools = await rig(claude);
  await tools.run([CLAUDE_PROGRAM, 'plugin', 'marketplace', 'add', REPOSITORY]);
  await tools.run([CLAUDE_PROGRAM, 'plugin', 'install', 'unturn@unturn']);
  return tools;
}

test('Claude Code accepts the plugin and the marketplace', async () => {
  const { run } = await rig(claude);
  for (const folder of [REPOSITORY, path.join(REPOSITORY, 'plugin')]) {
    expect(await run([CLAUDE_PROGRAM, 'plugin', 'validate', '--strict', folder])).toMatch(/Validation passed/);
  }
});

test('the plugin alone records turns, and its commands list, show, report and undo them', async () => {
  const { box, ask, unturn } = await withPlugin();
  // As the extension does, this leaves the launcher and no setting of Claude Code's.
  unturn('install', 'cursor');
  const before = box.state();
  await ask('Clear out', [claude.shell('rm -r old')]);

  expect(await ask('/unturn:turns', [viaPlugin('list', {})])).toMatch(/newest twenty turns.*Turn 1 \(claude, this conversation/);
  expect(await ask('/unturn:diff 1', [viaPlugin('show', { turn: 1 })])).toMatch(/Turn and file: 1.*-kept/);
  expect(await ask('/unturn:report', [])).toMatch(
    /report on this conversation:.*Clear out.*old\/notes\.txt.*Show me that report/,
  );
  await ask('/unturn:undo 1', [viaPlugin('undo', { turns: [1] }), (shown) => viaPlugin('apply', { token: tokenIn(shown) })]);
  expect(box.state()).toEqual(before);
});

test('the plugin beside `install claude` records each prompt and step once', async () => {
  const { ask, unturn, file } = await withPlugin();
  unturn('install', 'claude');
  await ask('First', [claude.write(file('hello.txt'), 'hello\n'), claude.shell('rm -r old')]);
  unturn('undo');
  const told = await ask('Second', [claude.shell('echo more >>b.txt')]);

  expect(unturn('list', '--json')).toMatchObject([
    { label: 'First', files: 4, steps: 2 },
    { label: 'Second', files: 1, steps: 1 },
  ]);
  expect(told.match(NOTE)).toHaveLength(1);
});

test('the plugin without Unturn says what to install, and the agent works on', async () => {
  const { box, ask, run } = await withPlugin();
  await ask('Clear out', [claude.shell('rm -r old')]);
  expect(box.exists('old')).toBe(false);
  const events = await run([...claude.program, ...claude.args('Hello', []), '--output-format', 'stream-json', '--verbose']);
  expect(events).toContain('Unturn is not recording');
});
