import { describe, expect, test } from 'vitest';
import { scratch } from '../support/box';
import { json, transcript, turn } from './support';

const replace = (from: string, to: string) => `perl -pi -e 's/^${from}$/${to}/' a.txt`;

function withConflict() {
  const box = scratch().repo();
  turn(box, `${replace('line 30', 'BAD')}; echo x >>b.txt`);
  turn(box, replace('BAD', 'WORSE'));
  return box;
}

describe('without a terminal', () => {
  test('undo and redo go ahead where nothing changed since', () => {
    const box = scratch().repo();
    turn(box, 'rm b.txt; echo n >new.txt', 'Swap');
    const after = box.state();
    expect(transcript(box, 'undo --dry-run', 'undo', 'undo', 'redo', 'redo')).toMatchInlineSnapshot(`
      "
      $ unturn undo --dry-run
      Undo turn 1: 1 to restore, 1 to remove
      1  just now  manual  2 files  +1 -1  Swap

      Will be restored
        b.txt

      Will be removed
        new.txt

      A dry run: nothing was written.
      $ unturn undo
      Undo turn 1: 1 to restore, 1 to remove
      1  just now  manual  2 files  +1 -1  Swap

      Will be restored
        b.txt

      Will be removed
        new.txt

      Done. Restored 1 file and removed 1. \`unturn oops\` reverses this.
      $ unturn undo
      refusing: There is nothing to undo. See the turns with \`unturn list\`.
      [exit 1]
      $ unturn redo
      Redo turn 1: 1 to restore, 1 to remove
      1  just now  manual  2 files  +1 -1  Swap  [undone]

      Will be restored
        new.txt

      Will be removed
        b.txt

      Done. Restored 1 file and removed 1. \`unturn oops\` reverses this.
      $ unturn redo
      refusing: There is nothing to redo: no turn is undone. See the turns with \`unturn list\`.
      [exit 1]
      "
    `);
    expect(box.state()).toEqual(after);
  });

  test('undo needs --yes for a file that changed since, and a dry run says the same', () => {
    const box = scratch().repo();
    turn(box, replace('line 30', 'BAD'));
    box.sh(replace('line 31', 'MINE'));
    const wanted = box.stateAfter(replace('BAD', 'line 30'));
    expect(box.unturn(['undo', 1, '--dry-run']).code).toBe(1);
    expect(box.unturn(['undo', 1, '--dry-run', '--yes']).code).toBe(0);
    expect(transcript(box, 'undo 1', 'undo 1 -y')).toMatchInlineSnapshot(`
      "
      $ unturn undo 1
      Undo turn 1 in a.txt: 1 to merge
      1  just now  manual  1 file  +1 -1  a turn

      Will be merged, keeping later changes
        a.txt  close merge
          │ 30: line 30
          │ 31: MINE

      refusing: 1 file changed since, and there is no terminal to ask on.
        a.txt
      Nothing was written. Run it again with:
        --yes  go ahead with this plan
      [exit 1]
      $ unturn undo 1 -y
      Undo turn 1 in a.txt: 1 to merge
      1  just now  manual  1 file  +1 -1  a turn

      Will be merged, keeping later changes
        a.txt  close merge
          │ 30: line 30
          │ 31: MINE

      Done. Merged 1 file. \`unturn oops\` reverses this.
      "
    `);
    expect(box.state()).toEqual(wanted);
  });

  test('restore, back and oops need --yes', () => {
    const box = scratch().repo();
    turn(box, 'echo 1 >one.txt', 'First');
    const first = box.state();
    turn(box, 'echo 2 >two.txt', 'Second');
    const second = box.state();
    expect(transcript(box, 'restore 1', 'restore 1 --yes', 'oops', 'oops --yes')).toMatchInlineSnapshot(`
      "
      $ unturn restore 1
      Restore the workspace to before turn 1: 2 to remove
      1  just now  manual  1 file  +1 -0  First
      2  just now  manual  1 file  +1 -0  Second

      Will be removed
        one.txt
        two.txt

      refusing: This needs a yes, and there is no terminal to ask on.
      Nothing was written. Run it again with:
        --yes  go ahead with this plan
      [exit 1]
      $ unturn restore 1 --yes
      Restore the workspace to before turn 1: 2 to remove
      1  just now  manual  1 file  +1 -0  First
      2  just now  manual  1 file  +1 -0  Second

      Will be removed
        one.txt
        two.txt

      Done. Removed 2 files. \`unturn oops\` reverses this.
      $ unturn oops
      Reverse "Restore the workspace to before turn 1": 2 to restore

      Will be restored
        one.txt
        two.txt

      refusing: This needs a yes, and there is no terminal to ask on.
      Nothing was written. Run it again with:
        --yes  go ahead with this plan
      [exit 1]
      $ unturn oops --yes
      Reverse "Restore the workspace to before turn 1": 2 to restore

      Will be restored
        one.txt
        two.txt

      Done. Restored 2 files. Another \`unturn oops\` reverses the operation before that one.
      "
    `);
    expect(box.state()).toEqual(second);
    expect(box.unturn(['back', 1, '--yes']).code).toBe(0);
    expect(box.state()).toEqual(first);
  });

  test('a piped "y" is not consent', () => {
    const box = scratch().repo();
    turn(box, 'rm b.txt');
    expect(box.unturn(['restore', 1], { input: 'y\n' }).code).toBe(1);
    expect(box.exists('b.txt')).toBe(false);
  });
});

