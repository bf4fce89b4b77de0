import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { unturn } from '../support/agent';
import { eventually } from '../support/eventually';
import { Profile } from '../support/profile';
import { Session } from '../support/session';
import type { EditorWindow } from '../support/window';

// Gemini CLI's fork is a copy of its log, so a script can stand in for its program.
describe('a conversation', () => {
  let box: Box;
  let editor: Session;
  let window: EditorWindow;
  const chats = () => path.join(box.home, '.gemini/tmp/project/chats');
  const logOf = (id: string) =>
    path.join(
      chats(),
      fs.readdirSync(chats()).find((name) => name.endsWith(`-${id.slice(0, 8)}.jsonl`))!,
    );

  async function turn(session_id: string, prompt: string, command: string) {
    const send = (event: string, fields: object) =>
      unturn(box, ['hook', 'gemini', event], JSON.stringify({ session_id, cwd: box.dir, ...fields }));
    await send('BeforeAgent', { prompt });
    fs.appendFileSync(
      logOf(session_id),
      `${JSON.stringify({ type: 'user', timestamp: new Date(), content: [{ text: prompt }] })}\n`,
    );
    const call = { tool_name: 'run_shell_command', tool_input: { command } };
    await send('BeforeTool', call);
    box.sh(command);
    await send('AfterTool', call);
    await send('AfterAgent', { prompt_response: `I did as you asked in “${prompt}”.` });
  }

  before(async () => {
    const profile = new Profile();
    box = profile.box.repo();
    const programs = path.join(box.base, 'programs');
    for (const folder of [programs, chats()]) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(
      path.join(programs, 'gemini'),
      `#!/bin/sh\necho "$@" >'${box.base}/resumed'\necho Agent resumed\nexec sleep 600\n`,
      { mode: 0o755 },
    );
    fs.writeFileSync(path.join(chats(), '../.project_root'), box.dir);
    fs.writeFileSync(path.join(chats(), 'session-1-original.jsonl'), '{"sessionId":"original"}\n');
    profile.env.PATH = programs + path.delimiter + profile.env.PATH;
    // The editor also asks a login shell.
    fs.writeFileSync(path.join(box.home, '.bash_profile'), `export PATH='${profile.env.PATH}'\n`);
    profile.resetSettings({ 'unturn.timeline.groupBy': 'conversation' });
    for (const name of ['one', 'two', 'three']) await turn('original', `Write ${name}`, `echo first try >${name}.txt`);
    editor = await Session.start(profile);
    window = await editor.openWindow(box.dir);
    await window.started();
    await window.openSidebar();
  });

  after(() => editor?.stop());

  it("shows the agent's answer with a turn, and a whole conversation as one diff", async () => {
    await window.rowAction('2  Write two', 'Review Turn');
    await window.webview.locator('.answer', { hasText: 'as you asked in “Write two”' }).waitFor();
    await window.rowAction('3 turns', 'Review This Conversation');
    await window.webview.getByRole('heading', { name: 'Turns 1, 2 and 3' }).waitFor();
    await window.palette('View: Close All Editors');
  });

  it("is rewound from a turn's row, files and chat, and ends in the resumed agent", async () => {
    await window.contextMenu(window.row('2  Write two'), 'Rewind to Here');
    await window.webview.getByText('fork the chat just before turn 2').waitFor();
    await window.webview.getByRole('button', { name: 'Rewind', exact: true }).click();
    await window.page.locator('.terminal', { hasText: 'Agent resumed' }).first().waitFor();
    assert.deepEqual(
      ['one', 'two', 'three'].map((name) => box.exists(`${name}.txt`)),
      [true, false, false],
    );
    const log = fs.readFileSync(logOf(/[0-9a-f-]{36}/.exec(box.read('../resumed'))![0]), 'utf8');
    assert.deepEqual([log.includes('Write one'), log.includes('Write two')], [true, false]);
  });

  it('shows the fork under its parent, and compares the two tries', async () => {
    await turn(/[0-9a-f-]{36}/.exec(box.read('../resumed'))![0], 'Write two better', 'echo second try >two.txt');
    const retry = window.row('4  Write two better');
    await eventually(async () => (await retry.getAttribute('aria-level')) === '3');
    await window.contextMenu(retry, 'Compare with Other Try');
    await window.webview.locator('.d2h-ins', { hasText: 'second try' }).waitFor();
    await window.palette('View: Close All Editors');
  });

  it('writes nothing when the fork fails, and offers the files alone', async () => {
    fs.rmSync(path.join(box.base, 'programs/gemini'));
    await window.contextMenu(window.row('4  Write two better'), 'Rewind to Here');
    await window.webview.getByRole('button', { name: 'Rewind', exact: true }).click();
    await window.answerNotice('could not fork the chat', 'Files Only');
    assert.equal(box.exists('two.txt'), true);
    await window.webview.getByRole('button', { name: 'Remove 1 File' }).click();
    await eventually(() => !box.exists('two.txt'));
  });
});
