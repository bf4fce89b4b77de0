import { expect, test } from 'vitest';
import { scratch } from '../support/box';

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
