import type { PlanChoice, PlanPageMessage, PlanRow, PlanSection, PlanView } from '../../review/plan-view';
import { button, el } from '../dom';

declare function acquireVsCodeApi(): { postMessage(message: PlanPageMessage): void };

/** A section shows this many rows at first, since a restore can cover a whole tree. */
const FIRST_ROWS = 200;

/** The files whose boxes the person has changed. */
type Flipped = Record<'ticked' | 'unticked', Set<string>>;
type Toggle = (path: string) => void;

const editor = acquireVsCodeApi();

window.addEventListener('message', ({ data, origin }: MessageEvent<PlanView>) => {
  if (origin === window.origin) render(data);
});
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') editor.postMessage({ type: 'cancel' });
});
editor.postMessage({ type: 'ready' });

function render(view: PlanView): void {
  const flipped: Flipped = { ticked: new Set(), unticked: new Set() };
  const footer = el('footer');
  const toggleIn = ({ ticked }: PlanSection): Toggle | undefined => {
    if (ticked === undefined) return undefined;
    const paths = ticked ? flipped.unticked : flipped.ticked;
    return (path) => {
      if (!paths.delete(path)) paths.add(path);
      footer.replaceChildren(...choices(view, flipped));
    };
  };
  footer.append(...choices(view, flipped));
  document.body.replaceChildren(
    el(
      'main',
      {},
      el('h1', {}, view.title),
      el('p', { class: 'summary' }, view.summary),
      ...view.warnings.map(({ message, command }) => el('p', { class: 'warning' }, message, command && el('code', {}, command))),
      ...view.sections.map((section) => sectionOf(section, toggleIn(section))),
    ),
    footer,
  );
  footer.querySelector<HTMLElement>('button:enabled')?.focus({ preventScroll: true });
}

function sectionOf(section: PlanSection, toggle: Toggle | undefined): HTMLElement {
  const toItem = (row: PlanRow): HTMLElement => rowOf(row, !!section.ticked, toggle);
  const list = el('ul', {}, ...section.rows.slice(0, FIRST_ROWS).map(toItem));
  const showAll = (): void => {
    for (const row of section.rows.slice(FIRST_ROWS)) list.append(toItem(row));
    more.remove();
  };
  const more = button({ class: 'link' }, showAll, `Show all ${section.rows.length}`);
  return el('section', { class: section.kind }, el('h2', {}, section.heading), list, section.rows.length > FIRST_ROWS && more);
}

function rowOf({ path, name, note, lines, command }: PlanRow, ticked: boolean, toggle?: Toggle): HTMLElement {
  const label = el('label', {}, el('span', { class: 'path' }, name));
  if (toggle) {
    const box = el('input', { type: 'checkbox', checked: ticked ? '' : undefined });
    box.addEventListener('change', () => toggle(path));
    label.prepend(box);
  }
  const preview = button(
    { class: 'link', 'aria-label': `Preview ${name}` },
    () => editor.postMessage({ type: 'preview', path }),
    'Preview',
  );
  const head = el('div', { class: 'row' }, label, el('span', { class: 'note' }, note), toggle && preview);
  const below = command ?? lines?.join('\n');
  return el('li', {}, head, below ? el('pre', {}, below) : undefined);
}

/** The ways out while a conflict is ticked, else the one button that applies the plan. */
function choices(view: PlanView, flipped: Flipped): HTMLElement[] {
  const choose = (choice: PlanChoice) => (): void => {
    for (const other of document.querySelectorAll<HTMLButtonElement>('footer button:not(.cancel)')) other.disabled = true;
    editor.postMessage({ type: 'choose', choice, unticked: [...flipped.unticked], ticked: [...flipped.ticked] });
  };
  const cancel = button({ class: 'secondary cancel' }, () => editor.postMessage({ type: 'cancel' }), 'Cancel');
  const files = view.sections.flatMap(({ kind, rows, ticked }) =>
    ticked === undefined
      ? []
      : rows.map(({ path }) => ({ kind, path, isTicked: ticked ? !flipped.unticked.has(path) : flipped.ticked.has(path) })),
  );
  const ticked = files.filter(({ isTicked }) => isTicked);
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
  const [chosen = 0, all = 0] = [ticked, files].map((rows) => new Set(rows.map(({ path }) => path)).size);
  const label =
    all === 0 ? view.verb : `${view.verb} ${chosen === all ? all : `${chosen} of ${all}`} File${all === 1 ? '' : 's'}`;
  const apply = button({}, choose('apply'), label);
  apply.disabled = chosen === 0 && (all > 0 || view.inVain);
  return [apply, cancel, el('span', { class: 'note' }, 'A snapshot is taken first, so Oops can take this back.')];
}
