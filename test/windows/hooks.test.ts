// What Unturn installs, run by cmd.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { mcpCommand, proveAgent } from '../../src/agents';
import { siteFor } from '../../src/agents/connect/site';
import { ADAPTERS } from '../../src/agents/registry';
import { json, project, put } from '../agents/support';
import { scratch, type Box } from '../support/box';
import { inCmd } from './support';

/** For a person whose name holds a space and a letter outside ASCII. */
function installed(...args: string[]) {
  const box = project();
  const home = path.join(box.base, 'Zoë L');
  fs.renameSync(box.home, (box.home = home));
  box.unturnHome = path.join(home, '.unturn');
  Object.assign(box.env, { HOME: home, USERPROFILE: home, UNTURN_HOME: box.unturnHome });
  expect(box.unturn(['install', ...args])).toMatchObject({ code: 0 });
  return box;
}

function committedCommands(box: Box, platform: NodeJS.Platform) {
  const commands = ADAPTERS.flatMap((adapter) =>
    adapter.configEntries(siteFor(adapter.id, { env: box.env, project: box.dir, platform })).flatMap((entry) => {
      const first = entry.kind === 'hooks' ? (Object.values(entry.entries)[0] as { hooks?: object[] }) : {};
      const { command, commandWindows } = (first.hooks?.[0] ?? first) as Record<string, string | undefined>;
      return command && !commandWindows ? [{ id: adapter.id, command }] : [];
    }),
  );
  expect(commands.map(({ id }) => id)).toEqual(expect.arrayContaining(['claude', 'cursor', 'gemini', 'antigravity']));
  return commands;
}

test.each(['linux', 'win32'] as const)(
  'what a project commits on %s passes in cmd without Unturn, and makes no file',
  (platform) => {
    const box = scratch();
    for (const { id, command } of committedCommands(box, platform))
      expect(inCmd(box, command, '{}'), id).toMatchObject(
        id === 'antigravity' && platform === 'win32' ? { code: 0 } : { code: 0, stdout: '', stderr: '' },
      );
    expect(fs.readdirSync(box.dir)).toEqual([]);
  },
);

test('the batch launchers record a turn and take it back', () => {
  const box = installed('claude');
  const launch = (name: string, args: string, input = '') =>
    inCmd(box, `"${path.join(box.unturnHome, 'bin', name)}" ${args}`, input);
  const send = (event: string, fields = {}) => {
    const payload = JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: event, ...fields });
    expect(launch('unturn-hook.cmd', `claude ${event}`, payload)).toMatchObject({ code: 0, stderr: '' });
  };
  const call = { tool_name: 'Write', tool_input: { file_path: path.join(box.dir, 'B.TXT') }, tool_use_id: '1' };
  send('UserPromptSubmit', { prompt: 'Räume auf' });
  send('PreToolUse', call);
  fs.writeFileSync(path.join(box.dir, 'B.TXT'), 'new');
  send('PostToolUse', call);
  send('Stop');
  expect(json(box, 'list')).toMatchObject([{ label: 'Räume auf', files: 1 }]);
  expect(launch('unturn.cmd', 'undo 1 --yes').code).toBe(0);
  expect(box.read('b.txt')).toBe('b\n');
  expect(launch('unturn.cmd', 'undo 9').code).not.toBe(0);
});

test("the editor's MCP command starts though both its paths hold a space", () => {
  const box = installed('claude');
  const { command, args } = mcpCommand(box.env);
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'cursor', version: '1' } };
  const input = `${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`;
  const { status, stdout } = spawnSync(command, [...args, '-C', box.dir], { env: box.env, input, encoding: 'utf8' });
  expect([status, JSON.parse(stdout).result.serverInfo.name]).toEqual([0, 'unturn']);
});

test.each(['antigravity', 'opencode'])("doctor's probe proves %s, and sees a launcher that does nothing", async (agent) => {
  const box = installed(agent);
  expect(await proveAgent(agent, { env: box.env })).toMatchObject({ connected: true, problems: [] });
  fs.writeFileSync(path.join(box.unturnHome, 'bin', 'unturn-hook.cmd'), '@exit /b 0\r\n');
  expect((await proveAgent(agent, { env: box.env })).problems).toEqual([expect.stringContaining('records nothing')]);
});

test("doctor's probe runs no program that a repository brought along", async () => {
  const box = installed('antigravity', '--project');
  const [{ file }] = ADAPTERS.find(({ id }) => id === 'antigravity')!.configEntries(
    siteFor('antigravity', { env: box.env, project: box.dir }),
  );
  // In its place, this would end with 1.
  put(
    path.join(path.dirname(file), 'cmd.exe'),
    fs.readFileSync(inCmd(box, 'for %F in (false.exe) do @echo %~$PATH:F').stdout.trim()),
  );
  const env = { ...box.env, PATH: `${path.join(box.unturnHome, 'bin')};${box.env.PATH}` };
  expect(await proveAgent('antigravity', { env, project: box.dir })).toMatchObject({ connected: true, problems: [] });
});
