import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { merge as mergeFile } from '../../../src/engine/text';
import { wordsOf } from '../../../src/engine/text/words';
import { awkwardText, bytes, edited, numbered, script, SEEDED, text } from './texts';

async function merge(base: Buffer, ours: Buffer, theirs: Buffer) {
  const result = mergeFile({ path: 'a.txt', base, ours, theirs, labels: ['now', 'before turn 1'] });
  return { ...result, text: result.bytes.toString('latin1') };
}

/** With no labels, a region in conflict keeps ours. */
function unlabelled(base: Buffer, ours: Buffer, theirs: Buffer) {
  const { bytes, kind } = mergeFile({ path: 'a.txt', base, ours, theirs });
  return { bytes, conflict: kind === 'conflict' };
}

describe('merge', () => {
  it("takes git's merge byte for byte", async () => {
    const result = await merge(bytes('a\r\n\xe9\nc\r\nd'), bytes('A\r\n\xe9\nc\r\nd'), bytes('a\r\n\xe9\nc\r\nD'));
    expect(result).toMatchObject({ kind: 'clean', text: 'A\r\n\xe9\nc\r\nD', closeLines: [] });
  });

  it('shows the resulting lines of a close merge', async () => {
    expect(await merge(text('a|BAD|c|d'), text('a|BAD|GOOD|d'), text('a|b|c|d'))).toMatchObject({
      kind: 'close',
      text: 'a\nb\nGOOD\nd\n',
      closeLines: [
        { line: 2, text: 'b' },
        { line: 3, text: 'GOOD' },
      ],
    });
  });

  it("marks only what cannot be merged, in the file's line ending", async () => {
    const crlf = (lines: string) => bytes(`${lines}|`.replaceAll('|', '\r\n'));
    const result = await merge(crlf('a|b|-|c'), crlf('A|b|-|mine'), crlf('a|B|-|old'));
    expect(result).toMatchObject({ kind: 'conflict', bytes: crlf('A|B|-|<<<<<<< now|mine|=======|old|>>>>>>> before turn 1') });
  });

  it('leaves a binary file as it is', async () => {
    expect(await merge(bytes('\0a\n\nb\n'), bytes('\0A\n\nb\n'), bytes('\0a\n\nB\n'))).toMatchObject({
      kind: 'conflict',
      text: '\0A\n\nb\n',
    });
  });

  it.each([
    ['a later conversion to CRLF', 'a\nBAD\nc\n', 'a\r\nBAD\r\nc\r\n', 'a\nb\nc\n', 'a\r\nb\r\nc\r\n'],
    ['a later conversion of mixed endings', 'a\r\nBAD\nc\n', 'a\nBAD\nc\n', 'a\r\nb\r\nc\n', 'a\nb\nc\n'],
    ['undoing a conversion', 'a\nb\n', 'a\nmine\nb\n', 'a\r\nb\r\n', 'a\r\nmine\r\nb\r\n'],
    ['mixed endings that stay mixed', 'a\r\nb\nc\r\n', 'a\r\nB\nc\r\n', 'a\r\nb\nC\r\n', 'a\r\nB\nC\r\n'],
    ['a line added after a last line without an ending', 'a\nBAD', 'a\nBAD\nmine', 'a\nb', 'a\nb\nmine'],
    ['a final newline added since', 'BAD', 'BAD\n', 'b', 'b\n'],
    ['a byte-order mark added since', 'BAD\n', '\xef\xbb\xbfBAD\n', 'b\n', '\xef\xbb\xbfb\n'],
    ['Latin-1 words', 'caf\xe9 = 1 ;\n', 'th\xe9 = 1 ;\n', 'caf\xe9 = 2 ;\n', 'th\xe9 = 2 ;\n'],
  ])('merges across %s', async (_, base, ours, theirs, expected) => {
    const result = await merge(bytes(base), bytes(ours), bytes(theirs));
    expect(result).toMatchObject({ kind: 'close', text: expected });
    expect(result.closeLines).not.toEqual([]);
  });
});

