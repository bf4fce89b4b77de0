import { diffHunks, type Hunk } from '../engine';
import type { Line } from './view';

export function numberedLines(hunk: Hunk): Line[] {
  let [before, after] = [hunk.beforeStart, hunk.afterStart];
  return hunk.lines.map(({ kind, text, noNewline }) => ({
    kind,
    text,
    noNewline,
    before: kind === 'added' ? undefined : before++,
    after: kind === 'removed' ? undefined : after++,
  }));
}

/** The stretches of a hunk that differ in more than whitespace, as `git diff -w` shows them. */
export function withoutWhitespace(lines: Line[]): Line[][] {
  const before = lines.filter((line) => line.kind !== 'added');
  const after = lines.filter((line) => line.kind !== 'removed');
  const squeezed = (side: Line[]): Buffer => Buffer.from(side.map((line) => `${line.text.replace(/\s+/g, '')}\n`).join(''));
  return diffHunks(squeezed(before), squeezed(after), '').map((stretch) =>
    numberedLines(stretch).map((place) => {
      const old = place.before === undefined ? undefined : before[place.before - 1];
      const current = place.after === undefined ? undefined : after[place.after - 1];
      return { ...(current ?? old)!, kind: place.kind, before: old?.before, after: current?.after };
    }),
  );
}
