import fc from 'fast-check';

export const SEEDED = { seed: 4, numRuns: Number(process.env.UNTURN_RUNS ?? 400) };

export const bytes = (text: string) => Buffer.from(text, 'latin1');

/** `'a|b'` is the lines `a` and `b`. */
export const text = (lines: string) => bytes(lines === '' ? '' : `${lines.replaceAll('|', '\n')}\n`);

export const numbered = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`);

const awkwardLine = fc.constantFrom(
  'a\n',
  'a\n',
  'b\n',
  'b\r\n',
  '\n',
  '\r\n',
  '}\n',
  '  x y\n',
  '  x z\n',
  '\xe9\xa0\n',
  'c\rd\n',
);

/** Few distinct lines, mixed endings, bytes that are not UTF-8, and often no final newline. */
export const awkwardText = fc
  .tuple(
    fc.constantFrom('', '', '', '\xef\xbb\xbf'),
    fc.array(awkwardLine, { maxLength: 30, size: 'max' }),
    fc.constantFrom('', '', 'a', 'e\r'),
  )
  .map(([mark, lines, tail]) => bytes(mark + lines.join('') + tail));

export type Script = { at: number; remove: number; add: number }[];

export const script = (length: number) =>
  fc.array(fc.record({ at: fc.nat(length), remove: fc.nat(3), add: fc.nat(3) }), { minLength: 1, maxLength: 5 });

/** Applies a script; every line it adds is new and names its `author`. */
export function edited(lines: string[], edits: Script, author: string) {
  const result = [...lines];
  edits.forEach(({ at, remove, add }, edit) => {
    result.splice(at, remove, ...Array.from({ length: add }, (_, line) => `${author}_${edit}_${line}\n`));
  });
  return result;
}
