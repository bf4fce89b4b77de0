// Where git's part of a turn meets files that stay, single steps, and the person's later moves.
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project, type Project } from '../../support/project';
import { rowsIn, sql, startApp } from '../../support/sqlite';
import { agentTurn } from './support';

const staying = (plan: engine.Plan) => plan.remaining.map(({ what }) => what);
const EXCLUDED = ['echo data/ >.unturnignore', 'mkdir data; echo only >data/x'] as const;

describe("the turn's stash stays", () => {
  it.each([
    ['a file in it is not captured', 'git stash -uq', '', {}],
    ['a conflict is skipped', 'git stash -q', 'echo later >>b.txt', { onConflict: 'skip' }],
    ['a file is excluded', 'git stash -q', '', { except: ['b.txt'] }],
  ])('while %s', async (_, script, later, request) => {
    const box = project().repo(...EXCLUDED);
    box.sh('echo wip | tee -a a.txt b.txt');
    await agentTurn(box, script);
    box.sh(later);
    expect(staying(await box.undo(1, { git: true, ...request }))).toContainEqual(expect.stringMatching(/^stash /));
    expect(box.sh('git stash list')).toContain('stash@{0}');
  });

  it('in a restore that cannot bring all of it back', async () => {
    const box = project().repo(...EXCLUDED);
    box.sh('echo wip >>a.txt');
    await agentTurn(box, 'git stash -uq');
    await box.restore(1, { git: true });
    expect(box.sh('git stash list')).toContain('stash@{0}');
  });
});

describe('once the person has moved HEAD', () => {
  it('a commit on no branch remains', async () => {
    const box = project().repo('', 'git switch -q --detach');
    await agentTurn(box, 'echo agent >>a.txt; git commit -qam agent');
    box.sh('echo mine >>b.txt; git commit -qam mine');
    expect(staying(await box.undo(1, { git: true }))).toEqual(['HEAD']);
    expect(await box.states()).toEqual(['partly-undone']);
  });

  it("what the turn staged is unstaged, and the person's own stays", async () => {
    const box = project().repo();
    await agentTurn(box, 'echo key >secret; git add secret');
    box.sh('git switch -qc feature; echo mine >>b.txt; git add b.txt');
    expect(staying(await box.undo(1, { git: true }))).toEqual([]);
    expect(box.sh('git status -s')).toBe('M  b.txt\n');
  });
});

describe('what a checkout brought in', () => {
  it('holds HEAD back while it is a database in use, and the same undo finishes later', async () => {
    const box = project().repo(sql('create table t(x)'));
    box.sh(`git switch -qc other; ${sql('insert into t values(1)')}; git commit -qam row; git switch -q main`);
    await agentTurn(box, 'git switch -q other');
    const app = await startApp(box, 'select * from t');
    expect(await box.plan(1, { git: true })).toMatchObject({ steps: [], remaining: [{ what: 'HEAD' }] });
    await app.stop();
    expect(staying(await box.undo(1, { git: true }))).toEqual([]);
    expect([box.sh('git status -sb'), rowsIn(box)]).toEqual(['## main\n', '0 ok']);
  });

  it('remains where it is not captured', async () => {
    const box = project().repo(EXCLUDED.join(';'), 'git switch -qc other; echo 2 >data/x; git commit -qam 2; git switch -q main');
    await agentTurn(box, 'git switch -q other');
    expect(staying(await box.undo(1, { git: true }))).toEqual(['data/x']);
  });
});

describe('a turn that takes HEAD away and back', () => {
  const TOPIC =
    "git switch -qc topic; sed -i '5s/.*/topic/' a.txt; mkdir d; echo t >d/t; git add .; git commit -qm t; git switch -q main";

  it.each([
    ['merges and resets', ['git merge -q --no-ff --no-edit topic', 'git reset -q --hard HEAD~']],
    ['does so in one call', ['git merge -q --no-ff --no-edit topic; git reset -q --hard HEAD~; echo new >>a.txt']],
    [
      'commits elsewhere and forces its way back',
      ['git switch -q topic; echo 1 >>b.txt; git commit -qam 1', 'echo 2 >>b.txt', 'git checkout -qf main'],
    ],
  ])('gives back the files that it found when it %s', async (_, scripts) => {
    const box = project().repo('', `${TOPIC}; echo draft >>b.txt`);
    const before = box.state();
    await agentTurn(box, ...scripts);
    const after = box.state();
    await box.undo(1);
    expect(box.state()).toEqual(before);
    await box.redo(1);
    expect(box.state()).toEqual(after);
  });
});

