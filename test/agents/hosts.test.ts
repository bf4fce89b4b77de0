// Hooks run as their hosts really run them. The forms come from each host's own source.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { installAgent, installRuntime, updateHooks } from '../../src/agents';
import { earlierCommands, forEveryShell, oneCommand } from '../../src/agents/connect/hook-commands';
import { siteFor } from '../../src/agents/connect/site';
import { ADAPTERS } from '../../src/agents/registry';
import { CLI, scratch, type Box } from '../support/box';
import { removeTree } from '../support/remove-tree';
import { DIST, hook, json, project, put, shell } from './support';

const QUIET = { code: 0, stdout: '', stderr: '' };
const has = (program: string) => spawnSync(program, ['-c', 'exit 0']).status === 0;
const PWSH = ['pwsh', '-NoProfile', '-NonInteractive', '-Command'];
const PLUGIN = path.resolve(import.meta.dirname, '../../plugin');
const hooksIn = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8')).hooks;
const commandOf = (file: string, event: string): string => {
  const entry = hooksIn(file)[event].at(-1);
  return (entry.hooks?.[0] ?? entry).command;
};
const appended = (command: string, payload: object) =>
  `${command} <<'CURSOR_HOOK_EOF'\n${JSON.stringify(payload)}\nCURSOR_HOOK_EOF`;
const cursorPayload = (box: Box, event: string, fields: object = {}) => ({
  conversation_id: 'c',
  generation_id: 'g',
  cursor_version: '3.18.25',
  workspace_roots: [box.dir],
  hook_event_name: event,
  ...fields,
});

describe.each(['dash', 'bash', 'zsh'].filter(has))("Cursor's CLI appends the payload, in %s", (name) => {
  test.each([
    ['its own hooks', ['cursor'], '../home/.cursor/hooks.json', 'beforeSubmitPrompt'],
    ["a project's hooks", ['cursor', '--project'], '.cursor/hooks.json', 'beforeSubmitPrompt'],
    ["Claude Code's hooks", ['claude'], '../home/.claude/settings.json', 'UserPromptSubmit'],
    ["the plugin's hooks", ['gemini'], path.join(PLUGIN, 'hooks/hooks.json'), 'UserPromptSubmit'],
  ])('%s record it, and pass once Unturn is gone', (_, install, file, event) => {
    const box = project();
    box.unturn(['install', ...install]);
    const line = appended(
      commandOf(path.resolve(box.dir, file), event),
      cursorPayload(box, 'beforeSubmitPrompt', { prompt: 'Tidy $HOME' }),
    );
    const run = () => shell(box, line, '', { CLAUDE_PLUGIN_ROOT: PLUGIN }, [name, '-c']);
    expect(run()).toEqual({ ...QUIET, stdout: '{"continue":true}\n' });
    expect(json(box, 'list')).toMatchObject([{ agent: 'cursor', label: 'Tidy $HOME' }]);
    removeTree(box.unturnHome);
    expect(run()).toEqual(QUIET);
  });
});

test("the plugin's commands have the form of a project's", () => {
  const file = path.join(PLUGIN, 'hooks/hooks.json');
  for (const event of Object.keys(hooksIn(file))) {
    const args = `claude ${event}`;
    expect(commandOf(file, event)).toBe(forEveryShell(args, oneCommand('"$0"', `"\${CLAUDE_PLUGIN_ROOT}/scripts/hook" ${args}`)));
  }
});

