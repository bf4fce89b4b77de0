// Code that later work moved, renamed or reformatted is still the turn's.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';
import { edit, turnWriting, write } from './support';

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
