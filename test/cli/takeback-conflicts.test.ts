import { describe, expect, test } from 'vitest';
import { scratch } from '../support/box';
import { json, turn } from './support';

function conflicted() {
  const box = scratch().repo();
  turn(box, "sed -i 's/^line 5$/A5/; s/^line 30$/A30/; s/^line 55$/A55/' a.txt", 'Add the As');
  turn(box, "sed -i 's/^A30$/B30/; s/^A55$/B55/; s/^line 42$/B42/' a.txt");
  return box;
}

const changed = (text: string) => text.match(/^[AB]\d+/gm);

test('--pick asks about each region, and takes no yes for an answer', () => {
  const box = conflicted();
  expect(box.unturn(['undo', 1, '--pick', '--yes'], { input: 'y\n'.repeat(9) }).code).toBe(1);
  const { code, stdout } = box.unturn(['undo', 1, '--pick', '--yes'], { input: 'y\ny\ny\nk\nd\n' });
  expect([code, changed(box.read('a.txt'))]).toEqual([0, ['B30', 'B42']]);
  expect(stdout).toContain('Partly done: a.txt:30 remains.');
});

test('--brief prints a task and writes nothing, whatever other flags say', () => {
  const box = conflicted();
  const now = box.state();
  expect(box.unturn(['undo', 1, '--brief', '--yes'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Add the As[^]*a.txt:55/),
  });
  expect(json(box, 'undo', 1, '--brief', '--overwrite', '--yes')).toMatchObject({ applied: false, brief: expect.any(String) });
  expect(box.state()).toEqual(now);
});

test("a private file's regions have places, and no lines", () => {
  const box = scratch().repo('echo K=1 >secrets.yml');
  turn(box, 'echo K=2 >secrets.yml');
  turn(box, 'echo K=3 >secrets.yml');
  expect(json(box, 'undo', 1).conflicts).toMatchObject([{ regions: [{ line: 1, turns: [2] }] }]);
  for (const flags of [[], ['--json'], ['--brief']]) expect(box.unturn(['undo', 1, ...flags]).stdout).not.toContain('K=');
});

describe('--check', () => {
  test.each([
    ['echo broke&& touch litter && grep -q B42 a.txt', /broke\n.*The check fails .*exit code 1/],
    ['grpe B42 a.txt', /The command of the check was not found/],
  ])('refuses where `%s` fails on the copy', (command, message) => {
    const box = conflicted();
    const now = box.state();
    expect(box.unturn(['undo', 2, '--check', command])).toMatchObject({ code: 1, stdout: expect.stringMatching(message) });
    expect(box.state()).toEqual(now);
  });

  test('goes ahead where it passes', () => {
    const box = conflicted();
    expect(json(box, 'undo', 2, '--check', 'grep -q "line 42" a.txt')).toMatchObject({ applied: true, check: { passes: true } });
  });
});
