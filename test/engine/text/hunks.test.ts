import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { countLines, diffHunks, isBinary, withUndone } from '../../../src/engine/text';
import { scratch } from '../../support/box';
import { awkwardText, bytes, edited, numbered, script, SEEDED, text } from './texts';

const undoAll = (before: Buffer, after: Buffer) =>
  withUndone(before, after, 's', Object.fromEntries(diffHunks(before, after, 's').map(({ id }) => [id, true])));

describe('isBinary', () => {
  it('looks for a NUL in the first 8000 bytes only', () => {
    expect(isBinary(Buffer.from('hello', 'utf16le'))).toBe(true);
    expect(isBinary(bytes(`${'a'.repeat(7999)}\0`))).toBe(true);
    expect(isBinary(bytes(`${'a'.repeat(8000)}\0`))).toBe(false);
  });
});

describe('countLines', () => {
  it('agrees with git on code-like text', () => {
    const box = scratch();
    const line = fc.oneof(
      fc.constantFrom('}\n', '\n', '  return;\n'),
      fc.nat(60).map((n) => `call${n}();\n`),
    );
    const lines = (maxLength: number) => fc.array(line, { maxLength, size: 'max' });
    const cases = fc.sample(fc.tuple(lines(60), fc.array(fc.tuple(fc.nat(60), fc.nat(5), lines(5)), { maxLength: 4 })), SEEDED);
    box.sh('mkdir a b');
    const ours = cases.flatMap(([before, edits], index) => {
      const after = edits.reduce((now, [at, count, added]) => now.toSpliced(at, count, ...added), before);
      const name = String(index).padStart(6, '0');
      fs.writeFileSync(path.join(box.dir, 'a', name), before.join(''));
      fs.writeFileSync(path.join(box.dir, 'b', name), after.join(''));
      const { added, deleted } = countLines(bytes(before.join('')), bytes(after.join('')));
      return added + deleted === 0 ? [] : `${added}\t${deleted}\t{a => b}/${name}`;
    });
    const git = spawnSync('git', ['diff', '--no-index', '--patience', '--numstat', 'a', 'b'], {
      cwd: box.dir,
      env: box.env,
      encoding: 'utf8',
    });
    expect(ours).toEqual(git.stdout.trimEnd().split('\n'));
  });

  it('counts a changed line ending and a missing final newline', () => {
    expect(countLines(bytes('a\nb\nc'), bytes('a\r\nb\nc\n'))).toEqual({ added: 2, deleted: 2, beforeLines: 3 });
  });

  it('finds scattered edits in a long file with no unique line', () => {
    const before = Array.from({ length: 50_000 }, (_, index) => `${(index * index) % 97}\n`);
    const after = before.filter((_, index) => index % 20 !== 7);
    const { added, deleted } = countLines(bytes(before.join('')), bytes(after.join('')));
    expect(deleted - added).toBe(2500);
    expect(deleted).toBeLessThan(3000);
  });

  it('survives text where each level of patience frees one more line', () => {
    const before = Array.from({ length: 25_000 }, (_, n) => `${n + 1}\n${n}\nx\n`).join('');
    const after = bytes(before.replaceAll('x', 'y'));
    expect(countLines(bytes(before), after)).toMatchObject({ added: 25_000, deleted: 25_000 });
  });
});

describe('diffHunks', () => {
  it('groups edits as -U3 does', () => {
    const before = numbered(30);
    const hunksWith = (second: number) =>
      diffHunks(bytes(before.join('')), bytes(before.with(4, 'X\n').with(second, 'Y\n').join('')), 's');
    expect(hunksWith(11)).toMatchObject([{ beforeStart: 2, beforeCount: 14, added: 2, deleted: 2 }]);
    expect(hunksWith(12)).toMatchObject([
      { afterStart: 2, afterCount: 7 },
      { afterStart: 10, afterCount: 7 },
    ]);
  });

  it('shows lines as UTF-8 without their endings', () => {
    expect(diffHunks(bytes(''), Buffer.from('é\r\nend'), 's')).toMatchObject([
      {
        beforeStart: 0,
        afterStart: 1,
        lines: [
          { kind: 'added', text: 'é' },
          { text: 'end', noNewline: true },
        ],
      },
    ]);
  });

  it('gives ids that follow content and salt, not position, and differ between twins', () => {
    const ids = (top: string, salt: string) => {
      const version = (word: string) => bytes(`${top}${word}\n${numbered(9).join('')}${word}\n`);
      return diffHunks(version('old'), version('new'), salt).map(({ id }) => id);
    };
    expect(new Set([...ids('', 'a'), ...ids('', 'b')]).size).toBe(4);
    expect(ids('top\n', 'a')).toEqual(ids('', 'a'));
    expect(ids('', 'a')[0]).toMatch(/^[0-9a-f]{8}$/);
  });

  it('shows an added function whole, not from the closing brace before it', () => {
    const [hunk] = diffHunks(text('a() {|  x|}||c() {|  x|}'), text('a() {|  x|}||b() {|  x|}||c() {|  x|}'), 's');
    expect(hunk.lines.filter(({ kind }) => kind === 'added').map((line) => line.text)).toEqual(['b() {', '  x', '}', '']);
  });
});

describe('withUndone', () => {
  it('gives back the exact bytes, by hunks or by lines', () => {
    fc.assert(
      fc.property(awkwardText, awkwardText, (before, after) => {
        const everyLine = Object.fromEntries(diffHunks(before, after, 's').map(({ id, lines }) => [id, [...lines.keys()]]));
        expect(undoAll(before, after)).toEqual(before);
        expect(withUndone(before, after, 's', everyLine)).toEqual(before);
        expect(withUndone(before, after, 's', {})).toEqual(after);
      }),
      SEEDED,
    );
  });

  it('reverses the marked lines and no others', () => {
    fc.assert(
      fc.property(script(30), fc.func(fc.boolean()), (edits, isPicked) => {
        const [before, after] = [numbered(30), edited(numbered(30), edits, 'turn')].map((lines) => bytes(lines.join('')));
        const hunks = diffHunks(before, after, 's');
        const marks = Object.fromEntries(
          hunks.map(({ id, lines }) => [id, [...lines.keys()].filter((index) => isPicked(lines[index].text))]),
        );
        const result = withUndone(before, after, 's', marks).toString().split('\n');
        for (const line of hunks.flatMap((hunk) => hunk.lines)) {
          expect(result.includes(line.text)).toBe(line.kind === 'context' || isPicked(line.text) === (line.kind === 'removed'));
        }
      }),
      SEEDED,
    );
  });

  it('puts an old line back where its replacement was', () => {
    const [before, after] = [text('let a = 1|let b = 2'), text('let a = 10|note|let b = 20')];
    const [{ id }] = diffHunks(before, after, 's');
    expect(withUndone(before, after, 's', { [id]: [1, 4] })).toEqual(text('let a = 10|note|let b = 2'));
  });

  it('never joins two lines when a last line without an ending comes back', () => {
    const [before, after] = [bytes('x\r\nold'), bytes('x\r\nnew\r\n')];
    const [{ id }] = diffHunks(before, after, 's');
    expect(withUndone(before, after, 's', { [id]: [1] }).toString()).toBe('x\r\nold\r\nnew\r\n');
  });
});