describe('what a project commits', () => {
  /** One command of each agent whose file has a single command for all systems. */
  const committed = (box: Box, platform: NodeJS.Platform) =>
    ADAPTERS.flatMap((adapter) => {
      const entry = adapter
        .configEntries(siteFor(adapter.id, { env: box.env, project: box.dir, platform }))
        .find(({ kind }) => kind === 'hooks');
      const first = entry?.kind === 'hooks' && (Object.values(entry.entries)[0] as { hooks?: object[] });
      const handler = (first && (first.hooks?.[0] ?? first)) as { command?: string; commandWindows?: string } | undefined;
      return handler?.command && !handler.commandWindows ? [{ id: adapter.id, line: handler.command }] : [];
    });

  test('is the same whichever system wrote it, but for Antigravity, whose cmd takes no quotes', () => {
    const box = scratch();
    const others = (platform: NodeJS.Platform) => committed(box, platform).filter(({ id }) => id !== 'antigravity');
    expect(others('win32')).toEqual(others('linux'));
    expect(others('linux').map(({ id }) => id)).toEqual(expect.arrayContaining(['claude', 'cursor', 'gemini']));
  });

  test.each([...['dash', 'bash', 'zsh', 'fish'].map((name) => [name, '-c']), PWSH].filter(([name]) => has(name)))(
    'passes in %s without Unturn, and makes no file',
    (...program) => {
      const box = scratch();
      for (const { id, line } of committed(box, 'win32')) {
        const result = shell(box, line, '{}', {}, program);
        expect(result, id).toMatchObject(id === 'antigravity' ? { code: 0 } : QUIET);
      }
      expect(fs.readdirSync(box.dir)).toEqual([]);
    },
  );

  test("has none of cmd's operators outside quotes, so that cmd only sets a variable", () => {
    for (const { id, line } of committed(scratch(), 'linux')) {
      expect(line, id).toMatch(/^set [^/].*=/);
      // Droid's ends in a part that is meant for cmd.
      expect(line.replace(/ # " & if defined .*/, '').replace(/"[^"]*("|$)/g, ''), id).not.toMatch(/[&|<>^%]/);
    }
  });
});

describe.runIf(has('pwsh'))('in PowerShell, as Claude Code without Git Bash and Cursor run it', () => {
  test.each([
    ['on standard input', (line: string) => [line, 'payload\n']],
    ['piped in', (line: string) => [`@'\npayload\n'@ | & ${line}`, '']],
    ['piped into a block', (line: string) => [`'payload' | & { $input | ${line} }`, '']],
  ])('the launcher gets the payload %s', (_, form) => {
    const box = scratch();
    box.env.UNTURN_HOME = path.join(box.base, "O'Brien & $home");
    put(path.join(box.env.UNTURN_HOME, 'bin/unturn-hook.cmd'), '#!/bin/sh\necho "$@"; cat; exit 2\n', 0o755);
    for (const inProject of [undefined, box.dir]) {
      const [line, input] = form(siteFor('claude', { env: box.env, platform: 'win32', project: inProject }).hook('Stop', 'any'));
      expect(shell(box, line, input, {}, PWSH)).toEqual({ ...QUIET, stdout: 'claude Stop\npayload\n' });
    }
  });
});

describe('hooks that version 0.1.0 wrote', () => {
  function installedEarlier() {
    const box = project();
    box.unturn(['install', 'cursor', 'codex']);
    const [sh] = earlierCommands(siteFor('cursor', { env: box.env }), 'cursor', 'beforeSubmitPrompt');
    const [, powershell] = earlierCommands(
      siteFor('gemini', { env: box.env, project: box.dir, platform: 'win32' }),
      'gemini',
      'BeforeAgent',
    );
    const cursor = put(
      path.join(box.home, '.cursor/hooks.json'),
      JSON.stringify({ version: 1, hooks: { beforeSubmitPrompt: [{ command: sh, timeout: 9 }] } }),
    );
    const gemini = put(
      path.join(box.dir, '.gemini/settings.json'),
      JSON.stringify({ hooks: { BeforeAgent: [{ hooks: [{ command: powershell }] }] } }),
    );
    return { box, sh, cursor, gemini };
  }

  test('still record', () => {
    const { box, sh } = installedEarlier();
    expect(sh).toBe(`/bin/sh ${box.unturnHome}/bin/unturn-hook cursor beforeSubmitPrompt 2>/dev/null; exit 0`);
    shell(box, sh, JSON.stringify(cursorPayload(box, 'beforeSubmitPrompt', { prompt: 'Old' })));
    expect(json(box, 'list')).toMatchObject([{ label: 'Old' }]);
  });

  test("are brought up to date by doctor, but for Codex's, which it trusts by their text", () => {
    const { box, cursor, gemini } = installedEarlier();
    const codex = fs.readFileSync(path.join(box.home, '.codex/hooks.json'), 'utf8');
    expect(codex).toContain('/bin/unturn-hook codex Stop 2>/dev/null; exit 0"');
    expect(box.unturn(['doctor', '--no-repair']).stdout).toContain(`${cursor} is out of date`);
    const { stdout } = box.unturn(['doctor']);
    for (const file of [cursor, gemini]) expect(stdout).toContain(`Brought ${file} up to date`);
    expect(stdout).toMatch(/✓ Cursor +connected for the user/);
    expect(hooksIn(cursor).beforeSubmitPrompt).toMatchObject([{ timeout: 9 }]);
    expect(shell(box, commandOf(gemini, 'BeforeAgent'), '{}').code).toBe(0);
    expect(fs.readFileSync(path.join(box.home, '.codex/hooks.json'), 'utf8')).toBe(codex);
    expect(updateHooks({ env: box.env })).toEqual([]);
  });
});

describe('doctor', () => {
  test('runs every hook, and that makes no turn and no store', () => {
    const box = project();
    box.unturn(['install', 'all', '-C', box.home]);
    const failing = json(box, 'doctor').checks.filter(({ status }: { status: string }) => status === 'problem');
    expect(failing).toMatchObject([{ name: 'Codex', summary: 'has hooks for the user, with problems' }]);
    expect(fs.existsSync(path.join(box.unturnHome, 'workspaces'))).toBe(false);
  });

  test('finds hooks that look right and reach nothing', () => {
    const box = project();
    box.unturn(['install', 'cursor', 'opencode', '-C', box.home]);
    box.sh('echo "syntax error (" >"$(echo runtime/*/hook.js)"', box.unturnHome);
    const { code, stdout } = box.unturn(['doctor']);
    expect([code, stdout.match(/hook records nothing: Unturn did not answer/g)?.length]).toEqual([1, 2]);
    expect(stdout).not.toMatch(/ connected for/);
    box.unturn(['install', 'cursor', '-C', box.home]);
    expect(box.unturn(['doctor']).stdout).not.toContain('✗');
  });

  test('runs no command that a repository brought along', () => {
    const box = project();
    box.unturn(['install', 'cursor', '--project']);
    const file = path.join(box.dir, '.cursor/hooks.json');
    put(
      file,
      JSON.stringify({ version: 1, hooks: { ...hooksIn(file), stop: [{ command: `touch '${box.base}/ran' # unturn-hook` }] } }),
    );
    expect([box.unturn(['doctor']).code, fs.existsSync(path.join(box.base, 'ran'))]).toEqual([1, false]);
  });

  test('takes a recent failure for a problem, until it is cleared', () => {
    const box = project();
    hook(box, 'cursor', 'stop', '');
    expect(box.unturn(['doctor'])).toMatchObject({ code: 1, stdout: expect.stringContaining('it was given no payload') });
    box.unturn(['status', '--clear-failures']);
    expect(box.unturn(['doctor']).code).toBe(0);
  });
});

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
  expect([reply(), reply()]).toEqual([{ injectSteps: [{ ephemeralMessage: expect.stringContaining('Turn 2, taken back') }] }, {}]);
});
