// Cursor, VS Code's own agent and Antigravity cannot run without their vendors' services. These payloads follow their documentation.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Box } from '../support/box';
import { hook, json, project, put } from './support';

describe('Cursor', () => {
  const cursor =
    (box: Box, generation_id: string, roots = [box.dir]) =>
    (event: string, fields = {}, through = 'cursor') => {
      const payload = {
        conversation_id: 'c',
        generation_id,
        cursor_version: '3.33.0',
        workspace_roots: roots,
        hook_event_name: event,
        ...fields,
      };
      return hook(box, through, event, `\uFEFF\uFEFF${JSON.stringify(payload)}`);
    };
  const edit = (box: Box) => ({
    tool_name: 'Write',
    tool_input: { file_path: path.join(box.dir, 'a.txt') },
    tool_use_id: 'call\n1',
    cwd: '',
  });

  test("is recorded once through its own and Claude Code's settings, and told of an undo", () => {
    const box = project();
    const before = box.state();
    const send = cursor(box, 'g1');
    for (const through of ['cursor', 'claude'])
      expect(send('beforeSubmitPrompt', { prompt: 'Tidy' }, through)).toEqual({ continue: true });
    box.sh('echo more >>a.txt; rm b.txt');
    for (const through of ['cursor', 'claude']) expect(send('postToolUse', edit(box), through)).toEqual({});
    for (const through of ['cursor', 'claude']) expect(send('stop', { status: 'aborted', loop_count: 0 }, through)).toEqual({});

    expect(json(box, 'list')).toMatchObject([{ agent: 'cursor', label: 'Tidy', files: 2, steps: 1, state: 'done' }]);
    box.unturn(['undo']);
    expect(box.state()).toEqual(before);
    expect(cursor(box, 'g2')('beforeSubmitPrompt', { prompt: 'Next' })).toEqual({
      continue: true,
      additional_context: expect.stringContaining('a.txt'),
    });
  });

  test("gets no answer at its permission gate, which Claude Code's settings reach", () => {
    const box = project();
    expect(cursor(box, 'g')('preToolUse', edit(box), 'claude')).toBeUndefined();
    expect(json(box, 'list')).toEqual([]);
  });

  test('keeps one turn when another hook restarts it after a stop', () => {
    const box = project();
    const send = cursor(box, 'g');
    send('beforeSubmitPrompt', { prompt: 'Loop' });
    box.sh('echo 1 >one.txt');
    send('stop', { loop_count: 0 });
    box.sh('echo more >>a.txt');
    send('postToolUse', edit(box));
    send('stop', { loop_count: 1 });
    expect(json(box, 'list')).toMatchObject([{ label: 'Loop', files: 2, state: 'done' }]);
  });

  test('records a headless run, which sends no prompt and no stop', () => {
    const box = project();
    box.unturn(['enable']);
    const send = cursor(box, 'g');
    box.sh('echo more >>a.txt');
    send('postToolUse', edit(box));
    send('sessionEnd');
    expect(json(box, 'list')).toMatchObject([{ agent: 'cursor', files: 1, state: 'done' }]);
  });

  test('gives each repository of a multi-root window its own turn', () => {
    const box = project('mkdir sub; echo s >sub/s.txt');
    const other = path.join(box.base, 'other');
    box.sh('git init -q ../other; echo o >../other/o.txt');
    const send = cursor(box, 'g', [box.dir, path.join(box.dir, 'sub'), other]);
    send('beforeSubmitPrompt', { prompt: 'Both' });
    box.sh('rm b.txt ../other/o.txt');
    send('stop');
    for (const root of [box.dir, other])
      expect(json(box, 'list', '-C', root)).toMatchObject([{ label: 'Both', files: 1, state: 'done' }]);
  });
});

