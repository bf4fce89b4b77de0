// What a turn did to git: how it is told, what comes back unasked, and what `git: true` adds.
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';
import { agentTurn, expectExactUndo, PURGE, stateOf, WORK } from './support';

const DIRTY = `${WORK}; echo staged >>b.txt; git add b.txt; echo draft >>a.txt; echo new >new.txt`;

describe('a turn says what it did to git', () => {
  it.each([
    ['echo 1 >>a.txt; git commit -qam 1; echo 2 >>a.txt; git commit -qam 2', ['committed 2'], false],
    ['git commit -q --amend -m other', ['amended'], false],
    ['git reset -q --hard HEAD~', ['reset main, dropping 1 commit'], true],
    ['git tag -d v1; git branch -D spike', ['deleted branch spike (1 commit)', 'deleted tag v1'], true],
    ['git branch -D spike', ['deleted branch spike'], false],
    ['git stash drop', ['dropped a stash'], true],
    ['git stash pop', ['popped a stash'], false],
    ['git switch -q spike', ['switched to spike'], false],
    ['git switch -qc topic; git commit -q --allow-empty -m one', ['committed 1', 'switched to new branch topic'], false],
    ['git rebase -q spike', ['rebased main'], false],
    ['git merge -q --no-edit spike', ['merged 2 commits into main'], false],
    ['echo x >>a.txt; git add a.txt', ['staged 1 file'], false],
    ['git remote remove origin', ['removed remote origin'], false],
    ['git config url.https://me:secret@example.invalid/.insteadOf x', ['made git setting url.https://example.invalid/'], false],
    ['for n in 1 2 3 4 5; do git tag t$n; done', ['made tag t1 and 4 more'], false],
    ['rm -rf .git', ['deleted the git repository'], true],
    ['git status; git log; git gc -q; echo x >>a.txt; git stash -q; git stash pop -q', [], false],
  ])('%s', async (script, words, loses) => {
    const box = project().repo('', WORK);
    await agentTurn(box, script);
    const [turn] = await box.turns();
    expect(engine.gitInWords(turn)).toEqual(words);
    expect(turn.git?.some((action) => action.loses) ?? false).toBe(loses);
  });

  it("leaves out the person's own commit between two calls, and the one under a refused call", async () => {
    const box = project().repo();
    await box.prompt();
    await box.tool('echo x >x.txt');
    box.sh('git commit -q --allow-empty -m mine');
    await box.event({ type: 'tool-start', call: box.call('', 'y.txt') });
    box.sh('git tag mine');
    await box.stop();
    expect((await box.turns())[0].git).toBeUndefined();
  });

  it('is found by search, and told by show, list and report', async () => {
    const box = project().repo('', WORK);
    await agentTurn(box, 'git branch -D spike');
    for (const args of [['search', 'deleted branch'], ['show'], ['list'], ['report']])
      expect(box.unturn(args).stdout).toContain('deleted branch spike');
  });

  it('has one line for all that git brought in', async () => {
    const box = project().repo(
      '',
      'git switch -qc big; for n in $(seq 30); do echo $n >f$n; done; git add .; git commit -qm big; git switch -q main',
    );
    await agentTurn(box, 'git switch -q big', 'echo x >>b.txt');
    expect(box.unturn(['show', 1]).stdout).toContain('brought in 30 files');
    const { stdout } = box.unturn(['undo', 1, '--dry-run']);
    expect(stdout).toMatch(/30 files +brought in by git/);
    const withGit = box.unturn(['undo', 1, '--git', '--yes']).stdout;
    expect(withGit).toContain('30 files that git brought in');
    expect(stdout + withGit).not.toContain('f17');
  });
});

