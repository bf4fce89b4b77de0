// Turns of random git commands. Each undo is compared with how the repository and the files stood before.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { CLI } from '../support/box';
import { Project } from '../support/project';
import { randomFrom } from './random';

type Random = ReturnType<typeof randomFrom>;

const HISTORY = `git switch -qc one; sed -i '5s/.*/one/' a.txt; echo 1 >one.txt; git add .; git commit -qm one; git tag -a v1 -m v1
git switch -qc two main; sed -i '5s/.*/two/;40s/.*/two/' a.txt; mkdir d; echo 2 >d/two.txt; git add .; git commit -qm two
git switch -q main; echo old >>b.txt; git stash -q; echo new >>b.txt; git stash -q
sed -i '20s/.*/main/' a.txt; git commit -qam second; git remote add origin ../nowhere; git update-ref refs/remotes/origin/main main~`;
const DIRT = ['', '', 'echo draft >>a.txt', 'echo staged >>b.txt; git add b.txt; echo more >>b.txt', 'echo u >untracked.txt'];

function command(random: Random) {
  const [branch, word] = [random.pick(['main', 'one', 'two', 'three']), random.below(1000)];
  return random.pick([
    `sed -i '${1 + random.below(60)}s/.*/edit ${word}/' a.txt`,
    `echo ${word} >new-${word % 3}.txt`,
    `echo ${word} >>b.txt; git add -A`,
    `echo ${word} >>b.txt; git add -A; git commit -qm c${word}`,
    `git commit -qa --amend -m a${word}`,
    `git reset -q --${random.pick(['soft', 'mixed', 'hard'])} ${random.pick(['HEAD', 'HEAD~', branch])}`,
    `git switch -q ${branch}`,
    `git checkout -qf ${random.pick([branch, '--detach v1'])}`,
    `git switch -qc three`,
    `git branch -D ${branch}`,
    `git branch -M ${branch}`,
    `git merge -q --no-edit ${branch}`,
    `git rebase -q ${branch}`,
    `git cherry-pick ${branch}`,
    'git checkout --theirs .; git add -A; GIT_EDITOR=true git rebase --continue || git commit -qm resolved',
    'git rebase --abort || git merge --abort',
    `git stash -q ${random.pick(['', '-u'])}`,
    `git stash ${random.pick(['pop', 'drop', 'drop stash@{1}', 'clear'])}`,
    random.pick(['git tag -d v1', `git tag -f v1`, `git tag t${word}`]),
    random.pick(['git remote remove origin', `git remote set-url origin ../${word}`, `git config user.name n${word}`]),
    'git clean -fdq',
    'git rm -q b.txt',
    'git reflog expire --expire=now --all; git gc -q --prune=now',
    random.pick(['git pack-refs --all', 'rm -rf .git', 'rm -rf .git; git init -q; git add -A; git commit -qm anew']),
  ]);
}

function projectFor(random: Random, seed: number) {
  const box = new Project();
  // A git that does not know one of these formats passes over its variable.
  if (seed % 5 === 0) box.env.GIT_DEFAULT_HASH = 'sha256';
  if (seed % 3 === 0) box.env.GIT_DEFAULT_REF_FORMAT = 'reftable';
  return box.repo('', `${HISTORY}\n${random.pick(DIRT)}`);
}

const stateOf = (box: Project) => ({ files: box.state(), git: box.gitState() });

async function randomTurn(box: Project, random: Random, log: string[]) {
  await box.prompt();
  for (let steps = 1 + random.below(4); steps > 0; steps--) {
    const script = Array.from({ length: 1 + random.below(2) }, () => `(${command(random)}) || true`).join('\n');
    log.push(script);
    await box.tool(script);
  }
  await box.stop();
}

