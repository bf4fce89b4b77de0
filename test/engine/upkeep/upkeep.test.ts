import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { project, warm, type Project } from '../../support/project';

const numbers = async (box: Project) => (await box.turns()).map(({ turn }) => turn);
const kilobytes = (box: Project) => parseInt(box.sh(`du -sk --apparent-size '${box.storeDir}'`));

describe('clean-up', () => {
  it('prune frees the space of turns and their operations, and never reuses a number', async () => {
    const box = project().repo();
    await box.turn('head -c 2000000 /dev/urandom >blob');
    await box.undo(1);
    await box.turn('echo 2 >>b.txt');
    expect(await engine.prune(await box.ws(), { keep: 1 })).toMatchObject({ dropped: [1] });
    expect(kilobytes(box)).toBeLessThan(500);
    await expect(box.plan(1)).rejects.toThrow('pruned');
    await box.expectUndo(2, 'echo b >b.txt');
    await engine.prune(await box.ws(), { keep: 0 });
    await box.roundTrip('rm a.txt');
    expect(await numbers(box)).toEqual([3]);
    box.store('fsck');
  });

  it('retention drops only turns that are both old and outside the newest that changed something; marks stay', async () => {
    const box = project().settings({ retentionTurns: 2 }).repo();
    const marked = box.state();
    await engine.addMark(await box.ws(), 'start');
    for (const script of ['rm b.txt', 'echo 2 >two', 'true', 'echo 4 >four', 'true']) await box.turn(script);
    await engine.maintain(await box.ws());
    expect(await numbers(box)).toEqual([1, 2, 3, 4, 5]);
    box.settings({ retentionTurns: 2, retentionDays: 0 });
    await engine.maintain(await box.ws());
    expect(await numbers(box)).toEqual([2, 3, 4, 5]);
    await box.restore(0, { to: { mark: 'start' } });
    expect(box.state()).toEqual(marked);
  });

  it('drops nothing while a limit may be mistyped', async () => {
    const box = project().repo();
    for (const script of ['echo 1 >one', 'echo 2 >two']) await box.turn(script);
    const turnsLeft = async (mistake: object) => {
      await engine.maintain(await box.settings({ retentionTurns: 1, retentionDays: 0, ...mistake }).ws());
      return numbers(box);
    };
    expect(await turnsLeft({ maxStoreMB: '20000' })).toEqual([1, 2]);
    expect(await turnsLeft({ retention_days: 365 })).toEqual([1, 2]);
    expect(await turnsLeft({ recorder: 'no' })).toEqual([2]);
  });

  it('the size cap warns first, then drops the oldest turns and says so', async () => {
    const box = project().settings({ maxStoreMB: 1 }).repo();
    const ws = await box.ws();
    const grow = async (turns: number) => {
      for (let n = 0; n < turns; n++) await box.turn('head -c 100000 /dev/urandom >blob');
      await engine.maintain(ws);
      return engine.getStatus(ws);
    };
    expect(await grow(9)).toMatchObject({ warnings: [expect.stringContaining('of its 1 MB')], failures: [] });
    expect(await numbers(box)).toHaveLength(9);
    expect((await grow(4)).failures).toMatchObject([{ message: expect.stringContaining('oldest turns were dropped') }]);
    expect((await numbers(box)).slice(-5)).toEqual([9, 10, 11, 12, 13]);
    expect(kilobytes(box)).toBeLessThan(1150);
  });

  it('removes the store of a folder only once it has been missed for long', async () => {
    const [box, gone] = [project().repo(), project().repo()];
    gone.env = box.env;
    await Promise.all([box.turn('true'), gone.turn('true')]);
    const { storeDir } = gone;
    fs.rmSync(gone.dir, { recursive: true });
    await engine.maintain(await box.ws());
    await engine.maintain(await box.ws());
    expect(fs.existsSync(storeDir)).toBe(true);
    box.sh(`touch -d '100 days ago' '${storeDir}/missed'`);
    await engine.maintain(await box.ws());
    expect(fs.existsSync(storeDir)).toBe(false);
  });

  it('keeps what a turn overwrote on going on after its stop', async () => {
    const box = project().repo();
    await box.prompt();
    await box.tool('echo x >>a.txt');
    await box.stop();
    box.sh('echo mine >b.txt');
    await box.event({ type: 'session-start' }, 'two');
    box.sh('echo theirs >b.txt');
    await box.event({ type: 'tool-end', call: box.call('late') });
    await box.stop();
    await engine.prune(await box.ws(), { keep: 20 });
    await box.expectUndo(1, "echo mine >b.txt; sed -i '$d' a.txt");
  });

  it('loses nothing that is recorded while it packs', async () => {
    const box = project().repo();
    const before = box.state();
    await box.turn('echo 0 >>b.txt');
    const cleaner = await box.open();
    let done = false;
    const cleaning = (async () => {
      while (!done) await engine.prune(cleaner, { keep: 100 });
    })();
    for (let n = 1; n <= 15; n++) await box.turn(`echo ${n % 3} >f${n % 4}`);
    done = true;
    await cleaning;
    box.store('fsck');
    await box.restore(1);
    expect(box.state()).toEqual(before);
  });
});

