import type { PlanChoice, PlanPageMessage, PlanRow, PlanSection, PlanView } from '../../review/plan-view';
import { button, el } from '../dom';

declare function acquireVsCodeApi(): { postMessage(message: PlanPageMessage): void };

/** A section shows this many rows at first, since a restore can cover a whole tree. */
const FIRST_ROWS = 200;

const editor = acquireVsCodeApi();

window.addEventListener('message', ({ data, origin }: MessageEvent<PlanView>) => {
  if (origin === window.origin) render(data);
});
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') editor.postMessage({ type: 'cancel' });
});
editor.postMessage({ type: 'ready' });

function render(view: PlanView): void {
  const unticked = new Set<string>();
  const footer = el('footer');
  const toggle = (path: string, ticked: boolean): void => {
    if (ticked) unticked.delete(path);
    else unticked.add(path);
    footer.replaceChildren(...choices(view, unticked));
  };
  footer.append(...choices(view, unticked));
  document.body.replaceChildren(
    el(
      'main',
      {},
      el('h1', {}, view.title),
      el('p', { class: 'summary' }, view.summary),
      ...view.warnings.map(({ message, command }) => el('p', { class: 'warning' }, message, command && el('code', {}, command))),
      ...view.sections.map((section) => sectionOf(section, section.writes ? toggle : undefined)),
    ),
    footer,
  );
  footer.querySelector('button')?.focus({ preventScroll: true });
}

function sectionOf(section: PlanSection, toggle: ((path: string, ticked: boolean) => void) | undefined): HTMLElement {
  const toItem = (row: PlanRow): HTMLElement => rowOf(row, toggle);
  const list = el('ul', {}, ...section.rows.slice(0, FIRST_ROWS).map(toItem));
  const showAll = (): void => {
    for (const row of section.rows.slice(FIRST_ROWS)) list.append(toItem(row));
    more.remove();
  };
  const more = button({ class: 'link' }, showAll, `Show all ${section.rows.length}`);
  return el('section', { class: section.kind }, el('h2', {}, section.heading), list, section.rows.length > FIRST_ROWS && more);
}

function rowOf({ path, name, note, lines }: PlanRow, toggle?: (path: string, ticked: boolean) => void): HTMLElement {
  const label = el('label', {}, el('span', { class: 'path' }, name));
  if (toggle) {
    const box = el('input', { type: 'checkbox', checked: '' });
    box.addEventListener('change', () => toggle(path, box.checked));
    label.prepend(box);
  }
  const preview = button(
    { class: 'link', 'aria-label': `Preview ${name}` },
    () => editor.postMessage({ type: 'preview', path }),
    'Preview',
  );
  const head = el('div', { class: 'row' }, label, el('span', { class: 'note' }, note), toggle && preview);
  return el('li', {}, head, lines?.length ? el('pre', {}, lines.join('\n')) : undefined);
}

/** The ways out while a conflict is ticked, else the one button that applies the plan. */
function choices(view: PlanView, unticked: Set<string>): HTMLElement[] {
  const choose = (choice: PlanChoice) => (): void => {
    for (const other of document.querySelectorAll<HTMLButtonElement>('footer button:not(.cancel)')) other.disabled = true;
    editor.postMessage({ type: 'choose', choice, unticked: [...unticked] });
  };
  const cancel = button({ class: 'secondary cancel' }, () => editor.postMessage({ type: 'cancel' }), 'Cancel');
  const files = view.sections
    .filter(({ writes }) => writes)
    .flatMap(({ kind, rows }) => rows.map(({ path }) => ({ kind, path })));
  const ticked = files.filter(({ path }) => !unticked.has(path));
  if (view.waysOut.length > 0 && ticked.some(({ kind }) => kind === 'conflicts')) {
    const ways = view.waysOut.map(({ choice, label, effect }, index) =>
      el(
        'div',
        { class: 'way' },
        button({ class: index === 0 ? undefined : 'secondary' }, choose(choice), label),
        el('span', { class: 'note' }, effect),
      ),
    );
    return [el('div', { class: 'ways' }, ...ways, el('div', { class: 'way' }, cancel))];
  }
  const amount = ticked.length === files.length ? `${files.length}` : `${ticked.length} of ${files.length}`;
  const label = files.length === 0 ? view.verb : `${view.verb} ${amount} File${files.length === 1 ? '' : 's'}`;
  const apply = button({}, choose('apply'), label);
  apply.disabled = ticked.length === 0 && files.length > 0;
  return [apply, cancel, el('span', { class: 'note' }, 'A snapshot is taken first, so Oops can take this back.')];
}