describe('unasked, undo brings back what is gone', () => {
  it.each([
    `git branch -D spike; git tag -d v1; git stash clear; ${PURGE}`,
    'git remote remove origin',
    'rm -rf .git',
    'cd ..; rm -rf "my project"',
  ])('%s', async (script) => {
    const box = project().repo('', `${DIRTY}; git update-ref refs/remotes/origin/main main`);
    const before = stateOf(box);
    await agentTurn(box, script);
    expect((await box.undo(1)).complete).toBe(true);
    expect(stateOf(box)).toEqual(before);
    box.sh('git fsck --no-dangling');
  });

  it('puts a stash back in its place, below one made since', async () => {
    const box = project().repo('', 'for n in 1 2 3; do echo $n >>b.txt; git stash push -qm s$n; done');
    await agentTurn(box, 'git stash drop stash@{1}');
    box.sh('echo 4 >>b.txt; git stash push -qm s4');
    await box.undo(1);
    expect(box.sh('git stash list --format=%s').match(/s\d/g)).toEqual(['s4', 's3', 's2', 's1']);
  });

  it('touches nothing in .git when told not to, and runs no hook when it does', async () => {
    const box = project().repo('', WORK);
    await agentTurn(box, 'git branch -D spike; echo x >>b.txt');
    box.sh('printf "#!/bin/sh\\ntouch ../ran\\n" >.git/hooks/reference-transaction; chmod +x .git/hooks/reference-transaction');
    const plan = await box.undo(1, { git: false });
    expect(plan.remaining).toMatchObject([{ what: 'branch spike', command: 'unturn undo 1 --git' }]);
    expect([box.sh('git branch --list spike'), await box.states()]).toEqual(['', ['partly-undone']]);
    await box.undo(1);
    expect([box.sh('git branch --list spike'), await box.states(), box.exists('../ran')]).toEqual([
      '  spike\n',
      ['undone'],
      false,
    ]);
  });

  it('is redone, and a repository is never deleted', async () => {
    const box = project().repo('', WORK);
    await agentTurn(box, 'git branch -D spike');
    await box.undo(1);
    await box.redo(1);
    expect([box.sh('git branch --list spike'), await box.states()]).toEqual(['', ['done']]);
    await agentTurn(box, 'rm -rf .git');
    await box.undo(2);
    expect((await box.oops()).remaining).toMatchObject([{ what: '.git' }]);
    box.sh('git fsck');
  });

  it('gives a turn to a repository that nobody was seen to delete', async () => {
    const box = project().repo('', WORK);
    const before = stateOf(box);
    await agentTurn(box, 'true');
    box.sh('rm -rf .git');
    expect((await box.turns())[1]).toMatchObject({ label: 'Deleted the git repository' });
    await box.undo(2);
    expect(stateOf(box)).toEqual(before);
  });
});

