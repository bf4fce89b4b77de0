// What Qwen Code, Droid and Cline do that `test/live` cannot make them do.
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { checkAgent, installAgent, uninstallAgent } from '../../src/agents';
import { findAdapter } from '../../src/agents/registry';
import { scratch } from '../support/box';
import { hook, json, project, put } from './support';

describe('Qwen Code', () => {
  test('a prompt event with a known id goes on with its turn, and one with a new id needs no `submitted_prompt`', () => {
    const box = project();
    const send = (prompt_id: string, fields: object) =>
      hook(box, 'qwen', 'UserPromptSubmit', { session_id: 's', cwd: box.dir, prompt_id, ...fields });
    send('s#0', { prompt: 'Tidy up\n--- Content from a.txt ---', submitted_prompt: 'Tidy up' });
    send('s#0', { prompt: '' });
    send('s#0', { prompt: 'A stop hook asks for tests' });
    send('s#1', { prompt: 'Typed in Vim mode' });
    expect(json(box, 'list')).toMatchObject([{ label: 'Tidy up' }, { label: 'Typed in Vim mode' }]);
  });

  test("on Windows the user's hooks name their shell, and a project's alone do not count as connected", () => {
    const box = scratch();
    const options = { env: box.env, platform: 'win32' as const };
    expect(installAgent('qwen', { ...options, project: box.dir }).obstacles).toEqual([expect.stringContaining('in cmd')]);
    installAgent('qwen', options);
    expect(JSON.parse(fs.readFileSync(path.join(box.home, '.qwen/settings.json'), 'utf8')).hooks.Stop[0].hooks[0].shell).toBe(
      'powershell',
    );
    expect(checkAgent('qwen', { ...options, project: box.dir }).problems).toEqual([]);
  });
});

describe('Droid', () => {
  const THEIRS = '[{ "hooks": [{ "type": "command", "command": "say done" }] }]';
  const parsed = (file: string) => JSON.parse(fs.readFileSync(file, 'utf8').replace(/^\uFEFF|\/\/ mine/g, ''));

  test.each(['hooks.json', 'hooks/hooks.json'])('only the events that %s overrides get a hook there', (name) => {
    const box = scratch();
    const file = put(
      path.join(box.home, '.factory', name),
      `\uFEFF// mine\r\n{\r\n\t"Stop": ${THEIRS},\r\n\t"PreToolUse": []\r\n}\r\n`,
    );
    const before = box.state(path.join(box.home, '.factory'));
    installAgent('droid', { env: box.env });
    expect(Object.entries<unknown[]>(parsed(file)).map(([event, groups]) => [event, groups.length])).toEqual([
      ['Stop', 2],
      ['PreToolUse', 1],
    ]);
    expect(checkAgent('droid', { env: box.env })).toEqual({ connected: true, problems: [] });
    uninstallAgent('droid', { env: box.env });
    expect(box.state(path.join(box.home, '.factory'))).toEqual(before);
  });

  test.each([
    ['', undefined],
    ['{ "Notification": [] }', undefined],
    [`{ "Stop": ${THEIRS} }`, "lacks Unturn's hooks"],
    ['{ "hooksDisabled": true }', 'switched off'],
  ])('a later hooks.json with %j gives the problem: %s', (content, problem) => {
    const box = scratch();
    installAgent('droid', { env: box.env });
    put(path.join(box.home, '.factory/hooks.json'), content);
    expect(checkAgent('droid', { env: box.env }).problems).toEqual(problem ? [expect.stringContaining(problem)] : []);
  });

  test('uninstall also takes out the hooks that Droid has copied into hooks.json', () => {
    const box = scratch();
    installAgent('droid', { env: box.env });
    const { hooks } = parsed(path.join(box.home, '.factory/settings.json'));
    const file = put(path.join(box.home, '.factory/hooks.json'), JSON.stringify({ ...hooks, showHookOutput: false }));
    uninstallAgent('droid', { env: box.env });
    expect(parsed(file)).toEqual({ showHookOutput: false });
  });
});

describe('Cline', () => {
  test('several commands in one call are one step, with a line each', () => {
    const input = { commands: ['rm -r old', { command: 'git', args: ['stash'] }] };
    const payload = { session: 's', cwd: path.resolve('/shop'), tool: 'run_commands', input };
    expect(findAdapter('cline')!.translate({ event: 'beforeTool', payload, env: {} })).toMatchObject([
      { call: { kind: 'shell', summary: 'rm -r old\ngit stash' } },
    ]);
  });

  test.skipIf(process.platform === 'win32')('a call that Cline would not wait for goes ahead, and is reported', async () => {
    const box = project();
    const [{ path: file }] = installAgent('cline', { env: box.env }).files;
    const log = put(path.join(box.base, 'log'), '');
    const held = `until [ -e '${box.base}/go' ]; do sleep 0.1; done`;
    put(path.join(box.unturnHome, 'bin/unturn-hook'), `${held}; echo "$2 $(cat)" >>'${log}'`);
    const copy = put(path.join(box.base, 'plugin.mjs'), fs.readFileSync(file));
    const { default: plugin } = await import(pathToFileURL(copy).href);
    plugin.setup({}, { cwd: box.dir, session: { sessionId: 's' } });

    const snapshot = { messages: [] };
    const context = { snapshot, toolCall: { toolCallId: '1', toolName: 'run_commands' }, input: { commands: ['rm b.txt'] } };
    await plugin.hooks.beforeRun({ snapshot });
    await plugin.hooks.beforeTool(context);
    box.sh('touch ../go');
    await plugin.hooks.afterTool(context);
    const heard = () => fs.readFileSync(log, 'utf8').trim().split('\n');
    await expect.poll(() => heard().at(-1), { timeout: 30_000 }).toMatch(/^afterTool/);
    expect(heard().map((line) => line.split(' ')[0])).toEqual(['beforeRun', 'beforeTool', 'afterTool']);

    hook(box, 'cline', 'beforeRun', heard()[0].slice('beforeRun'.length));
    hook(box, 'cline', 'beforeTool', heard()[1].slice('beforeTool'.length));
    expect(JSON.stringify(json(box, 'status').failures)).toContain('may be missing from the turn');
  });
});
