import { describe, expect, it } from 'vitest';
import { project } from '../../support/project';

describe('undo', () => {
  it('skips an ignored database that still exists, unless it is named', async () => {
    const box = project().repo("echo '*.db' >.gitignore", 'echo old >app.db');
    await box.turn('echo new >app.db; echo x >>b.txt');
    expect((await box.expectUndo(1, 'echo b >b.txt')).skipped).toMatchObject([{ path: 'app.db' }]);
    await box.expectUndo(1, 'echo old >app.db', { files: ['app.db'] });
  });

  it("brings back an ignored database's log only with the database", async () => {
    const box = project().repo("echo '*.db*' >.gitignore", 'for f in live gone; do echo v1 >$f.db; echo log >$f.db-wal; done');
    await box.turn('echo v2 >live.db; rm live.db-wal gone.db*');
    const plan = await box.expectUndo(1, 'echo v1 >gone.db; echo log >gone.db-wal');
    expect(plan.skipped.map(({ path }) => path)).toEqual(['live.db', 'live.db-wal']);
  });

  it('says what it leaves', async () => {
    const box = project().repo('echo 1 >package-lock.json', 'git branch spare');
    await box.turn('echo 2 >package-lock.json; git commit -qam lock; git branch -qD spare');
    const { warnings } = await box.plan(1, { git: false });
    expect(warnings.map(({ kind }) => kind).sort()).toEqual(['branch-deleted', 'dependencies', 'head-moved']);
    await box.undo(1, { git: true });
    expect(box.sh('git log --format=%s; git branch --format="%(refname:short)"')).toBe('base\nmain\nspare\n');
  });
});

describe('a folder that is not captured', () => {
  // The pause puts the folder's birth a tick of the file system's clock before the turn.
  const installed = (tracked = '') =>
    project().repo(
      `printf 'node_modules\\n__pycache__\\n' >.gitignore; ${tracked}`,
      'mkdir -p node_modules/p; seq 9 >node_modules/p/i.js; sleep 0.05',
    );

  it('stays where a turn moved it, with the command that moves it back', async () => {
    const box = installed();
    const before = box.state();
    await box.turn('mkdir old; mv node_modules old/x; echo n >old/note; echo x >>b.txt');
    const { skipped, warnings } = await box.expectUndo(1, 'rm old/note; echo b >b.txt');
    expect(skipped.map(({ path }) => path)).toEqual(['node_modules', 'old/x']);
    expect(warnings).toMatchObject([{ kind: 'moved', command: 'mv old/x node_modules' }]);
    box.sh(`${warnings[0].command}; rmdir old`);
    expect(box.state()).toEqual(before);
  });

  it('stays through a restore too, and goes when it is named', async () => {
    const box = installed();
    await box.turn('mv node_modules x; echo x >>b.txt');
    const wanted = box.stateAfter('echo b >b.txt');
    expect((await box.restore(1)).warnings).toMatchObject([{ kind: 'moved' }]);
    expect([box.state(), await box.states()]).toEqual([wanted, ['partly-undone']]);
    await box.expectUndo(1, 'rm -r x', { files: ['x'] });
  });

  it('is not mistaken for new files where the turn deleted it', async () => {
    const box = installed();
    await box.turn('rm -r node_modules; mkdir x; seq 9 >x/i.js');
    expect((await box.expectUndo(1, 'rm -r x')).warnings).toEqual([]);
  });

  it('does not keep a renamed folder of source from going back', async () => {
    const box = installed('mkdir -p pkg/__pycache__; touch pkg/__init__.py pkg/__pycache__/m.pyc; seq 30 >pkg/m.py');
    await box.turn('mv pkg lib; rm -r lib/__pycache__ node_modules');
    await box.expectUndo(1, 'mv lib pkg');
  });
});
