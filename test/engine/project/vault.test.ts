import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';
import { agentTurn, expectExactUndo, PURGE, stateOf, WORK } from './support';

describe('the vault', () => {
  it('takes no room while git has the objects, slims after a repack, and follows prune and forget', async () => {
    const box = project().repo('head -c 300000 /dev/urandom >big', `${WORK}; git gc -q`);
    const ws = await box.ws();
    await agentTurn(box, 'true');
    expect(engine.vaultSize(ws)).toBeLessThan(100_000);
    await agentTurn(box, `git branch -D spike; git tag -d v1; ${PURGE}`);
    expect(engine.vaultSize(ws)).toBeGreaterThan(300_000);
    await engine.maintain(ws);
    expect(engine.vaultSize(ws)).toBeLessThan(100_000);
    expect((await box.plan(2)).complete).toBe(true);
    expect(box.unturn(['forget', '--vault', '--yes']).code).toBe(0);
    expect((await box.plan(2)).remaining[0]).toMatchObject({ what: 'branch spike', reason: expect.stringContaining('vault') });
    await engine.forgetStore(ws);
    expect(fs.readdirSync(path.join(box.unturnHome, 'vaults'))).toEqual([]);
  });

  it('gives no file but an object a second name, and keeps up with files that git writes in place', async () => {
    const box = project().repo('', WORK);
    await agentTurn(
      box,
      'git commit -q --allow-empty -m one',
      'echo mine >>.git/info/exclude; git commit -q --allow-empty -m two',
    );
    expect(box.sh('find .git -type f -links +1 -not -path ".git/objects/*"')).toBe('');
    const inPlace = 'git reflog; git reflog main; cat .git/info/exclude';
    const before = box.sh(inPlace);
    await agentTurn(box, 'rm -rf .git');
    await box.undo(2);
    expect(box.sh(inPlace)).toBe(before);
  });

  const otherDevice = ['/dev/shm', '/var/tmp'].find(
    (folder) => fs.existsSync(folder) && fs.statSync(folder).dev !== fs.statSync(os.tmpdir()).dev,
  );

  it.skipIf(!otherDevice)('on another device has what no remote has at once, and the rest after the long copy', async () => {
    const box = project().repo('', `git update-ref refs/remotes/origin/main main; ${WORK}; git gc -q`);
    box.env.UNTURN_HOME = fs.mkdtempSync(path.join(otherDevice as string, 'unturn-home-'));
    box.cleanups.push(() => fs.rmSync(box.env.UNTURN_HOME, { recursive: true }));
    await expectExactUndo(box, `git branch -D spike; git tag -d v1; git stash clear; ${PURGE}`);
    await engine.fillVault(await box.ws());
    const before = stateOf(box);
    await agentTurn(box, 'rm -rf .git');
    expect((await box.undo(2)).complete).toBe(true);
    expect(stateOf(box)).toEqual(before);
    box.sh('git fsck --no-dangling');
  });
});
