// Follows an edit to where its lines have been moved, in the same file or another.
import { diffItems, type Edit } from './edits';
import { alignLines } from './form/align';
import { convertEol, isBlank, isFiller, usualEol, withFinalEol } from './lines';
import { IMPORTS } from './names';
import type { Versions } from './regions';

/** An edit from the base to `theirs` whose lines `ours` no longer has in their place. */
export interface Stray extends Edit {
  /** The lines of the base around it that went with it. */
  from: number;
  to: number;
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
  /** Its lines are there unchanged, so the edit can be made there. */
  isExact: boolean;
}

const AROUND = 4;
/** A line that arrived in more places than this points to none of them. */
const MOST_PLACES = 16;
const LEAST_CHARACTERS = 20;
/** Longer lines are generated. */
const MAX_LINE_LENGTH = 1000;

/** The same after a formatter's pass, as long as that did not wrap the line. */
function keyOf(line: string): string {
  if (line.length > MAX_LINE_LENGTH) return line;
  const evened = line.trim().replace(/"([^"]*)"|'([^']*)'|(?<!\w)[ \t]+|[ \t]+(?!\w)/g, (_, double?: string, single?: string) => {
    const content = double ?? single;
    return content === undefined ? '' : `"${content}"`;
  });
  return evened.replace(/[;,]$/, '');
}

const isSame = (line: string | undefined, other: string): boolean => line !== undefined && keyOf(line) === keyOf(other);
/** Imports are copied from file to file without being moved. */
const isTelling = (line: string): boolean => !isFiller(line) && !IMPORTS.test(line);

export function straysOf(path: string, { base, ours, theirs }: Versions): Stray[] {
  const edits = diffItems(base, theirs);
  const gone = new Uint8Array(base.length);
  for (const { aStart, aEnd, reformatted } of alignLines(path, base, ours)) if (!reformatted) gone.fill(1, aStart, aEnd);
  // A diff pairs blank lines and braces that have nothing to do with each other.
  const hasGone = (at: number): boolean => at >= 0 && at < base.length && (gone[at] === 1 || isFiller(base[at]!));
  return edits.flatMap((edit) => {
    for (let at = edit.aStart; at < edit.aEnd; at++) if (!hasGone(at)) return [];
    let [from, to] = [edit.aStart, edit.aEnd];
    while (from > edit.aStart - AROUND && hasGone(from - 1)) from--;
    while (to < edit.aEnd + AROUND && hasGone(to)) to++;
    // The person may well delete a line here and write the same somewhere else, so more is needed to take lines away.
    return isEnough(base.slice(from, to), edit) ? [{ ...edit, from, to }] : [];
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
export function fitsOf(base: string[], stray: Stray, hosts: Host[]): Fit[] {
  const { aStart, aEnd, from, to } = stray;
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
      const isThere = (at: number): boolean => at >= from && at < to && isSame(host.lines[at + offset], base[at]!);
      const own = base.slice(aStart, aEnd);
      const isExact = own.length
        ? own.every((line, index) => isThere(aStart + index) || (isBlank(line) && !host.lines[aStart + index + offset]))
        : isThere(aStart - 1) && isThere(aStart);
      return [{ host, line: aStart + offset, isExact }];
    });
  });
  return fits.some(({ isExact }) => isExact) ? fits.filter(({ isExact }) => isExact) : fits;
}

export interface Followed {
  stray: Stray;
  line: number;
}

/** The host's lines with the edits made at their new places. Nothing where two of them overlap there. */
export function withEditsMade(
  { lines }: Host,
  { base, theirs }: Pick<Versions, 'base' | 'theirs'>,
  followed: Followed[],
): string[] | undefined {
  const eol = usualEol(lines) ?? '\n';
  const parts: string[][] = [];
  let done = 0;
  for (const { stray, line } of followed.toSorted((x, y) => x.line - y.line)) {
    const { aStart, aEnd, bStart, bEnd, from, to } = stray;
    if (Math.max(0, line) < done) return undefined;
    const near = Array.from({ length: to - from }, (_, index) => from + index);
    const anchor = near.find((at) => isTelling(base[at]!) && isSame(lines[at - aStart + line], base[at]!))!;
    const [was, is] = [base[anchor]!, lines[anchor - aStart + line]!].map((text) => /^[ \t]*/.exec(text)![0]);
    const indented = theirs.slice(bStart, bEnd).map((text) => (isBlank(text) ? text : reindented(text, was!, is!)));
    parts.push(lines.slice(done, Math.max(0, line)), convertEol(withFinalEol(indented, eol), eol));
    done = line + aEnd - aStart;
  }
  return [...parts, lines.slice(done)].flat();
}

function reindented(line: string, was: string, is: string): string {
  if (is.endsWith(was)) return is.slice(0, is.length - was.length) + line;
  if (line.startsWith(was)) return is + line.slice(was.length);
  return line.replace(new RegExp(`^[ \\t]{0,${Math.max(0, was.length - is.length)}}`), '');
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
