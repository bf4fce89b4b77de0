import fs from 'node:fs';
import path from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { eventually } from './eventually';
import type { Profile } from './profile';
import { ROOT } from './programs';

export const THEMES = {
  dark: { name: 'Default Dark Modern', selector: '.monaco-workbench.vs-dark' },
  light: { name: 'Default Light Modern', selector: '.monaco-workbench.vs' },
  contrast: { name: 'Default High Contrast', selector: '.monaco-workbench.hc-black' },
};

type Text = string | RegExp;

/** One editor window, as a person uses it. */
export class EditorWindow {
  constructor(
    readonly page: Page,
    private readonly profile: Profile,
  ) {
    page.setDefaultTimeout(45_000);
  }

  /** Runs a command by its title, such as `Unturn: Undo Last Turn`. */
  async palette(title: string) {
    // Opened again until the command is there: the list does not follow an extension that is still starting.
    await eventually(async () => {
      await this.quickOpen(`>${title}`);
      await this.quickRows(title).first().waitFor({ timeout: 5000 });
      const exact = this.quickRows().filter({ has: this.page.getByText(title, { exact: true }) });
      await ((await exact.count()) > 0 ? exact : this.quickRows(title)).first().click({ timeout: 15_000 });
    }, 90_000);
  }

  private async quickOpen(text: string) {
    if (await this.quickInput.isVisible()) await this.page.keyboard.press('Escape');
    await this.page.keyboard.press('F1');
    await this.quickInput.fill(text, { timeout: 5000 });
  }

  get quickInput() {
    return this.page.locator('.quick-input-widget .quick-input-box input');
  }

  quickRows(text?: Text) {
    return this.page.locator('.quick-input-list .monaco-list-row:visible', { hasText: text });
  }

  /** Chooses a row of the quick pick that is showing. */
  async pick(text: Text) {
    await this.quickRows(text).first().click();
  }

  /** Answers the input box that is showing. */
  async answer(text: string) {
    await this.quickInput.fill(text);
    await this.quickInput.press('Enter');
  }

  async openFile(name: string) {
    const base = path.posix.basename(name);
    await eventually(async () => {
      await this.quickOpen(name);
      await this.quickRows(base).first().click({ timeout: 5000 });
    });
    await this.page.locator('.tab.active', { hasText: base }).first().waitFor();
    await this.page.locator('.editor-group-container.active .view-line').first().waitFor();
  }

  /** Shows a view container of the activity bar. */
  async openSidebar(name = 'Unturn') {
    const item = this.page.locator('.activitybar .action-item', { has: this.page.locator(`a[aria-label^="${name}"]`) });
    if ((await item.getAttribute('aria-selected', { timeout: 90_000 })) !== 'true') await item.click();
  }

  /** The sidebar's tree rows that hold `text`, but for those of To Review, which names the same files. */
  rows(text?: Text) {
    return this.page.locator('.sidebar .pane:not(:has(h3.title:text-is("To Review"))) .monaco-list-row', { hasText: text });
  }

  waitingRows(text?: Text) {
    return this.page.locator('.sidebar .pane:has(h3.title:text-is("To Review")) .monaco-list-row', { hasText: text });
  }

  /** What decorations draw before and after the text of a line. */
  drawnOn(text: Text) {
    return this.line(text).evaluate((line) =>
      [...line.querySelectorAll('span')]
        .flatMap((part) => ['::before', '::after'].map((side) => getComputedStyle(part, side).content))
        .filter((content) => content !== 'none')
        .map((content) => content.slice(1, -1).replaceAll('\u00a0', ' ')),
    );
  }

  row(text: Text) {
    return this.rows(text).first();
  }

  /** The editor keeps the focused row in its place, so rows that come above it may be out of sight. */
  async scrollUpTo(text: Text) {
    await eventually(async () => {
      await this.rows('').nth(1).hover({ timeout: 5000 });
      await this.page.mouse.wheel(0, -1000);
      await this.row(text).waitFor({ timeout: 500 });
    });
  }

  async expand(text: Text) {
    const row = this.row(text);
    if ((await row.getAttribute('aria-expanded')) !== 'true') await row.locator('.monaco-tl-twistie').click();
  }

