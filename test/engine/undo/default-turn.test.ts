import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';

describe('with no turn named, undo', () => {
  it('picks the latest turn with something left, and redoes the one undone last', async () => {
    const box = project().repo();
    for (const script of ['echo 1 >one', 'echo 2 >two', 'true']) await box.turn(script);
    const ws = await box.ws();
    for (const turn of [2, 1]) expect((await box.apply(await engine.planUndo(ws))).turns).toEqual([turn]);
    await expect(engine.planUndo(ws)).rejects.toMatchObject({ code: 'nothing-to-do' });
    for (const turn of [1, 2]) expect((await box.apply(await engine.planRedo(ws))).turns).toEqual([turn]);
  });

  it('walks back past a turn that had reversed the one before it, and forwards again', async () => {
    const box = project().repo();
    const before = box.state();
    for (const script of ['echo 1 >one', 'echo x >>a.txt', 'git checkout -q .; rm b.txt']) await box.turn(script);
    const [ws, after] = [await box.ws(), box.state()];
    for (const turn of [3, 2, 1]) expect((await box.apply(await engine.planUndo(ws))).turns).toEqual([turn]);
    expect([box.state(), await box.states()]).toEqual([before, ['undone', 'undone', 'undone']]);
    for (const turn of [1, 2, 3]) expect((await box.apply(await engine.planRedo(ws))).turns).toEqual([turn]);
    expect(box.state()).toEqual(after);
  });

  describe('where every file of the latest turn would be skipped,', () => {
    async function stuck() {
      const box = project().repo("echo '*.db' >.gitignore", 'echo old >app.db');
      await box.turn('echo x >>b.txt');
      await box.turn('echo new >app.db');
      return { box, ws: await box.ws() };
    }

    it('goes past it, says so, and is not applied unasked', async () => {
      const { ws } = await stuck();
      const plan = await engine.planUndo(ws);
      expect(plan).toMatchObject({ turns: [1], warnings: [{ kind: 'passed-over', command: 'unturn undo 2 --dry-run' }] });
      expect([engine.isUntouched(plan), engine.needsShowing(plan)]).toEqual([false, true]);
    });

    it('says why once no other turn is left', async () => {
      const { box, ws } = await stuck();
      await box.undo(1);
      expect(await engine.planUndo(ws)).toMatchObject({ turns: [2], skipped: [{ path: 'app.db' }], warnings: [] });
    });

    it('stays with it when it was asked to skip', async () => {
      const box = project().repo();
      await box.turn('echo x >>a.txt');
      await box.turn('echo agent >b.txt');
      box.sh('echo mine >b.txt');
      expect(await engine.planUndo(await box.ws(), { onConflict: 'skip' })).toMatchObject({ turns: [2], actions: [] });
    });
  });
});
