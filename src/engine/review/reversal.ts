// Which lines of a weave an undo takes out, and which it puts back.
import {
  bytesOfLines,
  hasPartIn,
  isPresent,
  isWaiting,
  originsOf,
  partsOfOrigins,
  type Origin,
  type Weave,
  type WovenLine,
} from './weave';

export interface Reversal {
  /** Lines that turns added. Those that a later turn removed are here too, or else in `back`. */
  out: Set<WovenLine>;
  back: Set<WovenLine>;
}

/** All that waits in `lines`, or only one turn's share together with what later turns made of it. */
export function reversalOf(lines: Weave, turn?: number): Reversal {
  const parts = partsOfOrigins(lines.flatMap(originsOf).filter(({ layer }) => turn === undefined || layer.turn.turn === turn));
  const reversal: Reversal = { out: new Set(), back: new Set() };
  const waiting = lines.filter(isWaiting);
  for (let size = 0; size < parts.size;) {
    size = parts.size;
    for (const line of waiting) if (hasPartIn(line.addedBy, parts)) for (const { part } of originsOf(line)) parts.add(part);
  }
  for (const line of waiting) {
    if (hasPartIn(line.addedBy, parts)) reversal.out.add(line);
    else if (!isPresent(line) && hasPartIn(line.removedBy, parts)) reversal.back.add(line);
  }
  return reversal;
}

/**
 * Only the `selected` lines of the text now, counted from 0. Old lines return once all that replaced them is selected.
 * `depth` says whether a line goes back through all its turns, or by one.
 */
export function reversalOfSelection(weave: Weave, selected: ReadonlySet<number>, depth: 'all' | 'one'): Reversal {
  const reversal: Reversal = { out: new Set(), back: new Set() };
  const present = weave.filter(isPresent);
  const replaced = partsOfOrigins(weave.flatMap((line) => (isWaiting(line) ? line.addedBy : [])));
  const [going, staying] = [new Set<symbol>(), new Set<symbol>()];
  // From the bottom, since a line comes after the lines that it replaced.
  let below = present.length;
  for (const line of weave.toReversed()) {
    if (isPresent(line)) below--;
    if (!isWaiting(line)) continue;
    const isChosen = isPresent(line)
      ? selected.has(below)
      : hasPartIn(line.removedBy, replaced)
        ? hasPartIn(line.removedBy, going) && !hasPartIn(line.removedBy, staying)
        : isGapSelected(present, below, selected);
    const goes = isChosen && line.addedBy.length > 0 && (isPresent(line) || depth === 'all');
    if (isChosen) (goes ? reversal.out : reversal.back).add(line);
    for (const { part } of line.addedBy) (goes ? going : staying).add(part);
  }
  return reversal;
}

/** A deletion is selected by the lines on both sides of it, or by the line that bears its mark if that is not itself a change. */
function isGapSelected(present: Weave, below: number, selected: ReadonlySet<number>): boolean {
  const marked = Math.min(below, present.length - 1);
  if (selected.has(below) && (below === present.length || selected.has(below - 1))) return true;
  return selected.has(marked) && !isWaiting(present[marked]!);
}

/** The text after the reversals, and the turns' lines that are then undone. */
export function reversed(weave: Weave, reversals: Reversal[]): { bytes: Buffer; undone: Origin[] } {
  const [out, back] = (['out', 'back'] as const).map((kind) => new Set(reversals.flatMap((reversal) => [...reversal[kind]])));
  const lines = weave.filter((line) => (isPresent(line) ? !out!.has(line) : back!.has(line)));
  const standing = new Set(lines.flatMap(({ addedBy }) => addedBy));
  const origins = new Set([...[...out!].flatMap(originsOf), ...[...back!].flatMap(({ removedBy }) => removedBy)]);
  return { bytes: bytesOfLines(lines), undone: [...origins].filter((origin) => !standing.has(origin)) };
}
