import type {
  Advice,
  PlanLine,
  PlanPageMessage,
  PlanRow,
  PlanSection,
  PlanView,
  RegionChoices,
  RegionView,
  Ticks,
} from '../../review/plan-view';
import { button, el } from '../dom';

/** A section shows this many rows at first, since a restore can cover a whole tree. */
const FIRST_ROWS = 200;
/** In a plan of up to this many files, each change starts unfolded. */
const MOST_UNFOLDED = 8;

export type Send = (message: PlanPageMessage) => void;

/** A plan's files, each with its box and its change. */
export class Rows {
  readonly sections: HTMLElement[];
  readonly regions: RegionChoices = {};
  private readonly flipped = { ticked: new Set<string>(), unticked: new Set<string>() };
  private readonly changes = new Map<string, HTMLElement>();
  private readonly startsUnfolded: boolean;

  constructor(
    view: PlanView,
    private readonly send: Send,
    private readonly onTick: () => void,
  ) {
    this.startsUnfolded = view.sections.flatMap(({ rows }) => rows).filter(({ hasChange }) => hasChange).length <= MOST_UNFOLDED;
    this.sections = view.sections.map((section) => this.sectionOf(section));
  }

  get ticks(): Ticks {
    return { ticked: [...this.flipped.ticked], unticked: [...this.flipped.unticked] };
  }

  showLines(path: string, lines: PlanLine[]): void {
    this.changes.get(path)?.replaceChildren(...lines.map(lineOf));
  }

  private sectionOf({ kind, heading, rows }: PlanSection): HTMLElement {
    const list = el('ul', {}, ...rows.slice(0, FIRST_ROWS).map((row) => this.rowOf(row)));
    const showAll = (): void => {
      for (const row of rows.slice(FIRST_ROWS)) list.append(this.rowOf(row));
      more.remove();
    };
    const more = button({ class: 'link' }, showAll, `Show all ${rows.length}`);
    return el('section', { class: kind }, el('h2', {}, heading), list, rows.length > FIRST_ROWS && more);
  }

  private rowOf({ path, name, note, lines, advice, ticked, hasChange, hasPreview, regions = [] }: PlanRow): HTMLElement {
    const label = el('label', {}, el('span', { class: 'path' }, name));
    if (ticked !== undefined) {
      const box = el('input', { type: 'checkbox', checked: ticked ? '' : undefined });
      const flipped = this.flipped[ticked ? 'unticked' : 'ticked'];
      box.addEventListener('change', () => {
        if (!flipped.delete(path)) flipped.add(path);
        this.onTick();
      });
      label.prepend(box);
    }
    const preview = button(
      { class: 'link', 'aria-label': `Preview ${name}` },
      () => this.send({ type: 'preview', path }),
      'Preview',
    );
    const [fold, change] = hasChange ? this.changeOf(path, name) : [];
    return el(
      'li',
      {},
      el('div', { class: 'row' }, label, el('span', { class: 'note' }, note), fold, hasPreview && preview),
      advice && adviceButton(advice, this.send),
      ...regions.map((region) => this.regionOf(region)),
      change,
      lines && !(change && this.startsUnfolded) && el('pre', {}, lines.join('\n')),
    );
  }

  private regionOf({ id, sentence, lines, choices }: RegionView): HTMLElement {
    const radios = choices.map(({ choice, label }) => {
      const radio = el('input', { type: 'radio', name: id });
      radio.addEventListener('change', () => {
        this.regions[id] = choice;
        this.onTick();
      });
      return el('label', {}, radio, label);
    });
    const change = lines.length > 0 && el('pre', { class: 'change' }, ...lines.map(lineOf));
    return el('fieldset', {}, el('legend', {}, sentence), change, el('div', { class: 'choices' }, ...radios));
  }

  private changeOf(path: string, name: string): [HTMLElement, HTMLElement] {
    const change = el('pre', { class: 'change', hidden: '' });
    const toggle = (): void => {
      change.hidden = !change.hidden;
      fold.textContent = change.hidden ? 'Show change' : 'Hide change';
      fold.setAttribute('aria-expanded', String(!change.hidden));
      if (!this.changes.has(path)) this.send({ type: 'lines', path });
      this.changes.set(path, change);
    };
    const fold = button({ class: 'link', 'aria-label': `Change in ${name}`, 'aria-expanded': 'false' }, toggle, 'Show change');
    if (this.startsUnfolded) toggle();
    return [fold, change];
  }
}

export function lineOf({ kind, text }: PlanLine): HTMLElement {
  return el('div', { class: kind }, `${{ added: '+ ', removed: '− ', context: '  ', remark: '' }[kind]}${text}`);
}

export function adviceButton({ command, label, shown }: Advice, send: Send): HTMLElement {
  return el(
    'div',
    { class: 'advice' },
    shown && el('code', {}, shown),
    button({ class: 'link' }, () => send({ type: 'advice', command }), label),
  );
}
