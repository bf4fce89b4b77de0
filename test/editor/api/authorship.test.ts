import assert from 'node:assert/strict';
import { beforeEach, describe, it } from 'mocha';
import * as vscode from 'vscode';
import { Agent, pathsOf, turnsOf, unturn } from '../support/agent';
import { box, eventually } from '../support/api';
import {
  caughtUp,
  closeDetectedTurn,
  extension,
  moveTo,
  newFile,
  open,
  run,
  startAfresh,
  type,
  uriOf,
  withSetting,
} from '../support/extension';

/** What VS Code's own agent does. */
async function editAndSave(name: string, line: number, text: string) {
  const document = await vscode.workspace.openTextDocument(uriOf(name));
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, document.lineAt(line).range, text);
  await vscode.workspace.applyEdit(edit);
  await document.save();
}

let markers = 0;

/** The paths that turns took in during `work`. A last write from outside shows when the editor has seen everything. */
async function detectedDuring(work: () => Promise<unknown>) {
  const { session } = await extension();
  const first = await caughtUp();
  await work();
  const marker = `marker-${++markers}`;
  box.sh(`echo x >${marker}`);
  await eventually(() => session.queue.hasTurns(marker));
  await closeDetectedTurn();
  const turns = (await turnsOf(box)).filter(({ turn }) => turn > first);
  assert.deepEqual([...new Set(turns.map(({ agent }) => agent))], ['detected']);
  return (await Promise.all(turns.map(({ turn }) => pathsOf(box, turn)))).flat().filter((path) => path !== marker);
}

