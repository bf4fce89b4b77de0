import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { nativePath } from '../../src/agents/payload';
import { findAdapter } from '../../src/agents/registry';
import { senderOf } from '../../src/agents/sender';
import { ownTool, toolCall } from '../../src/agents/tools';

const cwd = path.resolve('/work/shop');
const TOOLS = { edits: ['edit'], passive: ['read'] };
const translate = (agent: string, event: string, payload: object, env = {}) =>
  findAdapter(agent)!.translate({ event, payload: { session_id: 's', cwd, ...payload }, env });

describe('tool calls', () => {
  test('a patch names every file that it adds, changes, moves or deletes', () => {
    const lines = [
      '*** Begin Patch',
      '*** Add File: new one.txt',
      '+*** Delete File: no.txt',
      '*** Update File: a.txt',
      '*** Move to: b.txt',
      '*** Delete File: c.txt',
    ];
    const paths = ['new one.txt', 'a.txt', 'b.txt', 'c.txt'].map((name) => path.join(cwd, name));
    for (const input of [lines.join('\n'), { command: lines.join('\r\n') }, JSON.stringify({ patchText: lines.join('\n') })]) {
      expect(toolCall(TOOLS, { tool: 'edit', input, cwd })).toMatchObject({ kind: 'edit', paths });
    }
  });

  test('an unknown tool, and an edit that names no path, may write anything', () => {
    expect(toolCall(TOOLS, { tool: 'mcp__db__migrate', input: { path: 'x' }, cwd })).toMatchObject({
      kind: 'shell',
      summary: 'mcp__db__migrate',
    });
    expect(toolCall(TOOLS, { tool: 'edit', input: { target: 7 }, cwd }).kind).toBe('shell');
  });

  test("readers and Unturn's own tools are passive, under every agent's prefix", () => {
    const own = ['mcp__unturn__apply', 'mcp__plugin_unturn_unturn__apply', 'mcp_unturn_apply', 'unturn-apply', 'unturn_apply'];
    for (const tool of ['read', ...own]) expect(toolCall(TOOLS, { tool, input: {}, cwd }).kind).toBe('passive');
    expect(ownTool('mcp__other__unturn_apply')).toBeUndefined();
  });

  test('without an id, calls are told apart by their input and not by the order of its keys', () => {
    const id = (input: object) => toolCall(TOOLS, { tool: 'sh', input, cwd }).id;
    expect(id({ a: 1, b: 2 })).toBe(id({ b: 2, a: 1 }));
    expect(id({ a: 1, b: 2 })).not.toBe(id({ a: 2, b: 1 }));
  });

  test.each([{ run_in_background: true }, { is_background: true }, { isBackground: true }, { mode: 'async' }])(
    '%o leaves a process running',
    (flag) => {
      expect(toolCall(TOOLS, { tool: 'sh', input: { command: 'serve', ...flag }, cwd }).background).toBe(true);
    },
  );

  test("an editor's URI path loses its slash on Windows only", () => {
    expect([nativePath('/c:/Users/ada', true), nativePath('/c:/x', false)]).toEqual(['c:/Users/ada', '/c:/x']);
  });
});

describe('Claude Code', () => {
  const folderOf = (payload: object, env: object) => translate('claude', 'Stop', payload, env)[0].cwd;

  test("works in its project's folder, unless that is the home folder or it has entered a worktree", () => {
    const worktree = path.join(cwd, '.claude', 'worktrees', 'fix');
    expect(folderOf({ cwd: path.resolve('/tmp') }, { CLAUDE_PROJECT_DIR: cwd })).toBe(cwd);
    expect(folderOf({}, { CLAUDE_PROJECT_DIR: path.dirname(cwd), HOME: path.dirname(cwd) })).toBe(cwd);
    expect(folderOf({ cwd: path.join(worktree, 'src') }, { CLAUDE_PROJECT_DIR: cwd })).toBe(worktree);
  });

  test('a stop says what still runs, and whether work had resumed', () => {
    const stop = (payload: object) => translate('claude', 'Stop', payload)[0];
    expect(stop({ background_tasks: [{ type: 'shell', status: 'running' }] })).toMatchObject({
      background: 'shell',
      resumed: false,
    });
    expect(stop({ background_tasks: [{ type: 'shell', status: 'completed' }], stop_hook_active: true })).toMatchObject({
      background: undefined,
      resumed: true,
    });
  });
});

describe('the sender', () => {
  const sender = (payload: object) => senderOf(findAdapter('claude')!, payload as Record<string, unknown>)?.id;

  test("is read from the payload when another agent runs Claude Code's hooks", () => {
    expect(sender({ cursor_version: '3.33.0' })).toBe('cursor');
    expect(sender({ session_id: 's', timestamp: '2026-01-01T00:00:00Z' })).toBe('copilot');
    expect(sender({ hookEventName: 'stop', workspaceRoot: cwd })).toBeUndefined();
  });

  test('stays Claude Code should it ever stamp its payloads', () => {
    expect(sender({ timestamp: 1, transcript_path: '/home/ada/.claude/projects/-shop/s.jsonl' })).toBe('claude');
  });
});

test("Gemini CLI's prompt leaves out what other hooks put before it", () => {
  expect(translate('gemini', 'BeforeAgent', { prompt: '<hook_context>On\nmain</hook_context>\n\nFix it' })).toMatchObject([
    { prompt: 'Fix it' },
  ]);
});