describe('with git asked for, all is as before the turn', () => {
  it.each([
    'git add -A; git commit -qm all; git commit -q --amend -m other',
    `git stash -uq; FILTER_BRANCH_SQUELCH_WARNING=1 git filter-branch -f --tree-filter "rm -f b.txt" -- --all; rm -rf .git/refs/original; ${PURGE}`,
    'rm -rf .git; git init -q; git add -A; git commit -qm anew',
    'rm -rf .git/objects/??',
    'git switch -qc topic; git commit -qam work; git push -q . topic:other',
    'git stash -uq; git checkout -q --detach v1; git commit -q --allow-empty -m lost',
  ])('%s', (script) => expectExactUndo(project().repo('', DIRTY), script, { git: true }));

  it('in a nested repository and a submodule', async () => {
    const box = project().repo(
      '',
      `git init -q ../lib; (cd ../lib; echo l >l; git add .; git commit -qm l)
      git -c protocol.file.allow=always submodule add -q ../lib sub; git commit -qm sub; git clone -q ../lib nested; echo nested >.git/info/exclude`,
    );
    const all = () => ['', 'sub', 'nested'].map((name) => box.gitState(path.join(box.dir, name)));
    const before = [box.state(), all()];
    await agentTurn(box, '(cd sub; echo 2 >>l; git commit -qam two); rm -rf nested');
    expect(engine.gitInWords((await box.turns())[0])).toEqual(['deleted the git repository in nested', 'committed 1 in sub']);
    await agentTurn(box, 'rm -rf sub');
    await box.undo(2);
    await box.undo(1, { git: true });
    expect([box.state(), all()]).toEqual(before);
  });

  it.each([
    ['shallow', '--depth=1'],
    ['partial', '--filter=blob:none'],
  ])('in a %s clone', async (_, flag) => {
    const box = project();
    box.sh(
      `git init -q ../up; cd ../up; git config uploadpack.allowFilter true; for n in 1 2 3; do echo $n >a.txt; git add .; git commit -qm $n; done`,
    );
    box.sh(
      `git clone -q ${flag} "file://${box.base}/up" .; git switch -qc mine; echo m >m; git add .; git commit -qm m; git switch -q main`,
    );
    await expectExactUndo(box, `git branch -D mine; ${PURGE}`);
  });

  it('in two stages, by the advised command, and oops goes back a stage', async () => {
    const box = project().repo('', DIRTY);
    const before = stateOf(box);
    await agentTurn(box, 'git reset -q --hard HEAD~');
    const { remaining } = JSON.parse(box.unturn(['undo', '--yes', '--json']).stdout);
    expect(remaining).toMatchObject([{ what: 'HEAD', command: 'unturn undo 1 --git --yes' }]);
    expect(box.unturn(['undo', '--git', '--yes']).code).toBe(0);
    expect([stateOf(box), await box.states()]).toEqual([before, ['undone']]);
    await box.oops();
    expect(await box.states()).toEqual(['partly-undone']);
  });

  it('and redo makes it as after the turn', async () => {
    const box = project().repo('', DIRTY);
    await agentTurn(box, 'git stash -uq; git switch -q spike', 'echo X >>spike.txt; git commit -qam x');
    const after = stateOf(box);
    await box.undo(1, { git: true });
    await box.redo(1, { git: true });
    expect([stateOf(box), await box.states()]).toEqual([after, ['done']]);
  });

  it('keeps what the person has staged and edited since', async () => {
    const box = project().repo();
    await agentTurn(box, "sed -i '5s/.*/agent/' a.txt; git commit -qam agent");
    box.sh("echo mine >>b.txt; git add b.txt; sed -i '50s/.*/mine/' a.txt");
    await box.undo(1, { git: true });
    expect(box.sh('git log --format=%s; git status --porcelain; git diff | grep "^+[a-z]"')).toBe(
      'base\n M a.txt\nM  b.txt\n+mine\n',
    );
  });

  it('takes only the items that are ticked', async () => {
    const box = project().repo('', WORK);
    await agentTurn(box, 'git branch -D spike; git tag made; git commit -q --allow-empty -m empty');
    expect(engine.gitItemsOf(await box.plan(1))).toMatchObject([
      { what: 'branch spike', taken: true },
      { what: 'HEAD', taken: false },
      { what: 'tag made', taken: false },
    ]);
    await box.undo(1, { git: { 'branch spike': false, 'tag made': true } });
    expect(box.sh('git branch --list spike; git tag; git log -1 --format=%s')).toBe('v1\nempty\n');
  });
});

