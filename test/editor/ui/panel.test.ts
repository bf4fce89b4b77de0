import assert from 'node:assert/strict';
import { before, describe, it } from 'mocha';
import { MARKUP, MARKUP_NAME, numbered, record, recordShop, SECRET, unturn, write } from '../support/samples';
import { eventually, openProject } from '../support/ui';

describe('the diff panel', () => {
  let box, window, panel;

  const button = (name) => panel.getByRole('button', { name });
  const file = (name) => panel.locator('.file', { has: panel.getByRole('heading', { name, exact: true }) });
  const hunk = (index) => file('src/cart.ts').locator('.hunk-heading').nth(index);
  const focused = () => panel.locator(':focus').getAttribute('aria-label');
  const goTo = (name) => panel.getByRole('option').filter({ hasText: name }).first().click();

  async function review(turn, label) {
    await window.palette('Unturn: Review Turn…');
    await window.pick(label);
    await panel.getByRole('heading', { name: `Turn ${turn}` }).waitFor();
  }

  before(async () => {
    ({ box, window } = await openProject(recordShop));
    panel = window.webview;
    await review(1, 'Add a discount');
  });

  it('shows markup in a prompt, a name and a line as text', async () => {
    await file(MARKUP_NAME)
      .locator('.d2h-ins', { hasText: `</span></td>${MARKUP}<script>` })
      .waitFor();
    assert.equal(await panel.locator('.prompt').textContent(), `Add a discount to the cart ${MARKUP}`);
    assert.equal(await panel.locator('.review img, .review script').count(), 0);
  });

  it('runs no script but its own', async () => {
    const ran = await panel.locator('body').evaluate((body) => {
      body.append(Object.assign(document.createElement('script'), { text: 'document.body.dataset.ran = "yes"' }));
      return body.dataset.ran;
    });
    assert.equal(ran, undefined);
  });

  it('lists the files with their counts', async () => {
    const rows = await panel.getByRole('option').allTextContents();
    assert.deepEqual(rows.slice(1), ['Mcart.tssrc+4−3', 'Dlegacy.pysrc−3', 'Avoucher.jsonsrc+4']);
  });

  it('marks the changed words and colours the syntax, side by side and inline', async () => {
    for (const [choice, layout] of [
      ['Inline', 'inline'],
      ['Side by side', 'split'],
    ]) {
      await button(choice).click();
      const line = file('src/cart.ts').locator(`table.${layout} .d2h-ins`, { hasText: 'discount = 0' });
      assert.equal(await line.locator('mark').textContent(), ', discount = 0');
      assert.deepEqual(await line.locator('.hljs-keyword').allTextContents(), ['export', 'function']);
    }
  });

  it('undoes one hunk, leaves the other, and redoes it', async () => {
    const after = box.read('src/cart.ts');
    await hunk(1).getByRole('button', { name: 'Undo hunk' }).click();
    await hunk(1).getByText('Undone').waitFor();
    assert.equal(box.read('src/cart.ts'), after.replace('formatPrice(item.price * item.quantity)', 'formatPrice(item.price)'));
    await panel.locator('.summary').getByText('Partly undone').waitFor();

    await hunk(1).getByRole('button', { name: 'Redo hunk' }).click();
    await hunk(1).getByText('Undone').waitFor({ state: 'hidden' });
    assert.equal(box.read('src/cart.ts'), after);
  });

  it('brings back a deleted file, and deletes it again', async () => {
    await goTo('legacy.py');
    await button('Undo file: src/legacy.py').click();
    await eventually(() => box.read('src/legacy.py').includes('Rounds down'));
    await button('Redo file: src/legacy.py').click();
    await eventually(() => !box.exists('src/legacy.py'));
  });

  it('is reviewed from the keyboard, and tells a screen reader', async () => {
    const { keyboard } = window.page;
    await goTo('cart.ts');
    await keyboard.press('Enter');
    await eventually(async () => (await focused()) === 'src/cart.ts');
    await keyboard.type('jy');
    await hunk(0).getByText('Kept').waitFor();
    await panel.getByRole('status').getByText('Kept: src/cart.ts, lines 12–18').waitFor({ state: 'attached' });
    await keyboard.type('ju');
    await hunk(1).getByText('Undone').waitFor();
    await keyboard.type('r');
    await hunk(1).getByText('Undone').waitFor({ state: 'hidden' });
    await keyboard.type('jj');
    await eventually(async () => (await focused()) === 'src/voucher.json');
    await keyboard.type('pk');
    await eventually(async () => (await focused()) === 'src/cart.ts, line 30');
  });

  it('keeps a whole turn without touching a file, and still offers to undo it', async () => {
    const files = box.state();
    await button('Keep turn').click();
    await panel.getByText('All reviewed').waitFor();
    assert.deepEqual(box.state(), files);
    assert.ok(await button('Undo turn').isVisible());
  });

  it('follows the light, dark and high contrast themes', async () => {
    await goTo('cart.ts');
    const grounds = { light: 'rgb(255, 255, 255)', contrast: 'rgb(0, 0, 0)', dark: 'rgb(31, 31, 31)' };
    for (const [theme, ground] of Object.entries(grounds)) {
      await window.theme(theme);
      await eventually(
        async () => (await panel.locator('body').evaluate((body) => getComputedStyle(body).backgroundColor)) === ground,
      );
      await window.screenshot(`panel-${theme}`);
    }
  });

  it('opens a file from its heading', async () => {
    await button('Open src/cart.ts').click();
    await window.page.locator('.tab.active', { hasText: 'cart.ts' }).waitFor();
  });

  it('holds back a private file until it is asked for', async () => {
    await review(2, 'Tidy the project');
    await button('Show content').waitFor();
    assert.ok(!(await panel.locator('body').innerHTML()).includes(SECRET));
    await button('Show content').click();
    await panel.getByText(SECRET).waitFor();
  });

  it('shows an image before and after, and a plain line for what has no lines', async () => {
    await goTo('logo.png');
    for (const side of ['Before', 'After']) await file('logo.png').getByText(`${side}, 256 × 256`).waitFor();
    await window.screenshot('panel-kinds');
    await goTo('new-name.txt');
    for (const note of ['Renamed from old-name.txt', 'Only the line endings changed', 'Mode changed'])
      await panel.getByText(note).waitFor();
  });

  it('hides changes to whitespace on request', async () => {
    await goTo('indent.js');
    await file('src/indent.js').locator('table').waitFor();
    await panel.getByLabel('Hide whitespace').check();
    await file('src/indent.js').getByText('1 hunk where only whitespace changed').waitFor();
    assert.equal(await file('src/indent.js').locator('table').count(), 0);
    await panel.getByLabel('Hide whitespace').uncheck();
    await file('src/indent.js').locator('table').waitFor();
  });

  it('grows with a turn in progress, and keeps its scroll position and focus', async () => {
    record(box, 'Start long', () => write(box, { 'long.txt': numbered(900, (n) => `row ${n}`) }));
    unturn(box, 'begin', 'Still working');
    write(box, { 'long.txt': numbered(900, (n) => (n % 20 ? `row ${n}` : `edited ${n}`)) });
    await review(4, 'Still working');
    await file('long.txt')
      .locator('.hunk-heading')
      .first()
      .click({ position: { x: 200, y: 10 } });
    await window.page.keyboard.type('j'.repeat(20));
    await eventually(async () => (await focused()) === 'long.txt, line 420');
    const top = () => panel.locator(':focus').evaluate((heading) => heading.getBoundingClientRect().top);
    const before = await top();

    write(box, {
      'above.txt': numbered(200, (n) => `new ${n}`),
      'long.txt': box.read('long.txt').replace('row 890\n', 'late\n'),
    });
    unturn(box, 'end');
    await panel.getByText('2 files').waitFor();
    await panel.getByText('In progress').waitFor({ state: 'detached' });
    assert.equal(await focused(), 'long.txt, line 420');
    assert.ok(Math.abs((await top()) - before) <= 2, `moved from ${before} to ${await top()}`);
  });

  it('shows an undo made in a terminal', async () => {
    unturn(box, 'undo', 4, '--yes');
    await panel.locator('.summary').getByText('Undone').waitFor();
    await panel.locator('.hunk-heading:focus').getByText('Undone').waitFor();
  });

  it('redoes the whole turn through its plan', async () => {
    await button('Redo turn').click();
    await button('Redo Changes to 2 Files').click();
    await eventually(() => box.exists('above.txt'));
    await button('Undo turn').waitFor();
  });

  it('compares two points, with nothing to keep or undo', async () => {
    await window.openFile('b.txt');
    await window.palette('Unturn: Compare');
    await window.pick('Before turn 1');
    await window.pick('Now');
    await panel.getByRole('heading', { name: 'From before turn 1 to now' }).waitFor();
    await goTo('cart.ts');
    await file('src/cart.ts').locator('.d2h-ins', { hasText: 'discount = 0' }).waitFor();
    assert.equal(await button(/^(Keep|Undo|Redo)/).count(), 0);
  });
});
