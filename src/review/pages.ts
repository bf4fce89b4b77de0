import type { Hunk } from '../engine';
import { count } from '../engine/base/words';
import { numberedLines, withoutWhitespace } from './lines';
import type { FileOutline, Line, Page, PageSize, Piece } from './view';
import { inertText } from './words';

// A page is drawn in one go, so these bound the longest pause in the window.
const PAGE_LINES = 40;
const PAGE_CHARACTERS = 6000;
const LINE_CHARACTERS = 1000;
const HEADING_LINES = 1.6;

export interface PagedDiff {
  pages: Page[];
  sizes: PageSize[];
  hunks: FileOutline['hunks'];
  /** How many hunks were left out because they change only whitespace. */
  hidden: number;
}

/** Cuts a file's hunks into pages that can be fetched and drawn one by one. */
export function paginate(hunks: Hunk[], options: { hideWhitespace: boolean; headings: boolean; notes?: Map<string, string> }): PagedDiff {
  const diff: PagedDiff = { pages: [], sizes: [], hunks: [], hidden: 0 };
  let characters = 0;

  const add = (lines: Line[], start: Omit<Piece, 'lines'>, starts: boolean): void => {
    const full = (diff.sizes.at(-1)?.split ?? Infinity) >= PAGE_LINES || characters >= PAGE_CHARACTERS;
    if (full) {
      diff.pages.push([]);
      diff.sizes.push({ inline: 0, split: 0 });
      characters = 0;
    }
    const [page, size] = [diff.pages.at(-1)!, diff.sizes.at(-1)!];
    if (starts || full) page.push({ ...(starts ? start : { hunk: start.hunk }), lines: [] });
    page.at(-1)!.lines.push(...lines);

    const heading = starts && start.heading ? HEADING_LINES : 0;
    if (heading) diff.hunks.push({ id: start.hunk, page: diff.pages.length - 1 });
    const removed = lines.filter((line) => line.kind === 'removed').length;
    size.inline += heading + lines.length;
    size.split += heading + Math.max(removed, lines.length - removed);
    characters += lines.reduce((sum, line) => sum + weight(line), 0);
  };

  for (const hunk of hunks) {
    const stretches = options.hideWhitespace ? withoutWhitespace(numberedLines(hunk)) : [numberedLines(hunk)];
    if (stretches.length === 0) diff.hidden++;
    stretches.forEach((stretch, index) => {
      const start = index > 0 ? { afterGap: true as const } : { heading: options.headings ? headingOf(hunk, options.notes?.get(hunk.id)) : undefined };
      blocksOf(stretch).forEach((block, place) => add(block, { hunk: hunk.id, ...start }, place === 0));
    });
  }
  return diff;
}

/** A page as it is sent: long lines are cut short, and control characters show. */
export function presentable(page: Page): Page {
  const shown = (text: string): string => {
    const rest = text.length - LINE_CHARACTERS;
    return inertText(rest > 0 ? `${text.slice(0, LINE_CHARACTERS)} … ${count(rest, 'more character')}` : text);
  };
  return page.map((piece) => ({ ...piece, lines: piece.lines.map((line) => ({ ...line, text: shown(line.text) })) }));
}

function headingOf({ lines, afterStart, afterCount, added, deleted }: Hunk, note?: string): Piece['heading'] {
  const changed = (line: Hunk['lines'][number]): boolean => line.kind !== 'context';
  const first = Math.max(1, afterStart + lines.findIndex(changed));
  const last = afterStart + afterCount - (lines.length - lines.findLastIndex(changed));
  return { title: last > first ? `Lines ${first}–${last}` : `Line ${first}`, note, added, deleted };
}

/** What must stay on one page: a line of context, or removed lines with the lines that replace them. */
function blocksOf(lines: Line[]): Line[][] {
  const blocks: Line[][] = [];
  let at = 0;
  const take = (kind: Line['kind']): Line[] => {
    const from = at;
    while (lines[at]?.kind === kind) at++;
    return lines.slice(from, at);
  };
  while (at < lines.length) {
    for (const line of take('context')) blocks.push([line]);
    const [removed, added] = [take('removed'), take('added')];
    // A replacement too long for a page is cut on both sides alike, so that old and new still face each other.
    for (let from = 0, to = 0; from < Math.max(removed.length, added.length); from = to) {
      for (let characters = 0; to - from < PAGE_LINES && characters < PAGE_CHARACTERS; to++) {
        characters += weight(removed[to]) + weight(added[to]);
      }
      blocks.push([...removed.slice(from, to), ...added.slice(from, to)]);
    }
  }
  return blocks;
}

function weight(line: Line | undefined): number {
  return Math.min(line?.text.length ?? 0, LINE_CHARACTERS);
}
