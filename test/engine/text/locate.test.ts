import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { diffHunks, locateHunks, withUndone } from '../../../src/engine/text';
import { awkwardText, bytes, edited, numbered, script, SEEDED, text } from './texts';

const locate = (before: string, after: string, now: string) => locateHunks(text(before), text(after), 's', text(now));

describe('locateHunks', () => {
  it.each([
    ['lines typed above', 'a|old|c', 'a|new|c', 'x|y|a|new|c', { status: 'standing', whole: true, line: 3 }],
    ['both neighbours edited', 'a|old|c', 'a|new|c', 'A|new|C', { status: 'standing', whole: true, line: 1 }],
    ['undone beside an edit', 'a|old|c', 'a|new|c', 'a|old|mine|C', { status: 'undone', line: 1 }],
    ['overwritten', 'a|old|c', 'a|new|c', 'a|mine|c', { status: 'overwritten', edits: [] }],
    ['an insertion taken out', 'a|c', 'a|new|c', 'a|c', { status: 'undone' }],
    ['an insertion taken out beside an edit', 'a|let c = 1', 'a|new|let c = 1', 'a|let c = 2', { status: 'undone' }],
    ['an insertion edited', 'a|c', 'a|let x = 1|c', 'a|let x = 2|c', { status: 'overwritten' }],
    ['an insertion deleted with all around it', 'a|b|c|d', 'a|b|new|c|d', '', { status: 'overwritten' }],
    ['a block rewritten but for its brace', 'a|c', 'a|f() {|  x|}|c', 'a|g() {|  y|}|c', { status: 'overwritten' }],
    ['a deletion', 'a|old|c', 'a|c', 'x|a|c', { whole: true, edits: [{ line: 2, count: 0, removedLines: [1] }] }],
    ['a deletion at the end', 'a|old', 'a', 'x|a', { status: 'standing', line: 2 }],
    ['a deletion with typing in its place', 'a|old|c', 'a|c', 'a|mine|c', { status: 'standing', whole: true }],
    ['a deletion put back', 'a|old|c', 'a|c', 'x|a|old|c', { status: 'undone', line: 2 }],
    ['a deletion half put back', 'a|o|p|c', 'a|c', 'a|o|c', { whole: false, edits: [{ line: 2, removedLines: [2] }] }],
    ['a deleted line that turns up elsewhere', 'a|old|c|d', 'a|c|d', 'a|c|d|old', { status: 'standing', whole: true }],
    [
      'typing inside',
      'a|c',
      'a|p|q|c',
      'a|p|mine|q|c',
      {
        edits: [
          { line: 1, addedLines: [1] },
          { line: 3, addedLines: [2] },
        ],
      },
    ],
    ['one of two lines undone', 'o|p', 'O|P', 'o|P', { whole: false, edits: [{ line: 1, addedLines: [3], removedLines: [1] }] }],
    ['one of two lines overwritten', 'o|p', 'O|P', 'x|P', { edits: [{ line: 1, addedLines: [3], removedLines: [1] }] }],
    ['a twin with the new text', 'p|old|s|p|new|s', 'p|new|s|p|new|s', 'p|mine|s|p|new|s', { status: 'overwritten', line: 1 }],
    ['a twin with the old text', 'p|old|s|p|old|s', 'p|new|s|p|old|s', 'p|mine|s|p|old|s', { status: 'overwritten', line: 1 }],
  ])('%s', (_, before, after, now, expected) => {
    expect(locate(before, after, now)).toMatchObject([expected]);
  });

  it('sees through a later conversion of line endings, a dropped mark and an added final newline', () => {
    const places = locateHunks(
      bytes('\xef\xbb\xbfold\nb\nold'),
      bytes('\xef\xbb\xbfnew\nb\nnew'),
      's',
      bytes('new\r\nb\r\nnew\r\n'),
    );
    expect(places).toMatchObject([{ status: 'standing', whole: true }]);
  });

  it('finds all standing in the text after and all undone in the text before, however lines repeat', () => {
    fc.assert(
      fc.property(awkwardText, awkwardText, (before, after) => {
        for (const place of locateHunks(before, after, 's', after))
          expect(place).toMatchObject({ status: 'standing', whole: true });
        for (const place of locateHunks(before, after, 's', before)) expect(place.status).toBe('undone');
      }),
      SEEDED,
    );
  });

  it('names exactly the lines that are left after any were undone', () => {
    fc.assert(
      fc.property(script(40), fc.func(fc.boolean()), (edits, isPicked) => {
        const [before, after] = [numbered(40), edited(numbered(40), edits, 'turn')].map((lines) => bytes(lines.join('')));
        const hunks = diffHunks(before, after, 's');
        const pick = (undone: boolean) =>
          hunks.map(({ lines }) =>
            [...lines.keys()].filter((at) => lines[at].kind !== 'context' && isPicked(lines[at].text) === undone),
          );
        const now = withUndone(before, after, 's', Object.fromEntries(pick(true).map((lines, at) => [hunks[at].id, lines])));
        const places = locateHunks(
          before,
          after,
          's',
          Buffer.concat([text('typed'), now]).subarray(edits.some(({ at }) => at < 4) ? 6 : 0),
        );
        const left = places.map((place) =>
          place.edits.flatMap((edit) => [...edit.removedLines, ...edit.addedLines]).sort((x, y) => x - y),
        );
        expect(left).toEqual(pick(false));
        expect(places.map(({ status }) => status)).toEqual(left.map((lines) => (lines.length ? 'standing' : 'undone')));
      }),
      SEEDED,
    );
  });

  it('tells undone hunks from standing ones in code full of braces and blank lines', () => {
    const block = fc.tuple(fc.constantFrom('keep', 'keep', 'keep', 'add', 'drop', 'edit'), fc.nat(2));
    fc.assert(
      fc.property(fc.array(block, { maxLength: 14, size: 'max' }), fc.func(fc.boolean()), (blocks, isPicked) => {
        const version = (absent: string, word: string) =>
          bytes(
            blocks
              .map(([fate, body], n) => (fate === absent ? '' : `f${n}() {\n  ${fate === 'edit' ? word : body}\n  return\n}\n\n`))
              .join(''),
          );
        const [before, after] = [version('add', '1'), version('drop', 'new')];
        const ids = diffHunks(before, after, 's').map(({ id }) => id);
        const now = withUndone(before, after, 's', Object.fromEntries(ids.filter((id) => isPicked(id)).map((id) => [id, true])));
        expect(locateHunks(before, after, 's', now).map(({ status, whole }) => [status, whole])).toEqual(
          ids.map((id) => (isPicked(id) ? ['undone', false] : ['standing', true])),
        );
      }),
      SEEDED,
    );
  });

  it('only ever points at lines that hold the text the turn added', () => {
    fc.assert(
      fc.property(awkwardText, awkwardText, awkwardText, (before, after, now) => {
        const bare = (line: string) => line.replace(/^\uFEFF|\r+$/g, '');
        const lines = now.toString().split('\n');
        const hunks = diffHunks(before, after, 's');
        locateHunks(before, after, 's', now).forEach((place, at) => {
          expect(place.edits.length > 0).toBe(place.status === 'standing');
          for (const { line, count, addedLines } of place.edits) {
            expect(lines.slice(line, line + count).map(bare)).toEqual(
              addedLines.map((index) => bare(hunks[at].lines[index].text)),
            );
          }
        });
      }),
      SEEDED,
    );
  });
});
