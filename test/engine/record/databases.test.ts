import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';
import { agentRuns } from '../../support/agent-runs';
import { fill, rowsIn, sql, startApp } from '../../support/sqlite';

describe('a database', () => {
  const WAL = `pragma journal_mode=wal; create table t(x); ${fill(50)}`;
  const ignored = () => project().repo("echo 'app.db*' >.gitignore", sql(WAL));

  it.each([
    ['tracked, with its log ignored', () => project().repo(`echo '*.db-*' >.gitignore; ${sql(WAL)}`)],
    ['without git', (box = project()) => (box.sh(sql(WAL)), box)],
  ])('%s is not written while it is open, and is once that has stopped', async (_, make) => {
    const box = make();
    const app = await startApp(box, fill(5));
    await agentRuns(box, `${sql('delete from t; pragma wal_checkpoint(truncate)')}; echo x >>b.txt`);
    expect((await box.undo(1)).remaining).toMatchObject([
      { what: 'app.db', reason: expect.stringContaining(`process ${app.pid}`) },
    ]);
    expect(rowsIn(box)).toBe('0 ok');
    await app.stop();
    expect((await box.undo(1)).complete).toBe(true);
    expect([rowsIn(box), await box.states()]).toEqual(['55 ok', ['undone']]);
  });

  it('is not written if it is opened after the plan was made', async () => {
    const box = ignored();
    await agentRuns(box, sql('delete from t'));
    const plan = await box.plan(1, { databases: true });
    await startApp(box, 'select * from t');
    await expect(box.apply(plan)).rejects.toThrow('has it open');
    expect(box.sh('ls -A')).not.toContain('.unturn-tmp');
  });

  it('that is ignored stays a choice, and takes along the log of a crashed writer', async () => {
    const box = ignored();
    await box.prompt();
    const call = box.call('./app');
    await box.event({ type: 'tool-start', call });
    await (await startApp(box, 'delete from t')).kill();
    await box.event({ type: 'tool-end', call });
    await box.stop();
    expect(engine.choicesOf(await box.plan(1))).toMatchObject([{ field: 'databases', path: 'app.db' }]);
    await box.undo(1, { files: ['app.db'] });
    expect([box.sh('echo app.db*'), rowsIn(box)]).toEqual(['app.db\n', '50 ok']);
    await box.oops();
    expect(rowsIn(box)).toBe('0 ok');
  });

  it.each([{}, { files: ['app.db'] }])(
    'that was deleted comes back once its app has stopped, without the stale log: %o',
    async (request) => {
      const box = ignored();
      const app = await startApp(box, fill(5));
      await agentRuns(box, 'rm app.db');
      await app.run('delete from t');
      expect(await box.plan(1, request)).toMatchObject({ actions: [], complete: false });
      await app.kill();
      expect((await box.undo(1, request)).remaining).toEqual([]);
      expect([box.sh('echo app.db*'), rowsIn(box)]).toEqual(['app.db\n', '55 ok']);
    },
  );

  it('that the turn made goes with its logs and its folder', async () => {
    const box = project().repo();
    await engine.beginTurn(await box.ws());
    box.sh('mkdir db');
    await (await startApp(box, WAL, 'db/app.db')).kill();
    await engine.endTurn(await box.ws());
    await box.undo(1);
    expect(box.exists('db')).toBe(false);
  });

  it('in which the app worked on is a conflict, and the plan says that the work would go', async () => {
    const box = ignored();
    await agentRuns(box, sql('delete from t'));
    box.sh(sql(fill(2)));
    const plan = await box.plan(1, { files: ['app.db'] });
    expect(plan.conflicts).toMatchObject([{ path: 'app.db' }]);
    expect(engine.planToText(plan)).toContain('all of that later work goes');
    await box.undo(1, { files: ['app.db'], onConflict: 'overwrite' });
    expect(rowsIn(box)).toBe('50 ok');
    await box.oops();
    expect(rowsIn(box)).toBe('2 ok');
  });
});
