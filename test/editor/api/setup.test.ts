import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import { parse } from 'jsonc-parser';
import * as vscode from 'vscode';
import { readSettings, SETTINGS, writeSetting } from '../../../src/engine';
import { box, eventually } from '../support/api';
import { extension, withSetting } from '../support/extension';

const { contributes } = vscode.extensions.getExtension('unturn.unturn')!.packageJSON;

describe('setting up', () => {
  before(extension);

  it('registers every command that the manifest names', async () => {
    const registered = await vscode.commands.getCommands();
    assert.deepEqual(
      contributes.commands.filter(({ command }: vscode.Command) => !registered.includes(command)),
      [],
    );
  });

  it("offers each of the engine's settings, with its default and its description", () => {
    const offered = Object.entries<{ default: unknown; description: string }>(contributes.configuration[1].properties);
    assert.deepEqual(
      offered.map(([key, spec]) => [key, spec.default, spec.description]),
      Object.entries(SETTINGS).map(([key, spec]) => [`unturn.${key}`, spec.default, spec.description]),
    );
  });

  it('writes a setting through to config.json, and follows that file', async () => {
    const inFile = () => readSettings(box.unturnHome).settings.retentionDays;
    await withSetting('unturn.retentionDays', 120, async () => {
      await eventually(() => inFile() === 120);
      writeSetting(box.unturnHome, 'retentionDays', 150);
      await eventually(() => vscode.workspace.getConfiguration('unturn').get('retentionDays') === 150);
    });
    await eventually(() => inFile() === SETTINGS.retentionDays.default);
  });

  it("takes none of the editor's default shortcuts", async () => {
    await vscode.commands.executeCommand('workbench.action.openDefaultKeybindingsFile');
    const document = await eventually(
      () => vscode.workspace.textDocuments.find(({ uri }) => uri.path.endsWith('keybindings.json')) ?? false,
    );
    const bindings: { key: string; command: string }[] = parse(document.getText());
    const ours = bindings.filter(({ command }) => command.startsWith('unturn.')).map(({ key }) => key);
    assert.equal(ours.length, contributes.keybindings.length);
    // On macOS a notebook joins cells with two of them, which give way there.
    assert.deepEqual(
      bindings.filter(({ key, command }) => ours.includes(key.split(' ')[0]) && !/^(unturn|notebook\.cell)\./.test(command)),
      [],
    );
  });

  it("puts unturn on the terminal's PATH", async () => {
    await eventually(() => box.exists('../home/.unturn/bin'));
    const terminal = vscode.window.createTerminal({
      shellPath: '/bin/bash',
      shellArgs: ['-c', 'unturn status --json >../status.json'],
    });
    await eventually(() => assert.equal(JSON.parse(box.read('../status.json')).workspace, box.dir));
    terminal.dispose();
  });
});
