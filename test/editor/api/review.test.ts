import assert from 'node:assert/strict';
import { beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { Agent, turnsOf } from '../support/agent';
import { box, eventually } from '../support/api';
import {
  caughtUp,
  clickLens,
  extension,
  hoverAt,
  lensesIn,
  lensLines,
  moveTo,
  newFile,
  open,
  record,
  run,
  startAfresh,
  type,
  withSetting,
} from '../support/extension';

/** A file in which one turn changed lines 10, 30 and 50, open in an editor. */
async function threeHunks(name: string, label = 'Three edits') {
  await newFile(name);
  const turn = await record(label, `sed -i -E 's/^line (10|30|50)$/agent \\1/' '${name}'`);
  return { turn, editor: await open(name) };
}

const agentLines = (name: string) => box.read(name).match(/^agent.*/gm) ?? [];
const stateOf = async (turn: number) => (await turnsOf(box)).find((row) => row.turn === turn)?.state;
const hasLenses = (name: string, lines: number[]) => eventually(async () => assert.deepEqual(await lensLines(name), lines));

describe('reviewing in the file', () => {
  beforeEach(startAfresh);

  it('has lenses that follow the typing, and an undo that keeps the unsaved text', async () => {
    const { editor, turn } = await threeHunks('follow.txt');
    const lenses = await lensesIn('follow.txt');
    assert.deepEqual(
      lenses.slice(0, 4).map(({ command }) => command?.title),
      ['Undo hunk', 'Keep', '1 of 3', `Turn ${turn}: Three edits`],
    );
    const stale = lenses[4].command!;
    await type(editor, 0, 'unsaved\n');
    await hasLenses('follow.txt', [11, 31, 51]);
    await vscode.commands.executeCommand(stale.command, ...stale.arguments!);
    await eventually(() => assert.match(editor.document.getText(), /^unsaved\n[^]*agent 10[^]*line 30[^]*agent 50/));
    await hasLenses('follow.txt', [11, 51]);
  });

  it('keeps the text of a buffer whose file changed underneath it', async () => {
    const editor = await open(await newFile('behind.txt'));
    await type(editor, 0, 'unsaved ');
    const turn = await record('Behind its back', `sed -i 's/^line 30$/agent 30/' behind.txt`);
    await run('undo', { root: (await extension()).session.root, turn });
    assert.deepEqual(agentLines('behind.txt'), []);
    assert.deepEqual([editor.document.isDirty, editor.document.lineAt(0).text], [true, 'unsaved line 1']);
  });

  it('places lenses in a file with a byte-order mark and CRLF, and restores its bytes', async () => {
    await newFile('crlf.txt', `printf '\\xef\\xbb\\xbf' >crlf.txt; seq -f 'line %g' 60 | sed 's/$/\\r/' >>crlf.txt`);
    const original = box.read('crlf.txt');
    await record('CRLF', `sed -i 's/line 1\\r/agent 1\\r/' crlf.txt`);
    await moveTo(await open('crlf.txt'), 0);
    await hasLenses('crlf.txt', [1]);
    await run('undoHunk');
    assert.equal(box.read('crlf.txt'), original);
  });

  it('drops the lens of a kept hunk, which can still be undone and redone at the cursor', async () => {
    const { editor } = await threeHunks('kept.txt');
    await moveTo(editor, 29);
    await run('keepHunk');
    await hasLenses('kept.txt', [10, 50]);
    await run('undoHunk');
    assert.deepEqual(agentLines('kept.txt'), ['agent 10', 'agent 50']);
    await moveTo(editor, 29);
    await run('redoHunk');
    assert.deepEqual(agentLines('kept.txt'), ['agent 10', 'agent 30', 'agent 50']);
  });

  it('shows one set of lenses where two turns meet, and none when they are switched off', async () => {
    await newFile('stacked.txt');
    await record('Delete', `sed -i '20d' stacked.txt`);
    const turn = await record('Change', `sed -i '20s/.*/agent/' stacked.txt`);
    await open('stacked.txt');
    assert.deepEqual(
      (await lensesIn('stacked.txt')).map(({ command }) => command?.title),
      ['Undo hunk', 'Keep', `Undo turn ${turn} only`, 'Show 2 old lines', '1 of 1', `Turns ${turn - 1} and ${turn}: Change`],
    );
    await withSetting('unturn.review.lenses', false, () => hasLenses('stacked.txt', []));
  });

  it('undoes only the selected lines of a hunk', async () => {
    await newFile('lines.txt');
    await record('Block', `sed -i '20,23s/line/agent/' lines.txt`);
    await moveTo(await open('lines.txt'), 20, 21);
    await run('undoLines');
    assert.match(box.read('lines.txt'), /line 19\nagent 20\nline 21\nline 22\nagent 23\nline 24/);
  });

  it("lets Ctrl+Z take back a hunk's undo, and the history follows", async () => {
    const { editor, turn } = await threeHunks('ctrl-z.txt');
    await moveTo(editor, 29);
    await run('undoHunk');
    assert.equal(await stateOf(turn), 'partly-undone');
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
    await vscode.commands.executeCommand('undo');
    await eventually(async () => assert.equal(await stateOf(turn), 'done'));
    await hasLenses('ctrl-z.txt', [10, 30, 50]);
    assert.equal((await turnsOf(box)).at(-1)?.turn, turn);
  });

  it('shows an undo at once in a file of a new folder, which the editor does not watch', async () => {
    await newFile('n/e/w/deep.txt', `mkdir -p n/e/w; seq -f 'line %g' 60 >n/e/w/deep.txt`);
    await record('Deep', `sed -i 's/^line 30$/agent 30/' n/e/w/deep.txt`);
    const editor = await open('n/e/w/deep.txt');
    await moveTo(editor, 29);
    await run('undoHunk');
    await eventually(() => editor.document.lineAt(29).text === 'line 30');
    assert.equal(editor.document.isDirty, false);
  });

  it('walks a whole turn from the keyboard, deleted files too', async () => {
    const { session } = await extension();
    await newFile('walk', `mkdir walk; for f in 1 2 3; do seq -f "file $f line %g" 60 >walk/$f.txt; done`);
    await record(
      'Walk',
      `sed -i -e '10s/.*/agent 10/' -e '40s/.*/agent 40/' walk/1.txt; rm walk/2.txt; sed -i '5s/.*/agent 5/' walk/3.txt`,
    );
    const isAt = (place: string) =>
      eventually(() => {
        const { document, selection } = vscode.window.activeTextEditor!;
        assert.equal(`${document.uri.path.split('/').at(-1)}:${selection.active.line + 1}`, place);
      });
    for (const [command, place] of [
      ['nextHunk', '1.txt:10'],
      ['previousHunk', '3.txt:5'],
      ['nextHunk', '1.txt:10'],
      ['keepAndNext', '1.txt:40'],
      ['undoAndNext', '2.txt:1'],
      ['undoAndNext', '3.txt:5'],
    ]) {
      await run(command);
      await isAt(place);
    }
    await run('keepAndNext');
    assert.deepEqual([agentLines('walk/1.txt'), box.exists('walk/2.txt'), session.queue.files.size], [['agent 10'], true, 0]);
  });

  it('hovers the prompt and the old lines as text, then blames the line once it is kept', async () => {
    const { turn } = await threeHunks('hover.txt', '[x](command:evil) <b>');
    const hover = await hoverAt('hover.txt', 29);
    assert.ok(hover.includes('\\[x\\]\\(command\\:evil\\) \\<b\\>') && hover.includes('-line 30'), hover);
    await run('keepFile');
    assert.match(await hoverAt('hover.txt', 29), new RegExp(`Written in \\*\\*turn ${turn}\\*\\*`));
    await withSetting('unturn.blame.hover', false, async () => assert.equal(await hoverAt('hover.txt', 29), ''));
  });

  it('counts the files left to review, but not one that the person wrote anew', async () => {
    const { timeline } = await extension();
    await record('Two files', 'echo 1 >count-1.txt; echo 2 >count-2.txt');
    assert.equal(timeline.view.badge?.value, 2);
    const editor = await open('count-1.txt');
    await type(editor, 0, 'x');
    await vscode.commands.executeCommand('editor.action.selectAll');
    await vscode.commands.executeCommand('type', { text: 'mine' });
    await eventually(() => editor.document.getText() === 'mine');
    await editor.document.save();
    await eventually(() => timeline.view.badge?.value === 1);
    await run('keepAll');
    assert.equal(timeline.view.badge, undefined);
  });

  it("counts what the person commits as kept, hunk by hunk, but not an agent's own commit", async () => {
    await threeHunks('committed.txt');
    await new Agent(box).turn('Commit it yourself', 'echo own >own.txt; git add own.txt; git commit -qm agent');
    await caughtUp();
    box.sh(
      `git update-index --add --cacheinfo 100644,$(sed 's/agent 30/line 30/' committed.txt | git hash-object -w --stdin),committed.txt; git commit -qm part`,
    );
    await hasLenses('committed.txt', [30]);
    box.sh('git commit -qm rest committed.txt');
    const { session } = await extension();
    await eventually(() => assert.deepEqual([...session.queue.files.keys()], ['own.txt']));
  });

  it("shows another branch's turn only where its lines came along", async () => {
    await newFile('branch.txt');
    box.sh('git add branch.txt; git commit -qm base branch.txt');
    await open('branch.txt');
    const agent = new Agent(box);
    await agent.prompt('On a new branch');
    await agent.shell(`git checkout -qb elsewhere; sed -i 's/^line 10$/agent 10/' branch.txt`);
    await hasLenses('branch.txt', [10]);
    await agent.shell('git commit -qm agent branch.txt');
    await agent.stop();
    box.sh('git checkout -q -');
    await hasLenses('branch.txt', []);
    box.sh('git checkout -q -');
    await hasLenses('branch.txt', [10]);
  });

  it('follows a file that a later turn renamed, and reviews the rename apart from the hunks', async () => {
    await threeHunks('old-name.txt');
    await record('Rename', 'mv old-name.txt new-name.txt');
    await open('new-name.txt');
    await hasLenses('new-name.txt', [10, 30, 50]);
    await clickLens('new-name.txt', 'Undo hunk');
    await hasLenses('new-name.txt', [30, 50]);
    await clickLens('new-name.txt', 'Undo rename');
    assert.deepEqual([agentLines('old-name.txt'), box.exists('new-name.txt')], [['agent 30', 'agent 50'], false]);
  });

  it('still asks about what a running turn writes after Keep All', async () => {
    const name = await newFile('running.txt');
    const agent = new Agent(box);
    await agent.prompt('Keep going');
    await agent.shell(`sed -i 's/^line 10$/agent 10/' ${name}`);
    await open(name);
    await hasLenses(name, [10]);
    await (await extension()).session.settle();
    await run('keepAll');
    await agent.shell(`sed -i 's/^line 40$/agent 40/' ${name}`);
    await agent.stop();
    await hasLenses(name, [40]);
  });
});
