import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { after, before, beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { Agent, turnsOf } from '../support/agent';
import { box, eventually } from '../support/api';
import {
  caughtUp,
  clickLens,
  extension,
  lensesIn,
  lensLines,
  moveTo,
  newFile,
  open,
  record,
  run,
  startAfresh,
  turnRow,
  type,
  uriOf,
  withSetting,
} from '../support/extension';

const PRETTIER = path.join(
  vscode.extensions.getExtension('unturn.unturn')!.extensionPath,
  'node_modules/prettier/bin/prettier.cjs',
);

async function prettier(text: string) {
  const running = promisify(execFile)(process.execPath, [PRETTIER, '--parser', 'babel'], { cwd: box.base, env: box.env });
  running.child.stdin!.end(text);
  return (await running).stdout;
}

const titles = async (name: string) => (await lensesIn(name)).map(({ command }) => command!.title);
const hasLenses = (name: string, lines: number[]) => eventually(async () => assert.deepEqual(await lensLines(name), lines));
const shows = ({ document }: vscode.TextEditor, text: RegExp) => eventually(() => assert.match(document.getText(), text));
const isUnreviewed = async (turn: number) => (await turnRow(turn)).contextValue!.includes('unreviewed');
const setAutoSave = (value?: string) =>
  vscode.workspace.getConfiguration().update('files.autoSave', value, vscode.ConfigurationTarget.Global);

/** For a command that asks one question. */
async function withFirstAnswer(command: Thenable<unknown>) {
  let isDone = false;
  void command.then(() => (isDone = true));
  await eventually(async () => {
    await vscode.commands.executeCommand('workbench.action.acceptSelectedQuickOpenItem');
    await eventually(() => isDone, 2000);
  });
}

for (const autoSave of ['off', 'afterDelay']) {
  describe(`review as one running diff, with auto-save ${autoSave}`, () => {
    const named = (name: string) => `${autoSave}-${name}`;
    before(() => setAutoSave(autoSave));
    after(() => setAutoSave('off'));
    beforeEach(startAfresh);

    it('has one lens for three turns on a line, steps back through them, and undoes to my own line', async () => {
      const name = await newFile(named('tries.txt'));
      const turns = [];
      for (const word of ['first', 'second', 'third']) turns.push(await record(word, `sed -i '20s/.*/${word} try/' ${name}`));
      const editor = await open(name);
      await hasLenses(name, [20]);
      for (const turn of turns) assert.ok(await isUnreviewed(turn));
      await clickLens(name, `Undo turn ${turns[2]} only`);
      await shows(editor, /line 19\nsecond try\nline 21/);
      await eventually(async () => (await titles(name)).includes(`Turns ${turns[0]} and ${turns[1]}: second`));
      await clickLens(name, 'Undo hunk');
      assert.match(box.read(name), /line 19\nline 20\nline 21/);
    });

    it('has one lens for turns on neighbouring lines, whose undo meets no conflict', async () => {
      const name = await newFile(named('neighbours.txt'));
      const original = box.read(name);
      for (const line of [20, 21, 22]) await record('Next door', `sed -i '20,${line}s/$/ again/' ${name}`);
      await open(name);
      await hasLenses(name, [20]);
      await clickLens(name, 'Undo hunk');
      assert.equal(box.read(name), original);
    });

    it("goes on reviewing an agent's line that I touched up, and its undo keeps my word", async () => {
      const name = await newFile(named('touched.txt'));
      const turn = await record('Touch', `sed -i 's/^line 20$/line twenty/' ${name}`);
      const editor = await open(name);
      await type(editor, 19, 'my own ');
      if (autoSave !== 'off') await eventually(() => !editor.document.isDirty);
      await eventually(async () => (await titles(name)).includes(`Turn ${turn}, edited since: Touch`));
      assert.ok(await isUnreviewed(turn));
      await clickLens(name, 'Undo hunk');
      assert.match(box.read(name), /line 19\nmy own line 20\nline 21/);
      await shows(editor, /my own line 20/);
      await hasLenses(name, []);
    });

    it('goes on reviewing after format-on-save with Prettier', async () => {
      const name = named('formatted.js');
      const mine = "function price(item) {\n    const rate = 1\n    log('pricing')\n    return item.net * rate\n}\n";
      fs.writeFileSync(path.join(box.base, 'mine.js'), mine);
      await newFile(name, `cp ../mine.js ${name}`);
      const call = 'rateFor(item.country, item.category, { reduced: item.isFood, date: today(), fallback: 1 })';
      const turn = await record('Rates', `sed -i 's/rate = 1/rate = ${call}/' ${name}`);
      const editor = await open(name);
      const formatter = vscode.languages.registerDocumentFormattingEditProvider(
        { pattern: `**/${name}` },
        {
          provideDocumentFormattingEdits: async (document) => [
            vscode.TextEdit.replace(new vscode.Range(0, 0, document.lineCount, 0), await prettier(document.getText())),
          ],
        },
      );
      await withSetting('javascript.format.enable', false, () =>
        withSetting('editor.formatOnSave', true, () =>
          eventually(async () => {
            await type(editor, 0, '\n');
            await vscode.commands.executeCommand('workbench.action.files.save');
            await eventually(() => assert.match(box.read(name), /log\("pricing"\);/), 5000);
          }),
        ),
      ).finally(() => formatter.dispose());
      await hasLenses(name, [2]);
      await (await extension()).session.settle();
      assert.ok(await isUnreviewed(turn));
      await clickLens(name, 'Undo hunk');
      assert.equal(await prettier(box.read(name)), await prettier(mine));
      assert.match(box.read(name), /log\("pricing"\);/);
    });

    it('reviews an agent that edits buffers, through two turns on one line', async () => {
      const name = await newFile(named('buffers.txt'));
      const original = box.read(name);
      const { document } = await open(name);
      const agent = new Agent(box);
      for (const text of ['first try', 'second try']) {
        await agent.prompt(text);
        await agent.edit(name, async () => {
          const edit = new vscode.WorkspaceEdit();
          edit.replace(document.uri, document.lineAt(39).range, text);
          await vscode.workspace.applyEdit(edit);
          await document.save();
        });
        await agent.stop();
      }
      const turn = await caughtUp();
      await eventually(async () => (await titles(name)).includes(`Turns ${turn - 1} and ${turn}: second try`));
      await clickLens(name, 'Undo hunk');
      assert.equal(box.read(name), original);
    });
  });
}

describe('deciding in review', () => {
  beforeEach(startAfresh);

  async function threeHunks(name: string) {
    await newFile(name);
    const turn = await record('Three', `sed -i -E 's/^line (10|30|50)$/agent \\1/' ${name}`);
    const editor = await open(name);
    await hasLenses(name, [10, 30, 50]);
    return { turn, editor, root: (await extension()).session.root, agentLines: () => box.read(name).match(/^agent.*/gm) };
  }

  it('does not undo, by the key, the hunk that was just kept by its lens', async () => {
    const { editor, agentLines } = await threeHunks('key.txt');
    await moveTo(editor, 9);
    await clickLens('key.txt', 'Keep');
    await run('undoAndNext');
    assert.equal(agentLines()?.length, 3);
    await eventually(() => editor.selection.active.line === 29);
  });

  it('spares what was kept when the rest of a file or of a turn is undone', async () => {
    const file = await threeHunks('rest.txt');
    await clickLens('rest.txt', 'Keep');
    await run('undoRest');
    assert.deepEqual(file.agentLines(), ['agent 10']);
    const { root, turn, agentLines } = await threeHunks('rest-of-turn.txt');
    await clickLens('rest-of-turn.txt', 'Keep');
    await withFirstAnswer(run('undo', { root, turn }));
    assert.deepEqual(agentLines(), ['agent 10']);
  });

  it('takes selected log lines out and leaves the edits below, and covers two kept hunks', async () => {
    await newFile('logs.txt');
    await record('Logs', `sed -i -e '20i log(a)\\nlog(b)' -e '20,21s/$/ edited/' -e '40s/$/ edited/' logs.txt`);
    const editor = await open('logs.txt');
    await moveTo(editor, 19, 20);
    await run('undoLines');
    await shows(editor, /line 19\nline 20 edited\nline 21 edited\nline 22/);
    await run('keepFile');
    await moveTo(editor, 20, 45);
    await run('undoLines');
    assert.deepEqual(box.read('logs.txt').match(/.*edited/g), ['line 20 edited']);
  });

  it('says that the disk is ahead of unsaved text, and loads it without losing that text', async () => {
    const editor = await open(await newFile('ahead.txt'));
    await type(editor, 0, 'unsaved ');
    await record('Ahead', `sed -i 's/^line 30$/agent 30/' ahead.txt`);
    await eventually(async () => assert.match((await titles('ahead.txt')).join(), /^The file on disk is ahead/));
    await vscode.window.showTextDocument(uriOf('b.txt'));
    await run('nextHunk');
    await eventually(() => vscode.window.activeTextEditor?.document === editor.document);
    await clickLens('ahead.txt', 'Load it');
    await shows(editor, /^unsaved line 1\n[^]*agent 30/);
    await hasLenses('ahead.txt', [30]);
    const turns = (await turnsOf(box)).length;
    assert.ok(await editor.document.save());
    assert.deepEqual([/^unsaved[^]*agent 30/.test(box.read('ahead.txt')), (await turnsOf(box)).length], [true, turns]);
  });

  it('keeps and undoes from the keyboard in the native diff, whose left side follows', async () => {
    const { agentLines } = await threeHunks('native.txt');
    await run('openWaitingDiff');
    const tab = () => vscode.window.tabGroups.activeTabGroup.activeTab?.input as vscode.TabInputTextDiff;
    const accepted = await vscode.workspace.openTextDocument(await eventually(() => tab().original ?? false));
    await moveTo(await eventually(() => vscode.window.activeTextEditor ?? false), 9);
    await run('keepAndNext');
    await eventually(() => vscode.window.activeTextEditor?.selection.active.line === 29);
    await run('undoAndNext');
    assert.deepEqual(agentLines(), ['agent 10', 'agent 50']);
    await eventually(() => assert.deepEqual(accepted.getText().match(/^agent.*/gm), ['agent 10']));
    assert.ok(tab() instanceof vscode.TabInputTextDiff);
  });

  it("undoes the hunk at the cursor in a turn's own diff", async () => {
    const { root, turn, agentLines } = await threeHunks('own-diff.txt');
    await run('openDiff', { root, turn, path: 'own-diff.txt' });
    await moveTo(
      await eventually(() => vscode.window.activeTextEditor?.document.uri.scheme === 'unturn' && vscode.window.activeTextEditor),
      29,
    );
    await run('undoAndNext');
    assert.deepEqual(agentLines(), ['agent 10', 'agent 50']);
  });

  it('leaves unsaved text unsaved when a plan is cancelled', async () => {
    const { root, editor } = await threeHunks('cancelled.txt');
    const turn = await record('Two files', 'echo more >>cancelled.txt; echo new >beside.txt');
    await shows(editor, /more/);
    await type(editor, 0, 'unsaved ');
    const undoing = run('undo', { root, turn });
    await vscode.window.tabGroups.close(
      await eventually(
        () => vscode.window.tabGroups.activeTabGroup.tabs.find(({ label }) => label.startsWith('Undo turn')) ?? false,
      ),
    );
    assert.deepEqual(
      [await undoing, editor.document.isDirty, box.read('cancelled.txt').includes('unsaved')],
      [false, true, false],
    );
  });
});
