import type { Command, Preferences, ReviewKey } from '../../review/messages';
import type { Layout, ReviewView } from '../../review/view';
import { button, el, fill } from '../dom';
import { FileBlock } from './file-block';
import { FileList } from './file-list';
import { Header } from './header';
import type { Context, Host } from './host';
import { Navigation } from './navigation';
import { Toolbar } from './toolbar';
import { Viewport } from './viewport';

/** Widths in pixels from which the file list shows and the diff is side by side, until the person chooses. */
const FILE_LIST_FROM = 760;
const SPLIT_FROM = 1250;

/** A whole turn or comparison. The extension's panel and `unturn ui` both show this. */
export class ReviewPage {
  readonly element = el('div', { class: 'review' });
  private readonly alert = el('div', { class: 'alert', role: 'alert' });
  private readonly speaker = el('div', { class: 'unseen', role: 'status' });
  private readonly viewport = new Viewport(el('main', { class: 'diffs', tabindex: '0', 'aria-label': 'Changes' }), () =>
    this.follow(),
  );
  private readonly navigation = new Navigation(this.viewport, () => this.files);
  private readonly list = new FileList((path, enter) => this.reveal(path, enter));
  private readonly toolbar: Toolbar;
  private shown?: { context: Context; header: Header };
  private files: FileBlock[] = [];
  private preferences: Preferences = {};
  private wantsFileList?: boolean;

  constructor(private readonly host: Host) {
    this.toolbar = new Toolbar({
      canAct: Boolean(host.run),
      prefer: (change) => this.choose(change),
      toggleFiles: () => {
        this.wantsFileList = Boolean(this.list.element.hidden);
        this.arrange();
      },
    });
    window.addEventListener('focus', () => this.takeIdleFocus());
    document.addEventListener('keydown', (event) => this.press(event));
    this.viewport.element.addEventListener('pointerdown', ({ target }) => {
      this.viewport.element.dataset.side = String((target as Element).closest('td')?.cellIndex);
    });
    new ResizeObserver(() => this.arrange()).observe(this.element);
  }

  /** The same subject again is brought up to date in place. */
  show(review: ReviewView): void {
    const { context, header } = review.key === this.shown?.context.key ? this.shown : this.start(review);
    this.viewport.keepPlace(() => {
      header.show(review);
      this.toolbar.showTotals(review);
      const known = new Map(this.files.map((block) => [block.file.path, block]));
      this.files = review.files.map((file) => {
        const block = known.get(file.path) ?? new FileBlock(context, file);
        known.delete(file.path);
        block.update(file);
        return block;
      });
      for (const gone of known.values()) gone.element.remove();
      // Only new files are put in: moving the others would cost the focus and the text selection.
      let next = this.viewport.element.firstChild;
      for (const { element } of this.files) {
        if (element === next) next = next.nextSibling;
        else this.viewport.element.insertBefore(element, next);
      }
      this.viewport.blocks = this.files;
    });
    this.viewport.element.dataset.empty = review.waiting
      ? 'Nothing is left to review.'
      : review.turn?.open
        ? 'Nothing has changed yet.'
        : 'No file changed.';
    this.list.show(review.files);
    this.arrange();
    this.viewport.wake();
  }

  /** A message in place of the whole page. */
  showMessage(message: string): void {
    this.shown = undefined;
    this.viewport.blocks = this.files = [];
    fill(this.element, el('p', { class: 'nothing', role: 'status' }, message));
  }

  reveal(path: string, focus: boolean): void {
    const file = this.files.find((block) => block.file.path === path);
    if (file) this.navigation.showFile(file, focus);
  }

  /** As in a file, a decision moves on to the next hunk. */
  pressReviewKey(key: ReviewKey): void {
    const { navigation } = this;
    navigation.inOrder(() => {
      if (key === 'keep' || key === 'undo') clickAction(key, navigation.focused());
      return navigation.stepHunk(key === 'previous' ? -1 : 1);
    });
  }

  prefer(preferences: Preferences): void {
    this.preferences = preferences;
    this.arrange();
  }

