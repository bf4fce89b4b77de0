// The page that shows a plan before anything is written.
import type { PlanHostMessage, PlanPageMessage, PlanView } from '../../review/plan-view';
import { el } from '../dom';
import { Footer } from './footer';
import { adviceButton, Rows } from './rows';

declare function acquireVsCodeApi(): { postMessage(message: PlanPageMessage): void };

const editor = acquireVsCodeApi();
const send = (message: PlanPageMessage): void => editor.postMessage(message);
let shown: { rows: Rows; footer: Footer } | undefined;

window.addEventListener('message', ({ data: message, origin }: MessageEvent<PlanHostMessage>) => {
  if (origin !== window.origin) return;
  if (message.type === 'plan') render(message.plan);
  else if (message.type === 'button') shown?.footer.show(message.label);
  else if (message.type === 'trial') shown?.footer.showTrial(message.trial);
  else shown?.rows.showLines(message.path, message.lines);
});
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') send({ type: 'cancel' });
});
send({ type: 'ready' });

function render(view: PlanView): void {
  const rows: Rows = new Rows(view, send, () => send({ type: 'ticks', ...rows.ticks }));
  const footer = new Footer(view, rows, send);
  shown = { rows, footer };
  document.body.replaceChildren(
    el(
      'main',
      {},
      el('h1', {}, view.title),
      el('p', { class: 'summary' }, view.summary),
      ...view.warnings.map(({ message, advice }) =>
        el('div', { class: 'warning' }, message, advice && adviceButton(advice, send)),
      ),
      ...rows.sections,
    ),
    footer.element,
  );
  footer.element.querySelector<HTMLElement>('button:enabled')?.focus({ preventScroll: true });
}
