import type { LineChange } from './form/align';
import type { LineRange } from './types';

/**
 * Where some lines are after `changes`, grown by whatever replaced part of them, and which changes those were.
 * With a `reach`, real edits that many lines away count too; 1 is for direct neighbours.
 */
export function carryRange(
  [start, end]: LineRange,
  changes: LineChange[],
  reach = 0,
): { range: LineRange; touching: LineChange[] } {
  const touching: LineChange[] = [];
  let shift = 0;
  for (const change of changes) {
    const { aStart, aEnd, bEnd, reformatted } = change;
    const margin = reformatted ? 0 : reach;
    if ((aStart < end + margin && start < aEnd + margin) || (aStart === start && aEnd === end)) touching.push(change);
    else if (aEnd <= start) shift = bEnd - aEnd;
    else if (aStart > end + reach) break;
  }
  const [first, last] = [touching[0], touching.at(-1)];
  const from = first && first.aStart <= start ? first.bStart : start + shift;
  const to = last ? Math.max(end, last.aEnd) + last.bEnd - last.aEnd : end + shift;
  return { range: [from, to], touching };
}

/** Whether two ranges overlap or lie side by side. */
export const meet = ([a, b]: LineRange, [c, d]: LineRange): boolean => a <= d && c <= b;

/** The lines from each `<<<<<<<` that Unturn wrote to its `>>>>>>>`. */
export function markerRanges(lines: string[]): LineRange[] {
  const ranges: LineRange[] = [];
  let start = -1;
  lines.forEach((line, at) => {
    if (/^(?:\xef\xbb\xbf)?<<<<<<< now\r?\n/.test(line)) start = at;
    else if (start >= 0 && /^>>>>>>> (?:before|after) /.test(line)) ranges.push([start, at + 1]);
  });
  return ranges;
}
