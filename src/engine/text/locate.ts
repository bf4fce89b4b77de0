import { diffItems, placesAfter } from './edits';
import { inNewForm, inOldForm, mayHoldReformatted } from './form/old-form';
import { changedLines, CONTEXT, hunkSpans, type HunkEdit, type HunkSpan } from './hunks';
import { BOM, convertEol, isFiller, lacksFinalEol, sameLines, splitLines, usualEol, withFinalEol, withoutBom } from './lines';
import { matchItems } from './match';
import { likeness } from './pairing';
import type { HunkPlace, PlacedEdit } from './types';

interface Texts {
  before: string[];
  after: string[];
  now: string[];
}

/** What became of a turn's lines, each as a place in today's text or -1. */
interface Trace extends Texts {
  /** By line of `after`. */
  standing: Int32Array;
  /** By line of `before`; only for lines that the turn removed. */
  restored: Int32Array;
  /** By line of `after`: it is the turn's own. */
  added: Uint8Array;
  /** By line of `now`: it is neither standing nor restored, so it was written since. */
  foreign: Uint8Array;
}

/** Edits with no surviving line between them, and the part of today's text that they answer to. */
interface Site {
  edits: HunkEdit[];
  start: number;
  end: number;
}

interface Verdict {
  status: HunkPlace['status'];
  whole: boolean;
  line: number;
  edits: PlacedEdit[];
}

const MAX_LINES_WEIGHED = 50;

/** Where a turn's hunks are in today's text, and whether they still stand. With a `path`, it sees through a formatter. */
export function locateHunks(before: Buffer, after: Buffer, salt: string, now: Buffer, path?: string): HunkPlace[] {
  const texts = { before: splitLines(before), after: splitLines(after), now: splitLines(now) };
  const hunks = hunkSpans(texts.before, texts.after, salt);
  const places = locateLines(texts, hunks);
  // Lines that look deleted may only have been joined to their neighbours, but old lines that are back leave no doubt.
  const isSure = ({ whole, status }: HunkPlace, index: number): boolean =>
    whole || (status === 'undone' && hunks[index]!.edits.some(({ aStart, aEnd }) => aStart < aEnd));
  const sought = hunks
    .filter((_, index) => !isSure(places[index]!, index))
    .flatMap(({ edits }) => edits)
    .flatMap(({ aStart, aEnd, bStart, bEnd }) => [
      ...texts.after.slice(Math.max(0, bStart - 1), bEnd + 1),
      ...texts.before.slice(aStart, aEnd),
    ]);
  const old =
    path !== undefined && mayHoldReformatted(texts.now, sought) && inOldForm(path, texts.now, [texts.after, texts.before]);
  if (!old) return places;
  return locateLines({ ...texts, now: old.lines }, hunks).map((place, index) =>
    isSure(places[index]!, index) ? places[index]! : inNewForm(place, old),
  );
}

function locateLines(exact: Texts, hunks: HunkSpan[]): HunkPlace[] {
  const edits = hunks.flatMap((hunk) => hunk.edits);
  const trace = traceLines(comparable(exact), edits);
  const verdicts = new Map<HunkEdit, Verdict>();
  for (const site of sitesOf(trace, edits)) {
    findRestored(trace, site);
    const written = trace.now.slice(site.start, site.end).filter((_, index) => trace.foreign[site.start + index]);
    for (const edit of site.edits) verdicts.set(edit, judge(trace, exact, edit, site, written));
  }
  return hunks.map((hunk) =>
    sumUp(
      hunk,
      hunk.edits.map((edit) => verdicts.get(edit)!),
    ),
  );
}

/** Takes out what an editor changes on saving, unless it is what the turn changed. */
function comparable({ before, after, now }: Texts): Texts {
  const [eolBefore, eolAfter, eolNow] = [before, after, now].map(usualEol);
  const eol = eolAfter ?? eolBefore ?? eolNow ?? '\n';
  let texts = [before, after, eolNow !== eol && eolNow !== eolBefore ? convertEol(now, eol) : now];
  if (before.length === 0 || lacksFinalEol(before) === lacksFinalEol(after))
    texts = texts.map((lines) => withFinalEol(lines, eol));
  if (before.length === 0 || before[0]!.startsWith(BOM) === after[0]?.startsWith(BOM)) {
    texts = texts.map(withoutBom);
  }
  return { before: texts[0]!, after: texts[1]!, now: texts[2]! };
}

