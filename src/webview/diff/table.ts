import { html } from 'diff2html';
import { LineType, type DiffLine } from 'diff2html/lib-esm/types';
import type { Layout, Line } from '../../review/view';
import { el } from '../dom';
import { tokenize, type Token } from './syntax';

const KINDS = {
  context: { type: LineType.CONTEXT, prefix: ' ' },
  added: { type: LineType.INSERT, prefix: '+' },
  removed: { type: LineType.DELETE, prefix: '-' },
};
/** Past this share of a line, marking the changed words says no more than the line's own colour. */
const MOSTLY_CHANGED = 0.7;

/** Lines as a diff2html table, with word highlights and syntax colours. */
export function drawTable(lines: Line[], layout: Layout, language: string | undefined): HTMLTableElement {
  const block = { header: '', oldStartLine: 0, newStartLine: 0, lines: lines.map(toDiffLine) };
  const file = {
    oldName: '',
    newName: '',
    language: '',
    addedLines: 0,
    deletedLines: 0,
    isCombined: false,
    isGitDiff: true,
    blocks: [block],
  };
  const template = document.createElement('template');
  // diff2html escapes the lines, and is given no other text.
  template.innerHTML = html([file], {
    outputFormat: layout === 'split' ? 'side-by-side' : 'line-by-line',
    drawFileList: false,
    wrapLines: true,
    matching: 'lines',
    matchingMaxComparisons: 400,
    maxLineLengthHighlight: 400,
  });
  const table = template.content.querySelector('table')!;
  table.className = layout;
  table.rows[0]!.remove();
  table.querySelector('colgroup')?.remove();
  table.setAttribute('role', 'presentation');
  colour(table, lines, language);
  return table;
}

function toDiffLine({ kind, text, before, after, noNewline }: Line): DiffLine {
  const { type, prefix } = KINDS[kind];
  const marker = noNewline && kind !== 'context' ? '\\ No newline at end of file' : undefined;
  return { type, content: prefix + text, oldNumber: before, newNumber: after, noNewline: marker } as DiffLine;
}

function colour(table: HTMLTableElement, lines: Line[], language: string | undefined): void {
  const tokensByNumber = (side: 'before' | 'after'): Map<number | undefined, Token[] | undefined> => {
    const own = lines.filter((line) => line[side] !== undefined);
    const tokens = tokenize(
      own.map((line) => line.text),
      language,
    );
    return new Map(own.map((line, index) => [line[side], tokens[index]]));
  };
  const tokens = { before: tokensByNumber('before'), after: tokensByNumber('after') };

  for (const content of table.querySelectorAll('.d2h-code-line-ctn')) {
    const cell = content.closest('td')!;
    const numbers = cell.previousElementSibling!;
    const [removed, added] = [cell.classList.contains('d2h-del'), cell.classList.contains('d2h-ins')];
    const side = removed || (table.className === 'split' && cell.cellIndex === 1) ? 'before' : 'after';
    const number = Number((numbers.children[side === 'before' ? 0 : 1] ?? numbers).textContent);
    const own = tokens[side].get(number);
    if (!own) cell.classList.add('remark');
    else if (content.textContent) content.replaceChildren(...merge(own, changedWords(content)));

    const prefix = content.previousElementSibling!;
    if (added || removed)
      prefix.replaceWith(el('span', { class: prefix.className, role: 'img', 'aria-label': added ? 'added' : 'removed' }));
    else prefix.replaceChildren();
  }
}

/** The offsets where diff2html's marks begin and end, in turn. */
function changedWords(content: Element): number[] {
  const text = content.textContent;
  const edges: number[] = [];
  let [offset, changed] = [0, 0];
  for (const node of content.childNodes) {
    const end = offset + node.textContent!.length;
    if (node.nodeType === Node.ELEMENT_NODE) {
      const joinsLast = edges.length > 0 && !text.slice(edges.at(-1), offset).trim();
      if (joinsLast) edges[edges.length - 1] = end;
      else edges.push(offset, end);
      changed += node.textContent!.replace(/\s/g, '').length;
    }
    offset = end;
  }
  return changed > MOSTLY_CHANGED * text.replace(/\s/g, '').length ? [] : edges;
}

/** The tokens, cut at the edges of the changed words and put inside their marks. */
function merge(tokens: Token[], edges: number[]): Node[] {
  const nodes: Node[] = [];
  let mark: HTMLElement | undefined;
  let [offset, edge] = [0, 0];
  for (const { text, classes } of tokens) {
    for (let from = 0; from < text.length;) {
      while (edges[edge] === offset + from) {
        mark = edge++ % 2 === 0 ? el('mark') : undefined;
        if (mark) nodes.push(mark);
      }
      const to = Math.min(text.length, (edges[edge] ?? Infinity) - offset);
      const part = classes ? el('span', { class: classes }, text.slice(from, to)) : new Text(text.slice(from, to));
      if (mark) mark.append(part);
      else nodes.push(part);
      from = to;
    }
    offset += text.length;
  }
  return nodes;
}
