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
});
