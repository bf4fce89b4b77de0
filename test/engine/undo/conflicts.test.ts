import { describe, expect, it } from 'vitest';
import { project } from '../../support/project';
import { edit } from './support';

describe('a conflict', () => {
  async function conflicted() {
    const box = project().repo();
    await box.turn(`${edit('line 30', 'BAD')}; echo x >>b.txt`);
    await box.turn('echo keep >>a.txt');
    await box.turn(edit('BAD', 'WORSE'));
    await box.turn(edit('WORSE', 'WORST'));
    return box;
  }

  it('names the turns in the way, and blocks the whole plan', async () => {
    const box = await conflicted();
    const now = box.state();
    const plan = await box.plan(1);
    expect(plan.conflicts).toMatchObject([{ path: 'a.txt', turns: [3, 4] }]);
    await expect(box.apply(plan)).rejects.toMatchObject({ kind: 'refused' });
    expect(box.state()).toEqual(now);
  });

  it.each([
    [
      'undoing those too',
      { cascade: true },
      `${edit('WORST', 'line 30')}; echo b >b.txt`,
      ['undone', 'done', 'undone', 'undone'],
    ],
    ['skipping the file', { onConflict: 'skip' }, 'echo b >b.txt', ['partly-undone', 'done', 'done', 'done']],
    ['overwriting', { onConflict: 'overwrite' }, 'git checkout -q .', ['undone', 'undone', 'done', 'done']],
  ] as const)('is settled by %s, and oops takes that back', async (_, request, byHand, states) => {
    const box = await conflicted();
    const now = box.state();
    await box.expectUndo(1, byHand, request);
    expect(await box.states()).toEqual(states);
    await box.oops();
    expect(box.state()).toEqual(now);
    expect(await box.states()).toEqual(['done', 'done', 'done', 'done']);
  });

  it('is settled by markers that hold both sides', async () => {
    const box = await conflicted();
    await box.undo(1, { onConflict: 'markers' });
    expect(box.read('a.txt')).toMatch(/<<<<<<< now\nWORST\n=======\nline 30\n>>>>>>> before turn 1\n[^]*keep\n$/);
  });

  it("names no turn where the edit in the way is the person's", async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'BAD'));
    await box.turn('echo later >>a.txt');
    box.sh(edit('BAD', 'MINE'));
    expect((await box.plan(1, { cascade: true })).conflicts).toMatchObject([{ turns: [] }]);
  });

  it('names an older turn that wrote last, and undoes turns that overlapped in the order of their writes', async () => {
    const box = project().repo('echo c >c.txt');
    const before = box.state();
    await box.prompt('first', 'one');
    await box.prompt('second', 'two');
    await box.tool(edit('line 30', 'ONE'), undefined, 'one');
    await box.tool(`${edit('ONE', 'TWO')}; echo two >b.txt; echo two >c.txt`, undefined, 'two');
    await box.tool('echo one >b.txt; echo c >c.txt', undefined, 'one');
    await box.stop('one');
    await box.stop('two');
    const after = box.state();
    expect((await box.plan(2)).conflicts).toMatchObject([{ path: 'b.txt', turns: [1] }]);
    await box.undo(2, { cascade: true });
    expect(box.state()).toEqual(before);
    await box.redo([1, 2]);
    expect(box.state()).toEqual(after);
  });

  it('names the turn that deleted the file', async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'BAD'));
    await box.turn('rm a.txt');
    expect((await box.plan(1)).conflicts).toMatchObject([{ reason: 'deleted', turns: [2] }]);
    await box.expectUndo(1, 'git checkout -q .', { cascade: true });
  });

  it.each([
    ['a file where its folder was', 'mv d/x y; rmdir d', 'echo mine >>y; echo f >d'],
    ['a full folder of its name', 'mv a.txt c.txt', 'mkdir a.txt; echo mine >a.txt/other'],
  ])('that keeps a renamed file from its old name, %s, never deletes it', async (_, turn, later) => {
    const box = project().repo('mkdir d; seq 30 >d/x');
    await box.turn(turn);
    box.sh(later);
    for (const onConflict of ['skip', 'markers', 'overwrite'] as const) await box.expectUndo(1, 'true', { onConflict });
    expect(await box.states()).toEqual(['done']);
  });

  it('that is skipped leaves the file as it is for every turn of the plan', async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'BAD'));
    box.sh(edit('BAD', 'MINE'));
    await box.turn('echo 2 >>a.txt; echo 2 >>b.txt');
    await box.expectUndo([1, 2], 'echo b >b.txt', { onConflict: 'skip' });
    expect(await box.states()).toEqual(['done', 'partly-undone']);
  });

  it('in an ignored file is skipped, and does not block the rest', async () => {
    const box = project().repo('echo .env >.gitignore', 'echo K=1 >.env');
    await box.turn('echo K=2 >.env; echo x >>b.txt');
    box.sh('echo K=3 >.env');
    expect((await box.expectUndo(1, 'echo b >b.txt')).skipped).toMatchObject([{ path: '.env' }]);
  });
});
