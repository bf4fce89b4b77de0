import { levelConventions, type Levelled } from './conventions';
import { diffItems } from './edits';
import { isBroken } from './form/reading';
import { isCode, languageOf } from './form/languages';
import { reform } from './form/reform';
import { append, excerptOf, isBinary, joinLines, sameLines, splitLines } from './lines';
import { assemble, decideRegions, type Decided } from './merge-lines';
import { regionsOf, sideOf, undisputed, type Region, type Versions } from './regions';
import type { ConflictRegion, LineRange, MergeResult } from './types';

export interface MergeRequest {
  /** The file's path in the workspace. Its extension says what a formatter may have changed. */
  path: string;
  base: Buffer;
  ours: Buffer;
  theirs: Buffer;
  /** Names the two sides in conflict markers. Without it, a region in conflict keeps `ours`. */
  labels?: [ours: string, theirs: string];
  /** The side that a region in conflict gets in place of markers. */
  settle?: (region: ConflictRegion) => 'ours' | 'theirs' | undefined;
  /** Lines of the base at which any change is a conflict. */
  disputed?: LineRange[];
}

/** One way to merge. It gives nothing where the next must try. */
type Rung = (request: MergeRequest) => MergeResult | undefined;

const RUNGS: Rung[] = [oneSideUnchanged, binary, separateLines];

/** The one three-way merge: undo, redo, `--cascade` and attribution all go by it. */
export function merge(request: MergeRequest): MergeResult {
  for (const rung of request.disputed?.length ? [binary] : RUNGS) {
    const result = rung(request);
    if (result) return result;
  }
  const levelled = levelConventions(versionsOf(request));
  const attempts: Attempt[] = [];
  for (const rung of CLOSE_RUNGS) {
    const attempt = rung(request, levelled.versions);
    if (attempt?.decided.every(({ lines }) => lines)) return resultOf(request, levelled, attempt);
    if (attempt) attempts.push(attempt);
  }
  return resultOf(request, levelled, attempts[0]!);
}

const clean = (bytes: Buffer): MergeResult => ({ kind: 'clean', bytes, closeLines: [], regions: [] });

function oneSideUnchanged({ base, ours, theirs }: MergeRequest): MergeResult | undefined {
  const bytes = base.equals(ours) ? theirs : base.equals(theirs) || ours.equals(theirs) ? ours : undefined;
  return bytes && clean(bytes);
}

function binary({ base, ours, theirs }: MergeRequest): MergeResult | undefined {
  return [base, ours, theirs].some(isBinary) ? { ...clean(ours), kind: 'conflict' } : undefined;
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
  return isBroken(request.path, lines, versions) ? undefined : clean(joinLines(lines));
}

interface Attempt {
  versions: Versions;
  decided: Decided[];
  /** Where the versions were reformatted: by line of their base, the line of the real one. */
  origins?: number[];
}

/** These merge what git calls a conflict. Where none merges all, the first that applies gives the regions. */
const CLOSE_RUNGS: ((request: MergeRequest, versions: Versions) => Attempt | undefined)[] = [
  throughFormatting,
  closeLines,
  throughTheirFormatting,
];

function closeLines({ path, disputed = [] }: MergeRequest, versions: Versions, origins?: number[]): Attempt {
  const isDisputed = (region: Region): boolean => {
    const [start, end] = inRealBase([region.start, region.end], origins);
    return disputed.some(([from, to]) => from <= end && start <= to);
  };
  return { versions, origins, decided: decideRegions(path, versions, isDisputed) };
}

function throughFormatting(request: MergeRequest, versions: Versions): Attempt | undefined {
  const reformed = reform(request.path, versions);
  return reformed && closeLines(request, reformed.versions, reformed.origins);
}

/** As when a formatter's pass is itself undone, with later edits on top. In prose, one indented passage would pass for that. */
function throughTheirFormatting(request: MergeRequest, { base, ours, theirs }: Versions): Attempt | undefined {
  if (request.disputed?.length || !isCode(languageOf(request.path))) return undefined;
  const reformed = reform(request.path, { base, ours: theirs, theirs: ours });
  return reformed && closeLines(request, { ...reformed.versions, ours: reformed.versions.theirs, theirs }, reformed.origins);
}

