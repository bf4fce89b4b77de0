import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { Agent, turnsOf, unturn } from '../support/agent';
import { eventually, openProject, type EditorWindow } from '../support/ui';

describe('what is whose, and what remains', () => {
  let box: Box;
  let window: EditorWindow;
  const button = (name: string) => window.webview.getByRole('button', { name, exact: true });

  /** A turn that has written a file, and then starts a command whose end never comes. */
  async function cutShort(label: string) {
    const transcript = path.join(box.base, `${label}.jsonl`);
    const hook = (event: string, fields: object) =>
      unturn(
        box,
        ['hook', 'claude', event],
        JSON.stringify({ session_id: label, cwd: box.dir, transcript_path: transcript, ...fields }),
      );
    const write = { tool_name: 'Write', tool_input: { file_path: `${label}.py` }, tool_use_id: 'write' };
    await hook('UserPromptSubmit', { prompt: label });
    await hook('PreToolUse', write);
    box.sh(`echo bad >${label}.py`);
    await hook('PostToolUse', write);
    await hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: './codemod' }, tool_use_id: 'cut' });
    await window.statusItem(/Turn \d+ · /).waitFor();
    return transcript;
  }

  before(async () => {
    const tracked = "printf '.env\\nlocal.cfg\\nnode_modules\\n' >.gitignore; cp a.txt typed.txt";
    const untracked = 'echo KEY=1 >.env; echo 1 >local.cfg; mkdir node_modules; echo x >node_modules/x';
    const settings = { 'files.autoSave': 'afterDelay', 'files.autoSaveDelay': 2000 };
    ({ box, window } = await openProject((project) => project.repo(tracked, untracked), { settings }));
    await window.openSidebar();
    await window.started();
    await unturn(box, ['mark', 'start']);
  });

  it('raises the notice for a deleted .env with no agent connected, and brings it back', async () => {
    box.sh('rm .env');
    await window.answerNotice('Turn 1 deleted .env', 'Undo');
    await eventually(() => box.read('.env') === 'KEY=1\n');
  });

  it('ends a turn in the status bar once its transcript shows an interrupt', async () => {
    const transcript = await cutShort('Escaped');
    const content = [{ type: 'text', text: '[Request interrupted by user for tool use]' }];
    fs.writeFileSync(
      transcript,
      `${JSON.stringify({ type: 'user', timestamp: new Date().toISOString(), message: { content } })}\n`,
    );
    await window.statusItem(/Turn 2\s*$/).waitFor();
  });

  it('raises it for an overwritten ignored file once an agent is connected too', async () => {
    box.sh('echo 2 >local.cfg');
    await window.answerNotice('changed local.cfg', 'Undo');
    await eventually(() => box.read('local.cfg') === '1\n');
  });

  it("offers End Turn for an agent's turn, shows what is uncertain unticked, and says what remains", async () => {
    await cutShort('Vanished');
    box.sh('echo whose >>a.txt; echo whose >notes.md; rm -r b.txt node_modules');
    await window.contextMenu(window.row('Vanished'), 'End Turn');
    await eventually(async () => (await turnsOf(box)).at(-1)?.state === 'done');
    await window.rowAction('Vanished', 'Undo');
    await button('Undo Changes to 2 Files').waitFor();
    await window.screenshot('plan-uncertain');
    await window.webview.getByRole('checkbox', { name: 'notes.md' }).check();
    await button('Undo Changes to 3 Files').click();
    await window.notification(/Partly done: a\.txt and node_modules remain/).waitFor();
    await window.screenshot('partly-done');
    assert.deepEqual(
      ['Vanished.py', 'notes.md', 'b.txt'].map((name) => box.exists(name)),
      [false, false, true],
    );
    assert.match(box.read('a.txt'), /whose/);
  });

  it("leaves an agent's edits to it around an auto-save that is refused", async () => {
    const agent = new Agent(box);
    const edit = (line: number) => agent.edit('typed.txt', () => box.sh(`sed -i 's/^line ${line}$/AGENT/' typed.txt`));
    const original = box.read('typed.txt');
    await window.openFile('typed.txt');
    await agent.prompt('Around a save');
    await window.line('line 3').click();
    await agent.edit('typed.txt', async () => {
      await window.page.keyboard.type(' typed');
      box.sh("sed -i 's/^line 14$/the agent was here/' typed.txt");
    });
    await window.notification(/Failed to save/).waitFor();
    await edit(30);
    await agent.stop();
    await unturn(box, ['undo', '--yes']);
    assert.equal(box.read('typed.txt'), original);
    await window.palette('File: Revert File');
  });
});
