// Only Windows refuses a rename for a while, so here its answers are played.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { renameWhenFree } from '../../../src/engine';
import { scratch } from '../../support/box';

function heldFor(code: string, refusals: number) {
  const box = scratch();
  box.sh('echo new >from');
  const rename = fs.renameSync;
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  const tried = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    if (refusals-- > 0) throw Object.assign(new Error(code), { code });
    rename(from, to);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  return {
    box,
    tried,
    move: (patienceMs?: number) => renameWhenFree(path.join(box.dir, 'from'), path.join(box.dir, 'to'), patienceMs),
  };
}

test.each(['EBUSY', 'EPERM', 'EACCES'])('a rename waits out %s', (code) => {
  const { box, move } = heldFor(code, 3);
  move();
  expect(box.read('to')).toBe('new\n');
});

test('it gives up on a file that stays held', () => {
  expect(() => heldFor('EBUSY', Infinity).move(50)).toThrow('EBUSY');
});

test('it does not wait for a folder that is in the way', () => {
  const { box, tried, move } = heldFor('EPERM', Infinity);
  fs.mkdirSync(path.join(box.dir, 'to'));
  expect(move).toThrow('EPERM');
  expect(tried).toHaveBeenCalledOnce();
});
