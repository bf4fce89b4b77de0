import { closeMerge } from './close';
import { levelConventions, type Levelled } from './conventions';
import { diffItems } from './edits';
import { surveyOf } from './hazards';
import { append, displayText, isBinary, joinLines, sameLines, splitLines } from './lines';
import { regionsOf, sideOf, undisputed, type Versions } from './regions';
import type { MergeResult } from './types';

export interface MergeRequest {
  /** The file's path in the workspace. */
  path: string;
  base: Buffer;
  ours: Buffer;
  theirs: Buffer;
  /** Names the two sides in conflict markers. Without it, a region in conflict keeps `ours`. */
  labels?: [ours: string, theirs: string];
}

/** One way to merge. It gives nothing where the next must try. */
type Rung = (request: MergeRequest) => MergeResult | undefined;

const RUNGS: Rung[] = [oneSideUnchanged, binary, separateLines];

/** The one three-way merge: undo, redo, `--cascade` and attribution all go by it. */
export function merge(request: MergeRequest): MergeResult {
  for (const rung of RUNGS) {
    const result = rung(request);
    if (result) return result;
  }
  return closeLinesOrConflict(request);
}

function oneSideUnchanged({ base, ours, theirs }: MergeRequest): MergeResult | undefined {
  const bytes = base.equals(ours) ? theirs : base.equals(theirs) || ours.equals(theirs) ? ours : undefined;
  return bytes && { kind: 'clean', bytes, closeLines: [] };
}

function binary({ base, ours, theirs }: MergeRequest): MergeResult | undefined {
  return [base, ours, theirs].some(isBinary) ? { kind: 'conflict', bytes: ours, closeLines: [] } : undefined;
}

function versionsOf({ base, ours, theirs }: MergeRequest): Versions {
  return { base: splitLines(base), ours: splitLines(ours), theirs: splitLines(theirs) };
}

/** What git merges: changes with unchanged lines between them. */
function separateLines(request: MergeRequest): MergeResult | undefined {
  const versions = versionsOf(request);
  const lines: string[] = [];
  let done = 0;
  for (const region of regionsOf(versions)) {
    const plain = undisputed(versions, region);
    if (!plain) return undefined;
    append(lines, versions.base.slice(done, region.start));
    append(lines, plain);
    done = region.end;
  }
  append(lines, versions.base.slice(done));
  return { kind: 'clean', bytes: joinLines(lines), closeLines: [] };
}

function closeLinesOrConflict(request: MergeRequest): MergeResult {
  const { labels } = request;
  const levelled = levelConventions(versionsOf(request));
  const merged = mergeLines(levelled, (ours, theirs) => (labels ? withMarkers(ours, theirs, labels, levelled.eol) : ours));
  const shown = merged.conflict || merged.close.length > 0 ? merged.close : changedRanges(levelled.versions, merged.lines);
  const bytes = joinLines(levelled.finish(merged.lines));
  return { kind: merged.conflict ? 'conflict' : 'close', bytes, closeLines: linesIn(merged.lines, shown) };
}

type Range = [start: number, end: number];

interface Merged {
  lines: string[];
  conflict: boolean;
  close: Range[];
}

function mergeLines({ versions }: Levelled, onConflict: (ours: string[], theirs: string[]) => string[]): Merged {
  const merged: Merged = { lines: [], conflict: false, close: [] };
  const regions = regionsOf(versions);
  const survey = surveyOf(versions, regions);
  let done = 0;
  for (const region of regions) {
    append(merged.lines, versions.base.slice(done, region.start));
    done = region.end;
    const plain = undisputed(versions, region);
    const lines = plain ?? closeMerge(versions, region, survey);
    if (!lines) merged.conflict = true;
    else if (!plain) merged.close.push([merged.lines.length, merged.lines.length + lines.length]);
    append(merged.lines, lines ?? onConflict(sideOf(versions, region, 'ours'), sideOf(versions, region, 'theirs')));
  }
  append(merged.lines, versions.base.slice(done));
  return merged;
}

function withMarkers(ours: string[], theirs: string[], labels: [string, string], eol: string): string[] {
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const [ourLabel, theirLabel] = labels.map((label) => Buffer.from(label.replace(/[\r\n]+/g, ' ')).toString('latin1'));
  return [
    ours.slice(0, head),
    `<<<<<<< ${ourLabel}${eol}`,
    ours.slice(head, ours.length - tail),
    `=======${eol}`,
    theirs.slice(head, theirs.length - tail),
    `>>>>>>> ${theirLabel}${eol}`,
    ours.slice(ours.length - tail),
  ].flat();
}

/** What to show when no region was disputed here, as after a conversion of line endings. */
function changedRanges({ ours, theirs }: Versions, merged: string[]): Range[] {
  return diffItems(sameLines(ours, merged) ? theirs : ours, merged).map(({ bStart, bEnd }) => [bStart, bEnd]);
}

/** Where nothing is left of a range, the lines on either side of it. */
function linesIn(lines: string[], ranges: Range[]): MergeResult['closeLines'] {
  const places = new Set<number>();
  for (const [start, end] of ranges) {
    const margin = start === end ? 1 : 0;
    for (let at = Math.max(0, start - margin); at < Math.min(lines.length, end + margin); at++) places.add(at);
  }
  return [...places].map((at) => ({ line: at + 1, text: displayText(lines[at]!) }));
}
