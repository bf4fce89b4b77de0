import type { FileView } from '../../review/view';
import { button, counts, el, fill, icon } from '../dom';
import { Actions } from './actions';
import { estimatedLines, FileBody } from './file-body';
import type { Context } from './host';
import type { PageBlock } from './page-block';
import type { Block } from './viewport';

const TAGS = {
  rewrite: { label: 'Rewrite', title: 'Most of this file was replaced.' },
  uncertain: { label: 'Uncertain', title: 'Someone else may have made this change, or part of it.' },
  private: { label: 'Private', title: 'Ignored by git, or named like a secret.' },
};

export function statusLetter({ status }: FileView): HTMLElement {
  return el('span', { class: `status ${status}`, role: 'img', 'aria-label': status, title: status }, status[0]!.toUpperCase());
}

export function splitName({ name }: FileView): [folder: string, base: string] {
  const cut = name.lastIndexOf('/') + 1;
  return [name.slice(0, cut), name.slice(cut)];
}

interface Parts {
  heading: HTMLElement;
  title: HTMLElement;
  actions: Actions;
  body: FileBody;
}

/** One file of the page. Until it comes near the screen it is a single empty element. */
export class FileBlock implements Block {
  readonly element = el('section', { class: 'file' });
  private parts?: Parts;

  constructor(
    private readonly context: Context,
    public file: FileView,
  ) {
    this.element.style.height = `calc(var(--line) * ${estimatedLines(file) + 2.5})`;
  }

  get blocks(): PageBlock[] {
    return this.parts?.body.element.hidden === false ? this.parts.body.pages : [];
  }

  get heading(): HTMLElement {
    return this.build().heading;
  }

  /** Absent while the file is folded. */
  get body(): FileBody | undefined {
    const { body } = this.build();
    return body.element.hidden ? undefined : body;
  }

  update(file: FileView): void {
    this.file = file;
    if (this.parts) this.show(this.parts);
  }

  wake(): void {
    this.body?.wake();
  }

  private build(): Parts {
    if (this.parts) return this.parts;
    const { context } = this;
    const { path, name } = this.file;
    const body = new FileBody(context, this.file);
    const toggle = (): void => {
      const scrolledInto = this.element.getBoundingClientRect().top < context.viewport.element.getBoundingClientRect().top;
      body.element.hidden = !body.element.hidden;
      fold.setAttribute('aria-expanded', String(!body.element.hidden));
      if (scrolledInto) this.element.scrollIntoView();
      context.viewport.schedule();
    };
    const fold = button(
      { class: 'plain fold', 'aria-expanded': 'true', 'aria-label': `Changes in ${name}` },
      toggle,
      icon('fold'),
    );
    const openFile = (): void => void context.run?.({ action: 'open', path });
    const open =
      context.run &&
      button({ class: 'plain', 'data-action': 'open', title: 'Open file', 'aria-label': `Open ${name}` }, openFile, icon('open'));
    const title = el('span', { class: 'file-title' });
    const actions = new Actions(context, { path }, 'file', name);
    const heading = el(
      'div',
      { class: 'file-heading', role: 'group', 'aria-label': name, tabindex: '-1' },
      fold,
      title,
      open,
      actions.element,
    );

    this.element.style.height = '';
    this.element.append(el('div', { class: 'card' }, heading, body.element));
    this.show((this.parts = { heading, title, actions, body }));
    return this.parts;
  }

  private show({ title, actions, body }: Parts): void {
    const { file } = this;
    const [folder, base] = splitName(file);
    const name = [el('span', { class: 'folder' }, folder), el('span', { class: 'base' }, base)];
    fill(
      title,
      statusLetter(file),
      el('h2', { title: file.name, 'aria-label': file.name }, ...name),
      counts(file),
      ...file.tags.map((tag) => el('span', { class: `badge ${tag}`, title: TAGS[tag].title }, TAGS[tag].label)),
    );
    body.element.parentElement!.dataset.status = file.status;
    actions.show(file.state, file.reviewed);
    body.update(file);
  }
}
