import { describe, expect, it } from 'vitest';
import * as engine from '../../../src/engine';
import { observe, project, warm, type Project } from '../../support/project';

const edit = (from: string, to: string) => `sed -i 's/^${from}$/${to}/' a.txt`;

async function save(box: Project, script: string, write: Partial<engine.PersonWrite> = {}, beforeDone?: () => Promise<unknown>) {
  const editor = await box.open();
  await engine.personWillWrite(editor, [{ path: 'a.txt', ...write }]);
  box.sh(script);
  await beforeDone?.();
  await engine.personWrote(editor, [write.path ?? 'a.txt']);
}

describe('rule 1: Unturn', () => {
  it('owns an undo made from inside another turn', async () => {
    const box = project().repo();
    await box.turn('echo x >>b.txt');
    await box.prompt();
    const call = box.call('unturn undo 1');
    await box.event({ type: 'tool-start', call });
    await box.undo(1);
    box.sh('echo n >new');
    await box.event({ type: 'tool-end', call });
    await box.stop();
    expect(await box.paths(2)).toEqual(['new']);
  });
});

describe('rule 2: the person', () => {
  it.each(['the editor', 'the hook'])(
    'owns a save in the file that a running shell edits, when %s records it first',
    async (first) => {
      const box = project().repo();
      await box.prompt();
      const call = box.call('sed');
      await box.event({ type: 'tool-start', call });
      box.sh(edit('line 5', 'AGENT'));
      await save(box, edit('line 30', 'MINE'), {}, async () => first === 'the hook' && box.event({ type: 'tool-end', call }));
      await box.event({ type: 'tool-end', call });
      await box.tool(edit('line 55', 'AGENT2'));
      await box.stop();
      expect(await box.detail(1)).toMatchObject({ added: 2, deleted: 2 });
      const plan = await box.expectUndo(1, `${edit('AGENT', 'line 5')}; ${edit('AGENT2', 'line 55')}`);
      expect(plan.kept).toEqual([{ path: 'a.txt', by: 'person' }]);
      await engine.prune(await box.ws(), { keep: 5 });
      await box.redo(1);
      expect(box.read('a.txt')).toMatch(/AGENT\n[^]*MINE\n[^]*AGENT2\n/);
    },
  );

  it("owns only their own keystrokes in a buffer that also holds an agent's edit", async () => {
    const box = project().repo();
    await box.prompt();
    const call = box.call('', 'a.txt');
    await box.event({ type: 'tool-start', call });
    await save(box, `${edit('line 30', 'MINE')}; ${edit('line 5', 'AGENT')}`, {
      typed: Buffer.from(box.read('a.txt').replace('line 30', 'MINE')),
    });
    await box.event({ type: 'tool-end', call });
    await box.stop();
    await box.expectUndo(1, edit('AGENT', 'line 5'));
  });

  it('yields to an edit tool that names the file, where no keystroke is behind the save', async () => {
    const box = project().repo();
    await box.prompt();
    await box.event({ type: 'tool-start', call: box.call('', 'a.txt') });
    await save(box, edit('line 5', 'AGENT'), { yields: true });
    await box.stop();
    expect(await box.paths(1)).toEqual(['a.txt']);
  });

  it('owns a folder deleted in the Explorer', async () => {
    const box = project().repo('mkdir d; echo x >d/x');
    await engine.beginTurn(await box.ws());
    await save(box, 'rm -r d; echo agent >>b.txt', { path: 'd' });
    await engine.endTurn(await box.ws());
    await box.expectUndo(1, 'echo b >b.txt');
  });
});

describe('rule 2: git', () => {
  const OTHER = `git switch -qc other; mkdir lib; echo o >lib/o; ${edit('line 50', 'THEIRS')}; git add -A; git commit -qm o; git switch -q main`;

  it.each([
    ['a switch', `git switch -q other; ${edit('line 5', 'AGENT')}`],
    ['a pull', `git pull -q --no-rebase . other; ${edit('line 5', 'AGENT')}`],
    ['a merge after a commit', `${edit('line 5', 'AGENT')}; git commit -qam mine; git merge -q --no-edit other`],
    ['a rebase after a commit', `${edit('line 5', 'AGENT')}; git commit -qam mine; git rebase -q other`],
  ])('owns what %s brings, also in a file that the turn edits', async (_, script) => {
    const box = project().repo('', OTHER);
    await box.turn(script);
    expect(await box.detail(1)).toMatchObject({ files: 1, added: 1, deleted: 1 });
    await box.expectUndo(1, edit('AGENT', 'line 5'));
  });

  it('owns a switch where git converts line endings', async () => {
    const box = project().repo('', `${OTHER}; git config core.autocrlf true; rm a.txt b.txt; git checkout -q .`);
    await box.turn('git switch -q other; echo x >new');
    expect(await box.paths(1)).toEqual(['new']);
  });

  it.each([
    'git checkout -q -- .',
    'git reset -q --hard HEAD~1',
    'git stash -qu',
    'git clean -qfd',
    'echo x >>a.txt; git switch -qc topic; git commit -qam x',
  ])('does not own `%s`', async (script) => {
    await project().repo('', 'echo 2 >>a.txt; git commit -qam two; echo wip >>b.txt; echo u >untracked').roundTrip(script);
  });

  it('lets a turn be undone after a commit and a pull', async () => {
    const box = project().repo('', OTHER);
    await box.turn(edit('line 5', 'AGENT'));
    box.sh('git commit -qam turn; git pull -q --no-rebase --no-edit . other');
    await box.expectUndo(1, edit('AGENT', 'line 5'));
  });
});

