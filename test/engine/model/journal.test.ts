import { describe, expect, it } from 'vitest';
import { writeJournal } from '../../../src/engine/model/journal';
import { entryOnDisk } from '../../../src/engine/scan/on-disk';
import { project } from '../support';

describe('the journal of an operation that was cut short', () => {
  // Only a disk that folds case, as on macOS and Windows, finds the file under both names.
  it.each([
    ['B.txt', 'b.txt'],
    ['Src/c.txt', 'src/c.txt'],
  ])('keeps a file that was about to become %s', async (to, from) => {
    const { box, ws, turn } = await project('mkdir src; echo c >src/c.txt');
    await turn('echo more >>a.txt');
    const [before, entry] = [box.state(), entryOnDisk(ws.root, from)];
    const swaps = [
      { path: to, result: entry, temp: '.unturn-tmp-1-0' },
      { path: from, expected: entry, temp: '.unturn-tmp-1-1' },
    ];
    await writeJournal(ws, { operation: 1, swaps });
    expect([box.unturn(['list']).code, box.state()]).toEqual([0, before]);
  });

  it('holds nothing up when the operation is done and only an old file cannot be deleted', async () => {
    const { box, ws, turn, undo } = await project();
    await turn('echo more >>a.txt');
    const { id } = await undo(1);
    // Stands for a program that is running, which Windows lets us rename but not delete.
    box.sh('mkdir .unturn-tmp-1-0.old');
    await writeJournal(ws, { operation: id, swaps: [{ path: 'a.txt', temp: '.unturn-tmp-1-0' }] });
    expect(await turn('echo more >>b.txt')).toMatchObject({ turn: 2, files: 1 });
    expect(box.unturn(['status']).stdout).toContain('.unturn-tmp-1-0.old');
  });
});
