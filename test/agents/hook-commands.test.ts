// The installed commands, run in each shell as their hosts run them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { updateHooks } from '../../src/agents';
import { earlierCommands, forEveryShell, oneCommand } from '../../src/agents/connect/hook-commands';
import { siteFor } from '../../src/agents/connect/site';
import { ADAPTERS } from '../../src/agents/registry';
import { scratch, type Box } from '../support/box';
import { removeTree } from '../support/remove-tree';
import { commandOf, cursorPayload, hooksIn, json, project, put, shell } from './support';

const QUIET = { code: 0, stdout: '', stderr: '' };
const has = (program: string) => spawnSync(program, ['-c', 'exit 0']).status === 0;
const PWSH = ['pwsh', '-NoProfile', '-NonInteractive', '-Command'];
const PLUGIN = path.resolve(import.meta.dirname, '../../plugin');
const appended = (command: string, payload: object) =>
  `${command} <<'CURSOR_HOOK_EOF'\n${JSON.stringify(payload)}\nCURSOR_HOOK_EOF`;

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
