import type { ReviewState } from '../../review/view';
import { button, el, fill, icon } from '../dom';
import type { Context } from './host';

export const STATE_NAMES: Record<ReviewState, string> = {
  unreviewed: 'Not reviewed',
  kept: 'Kept',
  'partly-undone': 'Partly undone',
  undone: 'Undone',
};

const OFFERED: Record<ReviewState, string[]> = {
  unreviewed: ['keep', 'undo'],
  kept: ['undo'],
  'partly-undone': ['keep', 'undo', 'redo'],
  undone: ['redo'],
};
const VERBS = { keep: 'Keep', undo: 'Undo', redo: 'Redo' } as const;

/** The state of a turn, a file or a hunk, with the buttons that apply to it. It is updated in place, so the focus stays. */
export class Actions {
  readonly element = el('span', { class: 'actions' });
  private readonly badge = el('span', { class: 'badge state' });
  private readonly buttons: HTMLButtonElement[];
  private state?: ReviewState;

  /** `noun` follows the verb on a button; `name` says which one to a screen reader. */
  constructor(context: Context, target: { path?: string; hunk?: string }, noun: string, name: string) {
    const { run } = context;
    const actions = run && context.subject !== 'comparison' ? (['keep', 'undo', 'redo'] as const) : [];
    this.buttons = actions.map((action) => {
      const label = `${VERBS[action]} ${noun}`;
      const act = async (): Promise<void> => {
        const before = this.state;
        if (!(await run?.({ action, ...target }))) return;
        if (this.state !== before) context.announce(`${STATE_NAMES[this.state!]}: ${name}`);
        else if (context.subject === 'waiting') context.announce(`${label}: ${name}`);
      };
      return button(
        { 'data-action': action, 'aria-label': `${label}: ${name}` },
        () => void act(),
        icon(action),
        el('span', {}, label),
      );
    });
    this.element.append(this.badge, ...this.buttons);
  }

  /** `reviewed`: there is nothing left to keep. */
  show(state: ReviewState, reviewed: boolean): void {
    this.state = state;
    const offered = OFFERED[state].filter((action) => action !== 'keep' || !reviewed);
    const hadFocus = this.buttons.find((candidate) => candidate === document.activeElement);
    this.badge.hidden = state === 'unreviewed';
    this.badge.dataset.state = state;
    fill(this.badge, state === 'kept' && icon('keep'), STATE_NAMES[state]);
    for (const each of this.buttons) each.hidden = !offered.includes(each.dataset.action!);
    // Not to the next button: a second Enter must not undo what the first has kept.
    if (hadFocus?.hidden) this.element.closest<HTMLElement>('[tabindex]')?.focus({ preventScroll: true });
  }
}
