import { describe, expect, it } from 'vitest';
import { project } from '../../support/project';
import { edit } from './support';

describe('undo and redo', () => {
  it.each([
    ['edits, deletions and new folders', '', 'sed -i 5d a.txt; rm b.txt; mkdir -p new/deep; echo n >new/deep/n.txt'],
    ['binary files', 'head -c 999 /dev/urandom >x.bin', 'head -c 999 /dev/urandom >x.bin'],
    [
      'permission bits',
      'mkdir d; echo k >d/key; chmod 600 d/key; chmod 700 d; chmod +x b.txt',
      'rm -r d; chmod 640 a.txt; chmod -x b.txt',
    ],
    ['a folder that only changed its mode', 'mkdir d; echo x >d/x', 'chmod 750 d'],
    ['empty folders', 'mkdir -p was/empty', 'rm -r was; mkdir -p is/empty'],
    [
      'files, links and folders that swap places',
      'ln -s a.txt l; mkdir d; echo x >d/x',
      'rm l; echo f >l; rm b.txt; mkdir b.txt; echo y >b.txt/y; rm -r d; ln -s b.txt d',
    ],
    ['renames', 'mkdir d; seq 30 >d/x', 'mv d e; mv a.txt c.txt; echo more >>c.txt'],
    ['two files that trade names', '', 'mv a.txt t; mv b.txt a.txt; mv t b.txt'],
    ['a rename into a folder of the old name', '', 'mv a.txt t; mkdir a.txt; mv t a.txt/inner'],
    ['a rename out of a folder, to its name', 'mkdir d; seq 30 >d/x', 'mv d/x t; rmdir d; mv t d'],
    ['names that objects use', 'echo p >__proto__; echo c >constructor', 'echo x >>__proto__; rm constructor; echo t >toString'],
    ['a missing final newline and empty files', ': >empty', 'printf x >>empty; printf end >>a.txt; : >b.txt; : >new'],
  ])('is exact for %s', async (_, tracked, script) => {
    const box = project().repo(tracked);
    await box.roundTrip(script);
    box.store('fsck');
  });

  it('keeps later turns and the edits made since', async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'BAD'));
    await box.turn(`${edit('line 31', 'GOOD')}; sed -i '1i top' a.txt`);
    box.sh('echo mine >>a.txt');
    const plan = await box.expectUndo(1, edit('BAD', 'line 30'));
    expect(plan.actions).toMatchObject([{ action: 'merge', changedSince: true, close: expect.any(Array) }]);
    expect(await box.states()).toEqual(['undone', 'done']);
  });

  it('takes back one hunk, then single lines, then the rest', async () => {
    const box = project().repo();
    const before = box.state();
    await box.turn(`${edit('line 5', 'X')}; sed -i '50a one\\ntwo\\nthree' a.txt`);
    const after = box.state();
    const [first, second] = await box.hunks(1);
    await box.expectUndo(1, edit('X', 'line 5'), { hunks: { [first.id]: true } });
    await box.expectUndo(1, 'sed -i /^two/d a.txt', {
      hunks: { [second.id]: [second.lines.findIndex(({ text }) => text === 'two')] },
    });
    expect(await box.states()).toEqual(['partly-undone']);
    await box.undo(1);
    expect(box.state()).toEqual(before);
    await box.redo(1, { hunks: { [first.id]: true } });
    expect(box.read('a.txt')).toMatch(/^X$/m);
    await box.redo(1);
    expect(box.state()).toEqual(after);
    expect(await box.states()).toEqual(['done']);
  });

  it('takes back one file, or all but one, with the folders made for it', async () => {
    const box = project().repo();
    await box.turn('mkdir -p d/e; echo n >d/e/n; echo x >>a.txt; echo x >>b.txt');
    await box.expectUndo(1, 'rm -r d', { files: ['d/e/n'] });
    await box.expectUndo(1, 'git checkout -q a.txt', { except: ['b.txt'] });
    await expect(box.plan(1, { files: ['nope'] })).rejects.toMatchObject({ kind: 'usage', code: 'no-such-path' });
    await expect(box.plan(1, { hunks: { nope: true } })).rejects.toMatchObject({ code: 'no-such-hunk' });
  });

  it('keeps a folder that someone else has put a file in', async () => {
    const box = project().repo();
    await box.turn('mkdir d; echo n >d/n');
    box.sh('echo mine >d/mine');
    await box.expectUndo(1, 'rm d/n');
  });

  it('undoes several turns at once, named in any order', async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'ONE'));
    await box.turn('echo keep >>b.txt');
    await box.turn(edit('ONE', 'THREE'));
    await box.expectUndo([1, 3], edit('THREE', 'line 30'));
    await box.redo([3, 1]);
    expect(box.read('a.txt')).toContain('THREE');
  });

  it('follows a file that was renamed since, by a turn or by hand', async () => {
    const box = project().repo();
    await box.turn(edit('line 30', 'BAD'));
    await box.turn('mkdir lib; mv a.txt lib/c.txt');
    box.sh('mv lib/c.txt lib/d.txt; echo more >>lib/d.txt');
    const plan = await box.expectUndo(1, edit('BAD', 'line 30', 'lib/d.txt'));
    expect(plan.actions).toMatchObject([{ path: 'lib/d.txt', renamedFrom: 'a.txt' }]);
  });

  it.each([
    ['into a folder of its old name', 'a.txt', 'mv a.txt t; mkdir a.txt; mv t a.txt/inner', 'a.txt/inner'],
    ["to its folder's name", 'd/x', 'mv d/x t; rmdir d; mv t d', 'd'],
  ])('follows a file that was moved %s', async (_, from, move, to) => {
    const box = project().repo("mkdir d; seq -f 'line %g' 25 35 >d/x");
    await box.turn(edit('line 30', 'BAD', from));
    box.sh(move);
    await box.expectUndo(1, edit('BAD', 'line 30', to));
  });

  it("carries later edits along when it undoes a turn's rename", async () => {
    const box = project().repo();
    await box.turn('mv a.txt c.txt');
    box.sh('echo mine >>c.txt');
    await box.expectUndo(1, 'mv c.txt a.txt');
  });
});
