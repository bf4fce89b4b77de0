import { count } from '../../engine/base/words';
import type { TimelineView, TurnRow } from '../../review/view';
import { button, counts, el, fill, time } from '../dom';

const STATES = { open: 'In progress', 'partly-undone': 'Partly undone', undone: 'Undone' };

/** The turns, newest first, each a link to its diff. */
export class Timeline {
  private readonly name = el('span', { class: 'workspace' });
  private readonly rows = el('ol');
  private readonly older: HTMLButtonElement;
  private readonly connection = el('p', { class: 'connection', role: 'status' });
  readonly element: HTMLElement;

  constructor(showOlder: () => void) {
    this.older = button({ hidden: '' }, showOlder, 'Show older turns');
    const title = el('header', {}, el('strong', {}, 'Unturn'), this.name, el('span', { class: 'badge' }, 'Read-only'));
    const turns = el('div', { class: 'turns' }, this.rows, this.older);
    this.element = el('nav', { class: 'timeline', 'aria-label': 'Turns' }, title, turns, this.connection);
  }

  show({ workspace, turns, more }: TimelineView, current: number | undefined): void {
    const focused = this.rows.contains(document.activeElement) ? document.activeElement?.id : undefined;
    this.name.textContent = workspace;
    this.older.hidden = !more;
    fill(this.rows, ...turns.map((turn) => el('li', {}, row(turn, turn.turn === current))));
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  showTrouble(message: string): void {
    this.connection.textContent = message;
  }
}

function row(turn: TurnRow, current: boolean): HTMLElement {
  const { state } = turn;
  return el(
    'a',
    { id: `turn-${turn.turn}`, href: `#${turn.turn}`, 'aria-current': String(current), 'data-state': state, title: turn.label },
    el('span', { class: 'number' }, String(turn.turn)),
    el('span', { class: 'label' }, turn.label),
    el('span', { class: 'facts' }, el('span', {}, turn.agent), time(turn.startedAt)),
    el(
      'span',
      { class: 'size' },
      turn.files ? count(turn.files, 'file') : 'No changes',
      counts(turn),
      turn.rewrite && el('span', { class: 'badge rewrite' }, 'Rewrite'),
      state !== 'done' && el('span', { class: state === 'open' ? 'badge running' : 'badge', 'data-state': state }, STATES[state]),
    ),
  );
}
