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

  it('says what it cannot reverse', async () => {
    const box = project().repo('echo 1 >package-lock.json', 'git branch spare');
    await box.turn('echo 2 >package-lock.json; git commit -qam lock; git branch -qD spare');
    const { warnings } = await box.plan(1);
    expect(warnings.map(({ kind }) => kind).sort()).toEqual(['branch-deleted', 'dependencies', 'head-moved']);
    box.sh(warnings.filter(({ kind }) => kind !== 'dependencies').map(({ command }) => command).join('\n'));
    expect(box.sh('git log --format=%s; git branch --format="%(refname:short)"')).toBe('base\nmain\nspare\n');
  });
});
