import { createHash } from 'node:crypto';
import { diffItems, type Edit } from './edits';
import { append, displayText, joinLines, splitLines, usualEol } from './lines';
import type { Span } from './match';
import { splitEdit } from './pairing';
import type { Hunk, HunkLine, HunkSubset, LineRange } from './types';

export const CONTEXT = 3;

export interface HunkEdit extends Edit {
  /** Where its removed lines start in the hunk's `lines`. The added ones follow them. */
  firstIndex: number;
}

/** A hunk as positions; its span includes the context. */
export interface HunkSpan extends Span {
  id: string;
  edits: HunkEdit[];
}

/** One changed line: `at` is its place in the text before (removed) or after (added), `index` in the hunk's `lines`. */
export interface ChangedLine {
  kind: 'added' | 'removed';
  at: number;
  index: number;
  /** Shared by removed lines and the added lines that took their place. */
  part: number;
}

export function countLines(before: Buffer, after: Buffer): { added: number; deleted: number; beforeLines: number } {
  const a = splitLines(before);
  const counts = { added: 0, deleted: 0, beforeLines: a.length };
  for (const edit of diffItems(a, splitLines(after))) {
    counts.added += edit.bEnd - edit.bStart;
    counts.deleted += edit.aEnd - edit.aStart;
  }
  return counts;
}

export function diffHunks(before: Buffer, after: Buffer, salt: string): Hunk[] {
  const [a, b] = [splitLines(before), splitLines(after)];
  return hunkSpans(a, b, salt).map((span) => describe(a, b, span));
}

/** `after` with the marked hunks and lines reversed. */
export function withUndone(before: Buffer, after: Buffer, salt: string, subsets: HunkSubset): Buffer {
  const [a, b] = [splitLines(before), splitLines(after)];
  const result: string[] = [];
  let done = 0;
  for (const hunk of hunkSpans(a, b, salt)) {
    const subset = subsets[hunk.id];
    if (!subset) continue;
    const undone = subset === true ? undefined : new Set(subset);
    for (const edit of hunk.edits) {
      append(result, b.slice(done, edit.bStart));
      done = edit.bEnd;
      if (!undone) append(result, a.slice(edit.aStart, edit.aEnd));
      else
        append(
          result,
          changedLines(a, b, edit).flatMap(({ kind, at, index }) => {
            if (kind === 'removed') return undone.has(index) ? a[at]! : [];
            return undone.has(index) ? [] : b[at]!;
          }),
        );
    }
  }
  append(result, b.slice(done));
  // A last line without an ending needs one once something follows it.
  const eol = usualEol(result) ?? '\n';
  return joinLines(result.map((line, index) => (index === result.length - 1 || line.endsWith('\n') ? line : line + eol)));
}

/** One run of a hunk's changed lines, and where it is in some version of the file. */
export interface EditRange {
  id: string;
  /** Indexes into the hunk's `lines`. */
  lines: number[];
  range: LineRange;
}

/** Where each edit is in `after` once `subsets` are reversed; `true` reverses all. */
export function editRanges(before: Buffer, after: Buffer, salt: string, subsets: HunkSubset | true): EditRange[] {
  let growth = 0;
  return hunkSpans(splitLines(before), splitLines(after), salt).flatMap(({ id, edits }) => {
    const subset = subsets === true || subsets[id];
    const undone = new Set(subset === true ? [] : subset);
    return edits.map(({ aStart, aEnd, bStart, bEnd, firstIndex }) => {
      const lines = Array.from({ length: aEnd - aStart + bEnd - bStart }, (_, index) => firstIndex + index);
      const start = bStart + growth;
      for (const index of lines) if (subset === true || undone.has(index)) growth += index < firstIndex + aEnd - aStart ? 1 : -1;
      return { id, lines, range: [start, bEnd + growth] satisfies LineRange };
    });
  });
}

/**
 * An edit's lines with each removed one just before the line that replaced it. The order is fixed, so that
 * undoing single lines gives the same text in whatever order they are picked.
 */
