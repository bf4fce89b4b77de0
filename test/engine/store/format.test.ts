// The fixture was written by a build of format 1 and is never regenerated: every later build must open it whole.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';

function unpacked() {
  const box = project();
  fs.mkdirSync(box.storeDir, { recursive: true });
  box.sh(`tar -xf '${path.join(import.meta.dirname, '../fixtures/store-v1.tar')}'`, box.storeDir);
  return box;
}

it('a store of format 1 lists its turns, steps, marks and operations', async () => {
  const box = unpacked();
  const ws = await box.ws();
  expect(await engine.checkStore(ws)).toMatchObject({ sound: true });
  expect(await engine.listTurns(ws)).toMatchObject([
    { turn: 2, label: 'Tidy up', agent: 'claude', conversation: 'one', state: 'done', files: 5, steps: 3, branch: 'main' },
    { turn: 3, label: 'two hunks', state: 'partly-undone', added: 2, deleted: 2 },
  ]);
  expect(await box.detail(2)).toMatchObject({
    prompt: 'Tidy up\nand be quick',
    beside: [{ path: 'a.txt', by: 'outside' }],
    kept: { 'b.txt': true },
  });
  expect((await engine.getSteps(ws, 2)).map(({ tool }) => tool)).toEqual(['Bash', 'Bash', 'Edit']);
  expect(await engine.listMarks(ws)).toMatchObject([{ label: 'start' }]);
  expect(await engine.listOperations(ws)).toMatchObject([{ kind: 'undo', turns: [3] }]);
  expect(await engine.gitStateAt(ws, { turn: 2, at: 'before' })).toMatchObject({ branch: 'main', staged: [{ path: 'b.txt' }] });
  expect([await box.uncovered(), (await engine.privacy(ws))('local.conf')]).toEqual([{ node_modules: 'generated' }, true]);
  expect((await box.prompt('Next')).note).toBeUndefined();
  expect((await engine.listTurns(ws)).at(-1)?.turn).toBe(4);
});

it('a store of format 1 gives back every byte, and undoes only what a turn owned', async () => {
  const box = unpacked();
  await box.restore(2, { to: { turn: 2, at: 'after' } });
  await box.undo(2);
  const lines = Array.from({ length: 60 }, (_, index) => (index === 29 ? 'MINE\n' : `line ${index + 1}\n`)).join('');
  expect(box.state()).toEqual({
    '.gitignore': '644 local.conf\nnode_modules\n',
    'a.txt': `644 ${lines}`,
    'b.txt': '644 b\nstaged\nunstaged\n',
    'caf\xe9': '644 \0\x01',
    empty: 'folder 700',
    link: 'link a.txt',
    'local.conf': '600 dummy\n',
  });
});

it('plain git gets a file out of it', () => {
  expect(unpacked().store('show refs/unturn/turns/2/before:local.conf')).toBe('dummy\n');
});
