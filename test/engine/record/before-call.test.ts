import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { sizeOf } from '../../../src/engine/store';
import { project, warm, type Project } from '../../support/project';
import { agentRuns } from '../../support/agent-runs';
import { fill, rowsIn, startApp } from '../../support/sqlite';

const DATA =
  'mkdir -p data/raw/in data/other; for n in 1 2 3 4 5 6; do echo raw $n >data/raw/$n.csv; echo other $n >data/other/$n; done; chmod 700 data/raw/in';
const withData = (more = '') =>
  project().settings({ ignoredFolderFiles: 5 }).repo("printf 'data/\\ndist/\\nnode_modules/\\n' >.gitignore", `${DATA}\n${more}`);

describe('inside a large ignored folder', () => {
  it.each([
    ['cd data && rm -rf raw'],
    ['rm -rf data'],
    ['rm data/raw/*.csv', 'rm -r data/other'],
    ['sed -i s/raw/cooked/ data/raw/2.csv', 'echo more >>data/raw/2.csv'],
    ['mv data/raw data/old'],
    ['mv data/raw raw'],
    ['mkdir -p data/new/deep && echo x >data/new/deep/f'],
    ["find data -name '*.csv' -delete"],
    ['git clean -fdxq'],
    ['rm -rf ./*'],
  ])('%s is undone, redone, reversed and restored', async (...scripts) => {
    const box = withData();
    const before = box.state();
    await agentRuns(box, ...scripts);
    const after = box.state();
    await warm(await box.ws());
    await engine.prune(await box.ws(), { keep: 9 });
    expect((await box.undo(1)).remaining).toEqual([]);
    expect(box.state()).toEqual(before);
    await warm(await box.ws());
    await box.redo(1);
    expect(box.state()).toEqual(after);
    await box.oops();
    expect(box.state()).toEqual(before);
    await box.redo(1);
    expect((await box.restore(1)).remaining).toEqual([]);
    expect(box.state()).toEqual(before);
    await warm(await box.ws());
    expect(box.store('ls-tree -r --name-only refs/unturn/state')).not.toContain('data');
  });

  it('a look is no change, and ends with the turn', async () => {
    const box = withData();
    await box.prompt();
    await box.tool('false && rm -rf data/raw; true');
    expect(await box.uncovered()).toEqual({ data: 'over-budget' });
    await box.stop();
    await agentRuns(box, 'echo x >>b.txt');
    expect(await box.turns()).toMatchObject([
      { files: 0, uncaptured: undefined },
      { files: 1, uncaptured: undefined },
    ]);
    expect(box.store('ls-tree -r --name-only refs/unturn/state')).not.toContain('data');
    expect((await box.restore(1, { to: { turn: 1, at: 'after' } })).remaining).toEqual([]);
  });

  it("an edit tool's file is merged with later edits, and is private", async () => {
    const box = withData('seq 30 >data/list');
    await box.prompt();
    await box.tool('sed -i 2s/2/TURN/ data/list', 'data/list');
    await box.stop();
    box.sh('sed -i 25s/25/MINE/ data/list');
    expect((await box.expectUndo(1, 'sed -i s/TURN/2/ data/list')).actions).toMatchObject([{ action: 'merge', private: true }]);
  });

  it('what is excluded or installed is not copied, and is named as remaining', async () => {
    const box = withData(
      'echo secret >.unturnignore; echo DUMMY >data/raw/secret; mkdir node_modules data/raw/.venv; echo DUMMY | tee node_modules/m >data/raw/.venv/m',
    );
    await agentRuns(box, 'rm -rf data/raw node_modules');
    expect((await box.undo(1)).remaining.map(({ what }) => what)).toEqual(['data/raw/.venv', 'data/raw/secret', 'node_modules']);
    expect([box.read('data/raw/1.csv'), box.everythingStored().includes('DUMMY')]).toEqual(['raw 1\n', false]);
  });

  it('what there is no time for is named as remaining, and the rest comes back', async () => {
    const box = withData('truncate -s 900M data/raw/huge').settings({ ignoredFolderFiles: 5, hookTimeoutSeconds: 5 });
    await agentRuns(box, 'rm -rf data/raw');
    expect((await box.undo(1)).remaining).toMatchObject([{ what: 'data/raw/huge', reason: expect.stringContaining('no time') }]);
    expect(box.read('data/raw/6.csv')).toBe('raw 6\n');
  });

  it('a folder that went with more than was named is not taken for restored', async () => {
    const box = withData();
    await agentRuns(box, `rm data/raw/1.csv; python3 -c 'import shutil; shutil.rmtree("data")'`);
    expect((await box.undo(1)).remaining).toMatchObject([{ what: 'data' }]);
    expect(box.read('data/raw/1.csv')).toBe('raw 1\n');
  });

  it('a database comes back with what its log held', async () => {
    const box = withData();
    await (await startApp(box, `pragma journal_mode=wal; create table t(x); ${fill(9)}`, 'data/app.db')).kill();
    await agentRuns(box, 'rm data/app.db*');
    await box.undo(1);
    expect(rowsIn(box, 'data/app.db')).toBe('9 ok');
  });
});

