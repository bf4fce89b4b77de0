import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { installRuntime, mcpCommand } from '../../src/agents';
import { siteFor } from '../../src/agents/connect/site';
import { scratch, type Box } from '../support/box';
import { removeTree } from '../support/remove-tree';
import { DIST, json, project, put, shell } from './support';

const QUIET = { code: 0, stdout: '', stderr: '' };
const has = (program: string) => spawnSync(program, ['--version']).status === 0;

/** Bundles that only say who they are and what they were given. */
function bundles(box: Box, name: string) {
  const say = `console.log(JSON.stringify({ name: '${name}', args: process.argv.slice(2), env: process.env }))`;
  for (const file of ['hook.js', 'cli.js', 'extension.js', 'webview/panel.css']) put(path.join(box.base, name, file), say);
  return path.join(box.base, name);
}
const install = (box: Box, distDir: string, runtime = process.execPath) => installRuntime({ distDir, runtime, env: box.env });
const command = (box: Box, inProject = false) =>
  siteFor('claude', { env: box.env, project: inProject ? box.dir : undefined }).hook('Stop', 'any');
const call = (box: Box, env = {}) => JSON.parse(shell(box, command(box), '', env).stdout);
const script = (box: Box, name: string, body: string) => put(path.join(box.base, name), `#!/bin/sh\n${body}\n`, 0o755);

describe.each(['/bin/sh', 'bash', 'zsh', 'fish'].filter((name) => name === '/bin/sh' || has(name)))('in %s', (name) => {
  test.each([false, true])('the command runs from an awkward home, and passes once Unturn is gone (project: %s)', (inProject) => {
    const box = scratch();
    box.env.UNTURN_HOME = path.join(box.base, `it's $HOME & "më"`);
    install(box, bundles(box, 'one'));
    const run = () => shell(box, command(box, inProject), '{}', {}, [name, '-c']);
    expect(JSON.parse(run().stdout).args).toEqual(['claude', 'Stop']);
    removeTree(box.env.UNTURN_HOME);
    expect(run()).toEqual(QUIET);
  });
});

test('agents go on recording, and the CLI on running, after the package that installed them is removed', () => {
  const box = project();
  const copy = path.join(box.base, 'package');
  fs.cpSync(DIST, copy, { recursive: true });
  put(path.join(box.home, 'package.json'), '{ "type": "module" }');
  const { binDir, launcher } = install(box, copy);
  fs.rmSync(copy, { recursive: true });

  const payload = JSON.stringify({ session_id: 's', cwd: box.dir, prompt: 'Still here' });
  expect(shell(box, `'${launcher}' claude UserPromptSubmit`, payload)).toEqual(QUIET);
  expect(shell(box, 'git unturn list', '', { PATH: `${binDir}:${box.env.PATH}` }).stdout).toContain('Still here');
  expect(json(box, 'list')).toHaveLength(1);
});

test("the launcher needs no Node on the PATH, runs an editor as Node, and drops what slows Node's start", () => {
  const box = scratch();
  install(box, bundles(box, 'one'), script(box, 'editor', `[ "$ELECTRON_RUN_AS_NODE" = 1 ] && exec '${process.execPath}' "$@"`));
  const { env } = call(box, {
    PATH: box.home,
    UNTURN_HOME: '',
    NODE_OPTIONS: '--require=missing',
    NODE_EXTRA_CA_CERTS: '/x.pem',
  });
  expect(env.UNTURN_HOME).toBe(box.unturnHome);
  expect(Object.keys(env).filter((name) => name.startsWith('NODE_'))).toEqual([]);
});

test('a runtime that is gone or cannot start gives way to the next, and last to Node on the PATH', () => {
  const box = scratch();
  const [gone, broken] = [script(box, 'gone', 'exit 1'), put(path.join(box.base, 'broken'), '#!/no/such/loader\n', 0o755)];
  for (const runtime of [gone, broken]) install(box, bundles(box, 'one'), runtime);
  fs.rmSync(gone);
  expect(call(box).name).toBe('one');
  expect(shell(box, command(box), '', { PATH: box.home })).toEqual(QUIET);
});

test.each(['echo oops >&2; exit 2', 'kill -SEGV $$'])(
  'the launcher itself passes in silence when the runtime does %j',
  (body) => {
    const box = scratch();
    const { launcher } = install(box, bundles(box, 'one'), script(box, 'editor', body));
    expect(shell(box, `'${launcher}' claude Stop`)).toEqual(QUIET);
  },
);

test('an upgrade switches the launcher over, and leaves the old bundles to processes that still run them', () => {
  const box = scratch();
  install(box, bundles(box, 'one'));
  install(box, bundles(box, 'two'));
  expect(call(box).name).toBe('two');
  const files = Object.keys(box.state(path.join(box.unturnHome, 'runtime')));
  expect(files.filter((file) => file.endsWith('webview/panel.css'))).toHaveLength(2);
  expect(files.join()).not.toContain('extension.js');
});

