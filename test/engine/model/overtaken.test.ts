// Off Linux a silent owner's lock is broken after a while, though it may only have been asleep.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { writeSteps } from '../../../src/engine/model/journal';
import { entryOnDisk } from '../../../src/engine/scan/on-disk';
import { acquireLock } from '../../../src/engine/store/lock';
import { transact } from '../../../src/engine/model/transaction';
import { project, type Project } from '../../support/project';

const breakLock = (box: Project) => fs.rmSync(path.join(box.storeDir, 'lock'), { recursive: true });

it('an event whose lock is broken is recorded after the turn of the process that broke it', async () => {
  const box = project().repo();
  await box.turn('true', 'first');
  const { objects } = await box.ws();
  const [flush, other] = [objects.flush, await box.open()];
  // The prompt's process falls asleep just before it moves the state ref.
  objects.flush = async () => {
    objects.flush = flush;
    breakLock(box);
    await engine.beginTurn(other, { label: 'meanwhile' });
    await engine.endTurn(other);
    return objects.flush();
  };
  await box.prompt('asleep');
  const turns = await box.turns();
  expect(turns.map(({ label }) => label)).toEqual(['first', 'meanwhile', 'asleep']);
  expect(box.store('rev-parse refs/unturn/turns/2/after').trim()).toBe(turns[1].tip);
});

it('files that were written under a broken lock are put back before the next attempt', async () => {
  const box = project().repo();
  await box.turn('true');
  const found: boolean[] = [];
  await transact(await box.ws(), async (tx) => {
    if (found.push(box.exists('b.txt')) > 1) return;
    const actions = [{ path: 'b.txt', action: 'remove' as const, expected: entryOnDisk(box.dir, 'b.txt') }];
    await writeSteps(tx, [{ kind: 'files', actions, folders: [] }]);
    found.push(box.exists('b.txt'));
    breakLock(box);
  });
  expect(found).toEqual([true, false, true]);
});

it('the state ref does not move from a value that was not read, and the attempts end', async () => {
  const box = project().repo();
  const states: string[] = [];
  for (let n = 0; n < 4; n++) states.push((await box.turn('true')) && box.store('rev-parse refs/unturn/state').trim());
  let attempt = 0;
  const overtaken = transact(await box.ws(), (tx) => {
    tx.state.enabled = false;
    box.store(`update-ref refs/unturn/state ${states[attempt++]}`);
  });
  await expect(overtaken).rejects.toMatchObject({ code: 'locked' });
  expect(box.store('rev-parse refs/unturn/state').trim()).toBe(states[2]);
});

it('a lock that is broken after the last check still stops the rename', async () => {
  const box = project().repo();
  await box.turn('true');
  const [temp, file] = [path.join(box.storeDir, 'tmp', 'next'), path.join(box.storeDir, 'published')];
  fs.writeFileSync(temp, '');
  const lock = await acquireLock(box.storeDir, 'lock', 0);
  expect(() => lock.publish(temp, file, () => breakLock(box))).toThrow('meanwhile');
  expect(fs.existsSync(file)).toBe(false);
  lock();
});