it('a build folder comes back, unless it is a large one', async () => {
  const box = withData('mkdir dist; echo by hand >dist/patch.js');
  await agentRuns(box, 'rm -rf dist');
  await box.undo(1);
  expect(box.read('dist/patch.js')).toBe('by hand\n');
  await agentRuns(box, 'cd dist; seq 9 | xargs touch', 'rm -rf dist');
  expect((await box.plan(2)).remaining).toMatchObject([{ what: 'dist' }]);
});

it.each(['rm -rf data/raw; sed -i s/other/x/ data/other/1', 'mv data moved', 'rm -rf data'])(
  'in an edits-only workspace, `%s` comes back',
  async (script) => {
    const box = project().settings({ plainFolderFiles: 3 });
    box.sh(DATA);
    const before = box.state();
    await box.prompt();
    await box.tool('echo edited >>data/raw/1.csv', 'data/raw/1.csv');
    await box.tool(script);
    await box.stop();
    const after = box.state();
    await agentRuns(box, 'true');
    expect((await box.undo(1)).remaining).toMatchObject([{ what: "turn 1's commands" }]);
    expect(box.state()).toEqual(before);
    await box.redo(1);
    expect(box.state()).toEqual(after);
    await box.restore(1);
    expect(box.state()).toEqual(before);
  },
);

