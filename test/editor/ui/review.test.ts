import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import type { Box } from '../../support/box';
import { runTurn } from '../support/agent';
import { recordCartTurns } from '../support/samples';
import { eventually, openProject, type EditorWindow } from '../support/ui';

describe('review on the screen', () => {
  let box: Box;
  let window: EditorWindow;
  const button = (name: string | RegExp) => window.webview.getByRole('button', { name });
  const draws = (line: string, text: string[]) => eventually(async () => assert.deepEqual(await window.drawnOn(line), text));

  before(async () => {
    ({ box, window } = await openProject(recordCartTurns));
    await window.started();
    await window.openSidebar();
  });

  it('lists all that waits across turns, and opens a file at its first hunk', async () => {
    await window.waitingRows(/cart\.ts.*turns 1, 2 and 3/).click();
    await window.lenses('1 of 4, 2 more files').waitFor();
  });

  it('shows old words and old lines without a hover, in each theme', async () => {
    await draws('Math.max(0', ['return sum;']);
    await draws('items.length', ['=== 0']);
    await draws('let sum', ["console.log('adding up', items); ↵ console.time('total');"]);
    for (const theme of ['light', 'contrast', 'dark'] as const) {
      await window.theme(theme);
      await window.lenses('1 of 4').waitFor();
      await window.screenshot(`review-${theme}`);
    }
  });

  it('unfolds several old lines in place, and folds them again', async () => {
    await window.lenses('Show 2 old lines').click();
    const old = window.page.locator('.peekview-widget .view-line', { hasText: 'console.time' });
    await old.waitFor();
    await window.screenshot('review-old-lines');
    assert.equal(await window.page.locator('.part.panel:visible').count(), 0);
    await window.page.keyboard.press('Escape');
    await old.waitFor({ state: 'hidden' });
  });

  it('opens it all as one native diff', async () => {
    await window.palette('Unturn: Open All That Waits in Multi-File Diff');
    await window.page.locator('.multiDiffEntry .view-line', { hasText: 'console.time' }).first().waitFor();
    await window.palette('View: Close All Editors');
  });

  it("shows it in the panel, which survives a reload and takes the editor's keys", async () => {
    await window.palette('Unturn: Review All That Waits');
    await window.webview.locator('.hunk-heading', { hasText: 'Turns 2 and 3' }).waitFor();
    await window.screenshot('review-panel');
    await window.reload();
    const headings = window.webview.locator('.hunk-heading');
    await headings.nth(1).click({ position: { x: 20, y: 10 } });
    await window.page.keyboard.press('Control+Alt+Shift+u');
    await eventually(() => box.read('src/cart.ts').includes('console.time'));
    await eventually(async () => (await headings.count()) === 3);
    await window.webview.locator('.hunk-heading:focus', { hasText: 'Turns 2 and 3' }).waitFor();
    await window.page.keyboard.press('Control+Alt+h');
    await eventually(async () => (await headings.count()) === 2);
  });

  it('undoes all the rest after a plan, sparing what was kept', async () => {
    await button(/^Undo all/).click();
    await button('Undo Changes to 3 Files').click();
    await window.webview.getByText('Nothing is left to review').or(window.webview.locator('.diffs:empty')).waitFor();
    assert.match(box.read('src/cart.ts'), /total\(items: Item\[\]\): number[^]*Math\.max\(0[^]*length === 0/);
    assert.deepEqual([box.exists('src/legacy.py'), box.exists('src/voucher.json')], [true, false]);
    await window.palette('View: Close All Editors');
  });

  it('draws only what is near the screen in a file with 200 hunks', async () => {
    await runTurn(box, 'Make', "seq -f 'row %g is old' 2000 >long.txt");
    await window.waitingRows('long.txt').waitFor();
    await window.palette('Unturn: Keep All');
    await window.waitingRows('long.txt').waitFor({ state: 'hidden' });
    await runTurn(box, 'Edit', "sed -i '0~10s/old/new/' long.txt");
    await window.waitingRows('long.txt').click();
    await window.lenses('1 of 200').waitFor();
    await draws('row 10 is', ['old']);
    await window.screenshot('review-200');
    await window.page.keyboard.press('ControlOrMeta+End');
    await window.lenses('200 of 200').waitFor();
    await draws('row 2000 is', ['old']);
  });
});
