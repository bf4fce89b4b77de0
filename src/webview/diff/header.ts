import type { ReviewView } from '../../review/view';
import { button, el, fill, time } from '../dom';
import { Actions } from './actions';
import type { Context } from './host';

/** The title, the prompt and the buttons for the whole turn. */
export class Header {
  readonly element = el('header', { class: 'summary', tabindex: '-1' });
  private readonly title = el('div', { class: 'summary-title' });
  private readonly prompt = el('p', { class: 'prompt' });
  private readonly more = button({ class: 'link', 'aria-expanded': 'false' }, () => this.togglePrompt(), 'Show all');
  private readonly answerText = el('p');
  private readonly answer = el('details', { class: 'answer', open: '' }, el('summary', {}, 'Answer'), this.answerText);
  private readonly notes = el('div');
  private readonly actions: Actions;

  constructor(context: Context, review: ReviewView) {
    this.actions = new Actions(context, {}, review.waiting ? 'all' : 'turn', review.title);
    this.element.append(
      el('div', { class: 'summary-row' }, this.title, this.actions.element),
      this.prompt,
      this.more,
      this.answer,
      this.notes,
    );
    new ResizeObserver(() => this.offerMore()).observe(this.prompt);
  }

  show({ title, turn, waiting, notes, files }: ReviewView): void {
    const facts =
      turn &&
      el(
        'span',
        { class: 'facts' },
        el('span', {}, turn.agent),
        time(turn.startedAt),
        turn.branch && el('span', {}, turn.branch),
      );
    fill(this.title, el('h1', {}, title), turn?.open && el('span', { class: 'badge running' }, 'In progress'), facts);
    fill(this.notes, ...notes.map((note) => el('p', { class: 'caveat' }, note)));
    if (this.prompt.textContent !== turn?.prompt) this.prompt.textContent = turn?.prompt ?? '';
    this.prompt.hidden = !turn?.prompt;
    if (this.answerText.textContent !== turn?.answer) this.answerText.textContent = turn?.answer ?? '';
    this.answer.hidden = !turn?.answer;
    this.actions.element.hidden = !(turn || waiting) || files.length === 0;
    this.actions.show(turn?.state ?? 'unreviewed', files.every((file) => file.reviewed));
    this.offerMore();
  }

  private offerMore(): void {
    this.more.hidden = !this.prompt.classList.contains('whole') && this.prompt.scrollHeight <= this.prompt.clientHeight + 1;
  }

  private togglePrompt(): void {
    const whole = this.prompt.classList.toggle('whole');
    this.prompt.scrollTop = 0;
    this.more.textContent = whole ? 'Show less' : 'Show all';
    this.more.setAttribute('aria-expanded', String(whole));
  }
}
