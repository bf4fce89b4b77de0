import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { contentId, sizeOf, sourceOf } from '../../../src/engine/store';
import { project, warm, type Project } from '../../support/project';

const MB = 1024 * 1024;
const random = (name: string, megabytes: number) => `head -c ${megabytes}M /dev/urandom >${name}`;
const poke = (name: string, at = 1) => `head -c 8 /dev/urandom | dd of=${name} bs=1 seek=${at * 100_000} conv=notrunc`;
const sum = (box: Project, name = 'big') => box.sh(`sha1sum <${name}; stat -c %a ${name}`);
const stored = (box: Project) => sizeOf(path.join(box.storeDir, 'objects')) / MB;
const ignoring = (script: string) => project().repo("printf '*.bin\\ndata/\\n' >.gitignore", script);

describe('a large file', () => {
  it.each([
    ['deleted', 'rm big'],
    ['changed', poke('big')],
    ['made small', 'echo small >big'],
    ['renamed', 'mv big other'],
    ['given another mode', 'chmod 755 big'],
    ['replaced by a folder', 'rm big; mkdir big; echo x >big/000000000002.chunk'],
  ])('that is %s comes back', async (_, script) => {
    const box = project().repo('', `${random('big', 7)}; chmod 640 big`);
    const before = sum(box);
    await box.turn(script);
    await box.undo(1);
    expect(sum(box)).toBe(before);
    await box.oops();
    await box.restore(1);
    expect(sum(box)).toBe(before);
    expect(await engine.checkStore(await box.ws())).toMatchObject({ sound: true });
  });

  it('costs what changed: in place, by an insertion, or by a copy', async () => {
    const box = project().repo('', random('big', 12));
    await warm(await box.ws());
    for (const script of [poke('big', 30), '{ echo first; cat big; } >../new; mv ../new big', 'cp big copy']) {
      const size = stored(box);
      await box.turn(script);
      expect(stored(box) - size).toBeLessThan(1.1);
    }
  });

  it('is cut as every store of this format cuts it', () => {
    const text = Buffer.from(Array.from({ length: 600_000 }, (_, line) => `line ${line * line}\n`).join(''));
    expect(contentId(sourceOf(text))).toMatchInlineSnapshot(`"c83d1cc2261cee0c008ccc6755ef1b84737d47f1-10337523"`);
  });

  it('comes out with plain git', async () => {
    const box = project().repo('', `mkdir in; ${random('in/big', 6)}`);
    await box.turn('mv in/big ../kept');
    expect(box.store('archive refs/unturn/turns/1/before:in/big | tar -xO | cmp - kept')).toBe('');
  });

  it('of text is merged like any other', async () => {
    const box = project().repo('', "seq -f 'line number %g of many' 280000 >big");
    await box.turn("sed -i '5s/line/TURN/' big");
    box.sh("sed -i '90000s/line/MINE/' big");
    await box.undo(1);
    expect(box.sh('grep -n "^[A-Z]" big')).toBe('90000:MINE number 90000 of many\n');
    expect((await warm(await box.ws())).latest).toEqual(await box.fullScan());
  });

  it('that a store of format 1 holds as one blob has not changed, and can be undone', async () => {
    const box = project().repo('', random('big', 6));
    const before = sum(box);
    await warm(await box.ws());
    const git = `git --git-dir '${box.storeDir}'`;
    box.sh(`tree=$({ ${git} ls-tree refs/unturn/state | grep -v big; printf '100644 blob %s\tbig\n' $(${git} hash-object -w big); } | ${git} mktree)
      message=$(${git} log -1 --format=%B refs/unturn/state | sed -E 's/"v":2/"v":1/; s/"notes":"\\w+",//')
      ${git} update-ref refs/unturn/state $(${git} commit-tree -p refs/unturn/state^ -m "$message" $tree); touch big`);
    expect((await box.turn('touch big')).files).toBe(0);
    await box.turn(poke('big'));
    await box.undo(2);
    expect(sum(box)).toBe(before);
    await box.redo(2);
    expect(sum(box)).not.toBe(before);
  });
});

describe('the budget', () => {
  it('goes to the smallest files, and what is freed goes to the next', async () => {
    const box = ignoring(`mkdir data; ${random('data/a', 9)}; ${random('b.bin', 6)}; ${random('c.bin', 7)}`).settings({
      largeFilesMB: 17,
    });
    await warm(await box.ws());
    expect(await box.uncovered()).toEqual({ 'data/a': 'past-budget' });
    await box.turn('rm b.bin');
    expect((await box.turn('true')).files).toBe(0);
    expect(await box.uncovered()).toEqual({});
    box.settings({ largeFilesMB: 8 });
    await warm(await box.ws());
    expect(await box.uncovered()).toEqual({ 'data/a': 'past-budget' });
  });

  it.each([{ maxFileMB: 5 }, { maxIgnoredFileMB: 5 }, { ignoredFolderMB: 5 }, { maxStoreMB: 10 }, { maxWorkspaceMB: 5 }])(
    'yields to a limit that someone has set: %o',
    async (settings) => {
      const box = ignoring(`mkdir data; echo s >data/small; ${random('data/big', 6)}`).settings(settings);
      await warm(await box.ws());
      expect(Object.keys(await box.uncovered())).toEqual(['data/big']);
    },
  );
});

