import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI, type Box } from '../support/box';
import { actOut } from './act-out.mjs';
import { captured, hook, json, project, setting, shell } from './support';

const FIRST = 'Create hello.txt and delete the old folder';
const wrecked = { label: FIRST, files: 2, steps: 2 };
const cutShort = [{ label: FIRST, files: 1, steps: 1 }];

const EXPECTED: Record<string, object[]> = {
  main: [wrecked, { label: 'Now change hello to goodbye', files: 1, steps: 1 }],
  'api-error': cutShort,
  'api-error-http': cutShort,
  sigint: cutShort,
  cd: [{ label: FIRST, files: 1 }],
  'code-mode': [wrecked],
  'pascal-case': [wrecked],
  interactive: [wrecked, { label: 'Second prompt', files: 1 }, { label: 'Third prompt', files: 0 }],
  'subagent-mcp-failures': [{ label: FIRST, files: 2 }],
};

const RUNS = fs
  .readdirSync(path.join(import.meta.dirname, 'payloads'))
  .filter((file) => file.endsWith('.jsonl'))
  .map((file) => file.slice(0, -6));

function replay(box: Box, run: string, copies = 1) {
  for (const { event, payload } of captured(box, run)) {
    for (let copy = 0; copy < copies; copy++) expect(hook(box, run.split('.')[0], event, payload)).toBeUndefined();
    if (/^(PreToolUse|BeforeTool)$/i.test(event)) actOut(box.dir, payload.tool_input ?? payload.toolArgs);
  }
}

/** OpenCode's captures are calls of a plugin, so they go through the plugin that `install` writes. */
function replayPlugin(box: Box, run: string) {
  box.unturn(['install', 'opencode', '-C', box.home]);
  const plugin = path.join(box.base, 'plugin.mjs');
  fs.copyFileSync(path.join(box.home, '.config/opencode/plugins/unturn.js'), plugin);
  const host = path.join(import.meta.dirname, 'opencode-host.mjs');
  const calls = captured(box, run).map(({ payload }) => payload);
  expect(shell(box, `node '${host}' '${plugin}'`, JSON.stringify(calls))).toMatchObject({ code: 0, stderr: '' });
}

function expectRecorded(box: Box, run: string, before: object) {
  const [agent, variant = 'main'] = run.split('.');
  const turns = EXPECTED[variant].map((turn) => ({ ...turn, agent, state: 'done' }));
  expect(json(box, 'list')).toMatchObject(turns);
  expect(json(box, 'status').failures).toEqual([]);
  const changed = json(box, 'list').filter((turn: { files: number }) => turn.files > 0);
  expect(box.unturn(['undo', ...changed.map((turn: { turn: number }) => turn.turn), '--yes']).code).toBe(0);
  expect(box.state()).toEqual(before);
}

describe('a captured run becomes one turn a prompt, and undoes exactly', () => {
  test.each(RUNS)('%s', (run) => {
    const box = project('mkdir old; echo o >old/o.txt');
    const before = box.state();
    if (run.startsWith('opencode')) replayPlugin(box, run);
    else replay(box, run);
    expectRecorded(box, run, before);
  });
});

test('a run with subagents and failures is recorded the same through the recorder', async () => {
  const box = project();
  const before = box.state();
  setting(box, { recorder: true });
  const recorder = spawn(process.execPath, [CLI, 'watch'], { cwd: box.dir, env: box.env, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(recorder, 'exit');
  box.cleanups.push(() => recorder.kill() && exited);
  await once(recorder.stdout, 'data');
  replay(box, 'claude.subagent-mcp-failures');
  expect(json(box, 'status').recorder).toBe(true);
  expectRecorded(box, 'claude.subagent-mcp-failures', before);
});

describe('hooks that are installed twice record once', () => {
  test.each(['claude', 'gemini'])('%s', (run) => {
    const box = project('mkdir old; echo o >old/o.txt');
    const before = box.state();
    replay(box, run, 2);
    expectRecorded(box, run, before);
  });

  test("Copilot's own payloads beside those that it sends to Claude Code's hooks", () => {
    const box = project('mkdir old; echo o >old/o.txt');
    const before = box.state();
    const own = captured(box, 'copilot');
    captured(box, 'copilot.pascal-case').forEach((borrowed, index) => {
      hook(box, 'copilot', own[index].event, own[index].payload, { COPILOT_CLI: '1' });
      hook(box, 'claude', borrowed.event, borrowed.payload, { COPILOT_CLI: '1', CLAUDE_PROJECT_DIR: box.dir });
      if (borrowed.event === 'PreToolUse') actOut(box.dir, borrowed.payload.tool_input);
    });
    expectRecorded(box, 'copilot.pascal-case', before);
  });
});
