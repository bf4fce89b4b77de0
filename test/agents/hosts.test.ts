// What each host sends, and the surroundings in which it runs a hook. The forms come from each host's own source.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { installAgent, installRuntime } from '../../src/agents';
import { CLI } from '../support/box';
import { removeTree } from '../support/remove-tree';
import { commandOf, cursorPayload, DIST, hook, json, project, put, shell } from './support';

test('an agent whose hooks are switched off is not called connected', () => {
  const box = project();
  put(path.join(box.home, '.claude/settings.json'), '{ "disableAllHooks": true }');
  expect(box.unturn(['install', 'claude']).stdout).toMatch(/has its hooks, but does not run them yet.*disableAllHooks/s);
  expect(installAgent('claude', { env: box.env }).obstacles).toEqual([expect.stringContaining('disableAllHooks')]);
});

test("Cursor's garbled paths are mended from its variable, in every root", () => {
  const box = project();
  const [first, second] = ['first', 'second'].map((name) => path.join(box.base, 'Zoë', name));
  box.sh('mkdir ../Zoë; git init -q ../Zoë/first; git init -q ../Zoë/second');
  const send = (event: string, fields: object = {}) => {
    const payload = JSON.stringify(cursorPayload(box, event, { workspace_roots: [first, second], ...fields }));
    hook(box, 'cursor', event, Buffer.from(payload).toString('latin1'), { CURSOR_PROJECT_DIR: first });
  };
  send('beforeSubmitPrompt', { prompt: 'Both' });
  box.sh('touch ../Zoë/first/a ../Zoë/second/b');
  send('postToolUse', { tool_name: 'Write', tool_input: { file_path: path.join(first, 'a') } });
  send('stop');
  for (const root of [first, second]) expect(json(box, 'list', '-C', root)).toMatchObject([{ label: 'Both', files: 1 }]);
  expect(json(box, 'show', 1, '-C', first).outside).toEqual([]);
});

test.each(['collaborationspawn_agent', 'collaborationwait_agent', 'collaborationlist_agents'])(
  "what the person edits during Codex's %s is theirs",
  (tool_name) => {
    const box = project();
    const send = (event: string) =>
      hook(box, 'codex', event, { session_id: 's', turn_id: 't', cwd: box.dir, tool_name, tool_use_id: 'c' });
    for (const event of ['UserPromptSubmit', 'PreToolUse']) send(event);
    box.sh('echo mine >>b.txt');
    for (const event of ['PostToolUse', 'Stop']) send(event);
    expect(json(box, 'list')).toMatchObject([{ files: 0, steps: 0 }]);
  },
);

test("hooks use the editor's git where the PATH has none", () => {
  const box = project();
  const gitFolder = path.join(box.base, 'their git');
  put(path.join(gitFolder, 'git'), `#!/bin/sh\nexec ${box.sh('command -v git').trim()} "$@"\n`, 0o755);
  installRuntime({ distDir: DIST, runtime: process.execPath, env: box.env, gitFolder });
  box.unturn(['install', 'cursor', '-C', box.home]);
  const line = commandOf(path.join(box.home, '.cursor/hooks.json'), 'beforeSubmitPrompt');
  shell(box, line, JSON.stringify(cursorPayload(box, 'beforeSubmitPrompt', { prompt: 'Found' })), { PATH: box.home });
  expect(json(box, 'list')).toMatchObject([{ label: 'Found' }]);
});

test('a project whose old path leads to its new one, as after a rename in letter case, keeps its history', () => {
  const box = project();
  box.unturn(['run', '--label', 'Before', '--', 'touch', 'x']);
  box.sh('mv "my project" "My Project"; ln -s "My Project" "my project"', box.base);
  expect(json(box, 'list', '-C', path.join(box.base, 'My Project'))).toMatchObject([{ label: 'Before' }]);
  expect(json(box, 'list')).toMatchObject([{ label: 'Before' }]);
});

test("inside Electron, the project's files are read through original-fs, which takes no .asar for a folder", () => {
  const box = project('echo archive >app.asar');
  // Stands in for Electron: its `fs` refuses the archive, and the module `original-fs` does not.
  const electron = put(
    path.join(box.base, 'electron.cjs'),
    `const [fs, Module] = [require('fs'), require('module')], original = { ...fs }, load = Module._load;
     process.versions.electron = '37.0.0';
     Module._load = (name, ...rest) => (name === 'original-fs' ? original : load(name, ...rest));
     for (const name of ['lstatSync', 'openSync', 'readFileSync'])
       fs[name] = (file, ...rest) => { if (String(file).endsWith('.asar')) throw new Error('Invalid package'); return original[name](file, ...rest); };`,
  );
  for (const words of ['run -- rm app.asar', 'undo']) box.sh(`node -r '${electron}' '${CLI}' ${words}`);
  expect(box.read('app.asar')).toBe('archive\n');
});