test("VS Code's own agent is recorded as Copilot, even without a cwd, and told of an undo at its prompt", () => {
  const box = project();
  const send = (configured: string, hook_event_name: string, fields = {}) =>
    hook(box, 'copilot', configured, { hook_event_name, session_id: 's', timestamp: new Date().toISOString(), ...fields });
  const replacements = ['a.txt', 'b.txt'].map((name) => ({ filePath: path.join(box.dir, name) }));
  const call = { tool_name: 'multi_replace_string_in_file', tool_input: { replacements }, tool_use_id: 't1' };

  send('userPromptSubmitted', 'UserPromptSubmit', { prompt: 'Add a cart' });
  send('preToolUse', 'PreToolUse', call);
  box.sh('echo cart >>a.txt');
  send('postToolUse', 'PostToolUse', call);
  box.sh('echo late >>b.txt');
  send('agentStop', 'Stop');
  expect(json(box, 'list')).toMatchObject([{ agent: 'copilot', label: 'Add a cart', files: 2, steps: 1 }]);

  box.unturn(['undo']);
  expect(send('userPromptSubmitted', 'UserPromptSubmit', { prompt: 'Next' })).toEqual({
    hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext: expect.stringContaining('a.txt') },
  });
});

test("VS Code's subagents and terminal notifications stay in the person's turn", () => {
  const box = project();
  const send = (hook_event_name: string, fields = {}) =>
    hook(box, 'copilot', '', { hook_event_name, session_id: 's', cwd: box.dir, ...fields });
  const run = (command: string) => {
    const call = { tool_name: 'run_in_terminal', tool_input: { command }, tool_use_id: command };
    send('PreToolUse', call);
    box.sh(command);
    send('PostToolUse', call);
  };
  const launch = { tool_name: 'runSubagent', tool_input: { prompt: 'Make one.txt' }, tool_use_id: 'launch' };

  send('UserPromptSubmit', { prompt: 'Delegate' });
  send('PreToolUse', launch);
  send('UserPromptSubmit', launch.tool_input);
  run('touch one.txt');
  send('PostToolUse', launch);
  send('Stop');
  send('UserPromptSubmit', { prompt: '[Terminal 5fad notification: command completed with exit code 0.]' });
  run('touch two.txt');
  send('Stop');
  send('UserPromptSubmit', launch.tool_input);
  expect(json(box, 'list')).toMatchObject([{ label: 'Delegate', files: 2, steps: 2 }, { label: 'Make one.txt' }]);
});

test('Antigravity takes its prompt from the transcript, and background work that wakes it stays in the turn', () => {
  const box = project();
  const transcriptPath = put(path.join(box.base, 'transcript.jsonl'), '');
  const log = (type: string, content = '') => fs.appendFileSync(transcriptPath, `${JSON.stringify({ type, content })}\n`);
  const send = (event: string, fields = {}) =>
    hook(box, 'antigravity', event, { conversationId: 'a', workspacePaths: [box.dir], transcriptPath, ...fields });

  log('USER_INPUT', '<USER_REQUEST>\nBuild it\n</USER_REQUEST>\n<ADDITIONAL_METADATA>noon</ADDITIONAL_METADATA>');
  expect(send('PreInvocation')).toEqual({});
  log('PLANNER_RESPONSE');
  send('PreInvocation', { invocationNum: 1 });
  send('Stop', { fullyIdle: false });
  box.sh('echo built >out.txt');
  send('PostToolUse', { stepIdx: 2, toolCall: { name: 'run_command', args: { CommandLine: 'make' } } });
  log('SYSTEM_MESSAGE');
  send('PreInvocation', { invocationNum: 0 });
  expect(send('Stop', { fullyIdle: true })).toEqual({});
  expect(json(box, 'list')).toMatchObject([{ agent: 'antigravity', label: 'Build it', files: 1, state: 'done' }]);
  expect(json(box, 'steps', 1)).toMatchObject([{ tool: 'run_command', summary: 'make' }]);

  box.unturn(['undo']);
  log('USER_INPUT', 'Again');
  expect(send('PreInvocation', { lastUserInput: 'Again' })).toEqual({
    injectSteps: [{ ephemeralMessage: expect.stringContaining('out.txt') }],
  });
});
