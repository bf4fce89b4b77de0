// Every command in `remaining` is run as it stands, from a subfolder and with no terminal.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { CLI, scratch, type Box } from '../support/box';
import { quoted, turn } from './support';

const NAME = "it's a file";
const FILE = quoted([NAME]);

function setUp() {
  const tracked = `mkdir sub; touch sub/keep; printf '.env\\n*.db\\nnode_modules\\n' >.gitignore; echo 1 >${FILE}; printf '\\0a' >binary`;
  const box = scratch().repo(
    tracked,
    'echo 1 >.env; echo 1 >app.db; mkdir node_modules; seq 9 >node_modules/i.js; git branch spare; sleep 0.05',
  );
  fs.writeFileSync(`${box.home}/unturn`, `#!/bin/sh\nexec ${quoted([process.execPath, CLI])} "$@"\n`, { mode: 0o755 });
  fs.writeFileSync(`${box.home}/unturn.cmd`, `@"${process.execPath}" "${CLI}" %*\r\n`);
  box.env.PATH = [box.home, box.env.PATH].join(path.delimiter);
  return box;
}

/** In the system's own shell. */
const follow = (box: Box, advice: string, cwd = box.dir) => execSync(advice, { cwd, env: box.env, stdio: 'pipe' });

const whole = (box: Box) => [box.state(), box.sh('git for-each-ref; git symbolic-ref HEAD; git status --porcelain')];

function unended(box: Box, script: string) {
  const hook = (event: string, fields: object) =>
    box.unturn(['hook', 'claude', event], { input: JSON.stringify({ session_id: 's', cwd: box.dir, ...fields }) });
  hook('UserPromptSubmit', { prompt: 'Go' });
  hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: './codemod' }, tool_use_id: 'cut' });
  box.sh(script);
}

const later = (script: string, since: string) => (box: Box) => (turn(box, `echo x >>a.txt; ${script}`), box.sh(since));

it.each<[string, (box: Box) => unknown, string[], number]>([
  ['an uncertain file', (box) => unended(box, `echo 2 >${FILE}`), ['undo', '1', '--yes'], 1],
  ['an ignored file that changed since', later('echo 2 >.env', 'echo 3 >.env'), ['undo', '1'], 0],
  ['an ignored database', later('echo 2 >app.db', ''), ['undo', '1'], 0],
  ['a database in a restore', later('echo 2 >app.db', ''), ['restore', '1', '--yes'], 0],
  ['a skipped conflict', later(`echo 2 >${FILE}`, `echo 3 >${FILE}`), ['undo', '1', '--skip-conflicts'], 0],
  ['a file that cannot hold markers', later("printf '\\0b' >binary", "printf '\\0c' >binary"), ['undo', '1', '--force'], 0],
  ['a moved folder', later('mv node_modules x', ''), ['undo', '1'], 0],
  ['a commit', later('git commit -qam x', ''), ['undo', '1'], 0],
  ['a new branch to stand on', later('git switch -qc topic; git switch -q spare; git branch -qD topic', ''), ['undo', '1'], 0],
  ['a deleted branch', later('git branch -qD spare', ''), ['undo', '1', '--no-git'], 0],
  ['a restore that needs a yes', later('true', ''), ['restore', '1'], 1],
])('the advice on %s works', (_, wreck, words, code) => {
  const box = setUp();
  const before = whole(box);
  wreck(box);
  const cwd = `${box.dir}/sub`;
  const result = box.unturn([...words, '--json'], { cwd });
  const { complete, remaining, applied } = JSON.parse(result.stdout);
  expect([result.code, complete, applied]).toEqual([code, false, code === 0]);
  for (const { command } of remaining) if (command) follow(box, command, cwd);
  expect(whole(box)).toEqual(before);
});

it('says "Partly" over a loss, and refuses when there is nothing else', () => {
  const box = setUp();
  turn(box, 'echo x >>a.txt; rm -r node_modules');
  expect(box.unturn(['undo', 1])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Partly done: node_modules remains.'),
  });
  expect(box.unturn(['undo', 1])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Nothing was written: node_modules remains.'),
  });
  expect(JSON.parse(box.unturn(['redo', 7, '--json']).stdout)).toMatchObject({
    complete: false,
    remaining: [{ reason: 'There is no turn 7.' }],
  });
});

it('ends any open turn by its number, as the hint says', () => {
  const box = setUp();
  unended(box, 'true');
  follow(box, /`(unturn end[^`]*)`/.exec(box.unturn(['end']).stdout)![1]);
  expect(box.unturn(['status', '--fail-if-open']).code).toBe(0);
});
