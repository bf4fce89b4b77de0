// Finds where the lines of an edit have been moved to, in the same file or another.
import { diffItems, type Edit } from '../edits';
import { alignLines } from '../form/align';
import { readingOf } from '../form/reading';
import { isBlank, isFiller } from '../lines';
import type { Versions } from '../regions';
import { depthsOf, isSame, isTelling, keepsDepths, keyOf, resembles, saysTheSame, sharedLines } from './likeness';

/** An edit from the base to `theirs` whose lines `ours` no longer has in their place. */
export interface Stray extends Edit {
  /** The lines of the base around it that went with it. */
  from: number;
  to: number;
  /** The lines of `ours` that took the place of its own and resemble them. */
  successors: number[];
}

/** A text that lines may have been moved to. */
export interface Host {
  path: string;
  lines: string[];
  /** The places of the lines that have arrived in it since, by their text. */
  arrivals: Map<string, number[]>;
}

export interface Fit {
  host: Host;
  /** Where the edit's first line is, or would be. */
  line: number;
  /** Its lines were moved there beyond doubt, and are unchanged, so the edit can be made there. */
  isExact: boolean;
}

const AROUND = 4;
/** A line that arrived in more places than this points to none of them. */
const MOST_PLACES = 16;
const LEAST_CHARACTERS = 20;
/** Of the lines that went and of those that came, to see whether they were rewritten in their place. */
const MOST_COMPARED = 40;

const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, index) => start + index);

export function straysOf(path: string, { base, ours, theirs }: Versions): Stray[] {
  const edits = diffItems(base, theirs);
  const gone = new Uint8Array(base.length);
  const changes = alignLines(path, base, ours).filter(({ reformatted }) => !reformatted);
  for (const { aStart, aEnd } of changes) gone.fill(1, aStart, aEnd);
  let oldKeys: Set<string> | undefined;
  // A diff pairs blank lines and braces that have nothing to do with each other.
  const hasGone = (at: number): boolean => at >= 0 && at < base.length && (gone[at] === 1 || isFiller(base[at]!));
  return edits.flatMap((edit) => {
    for (let at = edit.aStart; at < edit.aEnd; at++) if (!hasGone(at)) return [];
    let [from, to] = [edit.aStart, edit.aEnd];
    while (from > edit.aStart - AROUND && hasGone(from - 1)) from--;
    while (to < edit.aEnd + AROUND && hasGone(to)) to++;
    // The person may well delete a line here and write the same somewhere else, so more is needed to take lines away.
    if (!isEnough(base.slice(from, to), edit)) return [];
    const [start, end] = edit.aStart < edit.aEnd ? [edit.aStart, edit.aEnd] : [Math.max(from, edit.aStart - 1), edit.aEnd + 1];
    const own = base.slice(start, Math.min(to, end, start + MOST_COMPARED)).filter(isTelling);
    const old = (oldKeys ??= new Set(base.map(keyOf)));
    const succeeds = (line: string): boolean =>
      own.some((other) => (old.has(keyOf(line)) ? isSame(line, other) : resembles(line, other)));
    const successors = changes
      .filter(({ aStart, aEnd }) => aStart <= end && start <= aEnd)
      .flatMap(({ bStart, bEnd }) => range(bStart, Math.min(bEnd, bStart + MOST_COMPARED)))
      .filter((at) => succeeds(ours[at]!));
    return [{ ...edit, from, to, successors }];
  });
}

function isEnough(lines: string[], { aStart, aEnd, bStart, bEnd }: Edit): boolean {
  const telling = lines.filter(isTelling).map(keyOf);
  const isReplacement = aStart < aEnd && bStart < bEnd;
  return telling.length >= (isReplacement ? 1 : 2) && telling.join('').length >= LEAST_CHARACTERS;
}

/** A line has arrived if none of the `earlier` versions has it in its place. */
export function hostOf(path: string, lines: string[], earlier: string[][]): Host {
  const arrivals = new Map<string, number[]>();
  const newTo = new Uint8Array(lines.length);
  for (const { bStart, bEnd, reformatted } of earlier.flatMap((then) => alignLines(path, then, lines)))
    for (let at = bStart; at < bEnd && !reformatted; at++) newTo[at]!++;
  lines.forEach((line, at) => {
    if (newTo[at]! < earlier.length || !isTelling(line)) return;
    const places = arrivals.get(keyOf(line)) ?? [];
    if (places.push(at) === 1) arrivals.set(keyOf(line), places);
  });
  return { path, lines, arrivals };
}

/** The places that hold most of the stray's lines in their order. Where some fit exactly, only those. */
export function fitsOf(path: string, base: string[], stray: Stray, hosts: Host[]): Fit[] {
  const { aStart, from, to } = stray;
  const telling = base.slice(from, to).filter(isTelling).length;
  const fits = hosts.flatMap((host) => {
    /** The lines that have arrived, by how far they lie from their places in the base. */
    const found = new Map<number, string[]>();
    for (let at = from; at < to; at++) {
      const places = host.arrivals.get(keyOf(base[at]!)) ?? [];
      for (const place of places.length > MOST_PLACES ? [] : places) {
        if (!found.get(place - at)?.push(base[at]!)) found.set(place - at, [base[at]!]);
      }
    }
    return [...found].flatMap(([offset, lines]): Fit[] => {
      if (lines.length * 2 < telling || !isEnough(lines, stray)) return [];
      const wasRewritten = stray.successors.some((at) => host.path !== path || at - offset < from || at - offset >= to);
      const mayBeCopy = lines.length < 2 || hasCopiedNeighbour(base, stray, host, offset);
      if (wasRewritten && mayBeCopy) return [];
      return [
        { host, line: aStart + offset, isExact: !wasRewritten && !mayBeCopy && isUnchanged(path, base, stray, host, offset) },
      ];
    });
  });
  return fits.some(({ isExact }) => isExact) ? fits.filter(({ isExact }) => isExact) : fits;
}

/** Whether a line next to the edit has arrived with it, although that line never left. */
function hasCopiedNeighbour(base: string[], { aStart, aEnd, from, to }: Stray, { arrivals }: Host, offset: number): boolean {
  const stayed = [...(from > aStart - AROUND ? [from - 1] : []), ...(to < aEnd + AROUND ? [to] : [])];
  return stayed.some((at) => base[at] !== undefined && arrivals.get(keyOf(base[at]))?.includes(at + offset));
}

function isUnchanged(path: string, base: string[], stray: Stray, host: Host, offset: number): boolean {
  const { aStart, aEnd } = stray;
  const [was, is] = [readingOf(path, base), readingOf(host.path, host.lines)];
  if (!was || !is) return false;
  const shared = sharedLines(base, stray, host.lines, offset);
  const found = new Set(shared.map(({ aStart }) => aStart));
  const isThere = (at: number): boolean => found.has(at) && saysTheSame(was, at, is, at + offset);
  const hasLines =
    aStart < aEnd
      ? range(aStart, aEnd).every((at) => isThere(at) || (isBlank(base[at]!) && !host.lines[at + offset]))
      : isThere(aStart - 1) && isThere(aStart);
  return hasLines && keepsDepths(was, depthsOf(was, host.lines, shared));
}
