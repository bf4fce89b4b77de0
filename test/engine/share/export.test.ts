import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { exportCommit, exportPatch, exportRefs } from '../../../src/engine';
import { scratch } from '../../support/box';
import { allObjects, historyIn, project } from '../support';

const START = "echo s >run.sh; ln -s a.txt link; mkdir d; echo x >d/x; seq 40 >moved.txt; printf 'caf\\351\\r\\n' >w.txt";
const EVERY_KIND = `sed -i 5d a.txt; rm b.txt; head -c 999 /dev/urandom >x.bin; chmod +x run.sh; ln -sfn w.txt link; rm -r d; echo f >d
  mv moved.txt 'é "new".txt'; echo 41 >>'é "new".txt'; printf 'end' >>w.txt; touch empty; echo n >$'odd\\xff\\n'`;

describe('a patch', () => {
  it('takes the files before the turn to the files after it, whatever changed', async () => {
    const { box, ws, turn, undo } = await project(START, 'git config --global diff.noprefix true');
    await turn(EVERY_KIND);
    const after = box.state();
    const { patch } = await exportPatch(ws, 1);
    expect(patch.toString()).toContain('rename from moved.txt');
    await undo(1);
    fs.writeFileSync(`${box.base}/patch`, patch);
    box.sh('git apply ../patch');
    expect(box.state()).toEqual(after);
  });

  it("holds nothing of the person's edits during the turn", async () => {
    const { box, ws, agent } = await project();
    await agent('c').prompt('go');
    await agent('c').shell('sed -i 1s/.*/AGENT/ a.txt');
    box.sh('echo MINE >>a.txt; echo MINE >notes');
    await agent('c').stop();
    expect((await exportPatch(ws, 1)).patch.toString()).toMatch(/^(?!.*MINE).*\+AGENT/s);
    expect(box.sh(`git diff ${(await exportRefs(ws, 1)).refs.join(' ')}`)).toMatch(/^(?!.*MINE).*\+AGENT/s);
  });

  it('is refused, with the reason, when all is private', async () => {
    const { ws, turn } = await project();
    await turn('echo K=1 >.env');
    await expect(exportPatch(ws, 1)).rejects.toMatchObject({ code: 'nothing-to-do', hint: expect.stringContaining('.env') });
  });
});

describe('a commit', () => {
  it('holds every kind of change', async () => {
    const { box, ws, turn } = await project(START);
    await turn(EVERY_KIND);
    await exportCommit(ws, 1, { message: '-m Everything' });
    expect(box.sh('git status --porcelain; git log --format=%s; git fsck')).toMatch(/^-m Everything\nbase\n/);
  });

  it('leaves other staged and unstaged work as it was, also in the same file', async () => {
    const { box, ws, turn } = await project(
      '',
      'sed -i 10s/.*/STAGED/ a.txt; echo s >>b.txt; git add .; sed -i 20s/.*/UNSTAGED/ a.txt; echo u >u',
    );
    await turn('sed -i 30s/.*/TURN/ a.txt; echo n >new.txt');
    await turn('sed -i 40s/.*/LATER/ a.txt');
    const files = box.state();
    await exportCommit(ws, 1);
    const added = (diff: string) => box.sh(`git ${diff} | grep '^+[^+]'`).split('\n').filter(Boolean);
    expect([added('show'), added('diff --cached'), added('diff')]).toEqual([
      ['+TURN', '+n'],
      ['+STAGED', '+s'],
      ['+UNSTAGED', '+LATER'],
    ]);
    expect(box.state()).toEqual(files);
    await expect(exportCommit(ws, 1)).rejects.toMatchObject({ message: expect.stringContaining('already') });
  });

  it.each([
    ['the turn builds on uncommitted lines', 'sed -i 5s/.*/MINE/ a.txt', '', 'conflict'],
    ['the index is locked', '', 'touch .git/index.lock', 'git-failed'],
    ['the branch is locked', '', 'touch .git/refs/heads/main.lock', 'git-failed'],
    ['a merge is under way', '', 'git rev-parse HEAD >.git/MERGE_HEAD', 'conflict'],
  ])('changes nothing when %s', async (_, earlier, later, code) => {
    const { box, ws, turn } = await project('', earlier);
    await turn('sed -i 5s/.*/TURN/ a.txt');
    box.sh(later);
    const position = () => box.sh('git rev-parse HEAD; git ls-files -s');
    const before = position();
    await expect(exportCommit(ws, 1)).rejects.toMatchObject({ code });
    expect(position()).toBe(before);
  });

  it("follows the project's line-ending rules", async () => {
    const { box, ws, turn } = await project("echo '* text=auto' >.gitattributes; printf 'a\\r\\nb\\r\\n' >w.txt");
    await turn("printf 'c\\r\\n' >>w.txt");
    await exportCommit(ws, 1);
    expect(box.sh('git show HEAD:w.txt; git diff')).toBe('a\nb\nc\n');
  });

  it('can be the first, in a repository that uses SHA-256, and leaves nested repositories out', async () => {
    const box = scratch();
    box.sh('git init -q --object-format=sha256; git init -q nested');
    const { ws, turn } = await historyIn(box);
    await turn('echo n >new.txt; echo i >nested/i');
    expect(await exportCommit(ws, 1)).toMatchObject({ withheld: ['nested/i'] });
    await exportRefs(ws, 1);
    expect(box.sh('git show HEAD:new.txt refs/unturn/0001-after:new.txt; git ls-files; git fsck 2>/dev/null')).toBe(
      'n\nn\nnew.txt\n',
    );
  });
});