describe('forget', () => {
  it("erases a path's bytes from turns, marks, operations and the staged state, and never deletes the file", async () => {
    const box = project().repo('mkdir d; echo hush-1 >d/key');
    await engine.addMark(await box.ws(), 'start');
    await box.turn('echo hush-2 >d/key; git add d/key; echo hush-3 >d/key; echo x >>b.txt');
    await box.undo(1, { files: ['d/key'] });
    expect(await engine.forgetPath(await box.ws(), 'd/key')).toEqual({ stillOnDisk: true });
    expect(box.everythingStored()).not.toContain('hush');
    box.store('fsck');
    box.sh('echo d/key >.unturnignore; git add .unturnignore');
    await box.expectUndo(1, 'echo b >b.txt');
    expect(box.everythingStored()).not.toContain('hush');
    await box.restore(0, { to: { mark: 'start' } });
    expect(box.read('d/key')).toBe('hush-1\n');
    await expect(engine.forgetPath(await box.ws(), 'never')).rejects.toMatchObject({ code: 'no-such-path' });
  });

  it('erases a path that changed under a call that is still running', async () => {
    const box = project().repo('echo hush-1 >key');
    await box.prompt();
    await box.tool('cp b.txt key; echo hu""sh-2 >>key');
    await box.event({ type: 'tool-start', call: box.call('slow') });
    box.sh('echo hush-3 >>key');
    await warm(await box.ws());
    await engine.forgetPath(await box.ws(), 'key');
    expect(box.everythingStored()).not.toContain('hush');
    box.store('fsck');
  });

  it("erases a turn's prompt and commands, and keeps it undoable", async () => {
    const box = project().repo();
    await box.prompt('Use the token hush-1');
    await box.tool('echo x >>b.txt # hush-2');
    await box.stop();
    await engine.forgetTurn(await box.ws(), 1);
    expect(box.everythingStored()).not.toContain('hush');
    await box.expectUndo(1, 'echo b >b.txt');
  });

  it.each([0, 20])('erases a prompt from the turns that continued it after an undo, with %i more words', async (words) => {
    const box = project().repo();
    await box.prompt(`Use the token hush${' and more'.repeat(words)}`);
    for (const turn of [1, 2, 3]) {
      await box.tool('echo x >>b.txt');
      await box.undo(turn);
    }
    await engine.forgetTurn(await box.ws(), 1);
    expect(box.everythingStored()).not.toContain('hush');
  });

  it('removes the store, after which recording starts afresh', async () => {
    const box = project().repo();
    await box.turn('echo x >>b.txt');
    await engine.forgetStore(await box.ws());
    expect(fs.readdirSync(path.dirname(box.storeDir))).toEqual([]);
    await box.roundTrip('rm a.txt');
    box.store('fsck');
  });
});

describe('a damaged store', () => {
  const objectFile = (box: Project, name: string) =>
    path.join(box.storeDir, 'objects', box.store(`rev-parse ${name}`).trim().replace(/^../, '$&/'));

  async function damage(what: (box: Project) => void) {
    const box = project().repo('mkdir d; echo x >d/x');
    await box.turn('echo one >b.txt; echo y >d/x');
    await box.turn('echo two >new');
    const now = box.state();
    // Or they would stand in for the loose copies.
    box.sh('rm objects/pack/step-*', box.storeDir);
    what(box);
    return { box, now };
  }

  it.each([
    ['an empty state ref', (box: Project) => fs.writeFileSync(path.join(box.storeDir, 'refs/unturn/state'), '')],
    ['a missing state commit', (box: Project) => fs.rmSync(objectFile(box, 'refs/unturn/state'))],
    ['a truncated tree', (box: Project) => fs.truncateSync(objectFile(box, 'refs/unturn/turns/1/before:d'), 5)],
    ['a corrupt file', (box: Project) => fs.writeFileSync(objectFile(box, 'refs/unturn/turns/1/before:b.txt'), 'junk')],
  ])('with %s is never read as empty, and doctor saves the rest', async (_, what) => {
    const { box, now } = await damage(what);
    expect(box.unturn(['restore', 1, '--yes'])).toMatchObject({ code: 3, stderr: expect.stringContaining('unturn doctor') });
    expect(box.state()).toEqual(now);
    const check = await engine.checkStore(await box.ws(), { repair: true });
    expect(check).toMatchObject({ sound: true, problems: expect.arrayContaining([expect.stringContaining('damaged')]) });
    expect(await numbers(box)).toEqual([1, 2]);
    await box.restore(1);
    expect([box.exists('new'), box.exists('b.txt'), box.exists('d/x')]).toEqual([false, true, true]);
    expect((await box.turn('true')).turn).toBe(3);
  });

  it('still knows a file as private that git ignored only in the past', async () => {
    const box = project().repo('echo "*.local" >.gitignore', 'mkdir one two; echo hush >one/a.local; cp one/a.local two');
    await box.turn('echo x >>b.txt');
    await box.turn('rm .gitignore');
    fs.rmSync(objectFile(box, 'refs/unturn/state'));
    await engine.checkStore(await box.ws(), { repair: true });
    expect(['one/a.local', 'two/a.local', 'b.txt'].map(await engine.privacy(await box.ws()))).toEqual([true, true, false]);
  });

  it('with every object gone starts again, and keeps counting', async () => {
    const { box } = await damage((box) => box.sh(`rm -r '${box.storeDir}/objects'`));
    expect(await engine.checkStore(await box.ws(), { repair: true })).toMatchObject({ sound: true });
    await box.roundTrip('rm a.txt');
    expect(await numbers(box)).toEqual([3]);
  });

  it('of a newer format is refused by name, and left alone', async () => {
    const box = project().repo();
    await box.turn('true');
    const newer = box.sh(`git --git-dir '${box.storeDir}' commit-tree -m '{"v":3}' refs/unturn/state^{tree}`).trim();
    box.store(`update-ref refs/unturn/state ${newer}`);
    await expect(box.turn('true')).rejects.toThrow('format 3');
    await expect(engine.checkStore(await box.ws(), { repair: true })).rejects.toThrow('format 3');
    expect(box.store('rev-parse refs/unturn/state').trim()).toBe(newer);
  });
});
