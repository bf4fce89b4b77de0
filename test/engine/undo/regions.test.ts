import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project, type Project } from '../../support/project';
import { edit } from './support';

const edits = (...pairs: [string, string][]) => pairs.map(([from, to]) => edit(from, to)).join('; ');

/** Turn 1 has three hunks. Turn 2 is in the way of the second, and does other things too. */
async function conflicted() {
  const box = project().repo();
  await box.turn(edits(['line 5', 'A5'], ['line 30', 'A30'], ['line 55', 'A55']), 'Add the As');
  await box.turn(`${edits(['A30', 'B30'], ['line 42', 'B42'])}; echo B >>b.txt`, 'Add the Bs');
  return box;
}

async function waysOf(box: Project) {
  const ways = await engine.planWaysOut(await box.plan(1), (more) => box.plan(1, more));
  return ways.map(({ way, effect }) => `${way}: ${effect}`);
}

describe('a conflict', () => {
  it('is a region with its line, both texts and who is in the way', async () => {
    const box = await conflicted();
    box.sh("sed -i '1i mine' a.txt");
    expect((await box.plan(1)).conflicts).toMatchObject([
      { regions: [{ line: 31, current: ['B30'], wanted: ['line 30'], turns: [2] }] },
    ]);
  });

  it('has ways out, the smallest first, each with its size', async () => {
    expect(await waysOf(await conflicted())).toEqual([
      'dependents: also undo 1 hunk of turn 2 (2 lines in 1 file)',
      'skip-hunks: leave the hunk in the way, and do the rest',
      'cascade: also undo all of turn 2 (5 lines in 2 files)',
      'markers: write conflict markers around 1 region, to settle by hand',
      'overwrite: drop all later edits to that file (4 lines)',
    ]);
  });

  it('names both the turn and the person, and offers no way that would then refuse', async () => {
    const box = await conflicted();
    box.sh(edit('B30', 'MINE'));
    expect((await box.plan(1)).conflicts).toMatchObject([{ turns: [2], regions: [{ turns: [2], person: true }] }]);
    expect((await waysOf(box)).join()).not.toMatch(/dependents|cascade/);
  });

  it('does not name a formatter that passed over it', async () => {
    const box = project().repo(`printf "a('x')\\nb(1)\\n" >a.js`);
    await box.turn(`sed -i s/1/2/ a.js`);
    await box.turn(`printf 'a("x");\\nb(2);\\n' >a.js`);
    await box.turn(`sed -i s/2/3/ a.js`);
    expect((await box.plan(1)).conflicts).toMatchObject([{ regions: [{ line: 2, turns: [3] }] }]);
    await box.undo(1, { dependents: true });
    expect([box.read('a.js'), await box.states()]).toEqual(['a("x");\nb(1);\n', ['undone', 'done', 'undone']]);
  });

  it('in a secret that was made anew blocks like any other', async () => {
    const box = project().repo('echo .env >.gitignore', 'echo K=old >.env');
    await box.turn('rm .env');
    box.sh('echo K=new >.env');
    const plan = await box.plan(1);
    expect(plan.conflicts).toMatchObject([{ reason: 'exists', private: true }]);
    expect(engine.planToText(plan, { hidePrivate: true }) + (await engine.briefFor(await box.ws(), plan))).not.toContain('K=');
    await box.expectUndo(1, 'echo K=old >.env', { regions: { [plan.conflicts[0].regions[0].id]: 'take' } });
  });
});

