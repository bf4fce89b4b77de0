import { describe, expect, it } from 'vitest';
import {
  applyPlan,
  beginTurn,
  endTurn,
  entryAt,
  forgetTurn,
  getTurn,
  importable,
  importTurns,
  planRestore,
  prune,
  snapshotAt,
} from '../../../src/engine';
import { scratch } from '../../support/box';
import { historyIn, project } from '../support';

/** `snap REF MESSAGE` records the files as both tools do. */
const SNAP = `snap() { rm -f ../index; GIT_INDEX_FILE=../index git add -A 2>/dev/null
  git update-ref refs/$1 $(git commit-tree -m "$2" $(GIT_INDEX_FILE=../index git write-tree)); }\n`;
const guarded = (script: string, n = 1) =>
  `${SNAP}snap turnguard/000${n}-before 'before: prompt ${n}'; ${script}; snap turnguard/000${n}-after after`;

describe('import', () => {
  it("takes in turnguard's closed turns once, and they can be undone", async () => {
    const { box, ws, undo } = await project();
    const before = box.state();
    box.sh(
      `${guarded('echo X >>a.txt; mkdir -p n/m; echo n >n/m/n')}\n${guarded('mv b.txt c.txt', 2)}; snap turnguard/0003-before open`,
    );
    const git = box.state(`${box.dir}/.git`);
    expect(await importable(ws)).toBe(2);
    expect(await importTurns(ws)).toMatchObject([
      { turn: 1, label: 'prompt 1', agent: 'turnguard', files: 2, added: 2 },
      { files: 1 },
    ]);
    expect([await importable(ws), await importTurns(ws)]).toEqual([0, []]);
    await undo(1, 2);
    expect([box.state(), box.state(`${box.dir}/.git`)]).toEqual([before, git]);
    box.sh(`git --git-dir '${ws.storeDir}' fsck`);
  });

  it('takes in a pruned turn again under a new number, but not one whose prompt was forgotten', async () => {
    const { box, ws } = await project();
    box.sh(`${guarded('echo X >>a.txt')}\n${guarded('mv b.txt c.txt', 2)}`);
    await importTurns(ws);
    await forgetTurn(ws, 2);
    await prune(ws, { keep: 1 });
    expect(await importTurns(ws)).toMatchObject([{ turn: 3, label: 'prompt 1' }]);
  });

  it("takes in turns.sh's sessions, with interrupted turns, but not another worktree's", async () => {
    const { box, ws } = await project('', 'git worktree add -q ../second; echo theirs >.git/worktrees/second/turns-session');
    box.sh(`${SNAP}snap turns/s/001/pre a; echo 1 >one; snap turns/s/002/pre b; echo 2 >two; snap turns/s/002/post c; snap turns/s/undo d
      snap turns/theirs/001/pre e; snap turns/theirs/001/post f`);
    expect(await importTurns(ws)).toMatchObject([
      { conversation: 's', label: 'turn 1' },
      { conversation: 's', label: 'turn 2' },
    ]);
    expect((await getTurn(ws, 1)).changes).toMatchObject([{ path: 'one' }]);
  });

  it('reads what those tools left out as not captured, so a restore keeps it', async () => {
    const { box, ws } = await project(
      "printf '.env\\n*.local\\ndata/\\n' >.gitignore; echo k >key; chmod 600 key",
      'echo K >.env; mkdir data cfg; echo d >data/d; echo l >cfg/x.local; git init -q sub; echo s >sub/s; git -C sub add .; git -C sub commit -qm s',
    );
    const before = box.state();
    box.sh(`${guarded('echo X >>a.txt; echo n >cfg/new')}; echo since >since.txt`);
    await importTurns(ws);
    box.sh('echo late >late.local');
    const snapshot = await snapshotAt(ws, { turn: 1, at: 'before' });
    for (const path of ['.env', 'data/d', 'cfg/x.local', 'sub/s', 'late.local'])
      expect(await entryAt(ws, snapshot, path)).toMatchObject({ kind: 'gap' });
    await applyPlan(ws, await planRestore(ws, { to: { turn: 1, at: 'before' } }));
    box.sh('rm late.local');
    expect(box.state()).toEqual(before);
  });

  it('does not take a file for new because the turn dropped its ignore rule', async () => {
    const { box, ws, undo } = await project('echo notes.md >.gitignore', 'echo mine >notes.md');
    const before = box.state();
    box.sh(guarded('rm .gitignore'));
    await importTurns(ws);
    await undo(1);
    expect(box.state()).toEqual(before);
  });

  it('leaves an open turn its own changes', async () => {
    const { box, ws } = await project();
    box.sh(guarded('echo X >>a.txt'));
    await beginTurn(ws);
    box.sh('echo n >new');
    await importTurns(ws);
    expect(await endTurn(ws)).toMatchObject({ turn: 1, files: 1 });
  });

  it('finds nothing in a folder without git', async () => {
    const { ws } = await historyIn(scratch());
    expect([await importable(ws), await importTurns(ws)]).toEqual([0, []]);
  });
});
