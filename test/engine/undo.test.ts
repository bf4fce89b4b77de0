import { describe, expect, it } from 'vitest';
import * as engine from '../../src/engine';
import { project } from '../support/project';

const edit = (from: string, to: string, file = 'a.txt') => `sed -i 's/^${from}$/${to}/' ${file}`;

describe('undo and redo', () => {
  it.each([
    ['edits, deletions and new folders', '', 'sed -i 5d a.txt; rm b.txt; mkdir -p new/deep; echo n >new/deep/n.txt'],
    ['binary files', 'head -c 999 /dev/urandom >x.bin', 'head -c 999 /dev/urandom >x.bin'],
    ['permission bits', 'mkdir d; echo k >d/key; chmod 600 d/key; chmod 700 d; chmod +x b.txt', 'rm -r d; chmod 640 a.txt; chmod -x b.txt'],
    ['a folder that only changed its mode', 'mkdir d; echo x >d/x', 'chmod 750 d'],
    ['empty folders', 'mkdir -p was/empty', 'rm -r was; mkdir -p is/empty'],
    ['files, links and folders that swap places', 'ln -s a.txt l; mkdir d; echo x >d/x', 'rm l; echo f >l; rm b.txt; mkdir b.txt; echo y >b.txt/y; rm -r d; ln -s b.txt d'],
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
    await box.expectUndo(1, 'sed -i /^two/d a.txt', { hunks: { [second.id]: [second.lines.findIndex(({ text }) => text === 'two')] } });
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

  it("carries later edits along when it undoes a turn's rename", async () => {
    const box = project().repo();
    await box.turn('mv a.txt c.txt');
    box.sh('echo mine >>c.txt');
    await box.expectUndo(1, 'mv c.txt a.txt');
  });

  it('picks the latest turn with something left, and redoes the one undone last', async () => {
    const box = project().repo();
    for (const script of ['echo 1 >one', 'echo 2 >two', 'true']) await box.turn(script);
    const ws = await box.ws();
    for (const turn of [2, 1]) expect((await box.apply(await engine.planUndo(ws))).turns).toEqual([turn]);
    await expect(engine.planUndo(ws)).rejects.toMatchObject({ code: 'nothing-to-do' });
    for (const turn of [1, 2]) expect((await box.apply(await engine.planRedo(ws))).turns).toEqual([turn]);
  });

  it('calls a turn undone when its change was reversed by hand, but not when it was overwritten', async () => {
    const box = project().repo();
    await box.turn(`${edit('line 5', 'X')}; ${edit('line 50', 'Y')}`);
    await box.turn('echo new >b.txt');
    box.sh(`${edit('X', 'line 5')}; echo other >b.txt`);
    expect(await box.states()).toEqual(['partly-undone', 'done']);
    box.sh(edit('line 5', 'X'));
    expect(await box.states()).toEqual(['done', 'done']);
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
    ['undoing those too', { cascade: true }, `${edit('WORST', 'line 30')}; echo b >b.txt`, ['undone', 'done', 'undone', 'undone']],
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

describe('restore and oops', () => {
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

  it('for a turn of another branch says so, and is not applied unasked', async () => {
    const box = project().repo();
    await box.turn('echo x >>b.txt');
    box.sh('git switch -qc other');
    const plan = await box.plan(1);
    expect(engine.planToText(plan)).toContain('Turn 1 was made on branch main; you are on other.');
    expect([engine.isUntouched(plan), engine.needsReview(plan)]).toEqual([false, true]);
  });
});
