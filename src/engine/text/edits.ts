import { indentOf, isBlank } from './lines';
import { matchItems, type Span } from './match';

/** A run of `a` that a run of `b` replaces. Either may be empty. */
export type Edit = Span;

/** How far an edit can move, up or down, and still turn `a` into `b`. */
export interface Slack {
  up: number;
  down: number;
}

const MAX_PLACES_WEIGHED = 100;

/** The edits from `a` to `b`, in order, with at least one common item between any two. */
export function diffItems(a: string[], b: string[]): Edit[] {
  const edits: Edit[] = [];
  let [aStart, bStart] = [0, 0];
  const matches = matchItems(a, b);
  for (let aEnd = 0; aEnd <= a.length; aEnd++) {
    const bEnd = matches[aEnd] ?? b.length;
    if (bEnd < 0) continue;
    if (aEnd > aStart || bEnd > bStart) edits.push({ aStart, aEnd, bStart, bEnd });
    aStart = aEnd + 1;
    bStart = bEnd + 1;
  }
  return settle(a, b, edits);
}

/** For each item of `a`, its place in `b` or -1. */
export function placesAfter(edits: Edit[], length: number): Int32Array {
  const places = new Int32Array(length).fill(-1);
  let [i, j] = [0, 0];
  for (const edit of edits) {
    while (i < edit.aStart) places[i++] = j++;
    i = edit.aEnd;
    j = edit.bEnd;
  }
  while (i < length) places[i++] = j++;
  return places;
}

/** Only a pure insertion or deletion has any: adding `x` before an `x` is the same as adding it after. */
export function slackOf(a: string[], b: string[], edit: Edit, previous?: Edit, next?: Edit): Slack {
  const slack = { up: 0, down: 0 };
  if (edit.aStart < edit.aEnd && edit.bStart < edit.bEnd) return slack;
  const [items, start, end] = changedRun(a, b, edit);
  const roomAbove = edit.aStart - (previous?.aEnd ?? 0);
  const roomBelow = (next?.aStart ?? a.length) - edit.aEnd;
  while (slack.up < roomAbove && items[start - slack.up - 1] === items[end - slack.up - 1]) slack.up++;
  while (slack.down < roomBelow && items[start + slack.down] === items[end + slack.down]) slack.down++;
  return slack;
}

export function shifted(edit: Edit, by: number): Edit {
  return { aStart: edit.aStart + by, aEnd: edit.aEnd + by, bStart: edit.bStart + by, bEnd: edit.bEnd + by };
}

/** How unlikely it is that a person cut an insertion or a deletion just here. */
export function oddness(a: string[], b: string[], edit: Edit): number {
  const [lines, start, end] = changedRun(a, b, edit);
  return cutCost(lines, start) + cutCost(lines, end);
}

function changedRun(a: string[], b: string[], edit: Edit): [items: string[], start: number, end: number] {
  return edit.aStart < edit.aEnd ? [a, edit.aStart, edit.aEnd] : [b, edit.bStart, edit.bEnd];
}

/** Joins edits that can slide together, and puts the others where a person would have made them. */
function settle(a: string[], b: string[], edits: Edit[]): Edit[] {
  const settled: Edit[] = [];
  for (let index = 0; index < edits.length; index++) {
    const [previous, edit, next] = [settled.at(-1), edits[index]!, edits[index + 1]];
    const slack = slackOf(a, b, edit, previous, next);
    if (previous && edit.aStart - slack.up === previous.aEnd) {
      settled.pop();
      edits[index--] = { ...previous, aEnd: edit.aEnd - slack.up, bEnd: edit.bEnd - slack.up };
    } else if (next && edit.aEnd + slack.down === next.aStart) {
      edits[index + 1] = { ...next, aStart: edit.aStart + slack.down, bStart: edit.bStart + slack.down };
    } else {
      settled.push(shifted(edit, naturalShift(a, b, edit, slack)));
    }
  }
  return settled;
}

function naturalShift(a: string[], b: string[], edit: Edit, slack: Slack): number {
  let [best, lowest] = [0, Infinity];
  if (slack.up + slack.down === 0) return 0;
  for (let by = slack.down; by >= Math.max(-slack.up, slack.down - MAX_PLACES_WEIGHED); by--) {
    const cost = oddness(a, b, shifted(edit, by));
    if (cost < lowest) [best, lowest] = [by, cost];
  }
  return best;
}

/** A block starts best after a blank line, little indented, and not with a closing bracket. */
function cutCost(lines: string[], at: number): number {
  const [above, below] = [lines[at - 1], lines[at]];
  if (above === undefined || below === undefined) return 0;
  if (isBlank(below)) return 2 + indentOf(lines[at + 1] ?? '');
  return indentOf(below) + (isBlank(above) ? 0 : 3) + (/^[ \t]*[)\]}]/.test(below) ? 10 : 0);
}