/**
 * Cuts the three texts at the lines that all of them share. A stretch that equals its `before` or its `after` needs no
 * guessing, however its lines repeat; the others go by the diff from `after` to `now`.
 */
function traceLines(texts: Texts, edits: HunkEdit[]): Trace {
  const { before, after, now } = texts;
  const beforeInAfter = placesAfter(edits, before.length);
  const beforeInNow = placesAfter(diffItems(before, now), before.length);
  const standing = placesAfter(diffItems(after, now), after.length);
  const restored = new Int32Array(before.length).fill(-1);
  const isUntouched = sameLines(after, now);
  const isUndone = sameLines(before, now);
  let [i, j, k] = [0, 0, 0];
  for (let iEnd = 0; iEnd <= before.length; iEnd++) {
    const [jEnd, kEnd] = [beforeInAfter[iEnd] ?? after.length, beforeInNow[iEnd] ?? now.length];
    if (iEnd < before.length && (isUntouched || isUndone || jEnd < 0 || kEnd < 0 || standing[jEnd] !== kEnd)) continue;
    const stretch = now.slice(k, kEnd);
    if (sameLines(stretch, after.slice(j, jEnd))) {
      for (let at = j; at < jEnd; at++) standing[at] = k + at - j;
    } else if (sameLines(stretch, before.slice(i, iEnd))) {
      standing.fill(-1, j, jEnd);
      for (let at = i; at < iEnd; at++) {
        if (beforeInAfter[at]! < 0) restored[at] = k + at - i;
        else standing[beforeInAfter[at]!] = k + at - i;
      }
    }
    [i, j, k] = [iEnd + 1, jEnd + 1, kEnd + 1];
  }
  const added = new Uint8Array(after.length);
  for (const edit of edits) added.fill(1, edit.bStart, edit.bEnd);
  const foreign = new Uint8Array(now.length).fill(1);
  for (const places of [standing, restored]) for (const place of places) if (place >= 0) foreign[place] = 0;
  return { ...texts, standing, restored, added, foreign };
}

function sitesOf({ standing, added, now }: Trace, edits: HunkEdit[]): Site[] {
  const sites: Site[] = [];
  const isLost = (at: number): boolean => added[at] === 1 || standing[at] === -1;
  let reach = -1;
  for (const edit of edits) {
    if (edit.bStart <= reach) {
      sites.at(-1)!.edits.push(edit);
      continue;
    }
    let above = edit.bStart - 1;
    while (isLost(above)) above--;
    for (reach = edit.bEnd; isLost(reach);) reach++;
    sites.push({ edits: [edit], start: (standing[above] ?? -1) + 1, end: standing[reach] ?? now.length });
  }
  return sites;
}

/** Looks for removed lines only at their own site, so that a twin block elsewhere is never taken for them. */
function findRestored(trace: Trace, site: Site): void {
  const missing = site.edits.flatMap((edit) => range(edit.aStart, edit.aEnd)).filter((at) => trace.restored[at]! < 0);
  const candidates = range(site.start, site.end).filter((at) => trace.foreign[at]);
  if (missing.length === 0 || candidates.length === 0) return;
  matchItems(
    missing.map((at) => trace.before[at]!),
    candidates.map((at) => trace.now[at]!),
  ).forEach((match, index) => {
    if (match < 0) return;
    trace.restored[missing[index]!] = candidates[match]!;
    trace.foreign[candidates[match]!] = 0;
  });
}