  private start(review: ReviewView): { context: Context; header: Header } {
    const { host, viewport } = this;
    const context: Context = {
      key: review.key,
      host,
      viewport,
      subject: review.turn ? 'turn' : review.waiting ? 'waiting' : 'comparison',
      layout: this.layout(),
      hideWhitespace: this.preferences.hideWhitespace ?? false,
      run: host.run && ((command) => this.run({ ...command, key: review.key })),
      announce: (text) => fill(this.speaker, text),
    };
    const header = new Header(context, review);
    viewport.blocks = this.files = [];
    fill(viewport.element);
    fill(this.alert);
    const columns = el('div', { class: 'columns' }, this.list.element, viewport.element);
    fill(this.element, header.element, this.toolbar.element, this.alert, columns, this.speaker);
    this.takeIdleFocus();
    return (this.shown = { context, header });
  }

  /** So that the arrow keys scroll, without taking the focus from anything else. */
  private takeIdleFocus(): void {
    if (document.hasFocus() && document.activeElement === document.body) this.viewport.element.focus({ preventScroll: true });
  }

  private async run(command: Command): Promise<boolean> {
    fill(this.alert);
    try {
      await this.host.run?.(command);
      return true;
    } catch (error) {
      fill(
        this.alert,
        el('span', {}, (error as Error).message),
        button({}, () => fill(this.alert), 'Dismiss'),
      );
      return false;
    }
  }

  private choose(change: Preferences): void {
    this.prefer({ ...this.preferences, ...change });
    this.host.remember(this.preferences);
  }

  private layout(): Layout {
    return this.preferences.layout ?? (this.element.clientWidth >= SPLIT_FROM ? 'split' : 'inline');
  }

  /** Applies the preferences and the page's width. */
  private arrange(): void {
    const context = this.shown?.context;
    if (!context || this.element.clientWidth === 0) return;
    const files = this.wantsFileList ?? (this.files.length > 1 && this.element.clientWidth >= FILE_LIST_FROM);
    const relaid = context.layout !== this.layout();
    this.viewport.keepPlace(() => {
      context.layout = this.layout();
      context.hideWhitespace = this.preferences.hideWhitespace ?? false;
      this.list.element.hidden = !files;
      if (!relaid) return;
      for (const file of this.files) for (const page of file.blocks) page.resize();
      this.viewport.wake();
    }, relaid);
    this.toolbar.showChoices({ layout: context.layout, hideWhitespace: context.hideWhitespace, files });
    this.viewport.schedule();
  }

  private follow(): void {
    this.list.select(this.files[this.viewport.topIndex()]?.file.path);
  }

  private press(event: KeyboardEvent): void {
    const typing = event.target instanceof HTMLInputElement && event.target.type !== 'checkbox';
    if (!this.shown || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const { navigation } = this;
    const { context } = this.shown;
    const click = (action: string, within?: Element | null): void => {
      if (!event.repeat) clickAction(action, within);
    };
    // What is decided leaves the page of all that waits, so the focus moves on before it goes.
    const decide = (action: 'keep' | 'undo'): void =>
      context.subject === 'waiting' && !event.repeat ? this.pressReviewKey(action) : click(action, navigation.focused());
    const keys: Record<string, () => Promise<void> | void> = {
      j: () => navigation.stepHunk(1),
      k: () => navigation.stepHunk(-1),
      n: () => navigation.stepFile(1),
      p: () => navigation.stepFile(-1),
      s: () => this.choose({ layout: context.layout === 'split' ? 'inline' : 'split' }),
      w: () => this.choose({ hideWhitespace: !context.hideWhitespace }),
      y: () => decide('keep'),
      u: () => decide('undo'),
      r: () => click('redo', navigation.focused()),
      o: () => click('open', navigation.focused()?.closest('.file')),
    };
    const step = keys[event.key.toLowerCase()];
    if (!step) return;
    event.preventDefault();
    navigation.inOrder(step);
  }
}

function clickAction(action: string, within?: Element | null): void {
  within?.querySelector<HTMLElement>(`[data-action="${action}"]:not([hidden])`)?.click();
}
