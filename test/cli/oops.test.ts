import { expect, test } from 'vitest';
import { scratch } from '../support/box';
import { json, turn } from './support';

test('oops says how to reach what it skipped, and what it overwrote', () => {
  const box = scratch().repo('echo .env >.gitignore', 'echo K=1 >.env');
  const follow = (output: string) =>
    box.unturn([.../unturn (oops --operation[^`\n]*)/.exec(output)![1]!.split(' '), '--yes']).stdout;
  box.unturn(['mark', 'start']);
  box.sh('echo K=2 >.env');
  box.unturn(['restore', 'start', '--yes']);
  box.sh('echo K=3 >.env');
  const skipping = box.unturn(['oops', '--yes']).stdout;
  expect(box.read('.env')).toBe('K=3\n');
  const overwriting = follow(skipping);
  expect(box.read('.env')).toBe('K=2\n');
  follow(overwriting);
  expect(box.read('.env')).toBe('K=3\n');
  expect(box.unturn(['oops', '--operation', 99, '--yes']).code).toBe(2);
});

test('oops --list shows what can be reversed, and a second oops says how far back it goes', () => {
  const box = scratch().repo();
  turn(box, 'echo 1 >>a.txt');
  turn(box, 'echo 2 >>b.txt');
  for (const number of [1, 2]) box.unturn(['undo', number]);
  expect(json(box, 'oops', '--yes').warnings).toEqual([]);
  expect(json(box, 'oops', '--list')).toMatchObject([
    { operation: 3, kind: 'oops', next: false },
    { operation: 1, title: 'Undo turn 1 in a.txt', next: true },
  ]);
  expect(json(box, 'oops', '--dry-run', '--yes').warnings).toMatchObject([{ kind: 'reaches-back' }]);
});