export function changedLines(a: string[], b: string[], edit: HunkEdit): ChangedLine[] {
  const lines: ChangedLine[] = [];
  const firstAdded = edit.firstIndex + edit.aEnd - edit.aStart;
  splitEdit(a, b, edit)
    .flatMap(lineForLine)
    .forEach(({ aStart, aEnd, bStart, bEnd }, part) => {
      for (let at = aStart; at < aEnd; at++) lines.push({ kind: 'removed', at, index: edit.firstIndex + at - edit.aStart, part });
      for (let at = bStart; at < bEnd; at++) lines.push({ kind: 'added', at, index: firstAdded + at - edit.bStart, part });
    });
  return lines;
}

function lineForLine(span: Span): Span[] {
  const { aStart, bStart } = span;
  const length = span.aEnd - aStart;
  if (length !== span.bEnd - bStart) return [span];
  return Array.from({ length }, (_, i) => ({
    aStart: aStart + i,
    aEnd: aStart + i + 1,
    bStart: bStart + i,
    bEnd: bStart + i + 1,
  }));
}

export function hunkSpans(a: string[], b: string[], salt: string): HunkSpan[] {
  const groups: Edit[][] = [];
  for (const edit of diffItems(a, b)) {
    const group = groups.at(-1);
    if (group && edit.aStart - group.at(-1)!.aEnd <= 2 * CONTEXT) group.push(edit);
    else groups.push([edit]);
  }
  const idOf = idMaker(salt);
  return groups.map((group) => {
    const [first, last] = [group[0]!, group.at(-1)!];
    const [above, below] = [Math.min(CONTEXT, first.aStart), Math.min(CONTEXT, a.length - last.aEnd)];
    const aStart = first.aStart - above;
    let added = 0;
    const edits = group.map((edit) => {
      const firstIndex = edit.aStart - aStart + added;
      added += edit.bEnd - edit.bStart;
      return { ...edit, firstIndex };
    });
    const content = group.map(
      (edit) => `${a.slice(edit.aStart, edit.aEnd).join('')}\0${b.slice(edit.bStart, edit.bEnd).join('')}`,
    );
    return {
      id: idOf(content.join('\0')),
      aStart,
      aEnd: last.aEnd + below,
      bStart: first.bStart - above,
      bEnd: last.bEnd + below,
      edits,
    };
  });
}

/** Ids depend on content, not on position; equal hunks are told apart by their order. */
function idMaker(salt: string): (content: string) => string {
  const occurrences = new Map<string, number>();
  const taken = new Set<string>();
  return (content) => {
    for (let occurrence = occurrences.get(content) ?? 0; ; occurrence++) {
      const id = createHash('sha256').update(`${salt}\0${occurrence}\0`).update(content, 'latin1').digest('hex').slice(0, 8);
      if (taken.has(id)) continue;
      taken.add(id);
      occurrences.set(content, occurrence + 1);
      return id;
    }
  };
}

function describe(a: string[], b: string[], span: HunkSpan): Hunk {
  const lines: HunkLine[] = [];
  const show = (kind: HunkLine['kind'], run: string[]): number => {
    for (const line of run) lines.push({ kind, text: displayText(line), ...(line.endsWith('\n') ? {} : { noNewline: true }) });
    return run.length;
  };
  let [added, deleted, done] = [0, 0, span.aStart];
  for (const edit of span.edits) {
    show('context', a.slice(done, edit.aStart));
    deleted += show('removed', a.slice(edit.aStart, edit.aEnd));
    added += show('added', b.slice(edit.bStart, edit.bEnd));
    done = edit.aEnd;
  }
  show('context', a.slice(done, span.aEnd));
  const [beforeCount, afterCount] = [span.aEnd - span.aStart, span.bEnd - span.bStart];
  // As in a unified diff, an empty side starts at line 0.
  const [beforeStart, afterStart] = [span.aStart + Math.sign(beforeCount), span.bStart + Math.sign(afterCount)];
  return { id: span.id, beforeStart, beforeCount, afterStart, afterCount, added, deleted, lines };
}
