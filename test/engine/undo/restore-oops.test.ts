import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';
import { edit } from './support';

describe('restore and oops', () => {
  it.each([
    ['true', undefined],
    ['echo mine >>a.txt', true],
  ])('tell an undo that merged from the edits of a person, after `%s`', async (between, notByTurns) => {
    const box = project().repo();
    await box.turn('sed -i 5d a.txt');
    await box.turn('sed -i 50d a.txt');
    box.sh(between);
    await box.undo(1);
    expect((await box.restore(1)).actions.map((action) => action.notByTurns)).toEqual([notByTurns]);
  });

  it('go back and forth through several operations', async () => {
    const box = project().repo();
    const states = [box.state()];
    for (const script of ['echo 1 >one', 'rm b.txt; mkdir d; echo 2 >d/two']) {
      await box.turn(script);
      states.push(box.state());
    }
    box.sh('echo mine >notes');
    const now = box.state();
    expect((await box.restore(1)).actions.filter((action) => action.notByTurns)).toMatchObject([{ path: 'notes' }]);
    expect([box.state(), await box.states()]).toEqual([states[0], ['undone', 'undone']]);
    await box.restore(1, { to: { turn: 1, at: 'after' } });
    expect([box.state(), await box.states()]).toEqual([states[1], ['done', 'undone']]);
    await box.oops();
    expect(box.state()).toEqual(states[0]);
    await box.oops();
    expect([box.state(), await box.states()]).toEqual([now, ['done', 'done']]);
    await expect(box.oops()).rejects.toMatchObject({ code: 'nothing-to-do' });
  });

  it('oops keeps what was typed after the undo', async () => {
    const box = project().repo();
    await box.turn(edit('line 5', 'X'));
    await box.undo(1);
    box.sh('echo mine >>a.txt');
    const wanted = box.stateAfter(edit('line 5', 'X'));
    await box.oops();
    expect(box.state()).toEqual(wanted);
  });

  it('restore goes to a mark, or brings back one file', async () => {
    const box = project().repo('mkdir d; chmod 700 d; echo x >d/x; echo y >d/y');
    const marked = box.state();
    await engine.addMark(await box.ws(), 'safe');
    await box.turn('rm -r d b.txt');
    await box.restore(1, { files: ['d/x'] });
    expect(box.state()).toMatchObject({ d: 'folder 700', 'd/x': marked['d/x'] });
    expect(box.exists('b.txt')).toBe(false);
    await box.restore(0, { to: { mark: 'safe' } });
    expect(box.state()).toEqual(marked);
  });
});