describe('an agent does not wait', () => {
  it('for a new large file that would take too long; it is copied afterwards, as the work of its turn', async () => {
    const box = ignoring('').settings({ hookTimeoutSeconds: 0.2 });
    await box.prompt();
    await box.tool('truncate -s 40M new.bin');
    expect(await box.uncovered()).toEqual({ 'new.bin': 'waiting' });
    await warm(await box.ws());
    await box.stop();
    expect((await box.undo(1)).complete).toBe(true);
    expect(box.exists('new.bin')).toBe(false);
  });

  it('for the large files of a first snapshot, which come after the source', async () => {
    const box = ignoring(random('big.bin', 30));
    const seen = new Set<string>();
    const onProgress = ({ large }: engine.Progress) => large && seen.add(box.store('ls-tree --name-only refs/unturn/state'));
    await warm(await box.open({ onProgress }));
    expect([...seen]).toEqual(['.gitignore\na.txt\nb.txt\n']);
    expect(await box.uncovered()).toEqual({});
  });

  it('for one that keeps changing, unless a call names it', async () => {
    const box = ignoring(random('busy.bin', 17));
    const version = () => box.store('rev-parse refs/unturn/state:busy.bin');
    const isRead = async (script: string) => {
      const was = version();
      box.sh(poke('busy.bin'));
      await box.tool(script);
      return version() !== was;
    };
    await box.prompt();
    const reads = [];
    for (const script of ['true', 'true', 'true', 'true', 'wc -c busy.bin', 'true']) reads.push(await isRead(script));
    expect(reads).toEqual([true, true, false, false, true, false]);
    await box.stop();
    expect((await box.detail(1)).changes).toMatchObject([{ path: 'busy.bin', doubt: 'restless' }]);
    expect((await engine.catchUp(await box.ws(), { extent: [] })).latest).toEqual(await box.fullScan());
  });
});

describe('upkeep', () => {
  const chunkPacks = (box: Project) => box.sh('ls -i chunks-*.pack', path.join(box.storeDir, 'objects/pack'));

  it('leaves needed chunks where they are, and frees the others', async () => {
    const box = project().repo('', `${random('stays', 15)}`);
    await warm(await box.ws());
    const packs = chunkPacks(box);
    await box.turn(random('goes', 9));
    await box.turn('rm goes');
    await box.turn('mv stays ../stays');
    await engine.prune(await box.ws(), { keep: 1 });
    expect([chunkPacks(box), Math.round(stored(box))]).toEqual([packs, 15]);
    await box.undo(3);
    expect(box.sh('cmp stays ../stays')).toBe('');
  });

  it('forgets every chunk of one file and none of another', async () => {
    const box = project().repo('', `${random('other', 14)}; yes DUMMY-SECRET | head -c 6M >secret`);
    await box.turn('rm secret; mv other ../other');
    await engine.forgetPath(await box.ws(), 'secret');
    expect(box.sh(`grep -rl DUMMY-SECRET '${box.storeDir}' || true`)).toBe('');
    await box.undo(1);
    expect(box.sh('cmp other ../other')).toBe('');
  });

  it('writes no file from a damaged chunk, and repairs around it', async () => {
    const box = project().repo('', random('big', 6));
    await box.turn('rm big b.txt');
    const pack = path.join(box.storeDir, 'objects/pack', chunkPacks(box).trim().split(' ')[1]);
    fs.writeFileSync(pack, fs.readFileSync(pack).fill(0, MB, MB + 9));
    await expect(box.undo(1)).rejects.toThrow();
    expect(fs.readdirSync(box.dir).sort()).toEqual(['.git', 'a.txt']);
    expect(await engine.checkStore(await box.ws(), { repair: true })).toMatchObject({ sound: true });
    expect(await box.undo(1)).toMatchObject({ actions: [{ path: 'b.txt' }], remaining: [{ what: 'big' }] });
  });

  it.each([7, 3])('keeps a turn that rewrites %i MB at every step within the cap', async (size) => {
    const box = project().settings({ maxStoreMB: 30 }).repo('', random('big', size));
    const before = sum(box);
    await box.turn('echo earlier >>b.txt');
    await box.prompt();
    for (let step = 1; step <= 12; step++) {
      await box.tool(random('big', size));
      expect(stored(box)).toBeLessThan(30 + 1.1 * size);
      // A hook starts this in the background.
      if (stored(box) > 30) await engine.maintain(await box.ws());
    }
    await box.stop();
    expect((await engine.getSteps(await box.ws(), 2)).map(({ paths }) => paths.join())).toEqual(Array(12).fill('big'));
    expect((await box.undo(2)).complete).toBe(true);
    expect([sum(box), (await box.turns()).length]).toEqual([before, 2]);
    expect(await engine.checkStore(await box.ws())).toMatchObject({ sound: true });
  });

  it('is started within a turn by the hook that passes the cap', async () => {
    const box = project().settings({ maxStoreMB: 8 }).repo();
    const hook = (name: string, fields = {}) =>
      box.unturn(['hook', 'claude', name], {
        input: JSON.stringify({ session_id: 's', cwd: box.dir, hook_event_name: name, ...fields }),
      });
    hook('UserPromptSubmit', { prompt: 'Go' });
    for (const id of 'abc') {
      const call = { tool_name: 'Bash', tool_use_id: id, tool_input: { command: './make' } };
      hook('PreToolUse', call);
      box.sh(random('made', 3));
      hook('PostToolUse', call);
    }
    await expect.poll(() => box.unturn(['status']).stdout, { timeout: 30_000 }).toContain('between the steps of 1 turn');
    await expect.poll(() => fs.existsSync(path.join(box.storeDir, 'upkeep')), { timeout: 30_000 }).toBe(false);
    expect(stored(box)).toBeLessThan(8);
  });
});