function judge(trace: Trace, exact: Texts, edit: HunkEdit, site: Site, written: string[]): Verdict {
  const [removed, added] = [range(edit.aStart, edit.aEnd), range(edit.bStart, edit.bEnd)];
  const left = added.filter((at) => trace.standing[at]! >= 0);
  const back = removed.filter((at) => trace.restored[at]! >= 0);
  const line = Math.min(trace.standing[left[0] ?? -1] ?? Infinity, trace.restored[back[0] ?? -1] ?? Infinity);
  const gone = { whole: false, line: line === Infinity ? site.start : line, edits: [] };
  const rewritten = left.length < added.length && written.length > 0 && !explainedByNeighbours(trace, edit, written);
  // In a rewritten block, a brace or a blank line that happens to match is not the turn's line surviving.
  const survives = rewritten ? left.some((at) => !isFiller(trace.after[at]!)) : left.length > 0;
  if (!survives && removed.length > 0 && back.length === removed.length) return { ...gone, status: 'undone' };
  if (!survives && (rewritten || (back.length === 0 && contextIsGone(trace, edit)))) return { ...gone, status: 'overwritten' };
  if (!survives && removed.length === 0) return { ...gone, status: 'undone' };
  const edits = placeRuns(trace, exact, edit, gone.line, rewritten);
  return { status: 'standing', whole: left.length === added.length && back.length === 0, line: edits[0]!.line, edits };
}

function contextOf(trace: Trace, edit: HunkEdit): number[] {
  const around = [...range(edit.bStart - CONTEXT, edit.bStart), ...range(edit.bEnd, edit.bEnd + CONTEXT)];
  return around.filter((at) => trace.added[at] === 0);
}

function contextIsGone(trace: Trace, edit: HunkEdit): boolean {
  const context = contextOf(trace, edit);
  return context.length > 1 && context.every((at) => trace.standing[at]! < 0);
}

/** Whether the new lines at a site are edits of the lines beside the turn's, not of the turn's own. */
function explainedByNeighbours(trace: Trace, edit: HunkEdit, written: string[]): boolean {
  const lost = (places: number[]): string[] => places.filter((at) => trace.standing[at]! < 0).map((at) => trace.after[at]!);
  const neighbours = lost(contextOf(trace, edit));
  if (written.length > neighbours.length) return false;
  const own = lost(range(edit.bStart, edit.bEnd)).slice(0, MAX_LINES_WEIGHED);
  const nearest = (line: string, others: string[]): number => Math.max(...others.map((other) => likeness(line, other)));
  return written.every((line) => nearest(line, neighbours) > nearest(line, own));
}

function placeRuns(trace: Trace, exact: Texts, edit: HunkEdit, start: number, rewritten: boolean): PlacedEdit[] {
  const lines = changedLines(exact.before, exact.after, edit);
  const addedLines = lines.filter(({ kind }) => kind === 'added');
  const firstStanding = new Map<number, number>();
  for (const { at, part } of addedLines.toReversed()) if (trace.standing[at]! >= 0) firstStanding.set(part, trace.standing[at]!);
  const replacedParts = new Set(addedLines.map(({ part }) => part));
  const runs: PlacedEdit[] = [];
  const runAt = (line: number): PlacedEdit => {
    const last = runs.at(-1);
    if (last && last.line + last.count === line) return last;
    runs.push({ line, count: 0, addedLines: [], removedLines: [] });
    return runs.at(-1)!;
  };
  let cursor = start;
  for (const { kind, at, index, part } of lines) {
    const place = (kind === 'added' ? trace.standing : trace.restored)[at]!;
    if (place >= 0) cursor = place + 1;
    if (kind === 'added' && place >= 0) {
      const run = runAt(place);
      run.addedLines.push(index);
      run.count++;
    } else if (kind === 'removed' && place < 0 && (firstStanding.has(part) || !rewritten || !replacedParts.has(part))) {
      runAt(firstStanding.get(part) ?? cursor).removedLines.push(index);
    }
  }
  return runs;
}

function sumUp(hunk: HunkSpan, verdicts: Verdict[]): HunkPlace {
  const standing = verdicts.find(({ status }) => status === 'standing');
  const isUndone = verdicts.every(({ status }) => status === 'undone');
  return {
    id: hunk.id,
    status: standing?.status ?? (isUndone ? 'undone' : 'overwritten'),
    whole: verdicts.every(({ whole }) => whole),
    line: (standing ?? verdicts[0]!).line,
    edits: verdicts.flatMap(({ edits }) => edits),
  };
}

function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index);
}