describe('rules 3 to 7', () => {
  it('an edit owns the path it names, its folders and a late write, and nothing else', async () => {
    const box = project().repo();
    await box.prompt();
    await box.tool('mkdir d; echo n >d/n; echo mine >>b.txt', 'd/n');
    box.sh('echo formatted >>d/n');
    await box.tool('true');
    await box.stop();
    await box.expectUndo(1, 'rm -r d');
  });

  it('an edit through a link owns its target', async () => {
    const box = project().repo('ln -s b.txt link');
    await box.prompt();
    await box.tool('echo x >>link', 'link');
    await box.stop();
    expect(await box.paths(1)).toEqual(['b.txt']);
  });

  it("an edit outranks another turn's shell, and two shells make a change uncertain", async () => {
    const box = project().repo();
    await box.prompt('First', 'A');
    await box.prompt('Second', 'B');
    await box.event({ type: 'tool-start', call: box.call('long') }, 'A');
    await box.tool('echo B >>b.txt', 'b.txt', 'B');
    await box.tool('echo whose >$(echo c.txt)', undefined, 'B');
    await box.stop('A');
    await box.stop('B');
    expect([await box.paths(1), await box.paths(2)]).toEqual([['c.txt'], ['b.txt', 'c.txt']]);
    const plan = await box.plan(1);
    expect(plan).toMatchObject({ actions: [], uncertain: [{ path: 'c.txt' }], kept: [{ path: 'b.txt', by: 2 }] });
    const asked = await box.plan(1, { uncertain: true });
    expect([asked.actions[0].uncertain, engine.isUntouched(asked)]).toEqual([true, false]);
  });

  it("a background shell's writes, and a call after the stop, are still the turn's", async () => {
    const box = project().repo();
    await box.prompt();
    await box.stop('one', { background: 'shell' });
    box.sh('echo bg >background');
    await box.prompt('<task-notification>', 'one', { synthetic: true });
    await box.stop();
    box.sh('echo mine >mine');
    await box.tool('echo late >late');
    await box.stop();
    await box.stop();
    expect(await box.states()).toEqual(['done']);
    expect(await box.paths(1)).toEqual(['background', 'late']);
  });

  it("a subagent's call goes to the prompt that started it", async () => {
    const box = project().repo();
    await box.prompt('First', 'one', { promptId: 'p1' });
    await box.stop('one', { promptId: 'p1', background: 'subagent' });
    await box.prompt('Second', 'one', { promptId: 'p2' });
    await box.tool('echo s >sub', undefined, 'one', { promptId: 'p1', subagent: 's' });
    await box.tool('echo m >main', undefined, 'one', { promptId: 'p2' });
    await box.stop('one', { promptId: 'p2' });
    expect([await box.paths(1), await box.paths(2), await box.states()]).toEqual([['sub'], ['main'], ['done', 'done']]);
  });

  it('a denied call ends at the next event, so later edits are outside', async () => {
    const box = project().repo();
    await box.prompt();
    await box.event({ type: 'tool-start', call: box.call('denied') });
    await box.tool('echo x >>b.txt', 'b.txt');
    box.sh('echo mine >mine');
    await box.stop();
    expect((await box.expectUndo(1, 'echo b >b.txt')).kept).toEqual([{ path: 'mine', by: 'outside' }]);
  });

  it('a call that ran beside the next one gets its changes when its end does come', async () => {
    const box = project().repo();
    await box.prompt();
    const slow = box.call('slow');
    await box.event({ type: 'tool-start', call: slow });
    await box.tool('echo x >>b.txt; echo slow >slow', 'b.txt');
    await box.event({ type: 'tool-end', call: slow });
    await box.stop();
    expect(await box.paths(1)).toEqual(['b.txt', 'slow']);
  });

  it('an agent that reports no starts owns the rest, step by step', async () => {
    const box = project().repo();
    const cursor = { agent: 'cursor', reportsStarts: false };
    await box.prompt('Tidy', 'one', cursor);
    box.sh('echo 1 >one');
    await box.event({ type: 'tool-end', call: box.call('first'), ...cursor });
    const afterFirst = box.state();
    box.sh('rm a.txt');
    await box.event({ type: 'tool-end', call: box.call('second'), ...cursor });
    box.sh('echo 3 >three');
    await box.stop('one', cursor);
    expect(await box.paths(1)).toEqual(['a.txt', 'one', 'three']);
    expect(await engine.getSteps(await box.ws(), 1)).toMatchObject([
      { summary: 'first', paths: ['one'] },
      { summary: 'second', paths: ['a.txt'] },
    ]);
    await box.restore(1, { to: { turn: 1, beforeStep: 2 } });
    expect(box.state()).toEqual(afterFirst);
  });
});

