// Makes an edit at the place to which its lines have been moved.
import type { Edit } from '../edits';
import { Indenter } from '../form/indenter';
import { readingOf } from '../form/reading';
import { convertEol, usualEol, withFinalEol } from '../lines';
import type { Versions } from '../regions';
import type { Host, Stray } from './find';
import { depthsOf, keepsDepths, sharedLines } from './likeness';

export interface Followed {
  stray: Stray;
  line: number;
}

/** The host's lines with the edits made at their new places. Nothing where two of them overlap there, or one cannot be indented. */
export function withEditsMade(
  path: string,
  { path: hostPath, lines }: Host,
  { base, theirs }: Pick<Versions, 'base' | 'theirs'>,
  followed: Followed[],
): string[] | undefined {
  const [was, wanted, is] = [readingOf(path, base), readingOf(path, theirs), readingOf(hostPath, lines)];
  if (!was || !wanted || !is) return undefined;
  const eol = usualEol(lines) ?? '\n';
  const parts: string[][] = [];
  let done = 0;
  for (const { stray, line } of followed.toSorted((x, y) => x.line - y.line)) {
    const { aStart, aEnd, bStart, bEnd } = stray;
    if (Math.max(0, line) < done) return undefined;
    const shared = sharedLines(base, stray, lines, line - aStart);
    const indenter = new Indenter(was, is, shared);
    for (const above of shared.filter((other) => other.aStart < aStart)) indenter.pass(above);
    const indented = indenter.indent(
      wanted,
      bStart,
      bEnd,
      shared.filter((other) => other.aStart >= aStart),
    );
    const placed = indented.map((_, at) => ({ aStart: bStart + at, bStart: at }));
    if (!keepsDepths(was, [...depthsOf(was, lines, shared), ...depthsOf(wanted, indented, placed)])) return undefined;
    parts.push(lines.slice(done, Math.max(0, line)), convertEol(withFinalEol(indented, eol), eol));
    done = line + aEnd - aStart;
  }
  return [...parts, lines.slice(done)].flat();
}

/** `theirs` without these of its edits. */
export function withoutEdits({ base, theirs }: Pick<Versions, 'base' | 'theirs'>, edits: Edit[]): string[] {
  const parts: string[][] = [];
  let done = 0;
  for (const { aStart, aEnd, bStart, bEnd } of edits.toSorted((x, y) => x.bStart - y.bStart)) {
    parts.push(theirs.slice(done, bStart), base.slice(aStart, aEnd));
    done = bEnd;
  }
  return [...parts, theirs.slice(done)].flat();
}
