import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project } from '../../support/project';

const canMount =
  process.getuid?.() === 0 &&
  fs.existsSync('/dev/loop-control') &&
  spawnSync('sh', ['-c', 'command -v mkfs.exfat && command -v mount.exfat-fuse']).status === 0;

/** A project on an exFAT image, which folds case as the disks of macOS and Windows do. */
function folding() {
  const box = project();
  const device = box.sh('truncate -s 16M disk; mkfs.exfat disk >/dev/null; losetup --find --show disk', box.base).trim();
  box.cleanups.push(() => box.sh(`losetup --detach ${device}`, box.base));
  box.sh(`mount.exfat-fuse ${device} 'my project' >/dev/null 2>&1`, box.base);
  box.cleanups.push(() => box.sh("umount 'my project'", box.base));
  box.sh('mkdir src; echo text >src/readme');
  return box;
}

describe.runIf(canMount)('on a disk that folds case', () => {
  it.each([
    ['a file', 'mv src/readme src/t; mv src/t src/README'],
    ['an edited file', 'mv src/readme src/t; mv src/t src/README; echo more >>src/README'],
    ['a folder', 'mv src t; mv t SRC'],
  ])('undoes and redoes a change of case in %s', async (_, script) => {
    const box = folding();
    const before = box.state();
    await box.turn(script);
    const after = box.state();
    await box.undo(1);
    expect(box.state()).toEqual(before);
    // The kernel does not know that this driver folds case, and remembers the other spelling for a second.
    box.sh('sleep 1.2');
    await box.redo(1);
    expect(box.state()).toEqual(after);
    expect(await engine.snapshotAt(await box.ws(), 'now')).toEqual(await box.fullScan());
  });
});
