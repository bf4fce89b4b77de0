import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { readHistory } from '../../../src/engine/model/history';
import { project } from '../../support/project';

describe('what is captured', () => {
  it('leaves out generated paths only where git ignores them', async () => {
    const box = project().repo(
      String.raw`printf 'node_modules/\ndist/\n*.log\n.env\n' >.gitignore; mkdir build dist; echo s >build/s; echo t >dist/tracked; git add -f dist/tracked`,
      'mkdir -p node_modules/p; echo m >node_modules/p/i.js; echo o >dist/out.js; echo l >x.log; echo K=1 >.env; mkfifo pipe',
    );
    await box.roundTrip('echo x >>build/s; echo x >>dist/tracked; rm .env');
    expect(await box.uncovered()).toEqual({
      node_modules: 'generated',
      'dist/out.js': 'generated',
      'x.log': 'generated',
      pipe: 'special',
    });
  });

  it('goes by well-known names without git', async () => {
    const box = project();
    box.sh('mkdir node_modules src; echo m >node_modules/m; echo s >src/s');
    await box.roundTrip('rm -r src');
    expect(await box.uncovered()).toEqual({ node_modules: 'generated' });
  });

  it('keeps a tracked build folder after .git is deleted', async () => {
    await project().repo('mkdir build; echo s >build/s; echo t >build/t').roundTrip('rm -rf .git build/s');
  });

  it('takes in a left-out file once git tracks it', async () => {
    const box = project().repo('echo dist >.gitignore', 'mkdir dist; echo o >dist/o; sleep 0.05');
    await box.turn('true');
    box.sh('git add -f dist/o');
    await box.roundTrip('echo x >>dist/o');
  });

  it('has a size limit for files, a lower one for ignored files, and a budget for ignored folders', async () => {
    const box = project().settings({ maxFileMB: 2, maxIgnoredFileMB: 1, ignoredFolderFiles: 3 });
    box.repo(
      String.raw`printf '*.dat\nmany/\nfew/\n' >.gitignore`,
      'truncate -s 3M big; truncate -s 1500K fits mid.dat; mkdir -p many/in few; touch many/{1,2} many/in/{3,4} few/{1,2}',
    );
    await box.roundTrip('rm -r fits few');
    expect(await box.uncovered()).toEqual({ big: 'too-large', 'mid.dat': 'too-large', many: 'over-budget' });
  });

  it('names a change that it could not capture, and never writes that file', async () => {
    const box = project().settings({ maxFileMB: 1 }).repo('', 'truncate -s 2M big');
    await box.turn('echo x >>big; truncate -s 2M a.txt; echo x >>b.txt');
    expect((await box.expectUndo(1, 'echo b >b.txt')).skipped.map((item) => item.path)).toEqual(['a.txt', 'big']);
  });

  it.each([
    ['plain', 'secret/\n*.tmp\n!keep.tmp\n'],
    ['with bare carriage returns', 'secret/\r*.tmp\r!keep.tmp\r'],
    ['with CRLF, a byte-order mark and comments', '\ufeffsecret/\r\n# scratch\r\n\r\n*.tmp  \r\n!keep.tmp'],
  ])('follows a .unturnignore saved %s, and the exclude setting', async (_, text) => {
    const box = project()
      .settings({ exclude: ['/b.txt'] })
      .repo('mkdir secret; echo s >secret/s; touch x.tmp keep.tmp');
    fs.writeFileSync(path.join(box.dir, '.unturnignore'), text);
    await box.turn('true');
    expect(await box.uncovered()).toEqual({ 'b.txt': 'excluded', secret: 'excluded', 'x.tmp': 'excluded' });
  });

  it('stores a first snapshot too large to compress, in packs that git accepts', async () => {
    const box = project();
    box.sh(
      'for size in 0 1 65535 65536 131070 30000000 30000001 30000002; do mkdir d$size; head -c $size /dev/zero | tr "\\0" "\\377" >d$size/f; done; cp -r . ../copy; mv ../copy z; rm z/d3*/f; echo x >>z/d65535/f',
    );
    const sums = () => box.sh('find . -type f | sort | xargs cksum');
    const before = sums();
    await box.turn('rm -r ./*');
    box.store('fsck --full');
    await box.undo(1);
    expect(sums()).toBe(before);
  });

  it('knows that git ignores a new file in an ignored folder, when only a few paths are checked', async () => {
    const box = project().repo('echo local >.gitignore', 'mkdir local; echo 1 >local/old');
    await box.turn('echo 2 >local/old');
    box.sh('echo 3 >local/old; echo 1 >local/new');
    const ws = await box.open();
    await engine.personWrote(ws, ['local/old', 'local/new']);
    expect((await readHistory(ws)).latest).toEqual(await box.fullScan());
  });

  it('matches an accent however it is composed', async () => {
    const box = project()
      .settings({ exclude: ['e\u0301.txt'] })
      .repo('touch \u00e9.txt');
    await box.turn('true');
    expect(Object.values(await box.uncovered())).toEqual(['excluded']);
  });

  it('never captures its own home', async () => {
    const box = project().repo();
    box.env.UNTURN_HOME = path.join(box.dir, 'state');
    await box.turn('echo x >>b.txt');
    expect([await box.paths(1), await box.uncovered()]).toEqual([['b.txt'], { state: 'excluded' }]);
  });

  it('calls a file private if any rule of git ever ignored it, or by its name', async () => {
    const box = project().repo(
      'echo once >.gitignore; mkdir sub; echo inner >sub/.gitignore; touch id_rsa .env.example',
      'touch once local global sub/inner; echo local >>.git/info/exclude; mkdir -p ~/.config/git; echo global >~/.config/git/ignore',
    );
    await box.turn(': >.gitignore');
    const isPrivate = await engine.privacy(await box.ws());
    expect(
      ['once', 'local', 'global', 'sub/inner', 'id_rsa', '.env.example', 'a.txt'].filter((name) => !isPrivate(name)),
    ).toEqual(['.env.example', 'a.txt']);
  });
});

