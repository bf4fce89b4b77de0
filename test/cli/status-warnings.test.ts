import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { CLI, scratch, type Box } from '../support/box';
import { json, turn } from './support';

const NOBODY = 65534;
const isRoot = process.getuid?.() === 0;
const commandIn = (warning: string) => /`(.+?)`/.exec(warning)![1]!;

/** Permissions do not bind root, so root hands the box to another user. */
function asOrdinaryUser(box: Box) {
  fs.cpSync(path.dirname(CLI), path.join(box.base, 'dist'), { recursive: true });
  if (isRoot) box.sh(`chown -R ${NOBODY}:${NOBODY} ..`);
  const user = isRoot ? { uid: NOBODY, gid: NOBODY } : {};
  const sh = (script: string) => {
    const unturn = `unturn() { '${process.execPath}' ../dist/cli.js "$@"; }`;
    const run = spawnSync('bash', ['-ec', `${unturn}; ${script}`], { ...user, cwd: box.dir, env: box.env, encoding: 'utf8' });
    expect(run.status, run.stderr).toBe(0);
    return run.stdout;
  };
  return { sh, warnings: (): string[] => JSON.parse(sh('unturn status --json')).warnings };
}

it.skipIf(process.platform === 'win32').each([
  ['with a history', 'unturn mark first'],
  ['with none', 'mkdir "$UNTURN_HOME"'],
])('status names a read-only home %s, and its advice works', (_, setUp) => {
  const { sh, warnings } = asOrdinaryUser(scratch().repo());
  sh(`${setUp}; chmod -R a-w "$UNTURN_HOME"`);
  expect(sh('unturn status')).toMatch(/warning: Nothing can be recorded: .*\.unturn.* cannot be written \(EACCES\)/);
  sh(commandIn(warnings()[0]!));
  expect([sh('unturn mark again'), warnings()]).toEqual([expect.stringContaining('Marked'), []]);
});

it.skipIf(!isRoot)('status names a home that root has taken over, and its advice works', () => {
  const box = scratch().repo();
  const { sh, warnings } = asOrdinaryUser(box);
  sh('unturn mark first');
  box.sh('chown -R 0 "$UNTURN_HOME"; chmod -R a+rX "$UNTURN_HOME"');
  box.sh(commandIn(warnings()[0]!).replace('sudo ', ''));
  expect([sh('unturn mark again'), warnings()]).toEqual([expect.stringContaining('Marked'), []]);
});

it.skipIf(process.platform === 'win32')('an ignore file that may not be read is named, and what it may name stays in', () => {
  const { sh, warnings } = asOrdinaryUser(scratch().repo('mkdir d; echo local >d/.gitignore'));
  sh('chmod 0 d/.gitignore; unturn begin; echo SECRET >d/local; echo public >>b.txt; unturn end');
  expect(warnings()).toEqual([expect.stringContaining('d/.gitignore cannot be read (EACCES)')]);
  expect(sh('unturn export 1')).toMatch(/^(?!.*SECRET).*\+public/s);
  sh('chmod 644 d/.gitignore');
  expect(warnings()).toEqual([]);
});

it.skipIf(!isRoot).for(['.', 'nested'])(
  "status names git's refusal of the repository in %s, and its advice works",
  (folder, { skip }) => {
    const box = scratch().repo();
    box.sh(
      `git init -q ${folder}; echo local >~/mine; git -C ${folder} config core.excludesFile ~/mine; chown -R ${NOBODY} ${folder}`,
    );
    skip(box.sh(`git -C ${folder} status >/dev/null 2>&1 && echo accepted || true`) !== '', 'this git has no safe.directory');
    turn(box, `echo SECRET >${folder}/local; echo public >${folder}/new`);
    expect(box.unturn(['status']).stdout).toContain('warning: git refuses the repository');
    expect(box.unturn(['export', 1])).toMatchObject({ code: 1, stdout: expect.stringMatching(/^refusing: .*safe\.directory/) });
    box.sh(commandIn(json(box, 'status').warnings[0]));
    expect(json(box, 'status').warnings).toEqual([]);
    expect(box.unturn(['export', 1]).stdout).toMatch(/^(?!.*SECRET).*\+public/s);
  },
);

it.each([
  ['index', 'index file'],
  ['config', 'bad config'],
])('status quotes a git that cannot read its %s, and recording goes on', (name, words) => {
  const box = scratch().repo('', `echo '[garbage' >.git/${name}`);
  turn(box, 'rm b.txt');
  expect(json(box, 'status').warnings).toEqual([expect.stringMatching(`git cannot read the repository.*${words}`)]);
  expect([box.unturn(['undo', '--yes']).code, box.read('b.txt')]).toEqual([0, 'b\n']);
});