it('gives up a cherry-pick that is under way, also with reftable, on a git that has it', async () => {
  const box = project();
  box.env.GIT_DEFAULT_REF_FORMAT = 'reftable';
  box.repo('', 'echo more >>b.txt; git commit -qam more');
  const before = box.gitState();
  await agentTurn(box, 'git cherry-pick main || true');
  const after = box.gitState();
  await box.undo(1, { git: true });
  expect(box.gitState()).toBe(before);
  await box.oops();
  expect(box.gitState()).toBe(after);
});

describe('one step', () => {
  const steps = ['git branch -D one; rm a.txt ~/.one', 'git branch -D two; rm b.txt ~/.two'];
  const start = () => project().repo('', 'git branch one; git branch two; touch ~/.one ~/.two');
  const whatIsThere = (box: Project) => box.sh('git branch --format="%(refname:short)"; ls -A ~ | grep -x ".one\\|.two"');

  it('is undone with its own branch and outside file, and no other', async () => {
    const box = start();
    await agentTurn(box, ...steps);
    expect(staying(await box.undo(1, { step: 1, outside: true }))).toEqual([]);
    expect(whatIsThere(box)).toBe('main\none\n.one\n');
  });

  it('is restored to with the outside files of the steps from there on', async () => {
    const box = start();
    await agentTurn(box, ...steps);
    await box.restore(1, { to: { turn: 1, beforeStep: 2 }, outside: true });
    expect(whatIsThere(box)).toBe('main\ntwo\n.two\n');
  });

  it('leaves its commit, and says so', async () => {
    const box = project().repo();
    await agentTurn(box, 'echo 1 >>a.txt; git commit -qam 1', 'touch new');
    expect(staying(await box.undo(1, { step: 1, git: true }))).toEqual(['HEAD']);
  });
});

it('advice leaves what was excluded, and --git does not go with --file', async () => {
  const box = project().repo();
  await agentTurn(box, 'echo 1 | tee -a a.txt b.txt; git commit -qam 1');
  await expect(box.plan(1, { git: true, files: ['a.txt'] })).rejects.toThrow('some files alone');
  const [{ command }] = (await box.undo(1, { except: ['b.txt'] })).remaining;
  expect(box.unturn([...command!.split(' ').slice(1), '--yes'])).toMatchObject({ code: 0 });
  expect(box.sh('git status -s; git log --oneline | wc -l')).toMatch(/^ M b.txt\n *1\n$/);
});

it("a deleted hook comes back unasked, and info/exclude with git's part", async () => {
  const box = project().repo(
    '',
    'mkdir -p .git/hooks .git/info; echo mine | tee .git/hooks/pre-push .git/info/exclude; chmod +x .git/hooks/*',
  );
  await agentTurn(box, 'rm .git/hooks/pre-push; echo >.git/info/exclude');
  expect(staying(await box.undo(1))).toEqual(['git file info/exclude']);
  await box.undo(1, { git: true });
  expect(box.sh('test -x .git/hooks/pre-push; cat .git/hooks/pre-push .git/info/exclude')).toBe('mine\nmine\n');
});

it("a fetched tag is not the turn's, but deleting it is", async () => {
  const box = project().repo('', 'git clone -q . ../up; git remote add origin ../up; git -C ../up tag v2');
  await agentTurn(box, 'git fetch -q');
  await agentTurn(box, 'git tag -d v2');
  expect((await box.turns()).map(engine.gitInWords)).toEqual([[], ['deleted tag v2']]);
});

it('a removed submodule comes back with its repository and a commit that only it had', async () => {
  const add = 'git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm lib';
  const box = project().repo('', `${add}; echo local >>lib/a.txt; git -C lib commit -qam local`);
  const stateOf = () => box.sh('git status -s; git -C lib log --oneline; git -C lib fsck');
  const before = stateOf();
  await agentTurn(box, 'git submodule -q deinit -f lib', 'rm -rf .git/modules/lib', 'git rm -qf lib');
  expect(staying(await box.undo(1, { git: true }))).toEqual([]);
  expect(stateOf()).toBe(before);
});

describe("a move across the workspace's edge keeps the only copy", () => {
  it('inwards, with outside files switched off', async () => {
    const box = project().repo('', 'echo thesis >~/t.txt; sleep 0.1').settings({ outsideFiles: false });
    await agentTurn(box, 'mv ~/t.txt .; touch new');
    expect(staying(await box.undo(1))).toEqual(['t.txt']);
    expect([box.exists('t.txt'), box.exists('new')]).toEqual([true, false]);
  });

  it('outwards, of what is not captured', async () => {
    const box = project().repo(...EXCLUDED);
    box.sh('sleep 0.1');
    await agentTurn(box, 'mv data ~/old; touch new');
    await box.undo(1, { outside: true });
    expect(box.sh('cat ~/old/x')).toBe('only\n');
  });
});
