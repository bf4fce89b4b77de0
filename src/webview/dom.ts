import { count } from '../engine/base/words';
import type { Counts } from '../review/view';

type Child = Node | string | false | undefined;

/** Builds an element. Strings become text nodes, so they are never read as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | undefined> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

export function button(
  attributes: Record<string, string | undefined>,
  onClick: () => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = el('button', { type: 'button', ...attributes }, ...children);
  element.addEventListener('click', (event) => {
    // The second half of a double click would land on Redo, which has just taken Undo's place.
    if (event.detail < 2 || !element.dataset.action) onClick();
  });
  return element;
}

const ICONS = {
  keep: 'M3 8.5 6.5 12 13 4.5',
  undo: 'M6 2.5 2.5 6 6 9.5M2.5 6h7a3.75 3.75 0 0 1 0 7.5H7',
  redo: 'M10 2.5 13.5 6 10 9.5M13.5 6h-7a3.75 3.75 0 0 0 0 7.5H9',
  open: 'M9.5 2.5h4v4M13.5 2.5 7.5 8.5M11.5 9.5v4h-9v-9h4',
  fold: 'M4 6l4 4 4-4',
  files: 'M2 3h12v10H2zM6.5 3v10',
  keys: 'M1.5 4h13v8h-13zM5 9.75h6M4 6.75h.5M6.5 6.75h.5M9 6.75h.5M11.5 6.75h.5',
  lock: 'M3.5 7.5h9v6h-9zM5.5 7.5V5a2.5 2.5 0 0 1 5 0v2.5',
};

export function icon(name: keyof typeof ICONS): SVGElement {
  const [svg, path] = ['svg', 'path'].map((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag)) as [
    SVGElement,
    SVGElement,
  ];
  svg.setAttribute('viewBox', '0 0 16 16');
  svg.setAttribute('class', 'icon');
  svg.setAttribute('aria-hidden', 'true');
  path.setAttribute('d', ICONS[name]);
  svg.append(path);
  return svg;
}

export function counts({ added, deleted }: Counts): HTMLElement | undefined {
  if (added + deleted === 0) return undefined;
  return el(
    'span',
    { class: 'counts', role: 'img', 'aria-label': `${count(added, 'line')} added, ${count(deleted)} removed` },
    added > 0 && el('span', { class: 'added' }, `+${count(added)}`),
    deleted > 0 && el('span', { class: 'deleted' }, `−${count(deleted)}`),
  );
}

export function time(at: number): HTMLElement {
  const date = new Date(at);
  const today = date.toDateString() === new Date().toDateString();
  const text = date.toLocaleString(undefined, { dateStyle: today ? undefined : 'medium', timeStyle: 'short' });
  return el('time', { datetime: date.toISOString() }, text);
}
