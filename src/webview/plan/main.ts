import type { PlanChoice, PlanPageMessage, PlanRow, PlanSection, PlanView } from '../../review/plan-view';

declare function acquireVsCodeApi(): { postMessage(message: PlanPageMessage): void };

/** A section shows this many rows at first, since a restore can cover a whole tree. */
const FIRST_ROWS = 200;

const editor = acquireVsCodeApi();

window.addEventListener('message', (event: MessageEvent<PlanView>) => render(event.data));
window.addEventListener('keydown', (event) => {
  if (event.key === 'Escape') editor.postMessage({ type: 'cancel' });
});
editor.postMessage({ type: 'ready' });

function render(view: PlanView): void {
  const unticked = new Set<string>();
  const footer = element('footer');
  const toggle = (path: string, ticked: boolean): void => {
    if (ticked) unticked.delete(path);
    else unticked.add(path);
    footer.replaceChildren(...choices(view, unticked));
  };
  footer.append(...choices(view, unticked));
  document.body.replaceChildren(
    element(
      'main',
      '',
      element('h1', '', view.title),
      element('p', 'summary', view.summary),
      ...view.warnings.map(({ message, command }) =>
        element('p', 'warning', message, ...(command ? [element('code', '', command)] : [])),
      ),
      ...view.sections.map((section) => sectionOf(section, section.writes ? toggle : undefined)),
    ),
    footer,
  );
  footer.querySelector('button')?.focus({ preventScroll: true });
}

function sectionOf(section: PlanSection, toggle: ((path: string, ticked: boolean) => void) | undefined): HTMLElement {
  const toItem = (row: PlanRow): HTMLElement => rowOf(row, toggle);
  const list = element('ul', '', ...section.rows.slice(0, FIRST_ROWS).map(toItem));
  const more = button(`Show all ${section.rows.length}`, 'link', () => {
    for (const row of section.rows.slice(FIRST_ROWS)) list.append(toItem(row));
    more.remove();
  });
  return element(
    'section',
    section.kind,
    element('h2', '', section.heading),
    list,
    ...(section.rows.length > FIRST_ROWS ? [more] : []),
  );
}

function rowOf({ path, note, lines }: PlanRow, toggle?: (path: string, ticked: boolean) => void): HTMLElement {
  const label = element('label', '', element('span', 'path', path));
  if (toggle) {
    const box = Object.assign(document.createElement('input'), { type: 'checkbox', checked: true });
    box.addEventListener('change', () => toggle(path, box.checked));
    label.prepend(box);
  }
  const preview = button('Preview', 'link', () => editor.postMessage({ type: 'preview', path }));
  preview.ariaLabel = `Preview ${path}`;
  const head = element('div', 'row', label, element('span', 'note', note ?? ''), ...(toggle ? [preview] : []));
  return element('li', '', head, ...(lines?.length ? [element('pre', '', lines.join('\n'))] : []));
}

/** The ways out while a conflict is ticked, else the one button that applies the plan. */
function choices(view: PlanView, unticked: Set<string>): HTMLElement[] {
  const choose = (choice: PlanChoice) => (): void => {
    for (const other of document.querySelectorAll<HTMLButtonElement>('footer button:not(.cancel)')) other.disabled = true;
    editor.postMessage({ type: 'choose', choice, unticked: [...unticked] });
  };
  const cancel = button('Cancel', 'secondary cancel', () => editor.postMessage({ type: 'cancel' }));
  const files = view.sections
    .filter(({ writes }) => writes)
    .flatMap(({ kind, rows }) => rows.map(({ path }) => ({ kind, path })));
  const ticked = files.filter(({ path }) => !unticked.has(path));
  if (view.waysOut.length > 0 && ticked.some(({ kind }) => kind === 'conflicts')) {
    const ways = view.waysOut.map(({ choice, label, effect }, index) =>
      element('div', 'way', button(label, index === 0 ? '' : 'secondary', choose(choice)), element('span', 'note', effect)),
    );
    return [element('div', 'ways', ...ways, element('div', 'way', cancel))];
  }
  const amount = ticked.length === files.length ? `${files.length}` : `${ticked.length} of ${files.length}`;
  const apply = button(`${view.verb} ${amount} File${files.length === 1 ? '' : 's'}`, '', choose('apply'));
  apply.disabled = ticked.length === 0 && files.length > 0;
  return [apply, cancel, element('span', 'note', 'A snapshot is taken first, so Oops can take this back.')];
}

function button(text: string, className: string, onClick: () => void): HTMLButtonElement {
  const made = element('button', className, text);
  made.addEventListener('click', onClick);
  return made;
}

/** Strings become text nodes, so nothing in a plan is ever read as markup. */
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}