describe('refs', () => {
  it('hold the whole workspace, and touch neither the branch nor the index', async () => {
    const { box, ws, turn } = await project(
      '',
      "echo wip >wip.txt; printf '#!/bin/sh\\nexit 1' >.git/hooks/reference-transaction; chmod +x .git/hooks/*",
    );
    await turn('mv a.txt c.txt');
    const index = box.read('.git/index');
    expect((await exportRefs(ws, 1)).refs).toEqual(['refs/unturn/0001-before', 'refs/unturn/0001-after']);
    expect(box.sh('git ls-tree --name-only refs/unturn/0001-after; git fsck; git log --format=%s')).toBe(
      'b.txt\nc.txt\nwip.txt\nbase\n',
    );
    expect(box.read('.git/index')).toBe(index);
  });

  it("run no hook that git's settings name", async ({ skip }) => {
    const { box, ws, turn } = await project(
      '',
      'git config hook.veto.event reference-transaction; git config hook.veto.command false',
    );
    skip(box.sh('git update-ref refs/tried HEAD && echo passed || true') !== '', 'this git has no hooks in its settings');
    await turn('echo x >>b.txt');
    expect((await exportRefs(ws, 1)).refs).toHaveLength(2);
  });

  it('leave out files that git would pass through a filter', async () => {
    const { box, ws, turn } = await project(
      "git config filter.crypt.clean 'tr A-Z N-ZA-M'; echo '*.vault filter=crypt' >.gitattributes; echo PLAIN >k.vault",
    );
    await turn('echo PLAIN >>k.vault; echo x >>b.txt');
    expect((await exportRefs(ws, 1)).withheld).toEqual(['k.vault']);
    expect(allObjects(box)).not.toContain('PLAIN');
  });
});

describe('private files and prompts', () => {
  it.each([
    ['an ignored file', '', 'echo SECRET >>local.cfg', ''],
    ["a secret's name", '', 'echo SECRET >server.pem', ''],
    ['a file whose ignore rule the turn drops', '', 'rm .gitignore; echo SECRET >>local.cfg', ''],
    ['a file that is ignored only later', '', 'echo SECRET >later.cfg', 'echo later.cfg >>.gitignore'],
    ['a file that the turn renames and edits', '', 'mv local.cfg open.cfg; echo more >>open.cfg', ''],
    ['a file that the turn copies', '', 'cp local.cfg copy.cfg', ''],
    ['a file that was renamed before the turn', 'mv local.cfg open.cfg; echo edit >>open.cfg', 'echo more >>open.cfg', ''],
  ])('never leave the store: %s', async (_, earlier, script, later) => {
    const { box, ws, turn } = await project('echo local.cfg >.gitignore', "seq -f 'SECRET %g' 9 >local.cfg");
    await turn('true');
    box.sh(earlier);
    await turn(`${script}; echo public >>b.txt`, 'PROMPT');
    box.sh(later);
    const { patch, withheld } = await exportPatch(ws, 2);
    await exportRefs(ws, 2);
    await exportCommit(ws, 2);
    expect(withheld).toHaveLength(1);
    expect(patch.toString()).toContain('+public');
    expect(patch.toString() + allObjects(box) + box.sh('git reflog')).not.toMatch(/SECRET|PROMPT/);
  });

  it('do not include the example that a private file was copied from', async () => {
    const { ws, turn } = await project('echo K= >.env.example', 'cp .env.example .env');
    await turn('cp .env.example docs.example');
    expect((await exportPatch(ws, 1)).withheld).toEqual([]);
  });
});