describe('a large folder without git', () => {
  function large() {
    const box = project().settings({ plainFolderFiles: 5 });
    box.sh('mkdir d; for n in 1 2 3 4 5 6; do echo "content $n" >d/$n; done');
    return box;
  }

  it('is not copied until someone enables it', async () => {
    const box = large();
    await expect(box.turn('true')).rejects.toMatchObject({ kind: 'refused', hint: expect.stringContaining('unturn enable') });
    expect(await engine.getStatus(await box.ws())).toMatchObject({ mode: 'edits-only', canEnable: true });
    expect(box.everythingStored()).not.toContain('content');
    await engine.setEnabled(await box.ws(), true);
    await box.roundTrip('rm -r d');
  });

  it('records what edit tools name, and a restore touches nothing else', async () => {
    const box = large();
    const before = box.state();
    await box.prompt('First');
    await box.tool('echo x >>d/1', 'd/1');
    await box.tool('mkdir -p e/f; echo n >e/f/new', 'e/f/new');
    await box.prompt('Second');
    await box.tool('rm d/2', 'd/2');
    await box.tool('echo shell >$(echo d/3)');
    await box.stop();
    expect([await box.paths(1), await box.paths(2)]).toEqual([['d/1', 'e/f/new'], ['d/2']]);
    expect(box.everythingStored()).not.toContain('content 4');
    await box.restore(1);
    expect(box.state()).toEqual({ ...before, 'd/3': '644 shell\n' });
    box.store('fsck');
  });
});

describe('a workspace past the limits', () => {
  it('becomes edits-only when it grows past them, and whole again when they are raised', async () => {
    const box = project().settings({ maxFiles: 5 }).repo();
    await box.turn('touch 1 2 3 4 5');
    expect(await engine.getStatus(await box.ws())).toMatchObject({
      mode: 'edits-only',
      canEnable: false,
      modeReason: expect.stringContaining('5 files'),
    });
    await box.expectUndo(1, 'true');
    await box.settings({}).roundTrip('rm a.txt');
  });
});

describe('settings', () => {
  function read(text: string) {
    const box = project().settings({});
    fs.writeFileSync(engine.settingsFile(box.unturnHome), text);
    return { box, ...engine.readSettings(box.unturnHome) };
  }

  it('read the same with CRLF, a byte-order mark, comments and another letter case', () => {
    const { settings, problems } = read('\ufeff{\r\n  // mine\r\n  "MaxFileMb": 7, /* x */\r\n  "mcpUndo": "ANY",\r\n}\r\n');
    expect([settings.maxFileMB, settings.mcpUndo, problems]).toEqual([7, 'any', []]);
  });

  it.each(['{"maxFileMB": "big"}', '{"maxFileMB": -1}', '{"exclude": "x"}', '{"nope": 1}', '[]', '{"maxFileMB": '])(
    'name the file for %s, and recording goes on',
    async (text) => {
      const { box, settings, problems } = read(text);
      expect([settings.maxFileMB, problems]).toEqual([1024, [expect.stringContaining('config.json')]]);
      await box.repo().roundTrip('rm b.txt');
      expect((await engine.getStatus(await box.ws())).warnings).toEqual(problems);
    },
  );

  it('are written without losing comments', () => {
    const { box } = read('{\n  // mine\n  "maxfilemb": 7\n}\n');
    engine.writeSetting(box.unturnHome, 'maxFileMB', 9);
    expect(fs.readFileSync(engine.settingsFile(box.unturnHome), 'utf8')).toBe('{\n  // mine\n  "maxfilemb": 9\n}\n');
  });

  it('set the REWRITE thresholds', async () => {
    const box = project().repo();
    expect((await box.turn('sed -i 1,35d a.txt')).rewrites).toEqual([]);
    expect((await box.turn('sed -i 1,15d a.txt')).rewrites).toEqual(['a.txt']);
    expect((await box.settings({ rewritePercent: 10 }).turn('sed -i 1d a.txt')).rewrites).toEqual(['a.txt']);
  });
});
