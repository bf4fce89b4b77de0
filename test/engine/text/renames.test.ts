import { createHash } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { pairRenames } from '../../../src/engine/text';
import { numbered } from './texts';

async function renames(removed: Record<string, string>, added: Record<string, string>) {
  const items = (files: Record<string, string>) =>
    Object.entries(files).map(([path, text]) => ({
      path,
      text,
      oid: createHash('sha1').update(`blob ${text.length}\0${text}`).digest('hex'),
    }));
  const pairs = await pairRenames(items(removed), items(added), async ({ text }) => Buffer.from(text));
  return Object.fromEntries(pairs.map(([from, to]) => [from.path, to.path]));
}

const body = numbered(20).join('');

describe('pairRenames', () => {
  it('pairs equal files by name first', async () => {
    expect(await renames({ 'a/x': 's', 'a/y': 's' }, { 'b/y': 's', 'b/z': 's' })).toEqual({ 'a/y': 'b/y', 'a/x': 'b/z' });
  });

  it('takes the most similar file, across a change of line endings', async () => {
    const added = { far: body + numbered(35).slice(20).join(''), near: `${body}more\n`.replaceAll('\n', '\r\n') };
    expect(await renames({ old: body }, added)).toEqual({ old: 'near' });
  });

  it('pairs neither empty files nor files less than half alike', async () => {
    expect(await renames({ empty: '', old: body }, { blank: '', other: numbered(60).join('') })).toEqual({});
  });

  it('follows a thousand edited files that share a header', async () => {
    const files = (prefix: string, tail: string) =>
      Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${prefix}${n}`, `${body}export const id = ${n};\n${tail}`]));
    const pairs = Object.entries(await renames(files('a', ''), files('b', 'edited\n')));
    expect(pairs.filter(([from, to]) => from.slice(1) === to.slice(1))).toHaveLength(1000);
  });
});