test('an older Unturn never replaces a newer one, but lends its runtime', () => {
  const box = scratch();
  install(box, bundles(box, 'newer'));
  const record = path.join(box.unturnHome, 'runtime/installed.json');
  put(record, JSON.stringify({ ...JSON.parse(fs.readFileSync(record, 'utf8')), version: '10.0.0' }));
  const editor = script(box, 'editor', '');
  const { launcher } = install(box, bundles(box, 'older'), editor);
  expect(call(box).name).toBe('newer');
  expect(fs.readFileSync(launcher, 'utf8')).toContain(editor);
});

describe('where hooks run an older copy', () => {
  function upgraded() {
    const box = project();
    install(box, bundles(box, 'older'));
    const record = path.join(box.unturnHome, 'runtime/installed.json');
    put(record, JSON.stringify({ ...JSON.parse(fs.readFileSync(record, 'utf8')), version: '0.1.0' }));
    return box;
  }

  test('any command brings it up to date', () => {
    const box = upgraded();
    expect(box.unturn(['list']).stderr).toBe('');
    const prompt = { hook_event_name: 'UserPromptSubmit', session_id: 's', cwd: box.dir, prompt: 'After the upgrade' };
    shell(box, siteFor('claude', { env: box.env }).hook('UserPromptSubmit', 'any'), JSON.stringify(prompt));
    expect(json(box, 'list', '--all')).toMatchObject([{ label: 'After the upgrade' }]);
  });

  test('a command that cannot do so says why, and still runs', () => {
    const box = upgraded();
    box.sh('rm bin/unturn-hook; mkdir bin/unturn-hook', box.unturnHome);
    expect(box.unturn(['list'])).toMatchObject({ code: 0, stderr: expect.stringContaining('Hooks still run an older Unturn') });
  });
});

test('installing again writes nothing, unless the copy is damaged', () => {
  const box = scratch();
  const { launcher } = install(box, bundles(box, 'one'));
  const { ino } = fs.statSync(launcher);
  install(box, bundles(box, 'one'));
  expect(fs.statSync(launcher).ino).toBe(ino);
  box.sh('rm runtime/*/hook.js; echo broken >runtime/installed.json', box.unturnHome);
  install(box, bundles(box, 'one'));
  expect(call(box).name).toBe('one');
});

describe('on Windows', () => {
  const windows = (box: Box, project?: string) => siteFor('cursor', { env: box.env, platform: 'win32', project });

  test.runIf(has('pwsh')).each([false, true])(
    'the PowerShell form hands cmd the path as one word, and always exits 0 (project: %s)',
    (inProject) => {
      const box = scratch();
      box.env.UNTURN_HOME = path.join(box.base, "O'Brien’s $home");
      const bin = path.dirname(script(box, 'bin/cmd', 'printf "%s\\n" "$@"; cat; exit 1'));
      const line = windows(box, inProject ? box.dir : undefined).hook('stop', 'powershell');
      const { code, stdout } = shell(box, `'payload' | ${line}`, '', { PATH: `${bin}:${box.env.PATH}` }, [
        'pwsh',
        '-NoProfile',
        '-Command',
      ]);
      const launcher = `${box.env.UNTURN_HOME}\\bin\\unturn-hook.cmd`;
      expect([code, stdout.trim().split('\n')]).toEqual([
        0,
        ['/d', '/c', 'if', 'exist', launcher, launcher, 'cursor', 'stop', 'payload'],
      ]);
    },
  );

  test.runIf(has('pwsh'))("Claude Code's form fails no agent that runs it in PowerShell", () => {
    const box = scratch();
    expect(shell(box, command(box, true), '', {}, ['pwsh', '-NoProfile', '-Command']).code).toBe(0);
  });

  test("the cmd form has no quotes, whatever the person's name", () => {
    const box = scratch();
    box.env.UNTURN_HOME = path.join(box.base, 'Ada L', '.unturn');
    expect(windows(box).hook('Stop', 'cmd', path.join(box.base, 'Ada L', '.gemini', 'config'))).toBe(
      String.raw`if exist ..\..\.unturn\bin\unturn-hook.cmd (call ..\..\.unturn\bin\unturn-hook.cmd cursor Stop) & exit 0`,
    );
  });

  test("the editor's MCP command starts with `call`, so that cmd keeps the quotes of both its paths", () => {
    const { env } = scratch();
    const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
    const { args } = mcpCommand(env);
    platform.mockRestore();
    expect(args).toEqual(['/d', '/c', 'call', expect.stringMatching(/unturn\.cmd$/), 'mcp']);
  });

  test('batch files are written beside the scripts for Git Bash', () => {
    const box = scratch();
    const { binDir, launcher } = installRuntime({
      distDir: bundles(box, 'one'),
      runtime: process.execPath,
      env: box.env,
      platform: 'win32',
    });
    expect(fs.readdirSync(binDir).sort()).toEqual(['git-unturn', 'unturn', 'unturn-hook', 'unturn-hook.cmd', 'unturn.cmd']);
    expect(fs.readFileSync(launcher, 'utf8')).toMatch(/^@echo off\r\n.*hook\.js" %\* 2>nul\r\nexit \/b 0\r\n$/s);
  });
});