describe('the way out', () => {
  const others: [string, string][] = [
    ['A5', 'line 5'],
    ['A55', 'line 55'],
  ];

  it('by dependents takes only the hunks in the way, down a chain, and oops brings them back', async () => {
    const box = await conflicted();
    await box.turn(edits(['B30', 'C30'], ['line 15', 'C15']));
    const now = box.state();
    const plan = await box.expectUndo(1, edits(...others, ['C30', 'line 30']), { dependents: true });
    expect([plan.turns, plan.complete, await box.states()]).toEqual([
      [1, 2, 3],
      true,
      ['undone', 'partly-undone', 'partly-undone'],
    ]);
    await box.oops();
    expect([box.state(), await box.states()]).toEqual([now, ['done', 'done', 'done']]);
  });

  it.each([
    ['deleted', edit('line 30', 'A'), 'rm a.txt'],
    ['edited after it was made', 'seq 9 >new', 'echo more >>new'],
    ['renamed and edited', edit('line 30', 'A'), `mv a.txt c.txt; ${edit('A', 'B', 'c.txt')}`],
  ])('by dependents reaches a file that was %s', async (_, first, second) => {
    const box = project().repo();
    await box.turn(first);
    await box.turn(`${second}; echo later >>b.txt`);
    await box.undo(1, { dependents: true });
    expect(box.sh('cat a.txt c.txt new 2>/dev/null || true; cat b.txt')).toBe(`${box.sh('git show HEAD:a.txt')}b\nlater\n`);
  });

  it('by skipping hunks says what remains, and a second undo does the rest', async () => {
    const box = await conflicted();
    const plan = await box.expectUndo(1, edits(...others), { onConflict: 'skip-hunks' });
    expect(plan.remaining).toMatchObject([{ what: 'a.txt:30', command: 'unturn undo 1 --file a.txt --dependents' }]);
    expect(await box.states()).toEqual(['partly-undone', 'done']);
    await box.expectUndo(1, edit('B30', 'line 30'), { dependents: true });
    expect(await box.states()).toEqual(['undone', 'partly-undone']);
  });

  it('can differ from region to region', async () => {
    const box = await conflicted();
    box.sh(edits(['A5', 'MINE5'], ['A55', 'MINE55']));
    const [top, middle, bottom] = (await box.plan(1)).conflicts[0].regions.map(({ id }) => id);
    const some = { [top]: 'keep', [middle]: 'dependents' } as const;
    expect((await box.plan(1, { regions: some })).conflicts).toMatchObject([{ regions: [{ id: bottom }] }]);
    const plan = await box.expectUndo(1, edits(['B30', 'line 30'], ['MINE55', 'line 55']), {
      regions: { ...some, [bottom]: 'take' },
    });
    expect(plan.remaining).toMatchObject([{ what: 'a.txt:5' }]);
  });

  it('by an agent gives it the prompt, the diff, the regions and what must stay', async () => {
    const box = await conflicted();
    const brief = await engine.briefFor(await box.ws(), await box.plan(1));
    expect(brief).toMatch(/Add the As[^]*-line 30\n\+A30[^]*### a.txt:30[^]*B30[^]*## What must stay[^]*turn 2 did: Add the Bs/);
  });

  it('by an agent gives it only the hunks that were asked for, and those drawn in', async () => {
    const box = await conflicted();
    const added = async (request: engine.UndoRequest) =>
      (await engine.briefFor(await box.ws(), await box.plan(1, request))).match(/(?<=^\+)[AB]\d*$/gm);
    const hunks = { [(await box.hunks(1))[1].id]: true as const };
    expect([await added({ hunks }), await added({ hunks, dependents: true })]).toEqual([['A30'], ['A30', 'B30']]);
  });

  it('by dependents leaves one whole that cannot go, and lets the other way out settle it', async () => {
    const box = project().repo();
    await box.turn(edits(['line 5', 'A5'], ['line 30', 'A30']));
    await box.turn("sed -i 's/^A30$/B30/; s/^line 31$/B31/; s/^line 32$/B32/; s/^line 33$/B33/' a.txt");
    box.sh(edit('B33', 'MINE'));
    await box.expectUndo(1, edit('A5', 'line 5'), { dependents: true, onConflict: 'skip-hunks' });
    expect(await box.states()).toEqual(['partly-undone', 'done']);
    await box.undo(1, { dependents: true, onConflict: 'markers' });
    expect(box.read('a.txt').match(/^<{7}/gm)).toHaveLength(1);
  });
});

describe('a line that two steps of a turn wrote', () => {
  async function twice(first: string, second: string) {
    const box = project().repo();
    const start = box.state();
    await box.prompt();
    for (const script of [first, second]) await box.tool(script);
    await box.stop();
    await box.undo(1, { step: 2 });
    return { box, start };
  }

  it.each([
    ['an edited file', edits(['line 5', 'A'], ['line 30', 'A30']), edit('A', 'B')],
    ['a new file', 'echo A >new.txt', 'echo B >new.txt'],
  ])('in %s goes back with the turn after its last step was undone', async (_, first, second) => {
    const { box, start } = await twice(first, second);
    expect((await box.undo(1)).conflicts).toEqual([]);
    expect([box.state(), await box.states()]).toEqual([start, ['undone']]);
  });

  it('is still in conflict once the person has changed it', async () => {
    const { box } = await twice(edit('line 5', 'A'), edit('A', 'B'));
    box.sh(edit('A', 'MINE'));
    expect((await box.plan(1)).conflicts).toMatchObject([{ regions: [{ current: ['MINE'], person: true }] }]);
  });

  it('is not mistaken for one that the person changed between the steps', async () => {
    const box = project().repo();
    await box.prompt();
    await box.tool(edit('line 5', 'A'));
    box.sh(edit('A', 'MINE'));
    for (const line of ['line 30', 'line 40']) await box.tool(edit(line, 'B'));
    await box.stop();
    expect((await box.plan(1)).conflicts).toMatchObject([{ regions: [{ current: ['MINE'] }] }]);
  });
});

describe('conflict markers', () => {
  const settle = (text: string) => `sed -i '/^<<<<<<</,/^>>>>>>>/c${text}' a.txt`;

  it.each(['the person', 'a turn'])('keep the turn from being undone until %s settles them', async (who) => {
    const box = await conflicted();
    await box.undo(1, { onConflict: 'markers' });
    expect((await box.turns())[0]).toMatchObject({ state: 'partly-undone', markers: ['a.txt'] });
    expect((await engine.getStatus(await box.ws())).warnings.join()).toContain('a.txt still holds conflict markers');
    expect((await box.plan(1)).remaining).toMatchObject([{ what: 'a.txt' }]);
    if (who === 'a turn') await box.turn(settle('line 30'));
    else box.sh(settle('line 30'));
    expect((await box.turns())[0]).toMatchObject({ state: 'undone', markers: undefined });
  });

  it.each(['line 30', 'B30', 'A30', 'neither'])(
    'that were settled as %s go back with an oops, and other edits stay',
    async (text) => {
      const box = await conflicted();
      const wanted = box.stateAfter(edit('line 12', 'MINE'));
      await box.undo(1, { onConflict: 'markers' });
      box.sh(`${settle(text)}; ${edit('line 12', 'MINE')}`);
      await box.oops();
      expect([box.state(), await box.states()]).toEqual([wanted, ['done', 'done']]);
    },
  );
});

it('an exclusion that fits nothing is refused, or named where it is a glob', async () => {
  const box = await conflicted();
  await expect(box.plan(2, { except: ['b.tx'] })).rejects.toThrow('There is no b.tx to leave out.');
  expect((await box.plan(2, { except: ['*.tx', 'b.txt'] })).warnings).toMatchObject([{ kind: 'idle-exclusion' }]);
});