describe('a close merge', () => {
  it.each([
    [
      'different words',
      'connect(host, retries = 0)',
      'open(host, retries = 0)',
      'connect(host, retries = 3)',
      'open(host, retries = 3)',
    ],
    ['different arguments', 'f(a,b)', 'f(x,b)', 'f(a,y)', 'f(x,y)'],
    ['a comment after a changed word', 'x = 0', 'x = 0 # why', 'x = 3', 'x = 3 # why'],
    ['an item beside a deleted one', 'import a, b', 'import a, b, c', 'import a', 'import a, c'],
    ['a section after a removed one', 'x|## A|a', 'x|## A|a|## B|b', 'x', 'x|## B|b'],
    ['a line added after a changed one', 'a|BAD|c', 'a|BAD|mine|c', 'a|b|c', 'a|b|mine|c'],
    ['an import after a removed one', 'import a|x', 'import a|import b|x', 'x', 'import b|x'],
    ['a function after a removed one', 'x||def a():|  p', 'x||def a():|  p||def b():|  q', 'x', 'x||def b():|  q'],
    ['a function between others', 'a {|}||b {|}||d {|}', 'a {|}||b {|}||c {|}||d {|}', 'a {|}||d {|}', 'a {|}||c {|}||d {|}'],
    ['a line already taken back by hand', 'X|Y|Z', 'X|b|Z', 'a|b|c', 'a|b|c'],
    ['added lines partly deleted by hand', 'a|X|Y|Z|c', 'a|X|Z|c', 'a|c', 'a|c'],
    [
      'a word in a block of changed lines',
      'a = 1|b = 2 ;|c = 3',
      'a = 1|z = 2 ;|c = 3',
      'a = 7|b = 8 ;|c = 9',
      'a = 7|z = 8 ;|c = 9',
    ],
  ])('joins %s', (_, base, ours, theirs, expected) => {
    for (const [one, other] of [
      [ours, theirs],
      [theirs, ours],
    ]) {
      const { bytes: merged, conflict } = unlabelled(text(base), text(one), text(other));
      expect([merged.toString(), conflict]).toEqual([text(expected).toString(), false]);
    }
  });

  it.each([
    ['halves of a version', 'v = "1.2.3" ;', 'v = "2.2.3" ;', 'v = "1.2.4" ;'],
    ['halves of a version tuple', 'VERSION = (1, 2, 3)', 'VERSION = (2, 2, 3)', 'VERSION = (1, 2, 4)'],
    ['halves of a number', 'n = 1,000,000 ;', 'n = 2,000,000 ;', 'n = 1,000,500 ;'],
    ['halves of a spaced number', 'n = 1 000 ;', 'n = 2 000 ;', 'n = 1 500 ;'],
    ['halves of a name', 'x = get_user-id ;', 'x = set_user-id ;', 'x = get_user-name ;'],
    ['halves of a word that holds the byte A0', 'x = a\xc3\xa0b ;', 'x = c\xc3\xa0b ;', 'x = a\xc3\xa0d ;'],
    ['halves of a Shift JIS word', 'x = a\x83[b ;', 'x = c\x83[b ;', 'x = a\x83[d ;'],
    ['two insertions at one place', 'a|b', 'a|X|b', 'a|Y|b'],
    ['two words inserted at one place', 'one two three', 'one X two three', 'one Y two three'],
    ['one word inserted at two places', 'f(a, b, c)', 'f(x, a, b, c)', 'f(a, b, c, x)'],
    ['one line added on both sides of a change', 'a|b', 'same|A|b', 'a|B|same'],
    ['an insertion inside a deleted block', 'a|p|q|b', 'a|p|X|q|b', 'a|b'],
    ['an edit inside a deleted block', 'a|p = 1|q|b', 'a|p = 2|q|b', 'a|b'],
    ['a statement appended to a deleted body', 'x|def a():|  p|y', 'x|def a():|  p|  q|y', 'x|y'],
    ['entries under a deleted heading', 'x||1.0|---||y', 'x||1.0|---||- mine||y', 'x||y'],
    ['a key under a deleted section', 'a = 1|[b]|c = 2', 'a = 1|[b]|c = 2|d = 3', 'a = 1'],
    ['a word before a deleted one', 'if a or b then', 'if not a or b then', 'if b then'],
    ['an else after a deleted if', 'x|if a:|  p|y', 'x|if a:|  p|else:|  q|y', 'x|y'],
    ['a decorator on a deleted function', 'x|def a(): p|y', 'x|@cached|def a(): p|y', 'x|y'],
    ['a use of a deleted name', 'a|let total = 1|b', 'a|let total = 1|print(total)|b', 'a|b'],
    ['a use, far below, of a deleted name', 'a|var sys = 1|b|c|d', 'A|var sys = 1|b|c|sys.d', 'a|b|c|d'],
    ['a use of a renamed name', 'let total = 1|b', 'let total = 1|print(total)|b', 'let sum = 1|b'],
    ['a line added to a block that moves out', 'if a:|  p()|  q()|z', 'if a:|  p()|  mine()|  q()|z', 'p()|q()|z'],
    ['a deleted line that was moved', 'a|P|Q|b|c|d', 'a|Q|b|c|d|P', 'a|b|c|d'],
    ['an edit of one of two equal lines, one of which goes', 'a|x|x|b', 'a|x|y|b', 'a|x|b'],
    ['a copy of a line that changes', 'a|x|b', 'a|x|x|b', 'a|y|b'],
    ['a rewritten line', 'run the old tests', 'skip every new check', 'run all the old tests'],
    ['a twin block', 'A|p|new|s|B|p|new|s', 'A|p|MINE|s|B|p|new|s', 'A|p|old|s|B|p|new|s'],
  ])('refuses %s', (_, base, ours, theirs) => {
    expect(unlabelled(text(base), text(ours), text(theirs)).conflict).toBe(true);
    expect(unlabelled(text(base), text(theirs), text(ours)).conflict).toBe(true);
  });

  it('keeps ours where it conflicts and merges the rest', () => {
    expect(unlabelled(text('a|-|b'), text('mine|-|b'), text('old|-|B'))).toEqual({ bytes: text('mine|-|B'), conflict: true });
  });

  it('keeps every added line, drops every removed one, and keeps the order of each side', () => {
    let merges = 0;
    fc.assert(
      fc.property(script(14), script(14), (mine, other) => {
        const base = numbered(14);
        const sides = [edited(base, mine, 'ours'), edited(base, other, 'theirs')];
        const result = unlabelled(bytes(base.join('')), bytes(sides[0].join('')), bytes(sides[1].join('')));
        if (result.conflict) return;
        merges++;
        const lines = result.bytes
          .toString()
          .split(/(?<=\n)/)
          .filter(Boolean);
        const wanted = new Set(sides.flat().filter((line) => !base.includes(line) || sides.every((side) => side.includes(line))));
        expect(lines.toSorted()).toEqual([...wanted].sort());
        for (const side of sides)
          expect(lines.filter((line) => side.includes(line))).toEqual(side.filter((line) => wanted.has(line)));
      }),
      SEEDED,
    );
    expect(merges).toBeGreaterThan(SEEDED.numRuns / 10);
  });

  it('gives the same answer whichever side is ours', () => {
    const edit = fc.tuple(
      fc.nat(8),
      fc.nat(2),
      fc.array(fc.constantFrom('a\n', 'b c d\n', 'b c e\n', 'f c d\n', '\n', '}\n'), { maxLength: 2 }),
    );
    const apply = (lines: string[], edits: [number, number, string[]][]) =>
      edits.reduce((now, [at, n, add]) => now.toSpliced(at, n, ...add), lines);
    fc.assert(
      fc.property(fc.array(edit), fc.array(edit, { maxLength: 2 }), fc.array(edit, { maxLength: 2 }), (start, mine, other) => {
        const lines = apply(numbered(4), start);
        const [base, ours, theirs] = [lines, apply(lines, mine), apply(lines, other)].map((version) => bytes(version.join('')));
        const [one, two] = [unlabelled(base, ours, theirs), unlabelled(base, theirs, ours)];
        expect(one.conflict).toBe(two.conflict);
        if (!one.conflict) expect(one.bytes).toEqual(two.bytes);
      }),
      SEEDED,
    );
  });

  it('leaves awkward bytes alone when the other side only changes a line far away', () => {
    fc.assert(
      fc.property(awkwardText, awkwardText, (old, edited) => {
        const file = (top: string, rest: Buffer) => Buffer.concat([bytes(`${top}\nlf\ncrlf\r\n`), rest]);
        expect(unlabelled(file('new', old), file('new', edited), file('old', old))).toEqual({
          bytes: file('old', edited),
          conflict: false,
        });
      }),
      SEEDED,
    );
  });

  it('splits a line into words without losing a byte', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...' \t\r,;([}10a.\x83\xa0') }), (line) => {
        expect(wordsOf(`${line}\n`).join('')).toBe(`${line}\n`);
      }),
      SEEDED,
    );
  });

  it('merges 50,000 lines of which each side changed every other one', () => {
    const version = (change: (index: number) => boolean) =>
      bytes(
        numbered(50_000)
          .map((line, at) => (change(at) ? `new ${line}` : line))
          .join(''),
      );
    const result = unlabelled(
      version(() => false),
      version((at) => at % 2 === 0),
      version((at) => at % 2 === 1),
    );
    expect([result.conflict, result.bytes.equals(version(() => true))]).toEqual([false, true]);
  });
});
