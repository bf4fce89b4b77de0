import { BOM, convertEol, hasOnlyEol, lacksFinalEol, usualEol, withFinalEol, withoutBom, withoutEol, type Eol } from './lines';
import { SIDES, type Versions } from './regions';

export interface Levelled {
  versions: Versions;
  eol: Eol;
  /** Gives merged lines the byte-order mark and the final line ending that the result should have. */
  finish(lines: string[]): string[];
}

/**
 * Line endings, the byte-order mark and the final newline belong to the file, not to a line. Each is merged by itself and
 * taken out of the texts, so that a conversion of the whole file conflicts with nothing.
 */
export function levelConventions(original: Versions): Levelled {
  const converted = conversionOf(original);
  const eol = converted ?? usualEol(original.ours) ?? usualEol(original.theirs) ?? usualEol(original.base) ?? '\n';
  const hasBom = mergeTrait(original, (lines) => lines[0]!.startsWith(BOM));
  const lacksEol = mergeTrait(original, lacksFinalEol);
  const level = (lines: string[]): string[] => {
    const bare = withoutBom(lines);
    return withFinalEol(converted ? convertEol(bare, converted) : bare, eol);
  };
  const finish = (lines: string[]): string[] => {
    if (lines.length === 0) return lines;
    const marked = hasBom ? lines.with(0, BOM + lines[0]) : lines;
    const last = marked.at(-1)!;
    if (!lacksEol) return marked;
    const endedInCr = SIDES.some((side) => original[side].at(-1)?.endsWith('\r'));
    return marked.with(-1, endedInCr && last.endsWith(eol) ? last.slice(0, -eol.length) : withoutEol(last));
  };
  return { versions: { base: level(original.base), ours: level(original.ours), theirs: level(original.theirs) }, eol, finish };
}

/** The ending to which one side converted the whole file. */
function conversionOf({ base, ours, theirs }: Versions): Eol | undefined {
  for (const side of [ours, theirs]) {
    const eol = usualEol(side);
    if (!eol || !hasOnlyEol(side, eol) || hasOnlyEol(base, eol)) continue;
    // With mixed endings, deleting the odd lines looks like a conversion; converting a line that is still there does not.
    const present = new Set(side);
    const convertedALine = base.some((line) => !present.has(line) && present.has(withoutEol(line) + eol) && line.endsWith('\n'));
    if (convertedALine || usualEol(base) !== eol) return eol;
  }
  return undefined;
}

/** An empty text has no say. */
function mergeTrait(versions: Versions, has: (lines: string[]) => boolean): boolean {
  const [base, ours, theirs] = [versions.base, versions.ours, versions.theirs].map((lines) =>
    lines.length ? has(lines) : undefined,
  );
  return (ours === base ? (theirs ?? ours) : (ours ?? theirs)) ?? false;
}
