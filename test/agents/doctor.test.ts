import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import type { Box } from '../support/box';
import { conversation, hook, hooksIn, json, project, put, setting } from './support';

const checkOf = (box: Box, name: string) => json(box, 'doctor').checks.find((check: { name: string }) => check.name === name);
const problem = (remedy: string | RegExp) => ({
  status: 'problem',
  details: expect.arrayContaining([typeof remedy === 'string' ? expect.stringContaining(remedy) : expect.stringMatching(remedy)]),
});

test('a healthy set-up passes, also from the home folder', () => {
  const box = project();
  box.unturn(['install', 'claude']);
  conversation(box, 's').turn('Edit', 'echo more >>a.txt');
  const { ok, checks } = json(box, 'doctor');
  expect(ok).toBe(true);
  expect(checks.map((check: { name: string }) => check.name)).toEqual(
    expect.arrayContaining(['git', 'Settings', 'Store', 'Launcher', 'Claude Code']),
  );
  expect(box.unturn(['doctor'], { cwd: box.home })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No problems found'),
  });
});

test('a lost hook and a lost launcher are named, and install mends both', () => {
  const box = project();
  box.unturn(['install', 'claude', '-C', box.home]);
  const file = path.join(box.home, '.claude/settings.json');
  const { hooks } = JSON.parse(fs.readFileSync(file, 'utf8'));
  put(file, JSON.stringify({ hooks: { ...hooks, Stop: [] } }));
  fs.rmSync(path.join(box.unturnHome, 'runtime'), { recursive: true });

  expect(checkOf(box, 'Claude Code')).toMatchObject(problem('`unturn install claude`'));
  expect(checkOf(box, 'Launcher')).toMatchObject(problem('`unturn install`'));
  expect(box.unturn(['doctor']).code).toBe(1);
  box.unturn(['install', 'claude']);
  expect(box.unturn(['doctor']).code).toBe(0);
});

test('a launcher that an upgrade left behind is pointed out', () => {
  const box = project();
  box.unturn(['install', 'claude', '-C', box.home]);
  box.sh(`echo 'console.log("0.0.1")' >"$(echo runtime/*/cli.js)"`, box.unturnHome);
  expect(checkOf(box, 'Launcher')).toMatchObject({ status: 'note', summary: expect.stringContaining('`unturn install`') });
});

test('hooks that the agent will not run are named', () => {
  const box = project();
  put(path.join(box.home, '.claude/settings.json'), '{ "disableAllHooks": true }');
  put(path.join(box.home, '.gemini/settings.json'), '{ oops');
  box.unturn(['install', 'claude', 'codex']);
  expect(checkOf(box, 'Claude Code')).toMatchObject(problem('disableAllHooks'));
  expect(checkOf(box, 'Codex')).toMatchObject(problem('/hooks'));
  expect(checkOf(box, 'Gemini CLI')).toMatchObject(problem(/settings\.json.*not valid JSON/));
});

test.each([
  ['claude', 'Claude Code', '.claude/settings.local.json'],
  ['claude', 'Claude Code', '../home/.claude/settings.json'],
  ['copilot', 'Copilot', '.github/copilot/settings.json'],
])("a project's %s hooks that another file switches off are named (%s, %s)", (id, name, file) => {
  const box = project();
  box.unturn(['install', id, '--project']);
  put(path.join(box.dir, file), '{ "disableAllHooks": true }');
  expect(checkOf(box, name)).toMatchObject(problem(`"disableAllHooks" from ${path.join(box.dir, file)}`));
});

test('a bad setting and a missing git are named', () => {
  const box = project();
  setting(box, { maxFileMB: 'lots' });
  expect(checkOf(box, 'Settings')).toMatchObject(problem('maxFileMB'));
  box.env.PATH = box.home;
  expect(checkOf(box, 'git')).toMatchObject(problem(/install/i));
});

test('a damaged store is reported, then repaired so that recording goes on', () => {
  const box = project();
  const claude = conversation(box, 's');
  claude.turn('Edit', 'echo more >>a.txt');
  box.sh('rm -rf objects/pack/* objects/??', json(box, 'status').store);
  expect(json(box, 'doctor', '--no-repair').ok).toBe(false);
  expect(json(box, 'doctor').ok).toBe(true);

  const before = box.state();
  claude.turn('Again', 'rm b.txt');
  box.unturn(['undo']);
  expect(box.state()).toEqual(before);
});

test("status's warnings are shown, and a bad setting only once", () => {
  const box = project();
  conversation(box, 's').turn('Grow', 'head -c 900000 /dev/urandom >blob');
  box.unturn(['prune']);
  setting(box, { maxStoreMB: 1 });
  expect(box.unturn(['doctor']).stdout).not.toContain('No problems');
  setting(box, { maxStoreMB: 1, maxFileMB: 'lots' });
  expect(checkOf(box, 'Workspace')).toMatchObject({ status: 'note', details: [expect.stringContaining('of its 1 MB')] });
});

test("macOS's placeholder for git gets its own remedy", () => {
  const box = project();
  const says = 'xcode-select: note: No developer tools were found, requesting install.';
  box.env.PATH = path.dirname(put(path.join(box.base, 'bin/git'), `#!/bin/sh\necho '${says}' >&2; exit 1\n`, 0o755));
  expect(checkOf(box, 'git')).toMatchObject(problem('xcode-select --install'));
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