describe('a conflict', () => {
  test('writes nothing, and names the turn in the way and each way out', () => {
    const box = withConflict();
    const now = box.state();
    expect(transcript(box, 'undo 1 --yes')).toMatchInlineSnapshot(`
      "
      $ unturn undo 1 --yes
      Undo turn 1: 1 in conflict, 1 to restore
      1  just now  manual  2 files  +2 -1  a turn

      Conflicts
        a.txt  the same lines were changed again by turn 2
          │ Line 30 was changed by turn 2.
          │ - WORSE
          │ + line 30

      Will be restored
        b.txt

      refusing: 1 file cannot be merged with what came later.
      Nothing was written. Run it again with one of:
        --dependents              also undo 1 hunk of turn 2 (2 lines in 1 file)
        --skip-conflicting-hunks  leave the hunk in the way, and do the rest
        --cascade                 also undo all of turn 2 (2 lines in 1 file)
        --skip-conflicts          leave that file alone, and do the rest
        --force                   write conflict markers around 1 region, to settle by hand
        --overwrite               drop all later edits to that file (2 lines)
      [exit 1]
      "
    `);
    expect(json(box, 'undo', 1, '--yes')).toMatchObject({
      applied: false,
      conflicts: [{ path: 'a.txt', turns: [2] }],
      error: { kind: 'refused', code: 'conflict' },
    });
    expect(box.state()).toEqual(now);
  });

  test.each([
    ['--force', /<<<<<<<[^]*WORSE[^]*line 30/],
    ['--overwrite --yes', /line 29\nline 30\nline 31/],
    ['--skip-conflicts --yes', /line 29\nWORSE\nline 31/],
    ['--cascade --yes', /line 29\nline 30\nline 31/],
    ['--skip-conflicts --force', /line 29\nWORSE\nline 31/],
  ])('is settled by %s, though not in a dry run', (flags, result) => {
    const box = withConflict();
    const now = box.state();
    expect(box.unturn(['undo', 1, '--dry-run', ...flags.split(' ')]).code).toBe(0);
    expect(box.state()).toEqual(now);
    expect(box.unturn(['undo', 1, ...flags.split(' ')]).code).toBe(0);
    expect(box.read('a.txt')).toMatch(result);
    expect(box.read('b.txt')).toBe('b\n');
  });

  test.each(['--overwrite', '--cascade'])('is not settled by %s alone where nobody can be asked', (flag) => {
    const box = withConflict();
    const now = box.state();
    expect(box.unturn(['undo', 1, flag]).code).toBe(1);
    expect(box.state()).toEqual(now);
  });
});

