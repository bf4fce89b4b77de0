import fs from 'node:fs';
import path from 'node:path';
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

function write(box: Project, files: Record<string, string | undefined>) {
  for (const [name, text] of Object.entries(files)) {
    if (text === undefined) fs.rmSync(path.join(box.dir, name));
    else fs.writeFileSync(path.join(box.dir, name), text);
  }
}

async function turnWriting(box: Project, files: Record<string, string | undefined>) {
  await engine.beginTurn(await box.ws(), { label: 'a turn' });
  write(box, files);
  return engine.endTurn(await box.ws());
}

describe('code that was moved', () => {
  const body = (value: string) =>
    `function charset(type) {\n  const parsed = parse(type)\n  parsed.charset = '${value}'\n  check(parsed)\n  return format(parsed)\n}\n`;
  const rest = Array.from({ length: 20 }, (_, index) => `const value${index} = ${index}\n`).join('');
  const inClass = (text: string) => `class A {\n${text.replace(/^(?=.)/gm, '  ')}}\n`;

  async function edited() {
    const box = project().repo();
    write(box, { 'utils.js': rest + body('utf-8') });
    await turnWriting(box, { 'utils.js': rest + body('latin1') });
    return box;
  }

  it.each([
    ['within its file', (text: string) => ({ 'utils.js': text + rest })],
    ['to another file, and indented', (text: string) => ({ 'utils.js': rest, 'a.js': inClass(text) })],
    [
      'as its file was split up',
      (text: string) => ({ 'utils.js': undefined, 'a.js': text, 'b.js': rest.slice(0, 170), 'c.js': rest.slice(170) }),
    ],
  ])('%s is undone and redone there, also where no turn moved it', async (_, files) => {
    const box = await edited();
    write(box, files(body('latin1')));
    const now = box.state();
    await box.undo(1);
    for (const [name, text] of Object.entries(files(body('utf-8'))))
      expect(box.exists(name) ? box.read(name) : undefined).toBe(text);
    await box.redo(1);
    expect(box.state()).toEqual(now);
  });

  it('goes from its new place, where the turn had added it', async () => {
    const box = project().repo();
    write(box, { 'utils.js': rest, 'a.js': 'start()\n' });
    await turnWriting(box, { 'utils.js': rest + body('x') });
    await turnWriting(box, { 'utils.js': rest, 'a.js': `start()\n${body('x')}` });
    await box.undo(1);
    expect(box.read('a.js')).toBe('start()\n');
  });

  it('is found after a formatter', async () => {
    const box = await edited();
    const formatted = (text: string) => text.replaceAll("'", '"').replace(/(?<=[)"])$/gm, ';');
    await turnWriting(box, { 'utils.js': rest, 'a.js': formatted(body('latin1')) });
    await box.undo(1);
    expect(formatted(box.read('a.js'))).toBe(formatted(body('utf-8')));
  });

  it('stays where the person has moved it back by hand', async () => {
    const box = project().repo();
    write(box, { 'a.js': `start()\n${body('x')}`, 'utils.js': rest });
    await turnWriting(box, { 'a.js': 'start()\n', 'utils.js': rest + body('x') });
    write(box, { 'a.js': `start()\n${body('x')}more()\n`, 'utils.js': `${rest}more()\n` });
    expect((await box.plan(1)).actions.filter(({ path }) => path === 'a.js')).toEqual([]);
  });

  const changed = "  parsed.charset = 'latin1'\n";

  it.each([
    ['one line, and then edited in its place', body('ascii'), `function other(parsed) {\n${changed}}\n`, undefined],
    ['with its function, and then edited in its place', body('ascii'), body('latin1'), undefined],
    ['one line, and then deleted', body('latin1').replace(changed, ''), `function other(parsed) {\n${changed}}\n`, 2],
    ['with its function, and then deleted', body('latin1').replace(changed, ''), body('latin1'), 3],
    [
      'and then rewritten as a whole',
      body('latin1').replaceAll('parsed', 'media').replace('(type)', '(type, x)'),
      body('latin1'),
      3,
    ],
  ])('is not what was copied: %s', async (_, original, copy, line) => {
    const box = await edited();
    await turnWriting(box, { 'utils.js': rest + original, 'a.js': copy });
    const { actions, conflicts } = await box.plan(1);
    expect(actions.map(({ path }) => path)).not.toContain('a.js');
    expect(conflicts.map(({ regions }) => regions[0].movedTo?.[0].line)).toEqual([line]);
  });

  describe('to another depth', () => {
    const others = rest.replaceAll('const ', '');
    const load = (...middle: string[]) => [
      'def load(name):',
      '  rows = fetch(name)',
      ...middle,
      '  check(rows)',
      '  return rows',
      '',
    ];
    const method = (...middle: string[]) =>
      [
        'class Store:',
        '    def load(name):',
        '        rows = fetch(name)',
        ...middle,
        '        check(rows)',
        '        return rows',
        '',
      ].join('\n');

    async function moved(before: string[], after: string[], now: string[]) {
      const box = project().repo();
      write(box, { 'old.py': others + load(...before).join('\n') });
      await turnWriting(box, { 'old.py': others + load(...after).join('\n') });
      await turnWriting(box, { 'old.py': others, 'new.py': method(...now) });
      return box;
    }

    it('gets its old lines at the new width, and its strings as they were', async () => {
      const box = await moved(['  if rows:', '    run("""', 'select', '  1""")'], [], []);
      await box.undo(1);
      expect(box.read('new.py')).toBe(method('        if rows:', '            run("""', 'select', '  1""")'));
    });

    it.each([
      [
        'left its block',
        ['  if rows:', '    log(rows)', '    save(rows, 2)'],
        ['        if rows:', '            log(rows)', '        save(rows, 2)'],
      ],
      [
        'was indented in a string',
        ['  run("""', '  select 2 from rows', '  """)'],
        ['        run("""', '        select 2 from rows', '        """)'],
      ],
    ])('counts as changed where its line %s', async (_, after, now) => {
      const box = await moved(
        after.map((line) => line.replace('2', '1')),
        after,
        now,
      );
      expect((await box.plan(1)).conflicts).toMatchObject([{ regions: [{ movedTo: [{ path: 'new.py' }] }] }]);
    });
  });

  it('to two places is a conflict that names both', async () => {
    const box = await edited();
    await turnWriting(box, { 'utils.js': rest, 'a.js': body('latin1'), 'b.js': body('latin1') });
    expect(engine.planToText(await box.plan(1))).toContain('moved to more than one place (a.js:3, b.js:3) by turn 2');
  });

  it('and then changed names its new place, and is not left there twice by its dependents', async () => {
    const box = await edited();
    await turnWriting(box, { 'utils.js': rest, 'a.js': body('ascii') });
    expect((await box.plan(1)).conflicts).toMatchObject([{ regions: [{ movedTo: [{ path: 'a.js', line: 3 }] }] }]);
    await box.undo(1, { dependents: true });
    expect([box.read('utils.js'), box.exists('a.js')]).toEqual([rest + body('utf-8'), false]);
  });

  it('and then changed is said to be there twice after an overwrite', async () => {
    const box = await edited();
    await turnWriting(box, { 'utils.js': rest, 'a.js': body('ascii') });
    expect((await box.undo(1, { onConflict: 'overwrite' })).remaining).toMatchObject([{ what: 'a.js' }]);
    expect(await box.states()).toEqual(['partly-undone', 'done']);
  });

  it.each(['latin1', 'ascii'])('to a file that is left out stays at both ends (%s)', async (value) => {
    const box = await edited();
    await turnWriting(box, { 'utils.js': rest, 'a.js': body(value) });
    expect(await box.plan(1, { except: ['a.js'], dependents: true })).toMatchObject({ actions: [], complete: false });
  });

  it.each([
    ['moved', (text: string) => ({ '.env': rest, 'a.js': text })],
    ['renamed', (text: string) => ({ '.env': undefined, '.env.example': `${rest}${text}// A template.\n` })],
  ])('takes no old secret along when it was %s out of a private file', async (_, files) => {
    const box = project().repo();
    write(box, { '.env': rest + body('hunter2') });
    await turnWriting(box, { '.env': rest + body('from the vault') });
    write(box, files(body('from the vault')));
    const plan = await box.plan(1);
    const isPrivate = await engine.privacy(await box.ws());
    expect(plan.actions.filter(({ path }) => !isPrivate(path))).toEqual([]);
    expect(engine.planToText(plan, { hidePrivate: true })).not.toContain('hunter2');
  });
});

describe('a name that an undo removes', () => {
  const messages = async (box: Project) => (await box.plan(1)).warnings.map(({ message }) => message);

  it('is warned of where later work in another file uses it, and not where that has its own', async () => {
    const box = project().repo(`printf 'def current_app():\\n  pass\\n' >app.py`);
    await box.turn('sed -i s/current_app/active_app/ app.py');
    write(box, { 'own.py': '# see active_app in app\ndef f(active_app):\n  return active_app\n' });
    expect(await messages(box)).toEqual([]);
    write(box, { 'cli.py': 'from app import active_app\nactive_app()\n' });
    expect(await messages(box)).toEqual(['This removes active_app from app.py, which later work uses: cli.py:1, cli.py:2.']);
  });

  it('is warned of further down its own file, though another function has a local of that name', async () => {
    const other = 'function other() {\n  const limit = 2\n  return limit\n}\n';
    const box = project().repo();
    write(box, { 'a.js': `start()\n${other}` });
    await turnWriting(box, { 'a.js': `const limit = 1\nstart()\n${other}` });
    await turnWriting(box, { 'a.js': `const limit = 1\nstart()\n${other}function later() {\n  return limit + 1\n}\n` });
    expect(await messages(box)).toEqual(['This removes limit from a.js, which later work uses: a.js:7.']);
  });

  it('is warned of where it is a file that later work imports', async () => {
    const box = project().repo();
    await turnWriting(box, { 'retry.js': 'export default () => 1\n' });
    await turnWriting(box, { 'a.js': "import again from './retry.js'\n" });
    expect(await messages(box)).toEqual(['This removes retry.js, which later work uses: a.js:1.']);
  });
});

it("a formatter's turn is called that, is no rewrite, and takes no line in blame", async () => {
  const lines = (form: (index: number) => string) => Array.from({ length: 12 }, (_, index) => form(index)).join('');
  const box = project().repo();
  await turnWriting(box, { 'a.js': lines((index) => `call('x', ${index})\n`) });
  const turn = await turnWriting(box, { 'a.js': lines((index) => `call(\n  "x",\n  ${index},\n);\n`) });
  expect(turn).toMatchObject({ formatting: true, rewrites: [] });
  expect(new Set((await engine.blameFile(await box.ws(), 'a.js')).map(({ turn }) => turn))).toEqual(new Set([1]));
  expect(await turnWriting(box, { 'a.js': lines((index) => `other("y", ${index});\n`) })).toMatchObject({
    formatting: undefined,
    rewrites: ['a.js'],
  });
});

it('an exclusion that fits nothing is refused, or named where it is a glob', async () => {
  const box = await conflicted();
  await expect(box.plan(2, { except: ['b.tx'] })).rejects.toThrow('There is no b.tx to leave out.');
  expect((await box.plan(2, { except: ['*.tx', 'b.txt'] })).warnings).toMatchObject([{ kind: 'idle-exclusion' }]);
});

it.each(['a turn', 'the person'])(
  'a patch of several turns applies where they began, when %s renamed their file',
  async (who) => {
    const box = project().repo();
    await box.turn(edit('line 5', 'A'));
    if (who === 'a turn') await box.turn('mv a.txt c.txt');
    else box.sh('mv a.txt c.txt');
    await box.turn(edit('line 30', 'B', 'c.txt'));
    const [now, turns] = [box.state(), (await box.turns()).map(({ turn }) => turn)];
    fs.writeFileSync(path.join(box.base, 'all.patch'), (await engine.exportPatch(await box.ws(), { turns })).patch);
    box.sh('rm c.txt; git checkout -q .; git apply ../all.patch');
    expect(box.state()).toEqual(now);
  },
);
