import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';

describe('a plan', () => {
  it.each([
    ['a file changed', 'echo later >>a.txt'],
    ['a file came back', 'echo mine >b.txt'],
    ['a folder to be removed got a new file', 'echo mine >d/mine'],
    ['a folder became a link', 'mv d ../outside; ln -s ../outside d'],
  ])('is refused, with nothing written, when %s after it was made', async (_, meanwhile) => {
    const box = project().repo();
    await box.turn('echo x >>a.txt; rm b.txt; mkdir d; echo n >d/n');
    const plan = await box.plan(1);
    box.sh(meanwhile);
    const now = box.state(box.dir);
    await expect(box.apply(plan)).rejects.toMatchObject({ code: 'stale-plan' });
    expect(box.state()).toEqual(now);
    expect(await box.states()).not.toContain('undone');
  });

  it.each(['../outside', '.git/config', '/etc/x', 'a/../../x'])('cannot write to %s', async (path) => {
    const box = project().repo();
    await box.turn('rm b.txt');
    const plan = await box.plan(1);
    plan.actions[0].path = path;
    await expect(box.apply(plan)).rejects.toMatchObject({ code: 'bad-input' });
  });

  it('says where a turn threw away the staged state, but not where it committed it', async () => {
    const box = project().repo('', 'echo staged >>b.txt; git add b.txt');
    await box.turn('git reset -q --hard');
    const warning = { kind: 'staged', remains: "git's index" };
    expect((await box.plan(1)).warnings).toMatchObject([{ ...warning, command: 'unturn undo 1 --git' }]);
    expect((await box.restore(1)).warnings).toMatchObject([{ ...warning, command: 'unturn restore 1 --git' }]);
    box.sh('git add b.txt');
    await box.turn('echo x >>a.txt; git commit -qam done');
    expect((await box.plan(2)).warnings).toMatchObject([{ kind: 'head-moved' }]);
  });

  it('for a turn of another branch says so, and is not applied unasked', async () => {
    const box = project().repo();
    await box.turn('echo x >>b.txt');
    box.sh('git switch -qc other');
    const plan = await box.plan(1);
    expect(engine.planToText(plan)).toContain('Turn 1 was made on branch main; you are on other.');
    expect([engine.isUntouched(plan), engine.needsShowing(plan)]).toEqual([false, true]);
  });
});
