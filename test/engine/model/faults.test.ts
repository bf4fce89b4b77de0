// Faults that users have reported against similar tools, by their number in our list. 18's racing writers are in the soak.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import * as engine from '../../../src/engine';
import { CLI } from '../../support/box';
import { project, warm, type Project } from '../../support/project';

/** Runs the CLI as someone whom permissions bind, which they do not root. */
function unprivileged(box: Project, ...args: string[]) {
  const [command, ...rest] = [
    ...(process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : []),
    process.execPath,
    CLI,
    ...args,
  ];
  return spawnSync(command, rest, { cwd: box.dir, env: box.env, encoding: 'utf8' });
}

const gitFolder = (box: Project, name = '.git') => box.state(path.join(box.dir, name));

describe('nothing is deleted that cannot be put back', () => {
  it('1: output that no snapshot holds survives a restore', async () => {
    const box = project().settings({ maxFileMB: 1 }).repo();
    await box.turn('mkdir out; truncate -s 2M out/big; echo s >out/small');
    expect((await box.restore(1)).skipped).toMatchObject([{ path: 'out/big' }]);
    expect([box.exists('out/big'), box.exists('out/small')]).toEqual([true, false]);
  });

  it('2: data behind an uncommitted ignore rule survives the rule going back', async () => {
    const box = project().settings({ ignoredFolderFiles: 2 }).repo();
    await box.turn('echo data/ >.gitignore');
    box.sh('mkdir data; touch data/{1,2,3}');
    await box.restore(1);
    expect([box.exists('.gitignore'), fs.readdirSync(path.join(box.dir, 'data'))]).toEqual([false, ['1', '2', '3']]);
  });

  it('3: what an incomplete snapshot could not read is not deleted', () => {
    const box = project().repo('mkdir d; echo x >d/x', 'chmod 000 d b.txt');
    unprivileged(box, 'run', '--', 'sh', '-c', 'chmod 755 d; chmod 644 b.txt; echo x >>a.txt');
    const wanted = box.stateAfter('git checkout -q a.txt');
    expect(unprivileged(box, 'restore', '1', '--yes')).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('cannot be read'),
    });
    expect(box.state()).toEqual(wanted);
  });

  it("7: the person's additions to a file that the turn made survive", async () => {
    const box = project().repo();
    await box.turn('seq 5 >new');
    box.sh('echo mine >>new');
    expect((await box.plan(1)).conflicts).toMatchObject([{ path: 'new', reason: 'edited' }]);
    await box.undo(1, { onConflict: 'markers' });
    expect(box.read('new')).toContain('mine');
  });
});

