import type { FileView } from '../../review/view';
import { counts, el, fill, icon } from '../dom';
import { STATE_NAMES } from './actions';
import { splitName, statusLetter } from './file-block';

const ROW_HEIGHT = 24;
const SPARE_ROWS = 10;
const FILTER_FROM = 12;

/** The files beside the diff. Only the rows on screen exist. */
export class FileList {
  private readonly filter = el('input', { type: 'search', placeholder: 'Filter files', 'aria-label': 'Filter files' });
  private readonly rows = el('div', { role: 'presentation' });
  private readonly list = el(
    'div',
    { class: 'file-rows', role: 'listbox', 'aria-label': 'Changed files', tabindex: '0' },
    this.rows,
  );
  readonly element = el('nav', { class: 'file-list', 'aria-label': 'Files' }, this.filter, this.list);
  private files: FileView[] = [];
  private shown: FileView[] = [];
  private current?: string;

  /** `enter`: the focus should follow into the diff. */
  constructor(private readonly choose: (path: string, enter: boolean) => void) {
    this.filter.addEventListener('input', () => this.show(this.files));
    this.filter.addEventListener('keydown', (event) => {
      if (event.key === 'Enter' && this.shown[0]) choose(this.shown[0].path, true);
    });
    this.list.addEventListener('scroll', () => this.draw(), { passive: true });
    this.list.addEventListener('keydown', (event) => this.press(event));
    // On the press, since a row may be drawn anew before the release.
    this.rows.addEventListener('pointerdown', (event) => {
      const file = this.shown[Math.floor((event.clientY - this.rows.getBoundingClientRect().top) / ROW_HEIGHT)];
      if (file && event.button === 0) choose(file.path, false);
    });
    new ResizeObserver(() => this.draw()).observe(this.list);
  }

  show(files: FileView[]): void {
    const wanted = this.filter.value.trim().toLowerCase();
    this.files = files;
    this.shown = wanted ? files.filter((file) => file.name.toLowerCase().includes(wanted)) : files;
    this.filter.hidden = files.length < FILTER_FROM && !wanted;
    this.rows.style.height = `${this.shown.length * ROW_HEIGHT}px`;
    this.draw();
  }

  select(path: string | undefined): void {
    if (path === this.current) return;
    this.current = path;
    const top = this.currentIndex() * ROW_HEIGHT;
    if (top >= 0) this.list.scrollTop = Math.min(top, Math.max(this.list.scrollTop, top + ROW_HEIGHT - this.list.clientHeight));
    this.draw();
  }

  private currentIndex(): number {
    return this.shown.findIndex((file) => file.path === this.current);
  }

  private press(event: KeyboardEvent): void {
    const at = this.currentIndex();
    const screen = Math.floor(this.list.clientHeight / ROW_HEIGHT);
    const moves = {
      ArrowDown: at + 1,
      ArrowUp: at - 1,
      PageDown: at + screen,
      PageUp: at - screen,
      Home: 0,
      End: Infinity,
      Enter: at,
    };
    const to = moves[event.key as keyof typeof moves] as number | undefined;
    const file = to === undefined ? undefined : this.shown[Math.max(0, Math.min(to, this.shown.length - 1))];
    if (!file) return;
    event.preventDefault();
    this.choose(file.path, event.key === 'Enter');
  }

  private draw(): void {
    const from = Math.max(0, Math.floor(this.list.scrollTop / ROW_HEIGHT) - SPARE_ROWS);
    const files = this.shown.slice(from, from + Math.ceil(this.list.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS);
    this.rows.style.paddingTop = `${from * ROW_HEIGHT}px`;
    fill(this.rows, ...files.map((file, index) => this.row(file, from + index)));
    this.list.setAttribute('aria-activedescendant', this.rows.querySelector('[aria-selected="true"]')?.id ?? '');
  }

  private row(file: FileView, index: number): HTMLElement {
    const [folder, base] = splitName(file);
    const attributes = {
      id: `file-${index}`,
      role: 'option',
      title: file.name,
      'data-state': file.state,
      'aria-selected': String(file.path === this.current),
      'aria-posinset': String(index + 1),
      'aria-setsize': String(this.shown.length),
    };
    const state = { class: 'row-state', role: 'img', 'aria-label': STATE_NAMES[file.state], title: STATE_NAMES[file.state] };
    return el(
      'div',
      attributes,
      statusLetter(file),
      el(
        'span',
        { class: 'row-name' },
        el('span', { class: 'base' }, base),
        el('span', { class: 'folder' }, folder.slice(0, -1)),
      ),
      file.state !== 'unreviewed' && el('span', state, icon(file.state === 'kept' ? 'keep' : 'undo')),
      counts(file),
    );
  }
}
