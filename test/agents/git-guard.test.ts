import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, type Box } from '../support/box';
import { removeTree } from '../support/remove-tree';
import { conversation, project, put, shell } from './support';

const commit = (box: Box, env = {}) => shell(box, 'git commit -q --allow-empty -m work', '', env);

function guarded(setup = '') {
  const box = project('', setup);
  expect(box.unturn(['install', 'git']).code).toBe(0);
  box.unturn(['begin', 'Half done']);
  return box;
}

test('a commit waits for a turn that begin left open', () => {
  const box = guarded();
  expect(commit(box)).toMatchObject({ code: 1, stderr: expect.stringMatching(/turn 1 "Half done" is still open.*unturn end/s) });
  box.unturn(['end']);
  expect(commit(box).code).toBe(0);
});

test("an agent's own commit goes through, with or without hooks", () => {
  const box = guarded();
  expect(commit(box, { CLAUDECODE: '1' }).code).toBe(0);
  conversation(box, 's').prompt('Commit this');
  expect(commit(box).code).toBe(0);
});

test('commits go through once Unturn is broken or gone', () => {
  const box = guarded();
  box.sh('rm runtime/*/commands.js', box.unturnHome);
  expect(commit(box).code).toBe(0);
  removeTree(box.unturnHome);
  expect(commit(box)).toEqual({ code: 0, stdout: '', stderr: '' });
});

test('an existing hook under core.hooksPath still runs, and comes back byte for byte', () => {
  const original = '#!/usr/bin/env bash\nset -e\nexec touch checked\n';
  const box = guarded(
    `git config core.hooksPath 'my hooks'; mkdir 'my hooks'; printf '${original}' >'my hooks/pre-commit'; chmod 750 my*/*`,
  );
  box.unturn(['install', 'git']);
  expect(box.read('my hooks/pre-commit').match(/unturn guard/g)).toHaveLength(1);
  expect(commit(box).code).toBe(1);
  box.unturn(['end']);
  expect([commit(box).code, box.exists('checked')]).toEqual([0, true]);
  box.unturn(['uninstall', 'git']);
  expect(box.state()['my hooks/pre-commit']).toBe(`750 ${original}`);
});

test('it goes where git looks when GIT_CONFIG_GLOBAL names the settings', () => {
  const box = project();
  box.env.GIT_CONFIG_GLOBAL = path.join(box.base, 'gitconfig');
  box.sh('cp ~/.gitconfig "$GIT_CONFIG_GLOBAL"; git config --global core.hooksPath elsewhere');
  box.unturn(['install', 'git']);
  box.unturn(['begin']);
  expect([commit(box).code, box.exists('elsewhere/pre-commit')]).toEqual([1, true]);
});

test("with Husky it goes into the project's script, which outlives npm install", () => {
  const box = guarded('git config core.hooksPath .husky/_; mkdir -p .husky/_; echo "npm test" >.husky/pre-commit');
  expect(box.read('.husky/pre-commit')).toMatch(/# unturn guard\nnpm test\n$/);
});

test('uninstall removes a hook that held only the guard', () => {
  const box = guarded();
  box.unturn(['uninstall', 'git']);
  expect(box.exists('.git/hooks/pre-commit')).toBe(false);
});

test('a hook in another language is left alone, with what to add to it', () => {
  const box = project();
  put(path.join(box.dir, '.git/hooks/pre-commit'), '#!/usr/bin/env python3\n', 0o755);
  expect(box.unturn(['install', 'git'])).toMatchObject({ code: 1, stdout: expect.stringContaining('`unturn guard`') });
  expect(box.read('.git/hooks/pre-commit')).toBe('#!/usr/bin/env python3\n');
});

test('outside a repository it says so', () => {
  expect(scratch().unturn(['install', 'git'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('not in a git repository'),
  });
});