describe('part of a turn', () => {
  function withThreePieces() {
    const box = scratch().repo();
    turn(box, `${replace('line 5', 'X')}; ${replace('line 50', 'Y')}; printf '\\0' >z.bin`);
    return box;
  }

  test('is chosen by repeated --file and --hunk', () => {
    const box = withThreePieces();
    const wanted = box.stateAfter(`${replace('Y', 'line 50')}; rm z.bin`);
    const { id } = json(box, 'show', 1).changes[0].hunks[1];
    expect(json(box, 'undo', 1, '--hunk', id, '--file', 'z.bin')).toMatchObject({ applied: true });
    expect(box.state()).toEqual(wanted);
    expect(box.unturn(['show', 1]).stdout).toContain(`hunk ${id} [undone]`);
  });

  test('is picked by piped answers, and asks again after a wrong one', () => {
    const box = withThreePieces();
    const wanted = box.stateAfter(`${replace('Y', 'line 50')}; rm z.bin`);
    const { code, stderr } = box.unturn(['undo', '--pick'], { input: 'n\r\nwhat\r\nY\r\ny' });
    expect(code).toBe(0);
    expect(stderr).toMatchInlineSnapshot(`
      "(1/3) Undo this hunk? [y/n/q] 
      (2/3) Undo this hunk? [y/n/q] 
      y takes this one, n leaves it, q leaves it and all the rest.
      (2/3) Undo this hunk? [y/n/q] 
      (3/3) Undo this change? [y/n/q] 
      "
    `);
    expect(box.state()).toEqual(wanted);
  });

  test('is offered for redo only where it is undone', () => {
    const box = withThreePieces();
    const after = box.state();
    box.unturn(['undo', '--pick'], { input: 'y\nq\n' });
    expect(box.read('a.txt')).toMatch(/line 5\n[^]*Y\n/);
    const { stdout, stderr } = box.unturn(['redo', '--pick', '--json', '--yes'], { input: 'y\n' });
    expect(stderr).toContain('(1/1) Redo this hunk?');
    expect(JSON.parse(stdout)).toMatchObject({ applied: true });
    expect(box.state()).toEqual(after);
  });

  test('stays when the answers run out', () => {
    const box = withThreePieces();
    const after = box.state();
    expect(box.unturn(['undo', '--pick'])).toMatchObject({ code: 1, stdout: expect.stringContaining('No hunk was chosen') });
    expect(box.state()).toEqual(after);
  });
});

test('an undo or redo with nothing to do says why', () => {
  const box = scratch().repo();
  turn(box, 'rm a.txt b.txt');
  turn(box, 'true');
  expect(transcript(box, 'undo 2', 'redo 1')).toMatchInlineSnapshot(`
    "
    $ unturn undo 2
    refusing: Turn 2 changed nothing. See the turns with \`unturn list\`.
    [exit 1]
    $ unturn redo 1
    refusing: Turn 1 is not undone. See the turns with \`unturn list\`.
    [exit 1]
    "
  `);
  box.unturn(['undo', 1, '--file', 'a.txt']);
  expect(transcript(box, 'undo 1 --file a.txt')).toMatchInlineSnapshot(`
    "
    $ unturn undo 1 --file a.txt
    refusing: That part of turn 1 is already undone. \`unturn redo 1\` brings it back.
    [exit 1]
    "
  `);
});

test('undoing an open turn says that it closed it', () => {
  const box = scratch().repo();
  box.unturn(['begin']);
  box.sh('rm b.txt');
  expect(box.unturn(['undo']).stdout).toContain('Turn 1 was still open, and is now closed.');
  expect(box.read('b.txt')).toBe('b\n');
});

test('several turns are undone at once', () => {
  const box = scratch().repo();
  for (const n of [1, 2, 3]) turn(box, `echo ${n} >f${n}.txt`);
  expect(box.unturn(['undo', 3, 1]).code).toBe(0);
  expect([1, 2, 3].map((n) => box.exists(`f${n}.txt`))).toEqual([false, true, false]);
});

test('restore --staged brings back the index', () => {
  const box = scratch().repo('', 'echo staged >>b.txt; git add b.txt');
  turn(box, 'git reset -q --hard');
  expect(box.unturn(['restore', 1, '--staged', '--yes']).code).toBe(0);
  expect(box.sh('git status --porcelain')).toBe('M  b.txt\n');
});

test('a long plan is cut short, except in a dry run', () => {
  const box = scratch().repo();
  turn(box, 'for n in $(seq 100 199); do echo $n >f$n.txt; done');
  expect(box.unturn(['undo', '--dry-run']).stdout).toContain('f199.txt');
  expect(box.unturn(['undo']).stdout).toContain('… and 60 more (--dry-run lists them)');
});
