import type { FileOutline, FileView, Layout, Piece } from '../../review/view';
import { button, counts, el, fill, icon } from '../dom';
import { Actions } from './actions';
import type { Context } from './host';
import { PageBlock, type PageSource } from './page-block';
import { languageOf } from './syntax';
import { drawTable } from './table';

interface Heading {
  element: HTMLElement;
  actions: Actions;
  changedSince: HTMLElement;
}

/** All of a file below its name: notes, images and hunks. */
export class FileBody {
  readonly element = el('div', { class: 'file-body' });
  pages: PageBlock[] = [];
  hunks: FileOutline['hunks'] = [];
  private readonly preface = el('div');
  private readonly headings = new Map<string, Heading>();
  private changedSince = new Set<string>();
  private changedSinceIsStale = true;
  private showPrivate = false;
  private loading?: { of: string; done: Promise<void> };

  constructor(
    private readonly context: Context,
    private file: FileView,
  ) {
    this.element.style.height = `calc(var(--line) * ${estimatedLines(file)})`;
    this.element.append(this.preface);
  }

  update(file: FileView): void {
    this.file = file;
    this.changedSinceIsStale = true;
    this.showStates();
  }

  wake(): void {
    if (this.context.viewport.busy) return;
    void this.load();
    if (this.changedSinceIsStale && this.hunks.length > 0 && this.context.subject === 'turn') void this.askChangedSince();
  }

  /** Settles once the outline is there, or has failed to load. */
  load(): Promise<void> {
    const { host, viewport } = this.context;
    const of = JSON.stringify([this.file.version, this.question()]);
    if (this.loading?.of !== of) {
      const done = viewport
        .track(host.ask({ about: 'outline', ...this.question() }))
        .catch((error: Error): FileOutline => ({ notes: [`Could not be shown. ${error.message}`], hunks: [], pages: [] }))
        .then((outline) => {
          if (this.loading?.done === done) viewport.keepPlace(() => this.show(outline));
        });
      this.loading = { of, done };
    }
    return this.loading.done;
  }

  /** A hunk's heading, once its page is drawn. */
  async heading(hunk: FileOutline['hunks'][number]): Promise<HTMLElement | undefined> {
    await this.pages[hunk.page]?.load();
    return this.headings.get(hunk.id)?.element;
  }

  private question(): { key: string; path: string; hideWhitespace: boolean; showPrivate: boolean } {
    return {
      key: this.context.key,
      path: this.file.path,
      hideWhitespace: this.context.hideWhitespace,
      showPrivate: this.showPrivate,
    };
  }

  private layout(): Layout {
    // A new or deleted file has only one side, which may as well have the whole width.
    return this.file.status === 'added' || this.file.status === 'deleted' ? 'inline' : this.context.layout;
  }

  private show(outline: FileOutline): void {
    const source: PageSource = {
      layout: () => this.layout(),
      fetch: (page) => this.context.host.ask({ about: 'page', ...this.question(), page }),
      draw: (page) => page.map((piece) => this.drawPiece(piece)),
    };
    this.element.style.height = '';
    const hadFocus = this.preface.contains(document.activeElement);
    fill(
      this.preface,
      ...outline.notes.map((note) => el('p', { class: 'note' }, note)),
      this.file.tags.includes('private') && this.privacyNote(),
      outline.images &&
        el('div', { class: 'images' }, this.figure('Before', outline.images.before), this.figure('After', outline.images.after)),
    );
    if (hadFocus) this.preface.querySelector('button')?.focus({ preventScroll: true });

    this.hunks = outline.hunks;
    for (const page of this.pages.splice(outline.pages.length)) page.element.remove();
    outline.pages.forEach((size, index) => {
      const page = (this.pages[index] ??= new PageBlock(index, source, this.context.viewport));
      page.reset(size, index === 0 ? outline.firstPage : undefined);
      if (!page.element.parentNode) this.element.append(page.element);
    });
    this.pages[0]?.wake();
  }

  private privacyNote(): HTMLElement {
    const toggle = (): void => {
      this.showPrivate = !this.showPrivate;
      void this.load();
    };
    const text = this.showPrivate ? 'This file may hold secrets.' : 'This file may hold secrets, so its content is hidden.';
    const label = this.showPrivate ? 'Hide content' : 'Show content';
    return el(
      'p',
      { class: 'note private' },
      icon('lock'),
      text,
      button({ 'aria-label': `${label}: ${this.file.name}` }, toggle, label),
    );
  }

  private figure(side: string, src: string | undefined): HTMLElement | undefined {
    if (!src) return undefined;
    const [image, caption] = [el('img', { src, alt: `${side}: ${this.file.name}` }), el('figcaption', {}, side)];
    image.addEventListener('load', () => caption.append(`, ${image.naturalWidth} × ${image.naturalHeight}`));
    image.addEventListener('error', () => image.replaceWith('Not a readable image'));
    return el('figure', { class: side.toLowerCase() }, caption, el('div', {}, image));
  }

  private drawPiece({ hunk, heading, afterGap, lines }: Piece): HTMLElement {
    const table = drawTable(lines, this.layout(), languageOf(this.file.path));
    const piece = el(
      'div',
      { class: afterGap ? 'piece after-gap' : 'piece', 'data-hunk': hunk },
      heading && this.headingOf(hunk, heading),
      table,
    );
    this.showState(piece);
    return piece;
  }

  /** The same element every time, so that it keeps the focus when its page is drawn again. */
  private headingOf(hunk: string, heading: NonNullable<Piece['heading']>): HTMLElement {
    let own = this.headings.get(hunk);
    const name = `${this.file.name}, ${heading.title.toLowerCase()}`;
    if (!own) {
      const actions = new Actions(this.context, { path: this.file.path, hunk }, 'hunk', name);
      const changedSince = el('span', { class: 'badge', title: 'These lines were edited after this turn.' }, 'Changed since');
      const element = el(
        'div',
        { class: 'hunk-heading', role: 'group', tabindex: '-1' },
        el('span'),
        changedSince,
        actions.element,
      );
      this.headings.set(hunk, (own = { element, actions, changedSince }));
    }
    own.element.setAttribute('aria-label', name);
    own.element.firstChild!.replaceWith(el('span', { class: 'hunk-title' }, heading.title, counts(heading), heading.note));
    return own.element;
  }

  private showStates(): void {
    for (const piece of this.element.querySelectorAll<HTMLElement>('.piece')) this.showState(piece);
  }

  private showState(piece: HTMLElement): void {
    const hunk = piece.dataset.hunk!;
    const state = this.file.hunks[hunk] ?? this.file.otherHunks;
    piece.dataset.state = state;
    const heading = this.headings.get(hunk);
    if (!heading) return;
    heading.actions.show(state, this.file.reviewed);
    heading.changedSince.hidden = !this.changedSince.has(hunk) || state === 'undone' || state === 'partly-undone';
  }

  private async askChangedSince(): Promise<void> {
    this.changedSinceIsStale = false;
    const { host, viewport, key } = this.context;
    // Only a hint: without it the hunks still show, and an undo checks for itself.
    const ids = await viewport.track(host.ask({ about: 'changed-since', key, path: this.file.path })).catch(() => []);
    this.changedSince = new Set(ids);
    this.showStates();
  }
}

export function estimatedLines(file: FileView): number {
  if (file.tags.includes('private') || file.added + file.deleted === 0) return 2;
  return file.added + file.deleted + (file.status === 'added' || file.status === 'deleted' ? 0 : 7);
}
