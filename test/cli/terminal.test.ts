import { describe, expect, test } from 'vitest';
import { scratch } from '../support/box';
import { json, onTerminal, turn, unturn } from './support';

const ESCAPE = '\x1b[';

describe('on a terminal', () => {
  test.each([
    ['y\n', true],
    ['\n', false],
    ['n\n', false],
    ['\x04', false],
    ['\x03', false],
  ])('undo shows the plan and asks; %j undoes: %s', async (keys, undone) => {
    const box = scratch().repo();
    turn(box, 'rm b.txt');
    const terminal = onTerminal(box, unturn('undo'));
    await terminal.sees('[y/N]');
    expect(terminal.output).toContain('b.txt');
    terminal.type(keys);
    expect((await terminal.ended).code === 0).toBe(undone);
    expect(box.exists('b.txt')).toBe(undone);
  });

  test('a file that changes while the question waits stops the undo', async () => {
    const box = scratch().repo();
    turn(box, 'echo agent >>b.txt');
    const terminal = onTerminal(box, unturn('undo'));
    await terminal.sees('[y/N]');
    box.sh('echo mine >>b.txt');
    terminal.type('y\n');
    expect((await terminal.ended).code).toBe(1);
    expect(box.read('b.txt')).toBe('b\nagent\nmine\n');
  });

  test("undo asks about each item of git's, and then shows the plan", async () => {
    const box = scratch().repo('', 'git branch spare');
    turn(box, 'git branch -D spare; echo x >>b.txt; git commit -qam agent');
    const terminal = onTerminal(box, unturn('undo'));
    for (const [question, keys] of [
      ['branch spare comes back', 'n\n'],
      ['HEAD goes back to main', 'y\n'],
      ['Go ahead?', 'y\n'],
    ]) {
      await terminal.sees(question);
      terminal.type(keys);
    }
    expect((await terminal.ended).code).toBe(0);
    expect(box.sh('git log --format=%s; git branch; git status --porcelain')).toBe('base\n* main\n');
  });

  test('--pick asks about hunks and nothing else', async () => {
    const box = scratch().repo();
    turn(box, 'echo agent >>a.txt; echo agent >>b.txt');
    const terminal = onTerminal(box, unturn('undo', '--pick'));
    await terminal.sees('(1/2)');
    terminal.type('n\n');
    await terminal.sees('(2/2)');
    terminal.type('y\n');
    expect((await terminal.ended).code).toBe(0);
    expect([box.read('a.txt').includes('agent'), box.read('b.txt')]).toEqual([true, 'b\n']);
  });

  test('--json never asks', async () => {
    const box = scratch().repo();
    turn(box, 'rm b.txt');
    const terminal = onTerminal(box, unturn('restore', 1, '--json'));
    expect((await terminal.ended).code).toBe(1);
    expect(JSON.parse(terminal.output).error.code).toBe('needs-yes');
  });

  test.each([['prune', '--keep', '0'], ['forget']])('%s asks first', async (...args) => {
    const box = scratch().repo();
    turn(box, 'rm b.txt');
    for (const [keys, left] of [
      ['\n', 1],
      ['y\n', 0],
    ] as const) {
      const terminal = onTerminal(box, unturn(...args));
      await terminal.sees('[y/N]');
      terminal.type(keys);
      await terminal.ended;
      expect(json(box, 'list')).toHaveLength(left);
    }
  });

  test('output has colour, unless NO_COLOR is set', async () => {
    const box = scratch().repo();
    turn(box, 'rm b.txt');
    const [coloured, plain] = [onTerminal(box, unturn('list')), onTerminal(box, unturn('list'), { NO_COLOR: '1' })];
    await Promise.all([coloured.ended, plain.ended]);
    expect(coloured.output).toContain(ESCAPE);
    expect(plain.output).toContain('a turn');
    expect(plain.output).not.toContain(ESCAPE);
    expect(box.unturn(['list'], { env: { CI: '1', TERM: 'xterm' } }).stdout).not.toContain(ESCAPE);
  });

  test('only long output goes through the pager, and a missing pager loses nothing', async () => {
    const box = scratch().repo();
    turn(box, 'rm a.txt');
    const output = async (pager: string, ...args: string[]) => {
      const terminal = onTerminal(box, unturn(...args), { PAGER: pager, NO_COLOR: '1' });
      await terminal.ended;
      return terminal.output;
    };
    expect(await output('sed s/^/paged:/', 'show')).toContain('paged:-line 60');
    expect(await output('sed s/^/paged:/', 'show', '--stat')).not.toContain('paged:');
    expect(await output('no-such-pager', 'show')).toContain('-line 60');
  });

  test('a row fits the width, whatever its label', async () => {
    const box = scratch().repo();
    turn(box, 'echo short >a.txt', 'long '.repeat(40));
    const terminal = onTerminal(box, unturn('list'), { NO_COLOR: '1' });
    await terminal.ended;
    expect(terminal.output.trim()).toMatch(/^.{60,80}$/);
  });
});