async function runGitSequence(seed: number, counts: Record<'exact' | 'oops' | 'inTwoStages' | 'inDoubt' | 'unchanged', number>) {
  const random = randomFrom(seed);
  const [box, log] = [projectFor(random, seed), [] as string[]];
  try {
    const before = stateOf(box);
    await randomTurn(box, random, log);
    const after = stateOf(box);
    if (isDeepStrictEqual(before, after)) return void counts.unchanged++;

    const way = random.pick(['undo', 'undo', 'two stages', 'restore']);
    log.push(way);
    const first = way === 'two stages' ? await box.plan(1) : undefined;
    const isInTwoStages = first?.steps.length && !first.conflicts.length;
    if (isInTwoStages) {
      await box.apply(first);
      if (first.complete) assert.deepEqual(stateOf(box), before, 'it said that it was complete');
      counts.inTwoStages++;
    }
    // A forced checkout over edited files leaves it in doubt whose a change is, which the plan says.
    const uncertain = way !== 'restore' && (await box.plan(1, { git: true })).uncertain.length > 0;
    counts.inDoubt += Number(uncertain);
    const plan = way === 'restore' ? await box.restore(1, { git: true }) : await box.undo(1, { git: true, uncertain });
    assert.deepEqual(plan.remaining, []);
    assert.deepEqual(stateOf(box), before);
    box.sh('git fsck --no-dangling');
    counts.exact++;

    if (isInTwoStages || after.git === 'no repository') return;
    log.push('oops');
    await box.oops();
    assert.deepEqual(stateOf(box), after);
    box.sh('git fsck --no-dangling');
    counts.oops++;
  } catch (error) {
    throw new Error(`Git sequence ${seed}:\n${log.join('\n--\n')}\n\n${(error as Error).message}`, { cause: error });
  } finally {
    await box.dispose();
  }
}

export async function runGitSequences(firstSeed: number, sequences: number) {
  const counts = { exact: 0, oops: 0, inTwoStages: 0, inDoubt: 0, unchanged: 0 };
  const failures: string[] = [];
  for (let seed = firstSeed; seed < firstSeed + sequences; seed++)
    await runGitSequence(seed, counts).catch((error: Error) => failures.push(error.message.slice(0, 2500)));
  assert.ok(!failures.length, `${failures.length} of ${sequences} failed.\n\n${failures.slice(0, 8).join('\n\n=====\n')}`);
  return counts;
}

/** Kills the whole process group some time after the journal has appeared. */
async function killedUndo(box: Project, delayMs: number) {
  const options = { cwd: box.dir, env: box.env, detached: true, stdio: 'ignore' as const };
  const child = spawn(process.execPath, [CLI, 'undo', '1', '--git', '--yes'], options);
  const watcher = fs.watch(box.storeDir, (_, name) => {
    if (name !== 'journal') return;
    watcher.close();
    setTimeout(() => child.exitCode === null && process.kill(-(child.pid as number), 'SIGKILL'), delayMs);
  });
  const [, signal] = await once(child, 'exit');
  watcher.close();
  return signal === 'SIGKILL';
}

export async function killGitSteps(firstSeed: number, kills: number) {
  const counts = { kills: 0, rolledBack: 0 };
  for (let seed = firstSeed; counts.kills < kills; seed++) {
    const random = randomFrom(seed);
    const [box, log] = [projectFor(random, seed), [] as string[]];
    try {
      const before = stateOf(box);
      await randomTurn(box, random, log);
      const after = stateOf(box);
      if (before.git === after.git || !(await killedUndo(box, random.below(60)))) continue;
      counts.kills++;
      // A git that was running goes on to its end.
      while (box.sh(`find . -name '*.lock'`)) await sleep(20);
      const result = box.unturn(['list']);
      assert.equal(result.code, 0, result.stderr);
      const isRolledBack = isDeepStrictEqual(stateOf(box), after);
      if (isRolledBack) assert.equal(box.unturn(['undo', 1, '--git', '--yes']).code, 0);
      assert.deepEqual(stateOf(box), before);
      assert.ok(!fs.existsSync(path.join(box.storeDir, 'journal')));
      box.sh('git fsck --no-dangling');
      counts.rolledBack += Number(isRolledBack);
    } catch (error) {
      throw new Error(`Kill in git sequence ${seed}:\n${log.join('\n--\n')}\n\n${(error as Error).message}`, { cause: error });
    } finally {
      await box.dispose();
    }
  }
  return counts;
}
