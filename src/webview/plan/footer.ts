import type { PlanChoice, PlanView, Trial } from '../../review/plan-view';
import { button, el, fill } from '../dom';
import { Rows, type Send } from './rows';

/** The ways out while a conflict is ticked, else the one button that applies the plan. */
export class Footer {
  readonly element = el('footer');
  private readonly trial = el('div', { class: 'trial', role: 'status' });

  constructor(
    private readonly view: PlanView,
    private readonly rows: Rows,
    private readonly send: Send,
  ) {
    this.show(view.button);
  }

  show(label: string | undefined): void {
    const { view, rows } = this;
    const cancel = button(
      { class: 'secondary cancel' },
      () => this.send({ type: 'cancel' }),
      label || view.waysOut.length ? 'Cancel' : 'Close',
    );
    const conflicts = view.sections.flatMap(({ kind, rows }) => (kind === 'conflicts' ? rows : []));
    if (conflicts.some(({ path }) => !rows.ticks.unticked.includes(path))) {
      const ask = button({ class: 'secondary' }, () => this.send({ type: 'ask-agent' }), 'Ask an Agent to Finish');
      const hasChosen = Object.keys(rows.regions).length > 0;
      const chosen = {
        choice: 'regions',
        label: 'Go On with These Choices',
        effect: 'Shows that plan first.',
        hasPreview: false,
      } as const;
      const ways = (hasChosen ? [chosen] : view.waysOut).map((way, index) => this.wayOf(way, index === 0));
      return fill(this.element, el('div', { class: 'ways' }, ...ways, el('div', { class: 'last' }, ask, cancel)));
    }
    const note = label
      ? 'A snapshot is taken first, so Oops can take this back.'
      : 'As it stands, this plan would write nothing.';
    fill(
      this.element,
      label && button({}, () => this.choose('apply'), label),
      cancel,
      el('span', { class: 'note' }, note),
      this.trial,
    );
  }

  showTrial({ task, result, output }: Trial): void {
    const words = {
      running: `Trying “${task}” on a copy…`,
      passes: `“${task}” passes with this plan.`,
      fails: `“${task}” fails with this plan.`,
    };
    const offer = button({ class: 'link' }, () => this.send({ type: 'try' }), `Try “${task}” on a copy first`);
    fill(this.trial, result ? el('span', { class: result }, words[result]) : offer, output && el('pre', {}, output));
  }

  private wayOf({ choice, label, effect, hasPreview }: PlanView['waysOut'][number], isFirst: boolean): HTMLElement {
    const preview = button(
      { class: 'link', 'aria-label': `Preview ${label}` },
      () => this.send({ type: 'preview-way', choice }),
      'Preview',
    );
    const choose = button({ class: isFirst ? undefined : 'secondary' }, () => this.choose(choice), label);
    return el('div', { class: 'way' }, choose, el('span', { class: 'note' }, `${effect} `, hasPreview && preview));
  }

  private choose(choice: PlanChoice): void {
    for (const other of this.element.querySelectorAll<HTMLButtonElement>('button:not(.cancel)')) other.disabled = true;
    this.send({ type: 'choose', choice, regions: this.rows.regions, ...this.rows.ticks });
  }
}