describe('outside the workspace', () => {
  const withHome = (script = '') =>
    project().repo(
      '',
      `cd; seq -f 'alias %g' 30 >.zshrc; chmod 600 .zshrc; mkdir -p notes/empty; echo DUMMY >notes/a; ${script}`,
    );
  const home = (box: Project) => Object.entries(box.state(box.home)).filter(([name]) => !name.startsWith('.unturn'));

  it.each([
    ['sed -i -n s/nothing/x/ ~/.zshrc'],
    ['echo more >>~/.zshrc', 'echo again >>$HOME/.zshrc'],
    ['rm -rf ~/notes'],
    ['mv ~/notes ~/old'],
    ['mkdir -p ~/.config/tool && echo x >~/.config/tool/rc'],
    ['ln -s ~/.zshrc link', 'echo through >link'],
    ['git config --global alias.x y'],
  ])('%s is undone only when asked, and that can be reversed', async (...scripts) => {
    const box = withHome();
    const before = home(box);
    await agentRuns(box, 'echo x >>b.txt', ...scripts);
    const after = home(box);
    await engine.prune(await box.ws(), { keep: 9 });
    const unasked = await box.undo(1);
    expect(new Set(unasked.remaining.map(({ command }) => command))).toEqual(new Set(['unturn undo 1 --outside']));
    expect([home(box), await box.states()]).toEqual([after, ['partly-undone']]);
    expect((await box.undo(1, { outside: engine.choicesOf(unasked).map((choice) => choice.path) })).complete).toBe(true);
    expect([home(box), await box.states()]).toEqual([before, ['undone']]);
    await engine.prune(await box.ws(), { keep: 9 });
    await box.oops();
    expect(home(box)).toEqual(after);
    await box.restore(1, { outside: true });
    expect(home(box)).toEqual(before);
    await box.redo(1, { outside: true });
    expect(home(box)).toEqual(after);
  });

  it("an edit tool's change is merged with later edits; a conflict waits for --overwrite", async () => {
    const box = withHome();
    await box.prompt();
    await box.tool('sed -i 2s/alias/TURN/ ~/.zshrc', path.join(box.home, '.zshrc'));
    await box.tool('echo turn >~/notes/a');
    await box.stop();
    box.sh('sed -i 25s/alias/MINE/ ~/.zshrc; echo mine >~/notes/a');
    expect((await box.undo(1, { outside: true })).remaining).toMatchObject([{ command: 'unturn undo 1 --outside --overwrite' }]);
    expect(box.sh('grep -h "[A-Z]" ~/.zshrc; cat ~/notes/a')).toBe('MINE 25\nmine\n');
    await box.undo(1, { outside: true, onConflict: 'overwrite' });
    expect(box.sh('grep -h "[A-Z]" ~/.zshrc; cat ~/notes/a')).toBe('MINE 25\nDUMMY\n');
  });

  it('is listed apart, is in no snapshot, and can be forgotten', async () => {
    const box = withHome();
    await agentRuns(box, 'rm -r ~/notes');
    const ws = await box.ws();
    const notes = path.join(box.home, 'notes');
    expect(await box.detail(1)).toMatchObject({ changes: [], outside: [`${notes}/a`, `${notes}/empty`] });
    expect(await engine.getOutsideChanges(ws, 1)).toMatchObject([{ status: 'deleted' }, { status: 'deleted' }]);
    await box.undo(1, { outside: true });
    expect(await box.states()).toEqual(['undone']);
    await box.oops();
    await engine.forgetPath(ws, notes);
    expect(box.everythingStored()).not.toContain('DUMMY');
    expect((await box.plan(1, { outside: true })).remaining).toMatchObject([{ what: `${notes}/a` }]);
  });

  it.each([
    ['switched off', { outsideFiles: false }, 'rm ~/notes/a'],
    ['excluded', { exclude: ['notes/a', 'a'] }, 'rm ~/notes/a'],
    [
      'only read',
      {},
      'cat ~/notes/a >/dev/null; cp ~/notes/a /dev/null; find ~ -name "*.none" -delete; grep -c D ~/notes/a >~/count',
    ],
  ])('nothing is copied that is %s', async (_, settings, script) => {
    const box = withHome().settings(settings);
    await agentRuns(box, script);
    expect(box.everythingStored()).not.toContain('DUMMY');
  });

  it.runIf(process.getuid?.() === 0)("another user's file is not read, and is named", async () => {
    const box = withHome('chown 4321 notes/a');
    await agentRuns(box, 'rm ~/notes/a');
    expect(box.everythingStored()).not.toContain('DUMMY');
    expect((await box.plan(1, { outside: true })).remaining).toMatchObject([{ reason: expect.stringContaining('another user') }]);
  });

  it('a pipe is not opened, and scratch files are passed over', async () => {
    const box = withHome('mkfifo pipe');
    await agentRuns(box, 'false && echo >~/pipe; echo 1 >../scratch', 'echo 2 >../scratch 2>/dev/null');
    expect((await box.detail(1)).outside).toEqual([]);
  });

  it('a change under a call that never ended is marked as uncertain', async () => {
    const box = withHome();
    await box.prompt();
    await box.event({ type: 'tool-start', call: box.call('rm ~/.zshrc') });
    box.sh('echo mine >>~/.zshrc');
    await box.stop();
    expect(await engine.getOutsideChanges(await box.ws(), 1)).toMatchObject([{ uncertain: true }]);
  });

  it('a plan writes nothing once the file has changed', async () => {
    const box = withHome();
    await agentRuns(box, 'echo x | tee -a b.txt ~/.zshrc');
    const plan = await box.plan(1, { outside: true });
    box.sh('echo mine >>~/.zshrc');
    const [inside, outside] = [box.state(), home(box)];
    await expect(box.apply(plan)).rejects.toMatchObject({ code: 'stale-plan' });
    expect([box.state(), home(box)]).toEqual([inside, outside]);
  });

  it('`unturn run` looks before its command too', () => {
    const box = withData('echo old >~/.zshrc');
    const before = box.state();
    box.unturn(['run', '--', 'sh', '-c', 'rm -r data/raw; : >~/.zshrc']);
    expect(box.unturn(['undo', '--outside', '--yes']).stdout).toContain('Outside the workspace');
    expect([box.state(), box.sh('cat ~/.zshrc')]).toEqual([before, 'old\n']);
  });
});