function inRealBase([start, end]: LineRange, origins: number[] | undefined): LineRange {
  if (!origins) return [start, end];
  let after = end;
  while (end > start && origins[after] === origins[end - 1]) after++;
  return [origins[start]!, origins[after]!];
}

function resultOf({ labels, settle }: MergeRequest, levelled: Levelled, { versions, decided, origins }: Attempt): MergeResult {
  const regions: ConflictRegion[] = [];
  const close: LineRange[] = [];
  let growth = 0;
  const lines = assemble(versions, decided, ({ region, lines, isClose }, at) => {
    const [ours, theirs] = [sideOf(versions, region, 'ours'), sideOf(versions, region, 'theirs')];
    const start = region.start + growth;
    growth += ours.length - (region.end - region.start);
    if (lines && isClose) close.push([at, at + lines.length]);
    if (lines) return lines;
    const [head, tail] = sharedEnds(ours, theirs);
    const edits = region.edits.filter(({ side }) => side === 'theirs');
    const conflict: ConflictRegion = {
      line: start + head,
      ours: ours.slice(head, ours.length - tail),
      theirs: theirs.slice(head, theirs.length - tail),
      base: inRealBase([edits[0]?.aStart ?? region.start, edits.at(-1)?.aEnd ?? region.end], origins),
    };
    regions.push(conflict);
    const side = settle?.(conflict) ?? (labels ? undefined : 'ours');
    if (side) return { ours, theirs }[side];
    return [ours.slice(0, head), withMarkers(conflict, labels!, levelled.eol), ours.slice(ours.length - tail)].flat();
  });
  const shown = regions.length || (close.length && !origins) ? close : changedRanges(levelled.versions, lines);
  const result = { bytes: joinLines(levelled.finish(lines)), closeLines: linesIn(lines, shown), regions };
  return { kind: regions.length ? 'conflict' : 'close', ...result, ...(origins && { reformatted: true }) };
}

function sharedEnds(ours: string[], theirs: string[]): [head: number, tail: number] {
  const shortest = Math.min(ours.length, theirs.length);
  let [head, tail] = [0, 0];
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  return [head, tail];
}

function withMarkers({ ours, theirs }: ConflictRegion, labels: [string, string], eol: string): string[] {
  const [ourLabel, theirLabel] = labels.map((label) => Buffer.from(label.replace(/[\r\n]+/g, ' ')).toString('latin1'));
  return [`<<<<<<< ${ourLabel}${eol}`, ...ours, `=======${eol}`, ...theirs, `>>>>>>> ${theirLabel}${eol}`];
}

/** What to show when no region was disputed here, as after a formatter or a conversion of line endings. */
function changedRanges({ ours, theirs }: Versions, merged: string[]): LineRange[] {
  return diffItems(sameLines(ours, merged) ? theirs : ours, merged).map(({ bStart, bEnd }) => [bStart, bEnd]);
}

/** The lines of `after` that differ from `before`, as a plan shows them. */
export function linesChanged(before: Buffer, after: Buffer): MergeResult['closeLines'] {
  const lines = splitLines(after);
  return linesIn(
    lines,
    diffItems(splitLines(before), lines).map(({ bStart, bEnd }) => [bStart, bEnd]),
  );
}

/** Where nothing is left of a range, the lines on either side of it. */
function linesIn(lines: string[], ranges: LineRange[]): MergeResult['closeLines'] {
  const places = new Set<number>();
  for (const [start, end] of ranges) {
    const margin = start === end ? 1 : 0;
    for (let at = Math.max(0, start - margin); at < Math.min(lines.length, end + margin); at++) places.add(at);
  }
  return [...places].map((at) => ({ line: at + 1, text: excerptOf(lines[at]!) }));
}
