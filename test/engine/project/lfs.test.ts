import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { applyPlan, exportCommit, exportRefs, planRestore } from '../../../src/engine';
import { allObjects, project } from '../support';

const hasLfs = spawnSync('git-lfs', ['version']).status === 0;
const withLfs = (afterwards = '') =>
  project("git lfs install >/dev/null; git lfs track -- '*.bin' >/dev/null; printf 'first\\0' >x.bin", afterwards);

describe.runIf(hasLfs)('with Git LFS', () => {
  it('undo gives back the content, not the pointer, and the repository is not written', async () => {
    const { box, turn, undo } = await withLfs("printf 'unstaged\\0' >y.bin");
    const [files, repository] = [box.state(), box.state(`${box.dir}/.git`)];
    await turn("printf 'second\\0' >x.bin; rm y.bin");
    await undo(1);
    expect([box.state(), box.state(`${box.dir}/.git`)]).toEqual([files, repository]);
  });

  it('an exported commit holds the pointer, and exported refs leave the file out', async () => {
    const { box, ws, turn } = await withLfs();
    await turn("printf 'second\\0' >x.bin; echo more >>b.txt");
    expect((await exportRefs(ws, 1)).withheld).toEqual(['x.bin']);
    await exportCommit(ws, 1);
    expect(box.sh('git status --porcelain; rm x.bin; git checkout -q x.bin; cat x.bin')).toBe('second\0');
    expect(allObjects(box)).not.toContain('second\0');
  });

  it('a staged restore brings back the staged pointer', async () => {
    const { box, ws, turn } = await withLfs("printf 'staged\\0' >x.bin; git add x.bin");
    const staged = box.sh('git show :x.bin');
    await turn('git reset -q --hard');
    await applyPlan(ws, await planRestore(ws, { to: { turn: 1, at: 'before' }, staged: true }));
    expect([box.read('x.bin'), box.sh('git show :x.bin; git status --porcelain')]).toEqual(['staged\0', `${staged}M  x.bin\n`]);
  });

  it.each([
    ['changes', "printf 'other\\0' >x.bin"],
    ['adds', "printf 'other\\0' >y.bin"],
    ['removes', 'rm x.bin'],
  ])('undo leaves what came with a switch to a branch that %s such a file', async (_, script) => {
    const { box, turn, undo } = await withLfs(
      `git switch -qc other; ${script}; git add -A; git commit -qm other; git switch -q main`,
    );
    const expected = box.stateAfter('git switch -q other');
    await turn('git switch -q other; echo more >>b.txt');
    await undo(1);
    expect(box.state()).toEqual(expected);
  });
});