describe("a turn's end", () => {
  it("comes at the conversation's next prompt after an interrupt", async () => {
    const box = project().repo();
    await box.prompt('First');
    await box.event({ type: 'tool-start', call: box.call('rm') });
    box.sh('rm b.txt');
    await box.prompt('Second');
    expect(await box.turns()).toMatchObject([
      { state: 'done', files: 1 },
      { state: 'open', files: 0 },
    ]);
  });

  it('comes after long silence, and what was written later is not the turn’s', async () => {
    const box = project().repo();
    await box.prompt();
    await box.event({ type: 'tool-start', call: box.call('hangs') });
    box.settings({ silenceMinutes: 0 }).sh('sleep 0.05; echo mine >mine');
    expect(await box.turns()).toMatchObject([{ state: 'done', files: 0 }]);
  });

  it('comes when it is undone, with a warning; further work is a new turn', async () => {
    const box = project().repo();
    await box.prompt('Work');
    await box.tool('rm b.txt');
    expect((await box.expectUndo(1, 'echo b >b.txt')).warnings).toMatchObject([{ kind: 'running' }]);
    await box.tool('echo n >new');
    expect(await box.turns()).toMatchObject([{ state: 'undone' }, { label: 'Work (continued)', files: 1 }]);
  });

  it('an event that arrives twice is recorded once', async () => {
    const box = project().repo();
    const call = box.call('once');
    for (const type of ['prompt', 'prompt', 'tool-start', 'tool-start', 'tool-end', 'tool-end', 'stop', 'stop']) {
      await box.event(type === 'prompt' ? { type, prompt: 'Go', promptId: 'p' } : type === 'stop' ? { type } : { type, call });
    }
    expect(await box.turns()).toMatchObject([{ steps: 1 }]);
  });

  it('only the conversation whose turn was undone is told, once', async () => {
    const box = project().repo();
    await box.prompt();
    await box.tool('echo x >>b.txt');
    await box.stop();
    await box.undo(1);
    expect((await box.prompt('Other', 'two')).note).toBeUndefined();
    expect((await box.prompt('Next')).note).toContain('Turn 1, taken back: "b.txt"');
    expect((await box.prompt('And next')).note).toBeUndefined();
  });
});

describe('a detected turn', () => {
  async function watched() {
    const box = project().repo(
      'echo .env >.gitignore',
      'git switch -qc other; echo o >o; git add o; git commit -qm o; git switch -q main',
    );
    const editor = await box.open({ detect: true });
    await warm(editor);
    const outside = async (script: string) => {
      box.sh(script);
      await observe(editor);
    };
    const quiet = () => expect.poll(() => observe(editor), { timeout: 30_000, interval: 300 }).toEqual({});
    return { box, editor, outside, quiet };
  }

  it('opens on an outside write, closes with quiet, and takes in the next burst', async () => {
    const { box, outside, quiet } = await watched();
    await outside('echo x >>a.txt');
    expect(await box.turns()).toMatchObject([{ source: 'detected', state: 'open', label: 'Changed a.txt' }]);
    await quiet();
    await outside('rm b.txt');
    await quiet();
    expect(await box.turns()).toMatchObject([{ state: 'done', files: 2 }]);
  });

  it("does not open for ignored files, the person's saves, an exact reversal or an open turn's writes", async () => {
    const { box, editor, outside } = await watched();
    await outside('echo K=1 >.env');
    await engine.personWillWrite(editor, [{ path: 'b.txt' }]);
    await outside('echo mine >>b.txt');
    await engine.personWrote(editor, ['b.txt']);
    await engine.beginTurn(await box.ws());
    await outside(`${edit('line 5', 'X')}; ${edit('line 50', 'Y')}`);
    await engine.endTurn(await box.ws());
    await outside(edit('X', 'line 5'));
    expect(await box.turns()).toMatchObject([{ source: 'manual', state: 'partly-undone' }]);
  });

  it("for a checkout is git's, and a bare undo passes over it", async () => {
    const { box, outside } = await watched();
    await outside('git switch -q other');
    expect(await box.turns()).toMatchObject([{ source: 'git', state: 'done', label: 'git checkout: moving from main to other' }]);
    await expect(engine.planUndo(await box.ws())).rejects.toMatchObject({ code: 'nothing-to-do' });
  });

  it('is only named by a bare undo once agents are connected', async () => {
    const { box, outside } = await watched();
    await box.prompt();
    await box.tool('echo x >>b.txt');
    await box.stop();
    await outside('echo n >new');
    expect(await engine.planUndo(await box.ws())).toMatchObject({
      turns: [1],
      warnings: [{ kind: 'detected', command: 'unturn undo 2' }],
    });
  });
});
