// Reads the hunks that wait for review off a weave.
import { createHash } from 'node:crypto';
import { diffItems } from '../text/edits';
import { sameLines } from '../text/lines';
import type { Span } from '../text/match';
import { isAccepted, isCommonFiller, isPresent, isWaiting, originsOf, textsOfLines, type Origin, type Weave } from './weave';

/** Adjoining lines that differ from the accepted text. Its `a` side is in that text and its `b` side in the text now, from 0. */
export interface WaitingHunk extends Span {
  /** Stays the same while the person types, and changes when a turn does. */
  id: string;
  /** The turns behind it, oldest first. */
  turns: number[];
  /** Someone has edited these lines since. */
  touched: boolean;
  added: number;
  deleted: number;
  /** What differs within it. */
  edits: Span[];
  lines: Weave;
  origins: Origin[];
}

/** Changes with no more than a few blank lines or brackets between them make sense only together. */
const MOST_FILLER_LINES = 3;

export function waitingHunks(weave: Weave): WaitingHunk[] {
  const hunks: WaitingHunk[] = [];
  const ids = new Set<string>();
  let [aStart, bStart] = [0, 0];
  for (let start = 0; start < weave.length;) {
    if (!isWaiting(weave[start]!)) {
      if (isPresent(weave[start++]!)) [aStart, bStart] = [aStart + 1, bStart + 1];
      continue;
    }
    const lines = weave.slice(start, endOfRun(weave, start));
    const [a, b] = [textsOfLines(lines.filter(isAccepted)), textsOfLines(lines.filter(isPresent))];
    if (!sameLines(a, b)) hunks.push(hunkOf(lines, diffItems(a, b).map(movedBy(aStart, bStart)), ids));
    [start, aStart, bStart] = [start + lines.length, aStart + a.length, bStart + b.length];
  }
  return hunks;
}

function movedBy(a: number, b: number): (edit: Span) => Span {
  return ({ aStart, aEnd, bStart, bEnd }) => ({ aStart: aStart + a, aEnd: aEnd + a, bStart: bStart + b, bEnd: bEnd + b });
}

function endOfRun(weave: Weave, start: number): number {
  let end = start + 1;
  for (let [at, filler] = [end, 0]; at < weave.length; at++) {
    const line = weave[at]!;
    if (isWaiting(line)) [end, filler] = [at + 1, 0];
    else if (isPresent(line) && (!isCommonFiller(line) || ++filler > MOST_FILLER_LINES)) break;
  }
  return end;
}

function hunkOf(lines: Weave, edits: Span[], ids: Set<string>): WaitingHunk {
  const origins = [...new Set(lines.flatMap(originsOf))];
  const names = origins.map(({ hunk, index }) => `${hunk}.${index}`).sort();
  let id = createHash('sha256').update(names.join()).digest('hex').slice(0, 12);
  while (ids.has(id)) id += '+';
  ids.add(id);
  const [first, last] = [edits[0]!, edits.at(-1)!];
  return {
    id,
    aStart: first.aStart,
    aEnd: last.aEnd,
    bStart: first.bStart,
    bEnd: last.bEnd,
    turns: [...new Set(origins.map(({ layer }) => layer.turn.turn))].sort((a, b) => a - b),
    touched: lines.some((line) => isPresent(line) && line.touched),
    added: edits.reduce((sum, { bStart, bEnd }) => sum + bEnd - bStart, 0),
    deleted: edits.reduce((sum, { aStart, aEnd }) => sum + aEnd - aStart, 0),
    edits,
    lines,
    origins,
  };
}
