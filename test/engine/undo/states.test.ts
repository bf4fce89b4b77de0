import { describe, expect, it } from 'vitest';
import { planRedo } from '../../../src/engine';
import { project } from '../../support/project';
import { edit } from './support';

describe('the history', () => {
  it('calls a turn undone when its change was reversed by hand, but not when it was overwritten', async () => {
    const box = project().repo();
    await box.turn(`${edit('line 5', 'X')}; ${edit('line 50', 'Y')}`);
    await box.turn('echo new >b.txt');
    box.sh(`${edit('X', 'line 5')}; echo other >b.txt`);
    expect(await box.states()).toEqual(['partly-undone', 'done']);
    box.sh(edit('line 5', 'X'));
    expect(await box.states()).toEqual(['done', 'done']);
  });

  it.each([[[1]], [undefined]])('redoes a turn that was just reversed by hand, given turns %j', async (turns) => {
    const box = project().repo();
    await box.turn('echo x >>a.txt; echo n >new.txt');
    const after = box.state();
    box.sh('git checkout -q .; rm new.txt');
    await box.apply(await planRedo(await box.ws(), { turns }));
    expect(box.state()).toEqual(after);
  });

  it('undoes a turn again that was just brought back by hand', async () => {
    const box = project().repo();
    await box.turn(edit('line 5', 'X'));
    await box.undo(1);
    box.sh(edit('line 5', 'X'));
    await box.expectUndo(1, edit('X', 'line 5'));
  });

  it('does not add a file again in a redo when it was only renamed', async () => {
    const box = project().repo();
    await box.turn('echo x >>b.txt; seq 40 >new.txt');
    await box.undo(1, { files: ['b.txt'] });
    box.sh('mv new.txt mine.txt');
    expect((await box.redo(1)).actions).toMatchObject([{ path: 'b.txt' }]);
  });

  it('does not call a turn undone when the file it added was renamed', async () => {
    const box = project().repo();
    await box.turn('seq 40 >new.txt');
    box.sh('mkdir lib; mv new.txt lib/mine.txt');
    expect(await box.states()).toEqual(['done']);
    await box.expectUndo(1, 'rm lib/mine.txt');
  });

  it('does not call a turn undone when a later one that overwrote it comes back', async () => {
    const box = project().repo();
    await box.turn('seq 40 >new.txt');
    await box.turn('rm new.txt; echo x >>b.txt');
    for (const comeBack of [() => box.redo(2), () => box.oops()]) {
      await box.undo(2);
      await comeBack();
      expect(await box.states()).toEqual(['done', 'done']);
    }
    await box.restore(1);
    await box.restore(2, { to: { turn: 2, at: 'after' } });
    expect(await box.states()).toEqual(['done', 'done']);
  });

  it('can redo a turn after a restore to a time when it was undone', async () => {
    const box = project().repo();
    await box.turn('echo 1 >>a.txt');
    await box.undo(1);
    await box.turn('echo 2 >>b.txt');
    await box.redo(1);
    await box.restore(2);
    expect(await box.states()).toEqual(['undone', 'undone']);
    const wanted = box.stateAfter('echo 1 >>a.txt');
    await box.redo(1);
    expect(box.state()).toEqual(wanted);
  });
});
