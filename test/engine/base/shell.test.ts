import { expect, it } from 'vitest';
import { shellWord } from '../../../src/engine/base/shell-word';
import { scratch } from '../../support/box';

it('a word comes out of the shell as it went in', () => {
  const words = ['src/a.ts', 'two words', "it's", '$HOME', '`id`', 'a"b', 'a\\b', '*', '~', '=ls', 'a,b', '{a,b}', ''];
  expect(scratch().sh(`printf '%s\\n' ${words.map((word) => shellWord(word, 'linux')).join(' ')}`)).toBe(`${words.join('\n')}\n`);
});

it.each([
  ['src/a.ts', 'src/a.ts'],
  ['C:\\my project', '"C:\\my project"'],
  ['@scope/x', '"@scope/x"'],
  ['routes/$id.tsx', "'routes/$id.tsx'"],
])('on Windows, %s is written %s', (word, written) => {
  expect(shellWord(word, 'win32')).toBe(written);
});
