import { describe, expect, it } from 'vitest';
import { describePlan, pathMatcher } from '../../../src/engine';
import { project } from '../../support/project';
import { edit } from './support';

describe('naming paths', () => {
  const known = ['a.ts', 'src/a.test.ts', 'src/deep/b.ts', 'app/[id]/page.tsx', 'app/i/page.tsx', '#x.md', 'A.TS'];
  it.each([
    ['*.ts', ['a.ts', 'src/a.test.ts', 'src/deep/b.ts']],
    ['src/*.ts', ['src/a.test.ts']],
    ['src/**/*.ts', ['src/a.test.ts', 'src/deep/b.ts']],
    ['app/[id]/*', ['app/[id]/page.tsx']],
    ['#?.md', ['#x.md']],
    ['src', ['src/a.test.ts', 'src/deep/b.ts']],
  ])('%s', (name, paths) => expect(known.filter(pathMatcher([name], known))).toEqual(paths));

  it('takes a file that is called * for itself', () => {
    expect(['*', 'a'].filter(pathMatcher(['*'], ['*', 'a']))).toEqual(['*']);
  });

  it('selects by glob in undo and in restore', async () => {
    const box = project().repo();
    await box.turn('mkdir d; echo 1 >d/x.js; echo 1 >d/x.test.js; echo 1 >y.js; echo 1 >>b.txt');
    await box.expectUndo(1, 'rm d/x.js y.js', { files: ['*.js'], except: ['*.test.js'] });
    await expect(box.plan(1, { files: ['*.py'] })).rejects.toMatchObject({ code: 'no-such-path' });
    expect((await box.restore(1, { files: ['*.txt'] })).actions).toMatchObject([{ path: 'b.txt' }]);
  });
});

it('undoes and redoes one step, and keeps the steps around it', async () => {
  const box = project().repo();
  await box.prompt();
  await box.tool(edit('line 5', 'ONE'));
  await box.tool(`${edit('line 30', 'TWO')}; mkdir d; echo new >d/new`);
  await box.tool(edit('line 55', 'THREE'));
  await box.stop();
  const after = box.state();
  const plan = await box.expectUndo(1, `${edit('TWO', 'line 30')}; rm -r d`, { step: 2 });
  expect([plan.title, await box.states()]).toEqual(['Undo step 2 of turn 1', ['partly-undone']]);
  await box.redo(1, { step: 2 });
  expect([box.state(), await box.states()]).toEqual([after, ['done']]);
  await expect(box.plan(1, { step: 4 })).rejects.toMatchObject({ code: 'no-such-step' });
});

it('words a plan as what will happen, and lists no dependencies as skipped', async () => {
  const box = project().repo('echo node_modules >.gitignore; mkdir node_modules; echo m >node_modules/m');
  await box.turn('rm a.txt b.txt');
  expect(describePlan(await box.restore(1))).toMatchObject({
    summary: '2 to restore',
    sections: [{ heading: 'Will be restored' }],
    button: 'Bring Back 2 Files',
    happened: 'Restored 2 files.',
  });
});
