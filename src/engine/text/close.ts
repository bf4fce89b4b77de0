import { oddness, shifted } from './edits';
import { clashes, unsound, type Piece, type Survey } from './hazards';
import { append, isFiller, sameLines } from './lines';
import { splitEdit } from './pairing';
import type { Region, SideEdit, Versions } from './regions';
import { mergeWords } from './words';

/** Past this many ways to align a region's edits, the text repeats too much to tell what was meant. */
const MAX_ALIGNMENTS = 24;

interface Reading {
  edits: SideEdit[];
  kind: 'equivalent' | 'rival' | 'odd';
}

/**
 * Merges a region that both sides changed, where they touch different lines or different words. Undefined is a conflict,
 * and the answer to any doubt: a wrong merge is far worse.
 */
export function closeMerge(versions: Versions, region: Region, survey: Survey): string[] | undefined {
  if (region.edits.reduce((sum, { slack }) => sum + slack.up + slack.down, 0) > MAX_ALIGNMENTS) return undefined;
  const asDiffed = mergeAligned(versions, region, region.edits);
  if (asDiffed === 'clash') return undefined;
  const others = otherReadings(versions, region).map(({ edits, kind }) => ({
    kind,
    lines: mergeAligned(versions, region, edits),
  }));
  const merged =
    asDiffed === 'overlap' ? others.find(({ kind, lines }) => kind === 'equivalent' && lines !== 'overlap')?.lines : asDiffed;
  if (!Array.isArray(merged) || unsound(versions, region, merged, survey)) return undefined;
  const isAmbiguous = others.some(({ kind, lines }) => (Array.isArray(lines) ? !sameLines(lines, merged) : kind === 'rival'));
  return isAmbiguous ? undefined : merged;
}

/**
 * The region with one insertion or deletion slid along repeated lines. Over blank lines and braces that is the same edit;
 * over others it is a different one, and a rival unless it cuts the text where nobody would.
 */
function otherReadings(versions: Versions, region: Region): Reading[] {
  return region.edits.flatMap((edit, index) => {
    const readings: Reading[] = [];
    const [base, side] = [versions.base, versions[edit.side]];
    for (let by = -edit.slack.up; by <= edit.slack.down; by++) {
      if (by === 0) continue;
      const slid = { ...edit, ...shifted(edit, by) };
      const passed = by < 0 ? base.slice(slid.aStart, edit.aStart) : base.slice(edit.aEnd, slid.aEnd);
      const isOdd = oddness(base, side, slid) > oddness(base, side, edit);
      readings.push({
        edits: region.edits.with(index, slid),
        kind: passed.every(isFiller) ? 'equivalent' : isOdd ? 'odd' : 'rival',
      });
    }
    return readings;
  });
}

function mergeAligned(versions: Versions, region: Region, edits: SideEdit[]): string[] | 'overlap' | 'clash' {
  const pieces = edits.flatMap((edit) => piecesOf(versions, edit)).sort((x, y) => x.start - y.start || x.end - y.end);
  const accepted: Piece[] = [];
  for (const piece of pieces) {
    const last = accepted.at(-1);
    if (!last || !overlaps(last, piece)) {
      accepted.push(piece);
      continue;
    }
    const combined = combine(versions.base, last, piece);
    if (!combined) return 'overlap';
    accepted[accepted.length - 1] = combined;
  }
  const lines: string[] = [];
  let done = region.start;
  for (const [index, piece] of accepted.entries()) {
    // An insertion takes no room, so the piece before it can touch this one too.
    const touching = accepted.slice(Math.max(0, index - 2), index).filter(({ end }) => end === piece.start);
    if (touching.some((above) => above.side !== piece.side && clashes(versions.base, above, piece))) return 'clash';
    append(lines, versions.base.slice(done, piece.start));
    append(lines, piece.lines);
    done = piece.end;
  }
  append(lines, versions.base.slice(done, region.end));
  return lines;
}

function piecesOf(versions: Versions, edit: SideEdit): Piece[] {
  const { side } = edit;
  return splitEdit(versions.base, versions[side], edit).map(({ aStart, aEnd, bStart, bEnd, paired }) => {
    return { side, start: aStart, end: aEnd, lines: versions[side].slice(bStart, bEnd), paired };
  });
}

function overlaps(first: Piece, second: Piece): boolean {
  return second.start < first.end || (first.start === second.start && first.end === second.end);
}

function combine(base: string[], first: Piece, second: Piece): Piece | undefined {
  if (first.start === second.start && first.end === second.end) {
    if (sameLines(first.lines, second.lines)) return { ...first, side: 'both' };
    const line = first.paired && second.paired ? mergeWords(base[first.start]!, first.lines[0]!, second.lines[0]!) : undefined;
    return line === undefined ? undefined : { ...first, side: 'both', lines: [line] };
  }
  if (includes(first, second)) return first;
  return includes(second, first) ? second : undefined;
}

/** Whether `outer` does all that `inner` does, as when someone took back part of a turn by hand. */
function includes(outer: Piece, inner: Piece): boolean {
  if (inner.start === inner.end || inner.start < outer.start || inner.end > outer.end) return false;
  if (outer.lines.length === 0) return inner.lines.length === 0;
  const keepsLength = (piece: Piece): boolean => piece.lines.length === piece.end - piece.start;
  const offset = inner.start - outer.start;
  return (
    keepsLength(outer) && keepsLength(inner) && sameLines(inner.lines, outer.lines.slice(offset, offset + inner.lines.length))
  );
}
