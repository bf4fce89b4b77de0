import { count } from '../../engine/base/words';
import type { Preferences } from '../../review/messages';
import type { Layout, ReviewView } from '../../review/view';
import { button, counts, el, fill, icon } from '../dom';

const VIEWING_KEYS: [keys: string[], meaning: string][] = [
  [['J', 'K'], 'Next and previous hunk'],
  [['N', 'P'], 'Next and previous file'],
  [['S'], 'Side by side or inline'],
  [['W'], 'Hide or show whitespace'],
];
const ACTING_KEYS: typeof VIEWING_KEYS = [
  [['Y'], 'Keep the focused hunk or file'],
  [['U'], 'Undo it'],
  [['R'], 'Redo it'],
  [['O'], 'Open the file'],
];

/** The totals, and the choices of how the diff is shown. */
export class Toolbar {
  readonly element: HTMLElement;
  private readonly totals = el('span', { class: 'totals' });
  private readonly files: HTMLButtonElement;
  private readonly layouts: Record<Layout, HTMLButtonElement>;
  private readonly whitespace = el('input', { type: 'checkbox' });

  constructor(options: { canAct: boolean; prefer(change: Preferences): void; toggleFiles(): void }) {
    const { prefer } = options;
    this.files = button({ class: 'plain', title: 'File list', 'aria-label': 'File list' }, options.toggleFiles, icon('files'));
    this.layouts = {
      inline: button({}, () => prefer({ layout: 'inline' }), 'Inline'),
      split: button({}, () => prefer({ layout: 'split' }), 'Side by side'),
    };
    this.whitespace.addEventListener('change', () => prefer({ hideWhitespace: this.whitespace.checked }));
    const keys = [...VIEWING_KEYS, ...(options.canAct ? ACTING_KEYS : [])].flatMap(([letters, meaning]) => [
      el('dt', {}, ...letters.map((letter) => el('kbd', {}, letter))),
      el('dd', {}, meaning),
    ]);
    this.element = el(
      'div',
      { class: 'toolbar' },
      this.files,
      this.totals,
      el('label', {}, this.whitespace, 'Hide whitespace'),
      el('span', { class: 'choice', role: 'group', 'aria-label': 'Layout' }, this.layouts.inline, this.layouts.split),
      el('button', { type: 'button', class: 'plain', popovertarget: 'keys', title: 'Keys', 'aria-label': 'Keys' }, icon('keys')),
      el('dl', { id: 'keys', popover: '' }, ...keys),
    );
  }

  showTotals(review: ReviewView): void {
    const total = review.files.length;
    const reviewed = review.files.filter((file) => file.reviewed).length;
    const progress = reviewed === total ? 'All reviewed' : `${count(reviewed)} reviewed`;
    fill(
      this.totals,
      el('span', {}, count(total, 'file')),
      counts(review),
      reviewed > 0 && el('span', { class: 'progress' }, progress),
    );
  }

  showChoices(choices: { layout: Layout; hideWhitespace: boolean; files: boolean }): void {
    for (const [layout, each] of Object.entries(this.layouts))
      each.setAttribute('aria-pressed', String(layout === choices.layout));
    this.whitespace.checked = choices.hideWhitespace;
    this.files.setAttribute('aria-pressed', String(choices.files));
  }
}
