import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project, warm } from '../../support/project';
import { edit } from './support';

const whats = ({ remaining }: engine.Plan) => remaining.map(({ what }) => what);

describe('what remains', () => {
  const withVideos = () =>
    project()
      .settings({ exclude: ['videos/'] })
      .repo('', 'mkdir videos; echo v >videos/one.mp4');

  it.each([
    ['rm -r videos', 'videos'],
    ['rm videos/one.mp4', 'videos/one.mp4'],
    ['echo x >videos/one.mp4', 'videos/one.mp4'],
  ])('names the loss in `%s`, for an undo and a restore', async (script, lost) => {
    const box = withVideos();
    await box.prompt();
    await box.tool(`echo x >>a.txt; ${script}`);
    await box.stop();
    expect(whats(await box.undo(1))).toEqual([lost]);
    expect(await box.turns()).toMatchObject([{ state: 'partly-undone', uncaptured: 1 }]);
    await box.oops();
    expect([whats(await box.restore(1)), await box.states()]).toEqual([[lost], ['partly-undone']]);
  });

  it('keeps a turn from counting as undone when its files are reversed by hand', async () => {
    const box = withVideos();
    await box.turn('echo x >>a.txt; rm -r videos');
    box.sh('git checkout -q a.txt');
    expect(await box.states()).toEqual(['partly-undone']);
  });

  it('makes a bare undo say that it goes past a turn that only lost something', async () => {
    const box = withVideos();
    await box.turn('echo good >>a.txt');
    await box.turn('rm -r videos');
    expect(await engine.planUndo(await box.ws())).toMatchObject({ turns: [1], warnings: [{ kind: 'passed-over' }] });
  });

  it('names an edit outside the workspace, and one inside dependencies', async () => {
    const box = project().repo('echo node_modules >.gitignore', 'mkdir node_modules; echo 1 >node_modules/i.js');
    await box.prompt();
    for (const file of ['../outside', 'node_modules/i.js', 'b.txt']) await box.tool(`echo x >>${file}`, file);
    await box.stop();
    expect([whats(await box.undo(1)), await box.states()]).toEqual([
      ['node_modules/i.js', path.join(box.base, 'outside')],
      ['partly-undone'],
    ]);
  });

  it('names the commands of a turn in an edits-only workspace', async () => {
    const box = project().settings({ maxFiles: 1 }).repo();
    await box.prompt();
    await box.tool('echo x >>a.txt', 'a.txt');
    await box.tool('rm b.txt');
    expect(whats(await box.undo(1))).toEqual(["turn 1's commands"]);
  });

  it('is gone once the obstacle is', async () => {
    const box = project().repo('echo node_modules >.gitignore', 'mkdir node_modules; git branch spare');
    await box.turn('echo x >>a.txt; rmdir node_modules; git branch -qD spare');
    expect(whats(await box.undo(1, { git: false }))).toEqual(['node_modules', 'branch spare']);
    box.sh('mkdir node_modules; git branch spare');
    expect([(await box.undo(1)).complete, await box.states()]).toEqual([true, ['undone']]);
  });

  it('does not hold what was not asked for, nor what no turn changed', async () => {
    const box = withVideos();
    await box.turn('echo x >>a.txt; echo x >>b.txt');
    expect([(await box.plan(1, { files: ['a.txt'] })).complete, (await box.restore(1)).complete]).toEqual([true, true]);
  });
});

describe('a folder that passes its limit in one step', () => {
  it.each(['rm -rf scratch', 'rm scratch/[0-9]* scratch/deep/notes.md'])(
    'comes back whole after `%s` in the next',
    async (script) => {
      const box = project().settings({ ignoredFolderFiles: 20 });
      box.repo('echo scratch/ >.gitignore', 'mkdir -p scratch/deep; echo keep >scratch/deep/notes.md');
      const before = box.state();
      await box.prompt();
      for (const step of ['echo changed >scratch/deep/notes.md', '(cd scratch; seq 30 | xargs touch)', script])
        await box.tool(step);
      await box.stop();
      expect([(await box.undo(1)).complete, box.state()]).toEqual([true, before]);
    },
  );
});