describe('what stands in the way', () => {
  it('a later commit stays, and the old tip becomes a branch', async () => {
    const box = project().repo('', WORK);
    const tip = box.sh('git rev-parse HEAD');
    await agentTurn(box, `git reset -q --hard HEAD~; ${PURGE}`);
    box.sh('git commit -q --allow-empty -m mine');
    const plan = await box.undo(1, { git: true });
    expect(plan.remaining).toMatchObject([{ what: 'HEAD' }]);
    expect(box.sh('git log -1 --format=%s; git rev-parse main-before-turn-1')).toBe(`mine\n${tip}`);
  });

  it('a repository made anew stays once the person has committed in it', async () => {
    const box = project().repo('', WORK);
    await agentTurn(box, 'rm -rf .git; git init -q; git add -A; git commit -qm anew');
    box.sh('git commit -q --allow-empty -m mine');
    await box.undo(1, { git: true });
    expect(box.sh('git log -1 --format=%s; git log -1 --format=%s spike-before-turn-1; git fsck')).toBe('mine\nspike\n');
  });

  it('a held index.lock refuses the plan, also one that was made before it', async () => {
    const box = project().repo();
    await agentTurn(box, 'echo x >>b.txt; git commit -qam x');
    const [plan, after] = [await box.plan(1, { git: true }), stateOf(box)];
    box.sh('touch .git/index.lock');
    await expect(box.apply(plan)).rejects.toMatchObject({ kind: 'refused', code: 'locked' });
    expect(box.unturn(['undo', '--git', '--dry-run'])).toMatchObject({ code: 1, stdout: expect.stringContaining('index.lock') });
    expect(stateOf(box)).toEqual(after);
  });

  it('a ref that cannot be written takes the files back with it', async () => {
    const box = project().repo();
    await agentTurn(box, 'echo x >>b.txt; git commit -qam x');
    const after = stateOf(box);
    box.sh('touch .git/refs/heads/main.lock');
    await expect(box.undo(1, { git: true })).rejects.toThrow('main.lock');
    expect(stateOf(box)).toEqual(after);
  });

  it('pushed commits get a warning', async () => {
    const box = project().repo('', 'git init -q --bare ../remote; git remote add origin ../remote; git push -qu origin main');
    await agentTurn(box, 'echo x >>b.txt; git commit -qam x; git push -q');
    expect((await box.plan(1, { git: true })).warnings).toMatchObject([
      { kind: 'effect', remains: 'a push to a remote' },
      { kind: 'pushed', message: expect.stringContaining('origin/main') },
    ]);
  });

  it('a bare undo stops at a turn that only used git', async () => {
    const box = project().repo();
    await agentTurn(box, 'echo good >good.txt');
    await agentTurn(box, 'git commit -q --amend -m other');
    expect(box.unturn(['undo', '--yes'])).toMatchObject({ code: 1, stdout: expect.stringContaining('unturn undo 2 --git') });
    expect(box.exists('good.txt')).toBe(true);
  });
});

describe("what git cannot give back is the turn's", () => {
  const RIVALS =
    'git switch -qc up; echo UP >b.txt; echo u >u.txt; git add .; git commit -qm up; git switch -q main; echo MINE >b.txt; git commit -qam mine';

  it.each([
    'git merge up || true; git checkout --theirs b.txt; git commit -qam merged',
    'git rebase up || true; git checkout --ours b.txt; git add b.txt; GIT_EDITOR=true git rebase --continue',
  ])('a botched resolution: %s', async (script) => {
    const box = project().repo('', RIVALS);
    await agentTurn(box, script);
    expect(await box.paths(1)).toEqual(['b.txt']);
    await box.undo(1);
    expect([box.read('b.txt'), box.exists('u.txt')]).toEqual(['MINE\n', true]);
  });

  it('an ignored file that a checkout overwrote', async () => {
    const box = project().repo(
      'echo .env >.gitignore',
      'git switch -qc up; echo theirs >.env; git add -f .env; git commit -qm env; git switch -q main; echo mine >.env',
    );
    await agentTurn(box, 'git switch -q up');
    await box.undo(1);
    expect(box.read('.env')).toBe('mine\n');
  });
});

describe('restore with git', () => {
  it('goes to a mark, a step and a turn, in either direction', async () => {
    const box = project().repo('', DIRTY);
    const ws = await box.ws();
    const restore = async (to: engine.RestoreRequest['to']) => box.apply(await engine.planRestore(ws, { to, git: true }));
    await engine.addMark(ws, 'start');
    const start = stateOf(box);
    await box.prompt();
    await box.tool('git add -A; git commit -qm one');
    const middle = stateOf(box);
    await box.tool(`git switch -q spike; git branch -D main; git stash clear; ${PURGE}`);
    await box.stop();
    const end = stateOf(box);
    await restore({ turn: 1, beforeStep: 2 });
    expect(stateOf(box)).toEqual(middle);
    await restore({ mark: 'start' });
    expect([stateOf(box), await box.states()]).toEqual([start, ['undone']]);
    await restore({ turn: 1, at: 'after' });
    expect([stateOf(box), await box.states()]).toEqual([end, ['done']]);
  });

  it("keeps the person's later commit and branch", async () => {
    const box = project().repo();
    await agentTurn(box, 'echo x >>b.txt; git commit -qam agent');
    box.sh('git commit -q --allow-empty -m mine; git branch own');
    expect((await box.restore(1, { git: true })).remaining).toMatchObject([{ what: 'HEAD' }]);
    expect(box.sh('git log -1 --format=%s; git branch --list own')).toBe('mine\n  own\n');
  });
});