it('a push is named as remaining', async () => {
  const box = project().repo('', 'git init -q --bare ../remote');
  await agentRuns(box, 'echo x >>b.txt', 'git push -q ../remote main');
  expect(await box.undo(1)).toMatchObject({ complete: false, remaining: [{ what: 'a push to a remote' }] });
  expect(await box.states()).toEqual(['partly-undone']);
});

it("a step's stored size does not grow with its turn", async () => {
  const box = project().repo();
  const objects = path.join(box.storeDir, 'objects');
  await box.prompt();
  await box.tool('for a in $(seq 40); do mkdir d$a; (cd d$a; seq 50 | xargs touch); done');
  const size = sizeOf(objects);
  for (let step = 0; step < 4; step++) await box.tool(`echo ${step} >>d7/9`);
  // The whole list of its changes takes 300 kB.
  expect((sizeOf(objects) - size) / 4).toBeLessThan(60_000);
  await box.stop();
  await engine.forgetPath(await box.ws(), 'd1/1');
  expect(box.unturn(['undo', '--yes']).code).toBe(0);
  expect(fs.readdirSync(box.dir).sort()).toEqual(['.git', 'a.txt', 'b.txt', 'd1']);
});

describe('before the wreck', () => {
  it('valuable data that is not covered is told once, and can be covered', async () => {
    const box = withData('mkdir node_modules; touch node_modules/m');
    const ws = await box.ws();
    await warm(ws);
    expect(await engine.takeCoverageNotice(ws)).toMatchObject({ paths: ['data'], command: 'unturn cover data' });
    expect(await engine.takeCoverageNotice(ws)).toBeUndefined();
    expect(await engine.sizesOfUncovered(ws, ['data'])).toEqual(new Map([['data', { bytes: 84 }]]));
    await expect(engine.coverPath(ws, 'data/raw')).rejects.toThrow('lies in data');
    await box.prompt();
    await engine.coverPath(ws, 'data');
    await box.stop();
    expect([await box.uncovered(), await box.states(), (await box.detail(1)).uncovered]).toEqual([
      { node_modules: 'generated' },
      ['done'],
      [],
    ]);
    await box.roundTrip('rm -r data/raw');
    await engine.coverPath(ws, 'data', false);
    expect(await box.uncovered()).toMatchObject({ data: 'over-budget' });
  });

  it('an edits-only workspace is told once', async () => {
    const box = project().settings({ plainFolderFiles: 3 });
    box.sh(DATA);
    await warm(await box.ws());
    expect(await engine.takeCoverageNotice(await box.ws())).toMatchObject({ command: 'unturn enable' });
    expect(await engine.takeCoverageNotice(await box.ws())).toBeUndefined();
  });
});