describe("a Cursor subagent's calls carry a conversation of their own", () => {
  function delegating() {
    const box = project();
    const send = (event: string, fields: object = {}) => hook(box, 'cursor', event, cursorPayload(box, event, fields));
    const write = (conversation_id: string, name: string) => {
      box.sh(`echo new >${name}`);
      send('postToolUse', {
        conversation_id,
        generation_id: conversation_id,
        tool_name: 'Write',
        tool_input: { file_path: path.join(box.dir, name) },
      });
    };
    send('beforeSubmitPrompt', { prompt: 'Delegate' });
    return { box, send, write };
  }

  test("they are the parent's, and the person's later edits are not", () => {
    const { box, send, write } = delegating();
    write('child', 'child.txt');
    send('subagentStop', { child_conversation_id: 'child' });
    write('c', 'parent.txt');
    send('stop');
    box.sh('echo mine >>b.txt');
    expect(json(box, 'list')).toMatchObject([{ label: 'Delegate', files: 2, steps: 2, state: 'done' }]);
  });

  test('one that outlives the turn has its own, which ends with it', () => {
    const { box, send, write } = delegating();
    send('stop');
    write('child', 'child.txt');
    send('subagentStop', { child_conversation_id: 'child' });
    box.sh('echo mine >>b.txt');
    expect(json(box, 'list')).toMatchObject([{ files: 0 }, { files: 1, state: 'done' }]);
  });

  test('a headless run beside the turn is no subagent', () => {
    const { box, send, write } = delegating();
    send('sessionStart', { conversation_id: 'headless' });
    write('headless', 'other.txt');
    expect(json(box, 'list')).toMatchObject([{ conversation: 'c' }, { conversation: 'headless', steps: 1 }]);
  });
});

describe("VS Code names only a window's first folder", () => {
  function inWindow() {
    const box = project();
    box.sh('git init -q ../second; echo old >../second/edited; echo old >../second/removed');
    const send = (hook_event_name: string, fields: object = {}) =>
      hook(box, 'copilot', '', { hook_event_name, session_id: 's', cwd: box.dir, ...fields });
    const call = (tool_name: string, tool_input: object, script: string) => {
      send('PreToolUse', { tool_name, tool_input });
      box.sh(script);
      send('PostToolUse', { tool_name, tool_input });
    };
    const edit = (filePath: string) => call('replace_string_in_file', { filePath }, `echo new >'${filePath}'`);
    const run = (command: string) => call('run_in_terminal', { command }, command);
    return { box, second: path.join(box.base, 'second'), send, edit, run };
  }

  test.each(['a repository', 'a folder with a history'])('work in %s beside it is a turn there', (kind) => {
    const { box, second, send, edit, run } = inWindow();
    if (kind !== 'a repository') {
      removeTree(path.join(second, '.git'));
      box.unturn(['enable', '-C', second]);
    }
    const before = box.state(second);
    send('UserPromptSubmit', { prompt: 'Over there' });
    edit(path.join(second, 'edited'));
    run('cd ../second && rm removed');
    send('Stop');
    expect(json(box, 'list', '-C', second)).toMatchObject([{ label: 'Over there', files: 2, state: 'done' }]);
    box.unturn(['undo', '-C', second]);
    expect(box.state(second)).toEqual(before);
  });

  test('no history starts in a repository that a command only names, or in the home folder', () => {
    const { box, send, edit, run } = inWindow();
    box.sh('git init -q', box.home);
    send('UserPromptSubmit', { prompt: 'Look around' });
    run('cat ../second/edited');
    edit(path.join(box.home, 'notes.txt'));
    send('Stop');
    expect(fs.readdirSync(path.join(box.unturnHome, 'workspaces'))).toHaveLength(1);
    expect(JSON.stringify(json(box, 'show', 1).outside)).toContain('notes.txt');
  });
});

test("where Antigravity names no workspace, a call's file does, and the note after an undo reaches it once", () => {
  const box = project();
  box.unturn(['enable']);
  const config = path.join(box.home, '.gemini/config');
  const transcriptPath = put(path.join(config, 'transcript.jsonl'), '');
  const send = (event: string, fields: object = {}) =>
    box.unturn(['hook', 'antigravity', event], {
      cwd: config,
      input: JSON.stringify({ conversationId: 'a', workspacePaths: [], transcriptPath, ...fields }),
    });
  for (const name of ['one', 'two']) {
    fs.appendFileSync(transcriptPath, `${JSON.stringify({ type: 'USER_INPUT', content: `Write ${name}` })}\n`);
    send('PreInvocation');
    fs.appendFileSync(transcriptPath, `${JSON.stringify({ type: 'PLANNER_RESPONSE' })}\n`);
    box.sh(`echo new >${name}`);
    send('PostToolUse', { toolCall: { name: 'write_to_file', args: { TargetFile: path.join(box.dir, name) } } });
    // The first is interrupted, which sends nothing.
    if (name === 'two') send('Stop');
  }
  expect(json(box, 'list')).toMatchObject(['one', 'two'].map((name) => ({ label: `Write ${name}`, files: 1, state: 'done' })));
  expect(fs.readdirSync(path.join(box.unturnHome, 'workspaces'))).toHaveLength(1);

  box.unturn(['undo']);
  const reply = () => JSON.parse(send('PreInvocation').stdout);
  expect([reply(), reply()]).toEqual([
    { injectSteps: [{ ephemeralMessage: expect.stringContaining('Turn 2, taken back') }] },
    {},
  ]);
});
