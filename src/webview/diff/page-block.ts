import type { Layout, Page, PageSize } from '../../review/view';
import { el } from '../dom';
import type { Block, Viewport } from './viewport';

/** What a page needs from its file. */
export interface PageSource {
  layout(): Layout;
  fetch(index: number): Promise<Page>;
  draw(page: Page): HTMLElement[];
}

/** A screenful of a file's diff: an empty box of about the right height until it is wanted. */
export class PageBlock implements Block {
  readonly element = el('div', { class: 'page' });
  readonly blocks = [];
  private size: PageSize = { inline: 0, split: 0 };
  private page?: Page;
  private loading?: Promise<void>;
  private drawnAs?: Layout;

  constructor(
    private readonly index: number,
    private readonly source: PageSource,
    private readonly viewport: Viewport,
  ) {}

  /** The file's diff is new. What is drawn stays until its successor is here, so nothing flickers. */
  reset(size: PageSize, page?: Page): void {
    this.size = size;
    this.page = page;
    this.loading = this.drawnAs = undefined;
    this.resize();
  }

  resize(): void {
    if (!this.element.hasChildNodes()) this.element.style.height = `calc(var(--line) * ${this.size[this.source.layout()]})`;
  }

  wake(): void {
    if (this.page) this.draw(this.page);
    else if (!this.viewport.busy) void this.load();
  }

  /** Settles once the page is drawn, or has failed to load. */
  async load(): Promise<void> {
    if (this.page) return this.draw(this.page);
    const loading: Promise<void> = (this.loading ??= this.viewport.track(this.source.fetch(this.index)).then(
      (page) => {
        if (this.loading === loading) this.draw((this.page = page));
      },
      (error: Error) => {
        if (this.loading === loading) this.show([el('p', { class: 'note failure' }, error.message)]);
      },
    ));
    return loading;
  }

  private draw(page: Page): void {
    if (this.drawnAs === this.source.layout()) return;
    this.drawnAs = this.source.layout();
    this.viewport.keepPlace(() => this.show(this.source.draw(page)));
    this.viewport.schedule();
  }

  private show(children: HTMLElement[]): void {
    this.element.replaceChildren(...children);
    this.element.style.height = '';
    this.viewport.holds(this.element, () => {
      const height = this.element.getBoundingClientRect().height;
      this.element.replaceChildren();
      this.reset(this.size);
      if (height > 0) this.element.style.height = `${height}px`;
    });
  }
}
