import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { applyPlan, planOops, planRestore, type Workspace } from '../../../src/engine';
import { scratch, type Box } from '../../support/box';
import { historyIn, project } from '../support';

const restore = async (ws: Workspace) => applyPlan(ws, await planRestore(ws, { to: { turn: 1, at: 'before' }, staged: true }));
const position = (box: Box) => [box.state(), box.sh('git ls-files -sv; git status --porcelain')];

describe('restoring the staged state', () => {
  it('brings back every kind of staged change after a reset and a gc, and oops takes it away again', async () => {
    const { box, ws, turn } = await project(
      'echo r >run.sh; echo g >gone; echo k >keep',
      `git mv a.txt 'é a.txt'; git rm -q gone; echo staged >>b.txt; chmod +x run.sh; ln -s b.txt link; git add .; echo unstaged >>b.txt
       git update-index --assume-unchanged keep`,
    );
    const before = position(box);
    await turn(
      'git reset -q --hard; git reflog expire --expire=now --all; git gc -q --prune=now; echo other >other; git add other; echo more >>other',
    );
    const after = position(box);
    await restore(ws);
    expect(position(box)).toEqual(before);
    box.sh('git fsck');
    await applyPlan(ws, await planOops(ws));
    expect(position(box)).toEqual(after);
  });

  it('works before the first commit', async () => {
    const box = scratch();
    box.sh('git init -q --object-format=sha256; echo a >a; git add a; echo more >>a');
    const { ws, turn } = await historyIn(box);
    const before = position(box);
    await turn('git rm -qf a; echo b >b; git add b');
    await restore(ws);
    expect(position(box)).toEqual(before);
  });

  it('keeps a sparse checkout sparse', async () => {
    const { box, ws, turn } = await project(
      'mkdir in out; echo i >in/i; echo o >out/o',
      'git sparse-checkout set in; echo s >>in/i; git add in',
    );
    const before = position(box);
    await turn('git reset -q --hard');
    await restore(ws);
    expect(position(box)).toEqual(before);
  });

  it('clears a conflicted merge', async () => {
    const { box, ws, turn } = await project(
      '',
      'git switch -qc other; echo o >b.txt; git commit -qam o; git switch -q main; echo m >b.txt; git commit -qam m',
    );
    const before = position(box);
    await turn('git merge other || true');
    await restore(ws);
    expect(position(box)).toEqual(before);
  });

  it('goes by the new HEAD where the repository was made afresh', async () => {
    const { box, ws, turn } = await project('', 'echo staged >>b.txt; git add b.txt');
    await turn('rm -rf .git; echo fresh >b.txt; git init -q; git add .; git commit -qm fresh');
    await restore(ws);
    expect(box.sh('git show :b.txt; git status --porcelain')).toBe('b\nstaged\nM  b.txt\n');
  });

  describe('after a crash just past the write to the index', () => {
    /** Restores with the built CLI, which dies as soon as git has changed the index. */
    function crash(box: Box) {
      const git = box.sh('command -v git').trim();
      fs.mkdirSync(`${box.base}/bin`);
      const script = `#!/bin/sh\n'${git}' "$@" || exit\ncase "$*" in *--index-info*) kill -9 $PPID ;; esac\n`;
      fs.writeFileSync(`${box.base}/bin/git`, script, { mode: 0o755 });
      const { code } = box.unturn(['restore', 1, '--staged', '--yes'], { env: { PATH: `${box.base}/bin:${box.env.PATH}` } });
      expect([code, box.sh('git show :b.txt')]).toEqual([null, 'b\nstaged\n']);
    }
    const wrecked = async (script = 'echo other >other; git add other') => {
      const made = await project('', 'echo staged >>b.txt; echo n >new; git add .');
      await made.turn(`git reset -q --hard; ${script}`);
      return made.box;
    };

    it.each([
      ['staged files', undefined],
      [
        'a conflicted merge',
        'git switch -qc other; echo o >a.txt; git commit -qam o; git switch -q main; echo m >a.txt; git commit -qam m; git merge other || true',
      ],
    ])('the next command puts back the files and the index: %s', async (_, script) => {
      const box = await wrecked(script);
      const before = position(box);
      crash(box);
      box.sh('git status');
      expect(box.unturn(['list']).code).toBe(0);
      expect(position(box)).toEqual(before);
    });

    it('what was staged since stays staged', async () => {
      const box = await wrecked();
      crash(box);
      box.sh('echo mine >b.txt; git add b.txt');
      box.unturn(['list']);
      expect(box.sh('git show :b.txt; git status --porcelain')).toBe('mine\nM  b.txt\nA  other\n');
    });

    it('the files come back although the repository has gone', async () => {
      const box = await wrecked();
      const before = box.state();
      crash(box);
      box.sh('rm -rf .git');
      expect([box.unturn(['list']).code, box.state()]).toEqual([0, before]);
    });
  });

  it('changes no file when the index is locked', async () => {
    const { box, ws, turn } = await project('', 'echo staged >>b.txt; git add b.txt');
    await turn('git reset -q --hard; touch .git/index.lock');
    const after = position(box);
    await expect(restore(ws)).rejects.toMatchObject({ message: expect.stringContaining('index.lock') });
    expect(position(box)).toEqual(after);
  });
});
