import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { claude } from '../../src/agents/adapters/claude';
import { siteFor } from '../../src/agents/connect/site';
import { CLI, type Box } from '../support/box';
import { json, project, put, shell } from './support';

const PLUGIN = path.resolve(import.meta.dirname, '../../plugin');
const read = (name: string) => JSON.parse(fs.readFileSync(path.join(PLUGIN, name), 'utf8'));
const { hooks } = read('hooks/hooks.json');

function send(box: Box, event: string, env = {}) {
  const payload = JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: event, prompt: 'Hello' });
  return shell(box, hooks[event][0].hooks[0].command, payload, { CLAUDE_PLUGIN_ROOT: PLUGIN, ...env });
}

test('the plugin has the version of the package, and the events of `install claude`', () => {
  expect(read('.claude-plugin/plugin.json').version).toBe(version);
  expect(claude.configEntries(siteFor('claude', {}))[0]).toHaveProperty(
    'entries',
    Object.fromEntries(Object.keys(hooks).map((event) => [event, expect.anything()])),
  );
});

test('it records through the installed launcher', () => {
  const box = project();
  box.unturn(['install', 'cursor']);
  expect(send(box, 'UserPromptSubmit')).toEqual({ code: 0, stdout: '', stderr: '' });
  expect(json(box, 'list')).toMatchObject([{ agent: 'claude', label: 'Hello' }]);
});

test('it records through `unturn` on the PATH', () => {
  const box = project();
  const bin = path.dirname(put(path.join(box.base, 'bin/unturn'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, 0o755));
  send(box, 'UserPromptSubmit', { PATH: `${bin}:${box.env.PATH}` });
  expect(json(box, 'list')).toMatchObject([{ agent: 'claude', label: 'Hello' }]);
});

test('with neither, it tells the person once a session what to install', () => {
  const box = project();
  expect(JSON.parse(send(box, 'SessionStart', { PATH: box.home }).stdout).systemMessage).toMatch(
    /extension or the unturn command/,
  );
  expect(send(box, 'PreToolUse', { PATH: box.home })).toEqual({ code: 0, stdout: '', stderr: '' });
});
