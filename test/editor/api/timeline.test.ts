import assert from 'node:assert/strict';
import { beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { beginTurn, endTurn, openWorkspace } from '../../../src/engine';
import { Agent, unturn } from '../support/agent';
import { box, eventually } from '../support/api';
import {
  caughtUp,
  extension,
  newFile,
  open,
  record,
  rows,
  run,
  startAfresh,
  turnRow,
  uriOf,
  withSetting,
} from '../support/extension';

const labels = (found: { label?: unknown }[]) => found.map(({ label }) => String(label).replace(/^\d+ {2}/, ''));
const activeTab = () => vscode.window.tabGroups.activeTabGroup.activeTab;

describe('the timeline', () => {
  beforeEach(startAfresh);

  it('lists a turn with its facts, files, hunks and steps', async () => {
    await newFile('facts.txt', `seq -f 'line %g' 60 | tee facts.txt >rewritten.txt`);
    await new Agent(box).turn('Tidy up', `sed -i -E 's/^line (10|50)$/agent \\1/' facts.txt`, 'echo short >rewritten.txt');
    const turn = await turnRow(await caughtUp());
    assert.match(String(turn.description), /^REWRITE · \+3 −62 · Claude Code · /);
    const [file, , steps] = await rows(turn.node);
    assert.deepEqual(labels(await rows(turn.node)), ['facts.txt', 'rewritten.txt', '2 steps']);
    assert.deepEqual(
      (await rows(file.node)).map(({ label, description }) => `${label} ${description}`),
      ['agent 10 +1 −1 · line 10', 'agent 50 +1 −1 · line 50'],
    );
    assert.equal(labels(await rows(steps.node))[1], 'echo short >rewritten.txt');
  });

  it('opens a file of a turn in the native diff, and as it was', async () => {
    await newFile('was.txt', 'echo old >was.txt');
    const [file] = await rows((await turnRow(await record('Was', 'echo new >was.txt'))).node);
    await vscode.commands.executeCommand(file.command!.command, ...file.command!.arguments!);
    const { original, modified } = await eventually(
      () => activeTab()?.input instanceof vscode.TabInputTextDiff && (activeTab()!.input as vscode.TabInputTextDiff),
    );
    const texts = await Promise.all(
      [original, modified].map(async (uri) => (await vscode.workspace.openTextDocument(uri)).getText()),
    );
    assert.deepEqual(texts, ['old\n', 'new\n']);
    await run('openBefore', file.node);
    await eventually(() => vscode.window.activeTextEditor?.document.getText() === 'old\n');
  });

  it('brings back a deleted file, and takes that back from its own row', async () => {
    await newFile('gone.txt', 'echo precious >gone.txt');
    const turn = await record('Delete', 'rm gone.txt');
    await run('bringBackRow', (await rows((await turnRow(turn)).node))[0].node);
    assert.equal(box.read('gone.txt'), 'precious\n');
    assert.match(String((await turnRow(turn)).description), /^undone/);
    const [operation] = await rows();
    assert.deepEqual(
      [operation.label, operation.contextValue],
      [`Undo part of turn ${turn} in gone.txt`, 'operation reversible'],
    );
    await run('takeBack', operation.node);
    assert.equal(box.exists('gone.txt'), false);
  });

  it('hears of an undo made in a terminal', async () => {
    const { session } = await extension();
    const turn = await record('From afar', 'echo far >far.txt');
    await unturn(box, ['undo', '--yes']);
    await eventually(() => session.recent.find((row) => row.turn === turn)?.state === 'undone' && session.queue.files.size === 0);
  });

  it('folds prompts that changed nothing, and shows marks in their place', async () => {
    const agent = new Agent(box, 'codex');
    await unturn(box, ['mark', 'safe point']);
    await agent.turn('Only a question');
    await agent.turn('Another question');
    const [folded, mark] = await rows();
    assert.deepEqual([folded.description, mark.label], ['2 turns changed nothing', 'safe point']);
    assert.deepEqual(labels(await rows(folded.node)), ['Another question', 'Only a question']);
  });

  it('groups by conversation or day, and filters by text, agent or the current file', async () => {
    const { timeline } = await extension();
    const [claude, codex] = [new Agent(box), new Agent(box, 'codex')];
    await claude.turn('Plant a needle', 'echo haystack >grouped-1.txt');
    await codex.turn('Other work', 'echo needle >grouped-2.txt');
    await claude.turn('Carry on', 'echo more >>grouped-1.txt');
    await withSetting('unturn.timeline.groupBy', 'conversation', async () => {
      const [first, second] = await rows();
      assert.deepEqual(
        [first.description, labels(await rows(first.node)), second.label],
        ['Claude Code · 2 turns', ['Carry on', 'Plant a needle'], 'Other work'],
      );
    });
    await withSetting('unturn.timeline.groupBy', 'day', async () =>
      assert.match(String((await rows())[0].label), /Today|Yesterday/),
    );
    timeline.setFilter({ by: 'text', text: 'needle' });
    assert.deepEqual(labels(await rows()), ['Other work', 'Plant a needle']);
    timeline.setFilter({ by: 'agent', agent: 'codex' });
    assert.equal(labels(await rows())[0], 'Other work');
    await open('grouped-1.txt');
    await run('fileHistory');
    assert.deepEqual(labels(await rows()), ['Carry on', 'Plant a needle']);
    await open('grouped-2.txt');
    await eventually(async () => assert.deepEqual(labels(await rows()), ['Other work']));
  });

  it('shows older turns a page at a time', async () => {
    const ws = await openWorkspace(box.dir, { env: box.env });
    for (let index = 0; index < 55; index++) {
      await beginTurn(ws, { label: `Page ${index}` });
      box.sh(`echo ${index} >paged.txt`);
      await endTurn(ws);
    }
    await ws.close();
    const first = await rows();
    assert.deepEqual([first.length, labels(first).at(-2), labels(first).at(-1)], [51, 'Page 5', 'Show older turns']);
    await run('showMore', ...first.at(-1)!.command!.arguments!);
    assert.ok(labels(await rows()).includes('Page 0'));
  });

  it("shows another worktree's turns when asked", async () => {
    box.sh('git worktree add -q ../parallel -b parallel');
    await unturn(box, [
      'run',
      '-C',
      `${box.base}/parallel`,
      '--label',
      'In parallel',
      '--',
      'bash',
      '-c',
      `echo x >'${box.base}/parallel/x.txt'`,
    ]);
    await withSetting('unturn.timeline.otherWorktrees', true, async () => {
      await eventually(async () => assert.deepEqual(labels(await rows()), ['my project', 'parallel']));
      assert.deepEqual(labels(await rows((await rows())[1].node)), ['In parallel']);
    });
    await eventually(async () => (await rows())[0].node.kind !== 'workspace');
  });

  it("lists a turn's part in another worktree", async () => {
    box.sh('git worktree add -q ../apart -b apart');
    const agent = new Agent(box);
    await agent.prompt('Work apart');
    await agent.edit('../apart/there.txt', () => box.sh('echo there >../apart/there.txt'));
    await agent.stop();
    const turn = await caughtUp();
    const part = await eventually(
      async () => (await rows((await turnRow(turn)).node)).find(({ label }) => label === 'In worktree apart') ?? false,
    );
    assert.match(String(part.description), /^turn 1 there · 1 file/);
  });

  it("writes a report of a turn's conversation, and undoes a file from the Explorer", async () => {
    await new Agent(box).turn('Explain the report', 'echo text >reported.txt');
    await run('report', (await turnRow(await caughtUp())).node);
    await eventually(() =>
      assert.match(vscode.window.activeTextEditor!.document.getText(), /Explain the report[^]*reported\\?\.txt/),
    );
    await run('undoFile', uriOf('reported.txt'));
    assert.equal(box.exists('reported.txt'), false);
  });

  it('undoes every file that is selected in the Explorer, not only the one under the pointer', async () => {
    await record('Two more', 'echo 1 >selected.txt; echo 2 >unselected.txt');
    await run('undoFile', uriOf('b.txt'), [uriOf('b.txt'), uriOf('selected.txt')]);
    assert.deepEqual([box.exists('selected.txt'), box.exists('unselected.txt')], [false, true]);
  });
});
