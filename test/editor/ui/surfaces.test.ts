import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { Agent, pathsOf, runTurn, turnsOf, unturn } from '../support/agent';
import { eventually, openProject, type EditorWindow } from '../support/ui';

const PROMPT = '<img src=x> $(zap) [a](command:b) **edit**';
const FILE = '<b>$(bug)[a](b).txt';

describe('the six surfaces', () => {
  let box: Box;
  let window: EditorWindow;
  let original: Record<string, string>;
  const agentLines = () =>
    box
      .read(FILE)
      .match(/agent \d+/g)
      ?.join() ?? '';

  /** A click while the editor redraws that row is refused, and a person clicks again. */
  function clickUntil(lines: string, click: () => Promise<unknown>) {
    return eventually(async () => {
      if (agentLines() !== lines) await click();
      await eventually(() => agentLines() === lines, 15_000);
    }, 90_000);
  }

  before(async () => {
    ({ box, window } = await openProject((project) => project.repo(`cp a.txt '${FILE}'`)));
    original = box.state();
    await window.started();
    await window.openSidebar();
  });

  it('starts with an empty state that says what to do', async () => {
    await window.page
      .locator('.sidebar .welcome-view-content', { hasText: 'Unturn is recording' })
      .getByText('Connect Agents')
      .last()
      .waitFor();
  });

  it('shows a running turn in the status bar and the timeline, with its prompt as text', async () => {
    const agent = new Agent(box);
    await agent.prompt(PROMPT);
    await agent.shell(`sed -i -E 's/^line (3|13|23|33|43)$/agent \\1/' '${FILE}'`);
    await window.statusItem('Turn 1 · 1 file').waitFor();
    await agent.shell('echo changed >b.txt', () => window.statusItem('Turn 1 · 2 files').waitFor());
    await window.row('running').waitFor();
    await agent.stop();
    await window.statusItem(/Turn 1\s*$/).waitFor();
    await window.row(PROMPT).waitFor();
    await window.page.locator('.activitybar .badge[aria-label*="2 files to review"]').waitFor();
  });

  it('opens the native diff from the timeline, and undoes and redoes a hunk there', async () => {
    await window.expand(PROMPT);
    await window.expand(FILE);
    await window.row('agent 43').click();
    await window.page.locator('.monaco-diff-editor .view-line', { hasText: 'agent 43' }).first().waitFor();
    await clickUntil('agent 3,agent 13,agent 23,agent 33', () => window.rowAction('agent 43', 'Undo'));
    await clickUntil('agent 3,agent 13,agent 23,agent 33,agent 43', () => window.rowAction(/agent 43.*undone/, 'Redo'));
    await window.row(/agent 43.*undone/).waitFor({ state: 'hidden' });
    await eventually(async () => {
      await window.rowAction(/^<b>/, 'Open File');
      await window.lenses('Undo hunk').first().waitFor({ timeout: 15_000 });
    });
  });

  it('undoes a hunk by its lens, and Ctrl+Z takes that back', async () => {
    await window.lenses(`Turn 1: ${PROMPT}`).first().waitFor();
    await window.page.locator('.glyph-margin-widgets .cgmr').first().waitFor();
    await window.line('agent 3').click();
    await window.lenses('Undo hunk').first().click();
    await window.row(/<img.*partly undone/).waitFor();
    const undone = [3, 13, 23, 33, 43].filter((line) => !agentLines().split(',').includes(`agent ${line}`));
    assert.equal(undone.length, 1);
    // The timeline may know before the buffer does.
    await window.line(new RegExp(`^line\\s${undone[0]}$`)).waitFor();
    await window.line('line 5').click();
    await window.page.keyboard.press('ControlOrMeta+z');
    await window.row(/<img.*partly undone/).waitFor({ state: 'hidden' });
    assert.equal(agentLines().split(',').length, 5);
  });

  it('hovers the prompt and the old line, with working links', async () => {
    const hover = window.page.locator('.monaco-hover:visible', { hasText: PROMPT });
    // A hover that is showing does not follow the history.
    await eventually(async () => {
      await window.page.keyboard.press('Escape');
      await window.line('agent 3').click({ position: { x: 10, y: 8 } });
      await window.palette('Show or Focus Hover');
      await hover.getByText('-line 3').waitFor({ timeout: 10_000 });
    });
    assert.deepEqual(await hover.locator('a').allTextContents(), ['Undo hunk', 'Keep', 'Review turn']);
    await hover.getByText('Undo hunk').click();
    await eventually(() => agentLines() === 'agent 13,agent 23,agent 33,agent 43');
  });

  it('undoes by right-click in the editor, the timeline and the Explorer', async () => {
    await window.contextMenu(window.line('agent 13'), 'Undo Hunk at Cursor');
    await eventually(() => agentLines() === 'agent 23,agent 33,agent 43');
    await window.row(/agent 13.*undone/).waitFor();
    await clickUntil('agent 33,agent 43', () => window.contextMenu(window.row('agent 23'), /^Undo$/));
    await window.openSidebar('Explorer');
    await window.row('b.txt').locator('.monaco-icon-label[aria-label*="To review"]').waitFor();
    await window.contextMenu(window.row('b.txt'), 'Undo a Turn Here');
    await eventually(() => box.read('b.txt') === 'b\n');
    await window.openSidebar();
  });

  it('reviews what is left from the keyboard', async () => {
    await window.row(/b\.txt.*undone/).waitFor();
    await window.line('line 1').click();
    await window.page.keyboard.press('Control+Alt+j');
    await window.page.locator('.statusbar-item', { hasText: 'Ln 33,' }).waitFor();
    await window.page.keyboard.press('Control+Alt+h');
    await window.page.locator('.statusbar-item', { hasText: 'Ln 43,' }).waitFor();
    await window.page.keyboard.press('Control+Alt+Shift+u');
    await eventually(async () => agentLines() === 'agent 33' && (await window.lenses().count()) === 0);
  });

  it('notes the turn that wrote the current line, when asked', async () => {
    await window.palette('Unturn: Toggle Note on the Current Line');
    await window.line('agent 33').click();
    const notes = () =>
      window
        .line('agent 33')
        .evaluate((line) => [...line.querySelectorAll('span')].map((part) => getComputedStyle(part, '::after').content));
    await eventually(async () => assert.match((await notes()).join(), /Turn 1 · Claude Code · <img src=x>/));
  });

  it('opens a turn in the multi-file diff', async () => {
    await window.contextMenu(window.row(PROMPT), 'Open Turn in Multi-File Diff');
    await window.page.locator('.multiDiffEntry .view-line', { hasText: 'agent 3' }).first().waitFor();
  });

  it('begins, ends and aborts turns and makes a mark from the palette, and typing is no part of them', async () => {
    await window.palette('Unturn: Mark This Moment…');
    await window.answer('$(pin) mark');
    await window.row('$(pin) mark').waitFor();
    await window.palette('Unturn: Begin Turn');
    await window.answer('by hand');
    await window.statusItem('Turn 2 · 0 files').waitFor();
    await window.openFile('a.txt');
    await window.line('line 2').click();
    await window.page.keyboard.type(' typed');
    await window.page.keyboard.press('ControlOrMeta+s');
    await eventually(() => box.read('a.txt').includes('line 2 typed'));
    box.sh('echo new >new.txt');
    await window.palette('Unturn: End Turn');
    await window.statusItem(/Turn 2\s*$/).waitFor();
    assert.deepEqual(await pathsOf(box, 2), ['new.txt']);
    await unturn(box, ['begin']);
    await window.palette('Unturn: Abort Turn');
    await eventually(async () => (await turnsOf(box)).length === 2);
  });

  it('undoes the last turn, redoes it and takes that back from the palette', async () => {
    await runTurn(box, 'One more', 'echo more >more.txt');
    for (const [command, exists] of [
      ['Undo Last Turn', false],
      ['Redo Last Undone Turn', true],
      ['Oops', false],
    ] as const) {
      await window.palette(`Unturn: ${command}`);
      await eventually(() => box.exists('more.txt') === exists);
    }
  });

  it('restores every byte from the palette, and offers the prompt for another try', async () => {
    await window.palette('Unturn: Restore to Before Turn…');
    await window.pick(PROMPT);
    await window.webview.getByText(FILE, { exact: true }).waitFor();
    await window.webview.getByRole('button', { name: 'Restore 3 Files' }).click();
    await window.notification('chat stays as it is').getByRole('button', { name: 'Copy Prompt' }).waitFor();
    assert.deepEqual(box.state(), original);
  });

  it('keeps a warning in the status bar when recording failed, until it is dismissed', async () => {
    await unturn(box, ['hook', 'claude'], '{ not json');
    await window.statusItem('recording failed').click();
    await window.answerNotice('could not record', 'Dismiss');
    await window.statusItem(/Turn \d/).waitFor();
  });
});