describe('plans made side by side', () => {
  it('add up, and each has its own oops', async () => {
    const box = project().repo();
    await box.turn('echo x >>a.txt; echo x >>b.txt');
    const after = box.state();
    for (const plan of [await box.plan(1, { files: ['a.txt'] }), await box.plan(1, { files: ['b.txt'] })]) await box.apply(plan);
    expect(await box.states()).toEqual(['undone']);
    await box.apply(await engine.planOops(await box.ws(), { operation: 1 }));
    expect((await box.detail(1)).undone).toEqual({ 'b.txt': true });
    await box.redo(1);
    expect(box.state()).toEqual(after);
  });

  it('keep each other’s hunks through an oops', async () => {
    const box = project().repo();
    await box.turn(['5', '25', '45'].map((line) => edit(`line ${line}`, 'X')).join(';'));
    const [first, second] = (await box.hunks(1)).map(({ id }) => ({ [id]: true as const }));
    for (const hunks of [first, second]) await box.undo(1, { hunks });
    await box.apply(await engine.planOops(await box.ws(), { operation: 1 }));
    expect((await box.detail(1)).undone).toEqual({ 'a.txt': second });
  });
});

describe('what could not be found out', () => {
  it('is no gap: a scan that is cancelled inside a folder commits nothing', async () => {
    const box = project().repo('mkdir -p d/e; echo 1 >d/e/f');
    await box.prompt();
    const call = box.call('edit');
    await box.event({ type: 'tool-start', call });
    box.sh('echo 2 >d/e/f');
    for (let checks = 0; checks <= 3; checks++) {
      let left = checks;
      const signal = Object.defineProperty(new AbortController().signal, 'aborted', { get: () => --left < 0 });
      await expect(warm(await box.ws(), { signal })).rejects.toMatchObject({ code: 'cancelled' });
    }
    await box.event({ type: 'tool-end', call });
    expect([await box.uncovered(), await box.paths(1)]).toEqual([{}, ['d/e/f']]);
  });

  it('is no empty index', async () => {
    const box = project().repo('', 'echo staged >b.txt; git add b.txt; mv .git/index ../index; echo garbage >.git/index');
    await box.turn('echo x >>a.txt');
    box.sh('mv ../index .git/index');
    await box.turn('echo y >>a.txt');
    await expect(box.restore(1, { staged: true })).rejects.toThrow('No staged state was recorded before turn 1');
    box.settings({ maxFiles: 1 });
    await expect(box.restore(2, { staged: true })).rejects.toThrow('an oops could not put it back');
    expect(box.sh('git show :b.txt')).toBe('staged\n');
  });

  it('is not unstaged where an oops could not stage it again', async () => {
    const box = project()
      .settings({ exclude: ['kept-out'] })
      .repo();
    await box.turn('echo x >>a.txt; git add a.txt');
    box.sh('echo staged >kept-out; git add kept-out');
    expect(whats(await box.restore(1, { staged: true }))).toEqual(['kept-out', 'staged kept-out']);
    expect(box.sh('git diff --cached --name-only')).toBe('kept-out\n');
  });

  it('is no deleted repository: an orphan branch is a move of HEAD', async () => {
    const box = project().repo();
    await box.turn('git checkout -q --orphan fresh; echo x >new');
    expect((await box.plan(1)).remaining).toMatchObject([{ what: 'HEAD', command: 'unturn undo 1 --git' }]);
  });

  it('is not looked for in a workspace that is switched off', async () => {
    const box = project().repo();
    await box.turn('echo x >>a.txt');
    await engine.setEnabled(await box.ws(), false);
    fs.writeFileSync(`${box.dir}/unseen`, 'NOT-FOR-THE-STORE');
    await expect(engine.comparePoints(await box.ws(), { turn: 1, at: 'after' }, 'now')).rejects.toMatchObject({
      code: 'disabled',
    });
    await box.undo(1);
    expect(box.everythingStored()).not.toContain('NOT-FOR-THE-STORE');
  });
});