describe("the project's repository is left alone", () => {
  it('4, 5: a restore moves neither HEAD nor the index', async () => {
    const box = project().repo();
    await box.turn('echo x >>a.txt');
    box.sh('git commit -qam later; echo staged >>b.txt; git add b.txt; touch a.txt');
    const before = gitFolder(box);
    await box.restore(1);
    await box.roundTrip('echo y >>b.txt');
    expect(gitFolder(box)).toEqual(before);
  });

  it('12, 13, 14: submodules and nested repositories are plain files, and their .git is never touched', async () => {
    const box = project().repo(
      'git init -q ../lib; (cd ../lib; echo l >l.txt; git add .; git commit -qm l); git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib',
      'git init -q sub; echo s >sub/s',
    );
    const before = [gitFolder(box, 'sub/.git'), box.read('lib/.git')];
    await box.roundTrip('echo x >>lib/l.txt; rm sub/s; echo x >>a.txt');
    expect([gitFolder(box, 'sub/.git'), box.read('lib/.git')]).toEqual(before);
  });

  it('12: undoing a turn that made a repository leaves its .git', async () => {
    const box = project().repo();
    await box.turn('git init -q sub; echo s >sub/s');
    await box.undo(1);
    expect(fs.readdirSync(path.join(box.dir, 'sub'))).toEqual(['.git']);
  });

  it('15: a linked worktree is a workspace of its own', async () => {
    const box = project().repo('echo .env >.git/info/exclude', 'git worktree add -q ../second; touch ../second/.env');
    box.dir = path.join(box.base, 'second');
    await box.roundTrip('echo x >>a.txt');
    expect(await box.turns()).toMatchObject([{ branch: 'second' }]);
  });

  it('20: a sparse checkout is captured as it is on disk, and not expanded', async () => {
    const box = project().repo('mkdir in out; touch in/i out/o', 'git sparse-checkout init --cone; git sparse-checkout set in');
    await box.roundTrip('mkdir out; echo n >out/new');
    expect(box.exists('out/o')).toBe(false);
  });

  it('23, 27: filters (as for LFS), hooks, signing and monitors never run', async () => {
    const box = project().repo("echo '*.bin filter=lfs' >.gitattributes; echo data >x.bin");
    box.sh(String.raw`mkdir ~/hooks; printf '#!/bin/sh\ntouch "%s/ran"; exit 1\n' "$HOME" >~/spy; chmod +x ~/spy
      for hook in reference-transaction post-index-change pre-auto-gc; do cp ~/spy ~/hooks/$hook; done
      for key in filter.lfs.clean filter.lfs.smudge filter.lfs.process gpg.program core.fsmonitor diff.external; do git config --global $key ~/spy; done
      git config --global core.hooksPath ~/hooks; git config --global commit.gpgsign true; git config --global log.showSignature true`);
    await box.roundTrip('echo more >>x.bin');
    await engine.prune(await box.ws(), { keep: 1 });
    expect(fs.existsSync(path.join(box.home, 'ran'))).toBe(false);
  });

  it('28: inherited GIT_ variables redirect nothing', async () => {
    const box = project().repo('', 'git init -q --bare ../other.git');
    const other = path.join(box.base, 'other.git');
    const before = box.state(other);
    Object.assign(box.env, {
      GIT_DIR: other,
      GIT_INDEX_FILE: `${other}/index`,
      GIT_OBJECT_DIRECTORY: `${other}/objects`,
      GIT_WORK_TREE: box.home,
    });
    await box.roundTrip('touch $(seq 100)');
    await engine.prune(await box.ws(), { keep: 1 });
    expect([box.state(other), (await box.turns())[0].branch]).toEqual([before, 'main']);
  });

  it('29, 30: the repository gets no ref and no object, so a mirror push carries nothing of ours', async () => {
    const box = project().repo('echo .env >.gitignore', 'echo K=hush >.env; git init -q --bare ../remote.git');
    await box.turn('echo x >>a.txt', 'a hush prompt');
    await engine.prune(await box.ws(), { keep: 0 });
    const pushed = box.sh(
      'git push -q --mirror ../remote.git; git fetch -q ../remote.git; cd ../remote.git; git for-each-ref; git cat-file --batch-all-objects --batch',
    );
    expect(pushed).not.toMatch(/hush|unturn\//);
  });
});

describe('only what was asked for changes', () => {
  it("6: one conversation's undo leaves another's work", async () => {
    const box = project().repo();
    for (const name of ['a', 'b']) await box.prompt(name, name);
    for (const name of ['a', 'b']) await box.tool(`echo x >>${name}.txt`, undefined, name);
    await box.expectUndo(1, 'git checkout -q a.txt');
  });

  it('8: undo and redo from a subfolder leave a sibling alone', async () => {
    const box = project().repo('mkdir front back; touch front/f back/b');
    await box.turn('echo x >front/f');
    box.sh('echo mine >back/b');
    const now = box.state();
    for (const command of ['undo', 'redo']) expect(box.unturn([command], { cwd: path.join(box.dir, 'front') }).code).toBe(0);
    expect(box.state()).toEqual(now);
  });

  it('9: undoing a turn that changed nothing writes nothing', async () => {
    const box = project().repo('', 'echo dirty >>a.txt; touch untracked');
    await box.turn('true');
    expect(engine.isEmptyPlan(await box.expectUndo(1, 'true'))).toBe(true);
  });

  it('10: with one file unwritable, none is written, and the error names it', async () => {
    const box = project().repo('mkdir locked; echo x >locked/x; mkdir gone; touch gone/g');
    await box.turn('echo y >>a.txt; rm -r gone; touch new; echo y >>locked/x');
    box.sh('chmod 555 locked');
    const now = box.state();
    expect(unprivileged(box, 'undo', '1', '--yes')).toMatchObject({ status: 3, stderr: expect.stringContaining('locked/x') });
    expect([box.state(), await box.states()]).toEqual([now, ['done']]);
    box.sh('chmod 755 locked');
  });

  it('10: a failure half-way through the swaps is rolled back', async () => {
    const box = project().repo('mkdir gone; chmod 700 gone; touch gone/g');
    await box.turn('echo y >>a.txt; rm -r gone; mkdir new; touch new/n; echo y >>b.txt');
    const [now, plan] = [box.state(), await box.plan(1)];
    // The last swap fails, since no file system takes so long a name.
    plan.actions.push({ path: `gone/${'z'.repeat(300)}`, action: 'restore', result: plan.actions[0].result });
    await expect(box.apply(plan)).rejects.toThrow('nothing was written');
    expect([box.state(), await box.states()]).toEqual([now, ['done']]);
  });

  it('11: files outside the plan keep their timestamps', async () => {
    const box = project().repo('', 'touch -d 2020-01-01 b.txt');
    await box.turn('echo x >>a.txt');
    const before = fs.statSync(path.join(box.dir, 'b.txt'));
    await box.restore(1);
    expect(fs.statSync(path.join(box.dir, 'b.txt'))).toMatchObject({ mtimeMs: before.mtimeMs, ctimeMs: before.ctimeMs });
  });

  it('26: a link that took the place of a file or a folder is replaced, never written through', async () => {
    const box = project().repo('mkdir d; echo x >d/x', 'mkdir ../outside; echo theirs >../outside/x');
    await box.roundTrip('rm -r b.txt d; ln -s ../outside/x b.txt; ln -s ../outside d');
    await box.undo(1);
    await box.turn('echo y >>d/x');
    box.sh('rm -r d; ln -s ../outside d');
    await box.undo(2, { onConflict: 'overwrite' });
    expect(box.state(path.join(box.base, 'outside'))).toEqual({ x: '644 theirs\n' });
  });

  it("a hard link's other name is not written", async () => {
    const box = project().repo('', 'ln b.txt ../other-name');
    await box.turn('echo x >>b.txt');
    await box.undo(1);
    expect([box.read('b.txt'), box.read('../other-name')]).toEqual(['b\n', 'b\nx\n']);
  });
});

describe('capture', () => {
  it("16: git's leftovers and ours are swept", async () => {
    const box = project().repo();
    await box.turn('echo x >>a.txt');
    box.sh('touch objects/pack/tmp_pack_x objects/pack/pack-0.pack objects/tmp_obj_x tmp/4194305-dead-0', box.storeDir);
    await engine.maintain(await box.ws());
    expect(box.sh("find objects tmp -type f ! -name '*.rev' | sed 's/.*[.]//' | sort", box.storeDir)).toBe('idx\npack\n');
  });

  it('17: the home folder and the root are declined, even with a repository there', async () => {
    const box = project();
    box.sh('git init -q ~; mkdir ~/plain');
    await expect(box.open({}, box.home)).rejects.toThrow('home folder');
    await expect(box.open({}, '/')).rejects.toThrow('root');
    expect((await box.open({}, path.join(box.home, 'plain'))).root).toBe(path.join(box.home, 'plain'));
  });

  it("an empty .git above a plain folder, as Codex's sandbox leaves one, does not widen the workspace", async () => {
    const box = project();
    box.sh('mkdir ../.git');
    expect((await box.open()).root).toBe(box.dir);
  });

  it("18: a dead process's lock is passed at once, a live one's is not", async () => {
    const box = project().repo();
    await box.turn('true');
    const { acquireLock } = await import('../../../src/engine/store/lock');
    const release = await acquireLock(box.storeDir, 'lock', 0);
    const impatient = await box.open({ lockTimeoutMs: 50 });
    await expect(engine.beginTurn(impatient)).rejects.toMatchObject({ code: 'locked' });
    const [owner] = fs.readdirSync(path.join(box.storeDir, 'lock'));
    box.sh(`mv lock/${owner} lock/${owner.replace(`-${process.pid}-`, '-4194305-')}`, box.storeDir);
    expect(await engine.beginTurn(impatient)).toMatchObject({ turn: 2 });
    release();
  });

  it('19: only the file that changed is read, also by a new process', async () => {
    const box = project().repo('mkdir d; for n in $(seq 50); do echo $n >d/$n; done; sleep 0.1');
    await box.turn('true');
    box.sh('echo x >>d/7');
    const opened = vi.spyOn(fs, 'openSync');
    (await import('node:module')).syncBuiltinESMExports();
    await warm(await box.open());
    const read = opened.mock.calls
      .map(([file]) => path.normalize(String(file)))
      .filter((file) => file.startsWith(box.dir) && !file.includes('.git'));
    opened.mockRestore();
    (await import('node:module')).syncBuiltinESMExports();
    expect(read).toEqual([path.join(box.dir, 'd/7')]);
  });

  it('21: an edit that keeps the size and the timestamp is seen', async () => {
    const box = project().repo('', 'touch -d 2020-01-01 b.txt; sleep 0.1');
    await box.roundTrip('echo c >b.txt; touch -d 2020-01-01 b.txt');
  });

  it('22: exact bytes come back after line endings were converted', async () => {
    const box = project().repo(
      String.raw`echo '* text=auto' >.gitattributes; printf 'a\r\nb\r\n' >w.txt`,
      'git config core.autocrlf true',
    );
    await box.roundTrip(String.raw`printf 'c\n' >>w.txt; sed -i 's/\r//' w.txt`);
  });

  it('24, 25: names in any script, in no encoding, or differing only in case', async () => {
    const each = String.raw`for f in 公共.txt 'é x' '[id].ts' -rf 'q"t' ':(top)' $'n\nl' '...' 'back\slash' $'latin\xe9' $'d\xff/é'; do echo o >>"./$f"; done`;
    const box = project().repo(String.raw`mkdir $'d\xff'; ${each}; echo c >Case.txt`);
    await box.roundTrip(`${each}; mv Case.txt case.txt`);
    expect(
      box.store('diff --name-only -z --no-renames refs/unturn/turns/1/before refs/unturn/turns/1/after').split('\0'),
    ).toHaveLength(14);
    box.store('fsck');
  });

  it('a pipe is never opened, not even under the name of an ignore file', async () => {
    const box = project();
    box.sh('mkfifo pipe .gitignore .unturnignore; echo a >a');
    await box.roundTrip('rm a');
  });

  it('a deleted workspace comes back, with -C', async () => {
    const box = project().repo('mkdir -p d/e; echo x >d/e/x');
    const before = box.state();
    await engine.beginTurn(await box.ws());
    fs.rmSync(box.dir, { recursive: true });
    expect(box.unturn(['-C', box.dir, 'undo', '--yes'], { cwd: box.base }).code).toBe(0);
    expect(box.state()).toEqual(before);
  });

  it('a moved workspace keeps its history, and a copy starts its own', async () => {
    const box = project().repo();
    await box.turn('rm b.txt');
    box.sh('cp -a "my project" copy; mv "my project" moved', box.base);
    expect(await engine.listTurns(await box.open({}, path.join(box.base, 'copy')))).toEqual([]);
    box.dir = path.join(box.base, 'moved');
    expect([box.unturn(['undo']).code, box.read('b.txt')]).toEqual([0, 'b\n']);
  });
});
