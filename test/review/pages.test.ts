import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diffHunks } from '../../src/engine';
import { paginate, presentable } from '../../src/review/pages';

const text = (lines) => Buffer.from(lines.map((line) => `${line}\n`).join(''));
const range = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1));
const pagesOf = (before, after, hideWhitespace = false) =>
  paginate(diffHunks(text(before), text(after), ''), { hideWhitespace, headings: true });
const linesOf = ({ pages }) => pages.flat().flatMap((piece) => piece.lines);

describe('cutting a diff into pages', () => {
  const file = fc.array(fc.oneof(fc.constantFrom('a', ' a', 'b', 'b ', ''), fc.nat(400).map(String)), {
    maxLength: 400,
    size: 'max',
  });

  it('shows every changed line once, in order and under its own number', () => {
    fc.assert(
      fc.property(file, file, (before, after) => {
        const hunks = diffHunks(text(before), text(after), '');
        const paged = pagesOf(before, after);
        for (const [side, source, other] of [
          ['before', before, 'added'],
          ['after', after, 'removed'],
        ] as const) {
          const shown = linesOf(paged).filter((line) => line.kind !== other);
          expect(shown.map((line) => line.text)).toEqual(
            hunks.flatMap((hunk) => hunk.lines.filter((line) => line.kind !== other)).map((line) => line.text),
          );
          expect(shown.map((line) => source[line[side] - 1])).toEqual(shown.map((line) => line.text));
        }
        expect(
          paged.hunks.map(({ id, page }) => paged.pages[page].find((piece) => piece.hunk === id && piece.heading)?.hunk),
        ).toEqual(hunks.map(({ id }) => id));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it('keeps true line numbers when whitespace is hidden', () => {
    fc.assert(
      fc.property(file, file, (before, after) => {
        for (const line of linesOf(pagesOf(before, after, true))) {
          if (line.kind !== 'added') expect(before[line.before - 1].trim()).toBe(line.text.trim());
          if (line.kind !== 'removed') expect(after[line.after - 1]).toBe(line.text);
        }
      }),
      { seed: 2, numRuns: 60 },
    );
  });

  it('keeps old and new lines of a long replacement facing each other', () => {
    const { pages } = pagesOf(
      range(1000, (n) => `old ${n}`),
      range(1000, (n) => `new ${n}`),
    );
    expect(pages.length).toBeGreaterThan(10);
    for (const lines of pages.map((page) => page.flatMap((piece) => piece.lines))) {
      expect(lines.flatMap((line) => line.before ?? [])).toEqual(lines.flatMap((line) => line.after ?? []));
    }
  });

  it('finds the one real change in a file that was indented anew', () => {
    const paged = pagesOf(
      range(500, (n) => `line ${n}`),
      range(500, (n) => (n === 250 ? '  changed' : `  line ${n}`)),
      true,
    );
    expect(
      linesOf(paged)
        .map((line) => line.kind[0])
        .join(''),
    ).toBe('cccraccc');
  });

  it('counts the hunks that change only whitespace', () => {
    expect(pagesOf(['a', 'b'], ['a', '\tb'], true)).toMatchObject({ pages: [], hidden: 1 });
  });

  it('names the changed lines in a heading', () => {
    const before = range(40, String);
    const after = before.map((line, index) => ([9, 10, 29].includes(index) ? 'x' : line));
    expect(pagesOf(before, after).pages[0].map((piece) => piece.heading.title)).toEqual(['Lines 10–11', 'Line 30']);
  });

  it('cuts a huge line short, and shows characters that would reorder the text', () => {
    const [long, tricky] = presentable(pagesOf([], ['x'.repeat(1e6), '\tadmin\u202e']).pages[0])[0].lines;
    expect(long.text).toBe(`${'x'.repeat(1000)} … 999,000 more characters`);
    expect(tricky.text).toMatch(/^\tadmin[^\u202e]+$/);
  });
});