  /** Clicks one of the icons that a row shows under the pointer. */
  async rowAction(text: Text, action: string) {
    await eventually(async () => {
      await this.row(text).hover({ timeout: 5000 });
      await this.row(text).locator(`.actions a[aria-label^="${action}"]`).first().click({ timeout: 5000 });
    });
  }

  contextMenu(target: Locator, label: Text) {
    return this.menu(() => target.click({ button: 'right' }), label);
  }

  /** The menu in a view's title bar. */
  viewMenu(view: string, label: Text) {
    const header = this.page.locator('.pane-header', { hasText: view });
    return this.menu(() => header.hover().then(() => header.locator('.codicon-toolbar-more').click()), label);
  }

  private async menu(open: () => Promise<void>, label: Text) {
    const items = this.page.locator('.monaco-menu .action-item');
    const item = items.filter({ hasText: label }).last();
    await eventually(async () => {
      // A menu closes when an editor takes the focus, and lists only what applied as it opened.
      if (!(await item.isVisible())) {
        if ((await items.count()) > 0) await this.page.keyboard.press('Escape');
        await open();
      }
      // It ignores the mouse for a moment after it opens. A key would do, but goes into the file if the menu has closed.
      await item.click({ delay: 200, timeout: 10_000 });
      await item.waitFor({ state: 'hidden', timeout: 10_000 });
    }, 90_000);
  }

  lenses(text?: Text) {
    return this.page.locator('.codelens-decoration a:visible', { hasText: text });
  }

  /** A line of the active editor. The editor draws spaces as no-break spaces, which a string matches and a pattern needs `\s` for. */
  line(text: Text) {
    return this.page.locator('.editor-group-container.active .view-line', { hasText: text }).first();
  }

  statusItem(text?: Text) {
    return this.page.locator('.statusbar-item[id^="unturn.unturn"]', { hasText: text });
  }

  get dialog() {
    return this.page.locator('.monaco-dialog-box');
  }

  notification(text?: Text) {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  /** Clicks a notification's button in the notification centre, where it stays after its toast has faded. */
  async answerNotice(text: Text, button: string) {
    const centre = this.page.locator('.notifications-center.visible');
    const notice = centre.locator('.notification-list-item', { hasText: text }).first();
    await eventually(async () => {
      if ((await centre.count()) === 0) await this.page.locator('[id="status.notifications"]').click({ timeout: 5000 });
      await notice.getByRole('button', { name: button, exact: true }).click({ timeout: 5000 });
    }, 90_000);
    // While it is open, no toast shows. It closes by itself with its last notice.
    await eventually(async () => {
      if ((await centre.count()) > 0) await centre.locator('.codicon-notifications-hide').click({ timeout: 1000 });
    });
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load', { timeout: 120_000 }), this.palette('Developer: Reload Window')]);
    await this.started();
  }

  /** Waits until Unturn has opened the window's workspace. */
  started() {
    return this.statusItem().waitFor({ timeout: 120_000 });
  }

  /** The page inside the webview that is showing. */
  get webview() {
    return this.page.locator('iframe.webview.ready:visible').contentFrame().locator('#active-frame').contentFrame();
  }

  /** Changes user settings. The editor takes them in a moment later. */
  changeSettings(settings: object) {
    this.profile.changeSettings(settings);
  }

  async theme(theme: keyof typeof THEMES) {
    // Written again until it shows: a window that has just opened may not be watching its settings yet.
    await eventually(async () => {
      this.changeSettings({ 'workbench.colorTheme': THEMES[theme].name });
      await this.page.locator(THEMES[theme].selector).first().waitFor({ timeout: 5000 });
    });
  }

  /** Saves `out/screenshots/<name>.png`, and gives its path. */
  async screenshot(name: string, part?: Locator) {
    const file = path.join(ROOT, 'out', 'screenshots', `${name.replace(/[^\w.-]+/g, '-').slice(0, 120)}.png`);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    await (part ?? this.page).screenshot({ path: file });
    return file;
  }

  close() {
    return this.page.close();
  }
}
