import { expect, test } from 'vitest';
import { CLI, scratch } from '../support/box';

test("run passes on the command's exit code when an undo closed its turn", () => {
  const box = scratch().repo();
  const script = 'echo x >>b.txt; "$0" "$1" undo --yes; exit 7';
  expect(box.unturn(['run', '--', 'sh', '-c', script, process.execPath, CLI]).code).toBe(7);
  expect(box.read('b.txt')).toBe('b\n');
});

test('what changed after a run was killed is not undone unasked', () => {
  const box = scratch().repo();
  box.unturn(['run', '--', 'sh', '-c', 'echo x >>b.txt; kill -9 $PPID']);
  box.sh('echo mine >mine.txt');
  expect(box.unturn(['undo'])).toMatchObject({ code: 1, stdout: expect.stringContaining("may not be the turn's") });
  expect(box.read('mine.txt')).toBe('mine\n');
});