describe('whose change it is', () => {
  beforeEach(startAfresh);

  it("makes a turn of another process's writes, also deep in a new folder", async () => {
    assert.deepEqual(await detectedDuring(async () => box.sh('mkdir -p x/b/c; echo deep >x/b/c/deep.txt')), ['x/b/c/deep.txt']);
  });

  it("makes a turn of another extension's edit and save", async () => {
    const name = await newFile('by-extension.txt');
    await open(name);
    assert.deepEqual(await detectedDuring(() => editAndSave(name, 20, 'the agent was here')), [name]);
  });

  it("makes a turn of an extension's different edits to several files at once", async () => {
    const names = [await newFile('several-1.txt'), await newFile('several-2.txt')];
    const paths = await detectedDuring(async () => {
      const documents = await Promise.all(names.map((name) => vscode.workspace.openTextDocument(uriOf(name))));
      const edit = new vscode.WorkspaceEdit();
      for (const name of names) edit.replace(uriOf(name), new vscode.Range(7, 0, 7, 4), name);
      await vscode.workspace.applyEdit(edit);
      await Promise.all(documents.map((document) => document.save()));
    });
    assert.deepEqual(paths, names);
  });

  it('undoes a file that another extension created and filled, leaving no empty one', async () => {
    const created = await detectedDuring(async () => {
      const edit = new vscode.WorkspaceEdit();
      edit.createFile(uriOf('created.txt'));
      edit.insert(uriOf('created.txt'), new vscode.Position(0, 0), 'new\n');
      await vscode.workspace.applyEdit(edit);
      await (await vscode.workspace.openTextDocument(uriOf('created.txt'))).save();
    });
    assert.deepEqual(created, ['created.txt']);
    await unturn(box, ['undo', await caughtUp(), '--yes']);
    assert.equal(box.exists('created.txt'), false);
  });

  it("makes none of the person's typing, deleting and saving", async () => {
    const editor = await open(await newFile('typed.txt'));
    const paths = await detectedDuring(async () => {
      await type(editor, 3, 'mine ');
      await editor.document.save();
      await vscode.commands.executeCommand('deleteLeft');
      await editor.document.save();
      // The editor tells of this kind of save only afterwards, so a scan still busy with the last one could come first.
      await closeDetectedTurn();
      await type(editor, 5, 'unformatted ');
      await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
    });
    assert.deepEqual(paths, []);
    assert.match(box.read('typed.txt'), /mineline 4\nline 5\nunformatted line 6/);
  });

  it('makes none of format on save or auto-save', async () => {
    const editor = await open(await newFile('formatted.txt'));
    const formatter = vscode.languages.registerDocumentFormattingEditProvider('plaintext', {
      provideDocumentFormattingEdits: () => [vscode.TextEdit.insert(new vscode.Position(40, 0), '  ')],
    });
    const paths = await detectedDuring(async () => {
      await withSetting('editor.formatOnSave', true, async () => {
        await type(editor, 3, 'mine ');
        await vscode.commands.executeCommand('workbench.action.files.save');
      });
      await withSetting('files.autoSave', 'afterDelay', async () => {
        await type(editor, 5, 'later ');
        await eventually(() => box.read('formatted.txt').includes('later'));
      });
    });
    formatter.dispose();
    assert.match(box.read('formatted.txt'), /^ {2}line 41$/m);
    assert.deepEqual(paths, []);
  });

  it('makes none of a refactoring at the cursor that saves other files too', async () => {
    const other = await newFile('refactored-other.txt');
    const editor = await open(await newFile('refactored.txt'));
    const paths = await detectedDuring(async () => {
      await moveTo(editor, 7);
      const edit = new vscode.WorkspaceEdit();
      for (const uri of [editor.document.uri, uriOf(other)]) edit.replace(uri, new vscode.Range(7, 0, 7, 4), 'renamed');
      await vscode.workspace.applyEdit(edit, { isRefactoring: true });
      await vscode.workspace.saveAll();
    });
    assert.match(box.read(other), /renamed 8/);
    assert.deepEqual(paths, []);
  });

  it('makes none of renaming, deleting and creating files in the editor', async () => {
    await newFile('folder', 'mkdir folder; echo 1 >folder/one; echo 2 >doomed');
    const paths = await detectedDuring(async () => {
      const edit = new vscode.WorkspaceEdit();
      edit.renameFile(uriOf('folder'), uriOf('moved'));
      edit.deleteFile(uriOf('doomed'));
      edit.createFile(uriOf('fresh'));
      await vscode.workspace.applyEdit(edit);
    });
    assert.deepEqual([box.exists('moved/one'), box.exists('doomed'), box.exists('fresh'), paths], [true, false, true, []]);
  });

  it("parts a buffer that holds both the person's typing and an extension's edit", async () => {
    const name = await newFile('both.txt');
    const editor = await open(name);
    await detectedDuring(async () => {
      await type(editor, 2, 'mine ');
      await editAndSave(name, 40, 'the agent was here');
    });
    await unturn(box, ['undo', await caughtUp(), '--yes']);
    assert.match(box.read(name), /^mine line 3$[^]*^line 41$/m);
  });

  it("leaves an open turn's writes to that turn", async () => {
    const { session } = await extension();
    const before = await caughtUp();
    await unturn(box, ['begin', 'by hand']);
    box.sh('echo owned >owned.txt');
    await eventually(() => session.status?.open[0]?.files === 1);
    await run('endTurn');
    const turns = (await turnsOf(box)).filter(({ turn }) => turn > before);
    assert.deepEqual(
      turns.map(({ label, files, state }) => [label, files, state]),
      [['by hand', 1, 'done']],
    );
  });

  it("keeps what the person types while a turn's shell call edits the same file", async () => {
    const name = await newFile('shared.txt');
    const before = await caughtUp();
    const agent = new Agent(box);
    await agent.prompt('Change line 50');
    await agent.shell(`sed -i 's/^line 50$/agent 50/' ${name}`, async () => {
      const editor = await open(name);
      await type(editor, 4, 'mine ');
      await editor.document.save();
      box.sh(`sed -i 's/^line 30$/agent 30/' ${name}`);
    });
    await agent.stop();
    const turn = await caughtUp();
    await unturn(box, ['undo', turn, '--yes']);
    assert.equal(box.read(name), box.sh(`seq -f 'line %g' 60 | sed '5s/^/mine /'`));
    assert.deepEqual(
      (await turnsOf(box)).filter((row) => row.turn > before).map(({ agent }) => agent),
      ['claude'],
    );
  });

  it('shows no lenses and no badge for a detected turn once an agent is connected', async () => {
    const { session } = await extension();
    await new Agent(box).turn('Say hello');
    assert.deepEqual(await detectedDuring(async () => box.sh('echo stray >stray.txt')), ['stray.txt']);
    await session.settle();
    assert.deepEqual([...session.queue.files.keys()], []);
  });
});
