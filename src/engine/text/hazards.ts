// Reasons to refuse a close merge although the two sides touch different lines. None needs to know the language.
import { indentOf, isBlank, isFiller } from './lines';
import { sideOf, SIDES, type Region, type Side, type Versions } from './regions';

/** What takes the place of `base[start..end)`. `paired`: one line, edited rather than replaced. */
export interface Piece {
  side: Side | 'both';
  start: number;
  end: number;
  lines: string[];
  paired: boolean;
}

/** Facts about the whole file. */
interface Facts {
  /** The lines that each side added anywhere, trimmed. */
  added: Record<Side, Set<string>>;
}

export type Survey = () => Facts;

/** Starts a line that carries on the statement above it. */
const CONTINUES = /^[ \t]*(?:[.)\]}?:]|&&|\|\||(?:else|elif|elsif|except|catch|finally|rescue|ensure)\b)/;
/** A line that says something about the one below it: a decorator, an attribute or a doc comment. */
const ANNOTATES = /^[ \t]*(?:@|#\[|\/\/\/|\/\*\*|\*\/)/;
/** Ends a line that needs the one below it. */
const OPENS = /(?:[:=\\]|&&|\|\||=>)[ \t\r]*\n$|^[ \t]*(?:if|for|while)\b.*\)[ \t\r]*\n$/;
/** In Markdown, reStructuredText, INI or TOML. A single `#` is more often a comment. */
const HEADING = /^(?:#{2,6} |\[+[\w. "-]+\]+\r?$|\w.*\r?\n(?:={3,}|-{3,}|~{3,})\r?$)/m;

/** Worked out on first use: most merges have no disputed region. */
export function surveyOf(versions: Versions, regions: Region[]): Survey {
  let facts: Facts | undefined;
  const survey = (): Facts => {
    const whole = { start: 0, end: versions.base.length, edits: regions.flatMap(({ edits }) => edits) };
    const [ours, theirs] = [changes(versions, whole, 'ours'), changes(versions, whole, 'theirs')];
    const trimmed = ({ added }: Changes): Set<string> => new Set(added.map((line) => line.trim()));
    return { added: { ours: trimmed(ours), theirs: trimmed(theirs) } };
  };
  return () => (facts ??= survey());
}

/** Whether two pieces of different sides cannot simply follow one another. */
export function clashes(base: string[], above: Piece, below: Piece): boolean {
  const growth = (piece: Piece): number => piece.lines.length - (piece.end - piece.start);
  // Both add lines at one place, and nothing says whose come first.
  if (growth(above) > 0 && growth(below) > 0) return true;
  if ((reindents(base, above) && !below.paired) || (reindents(base, below) && !above.paired)) return true;
  if (!above.paired && above.start < above.end && leansOnAbove(base, above, below)) return true;
  return !below.paired && below.start < below.end && leansOnBelow(base, above, below);
}

function reindents(base: string[], piece: Piece): boolean {
  const [old, line] = [base[piece.start], piece.lines[0]];
  return piece.paired && !isBlank(line!) && indentOf(old!) !== indentOf(line!);
}

/** `below` adds to a section, a block or a statement that `above` takes away. */
function leansOnAbove(base: string[], above: Piece, below: Piece): boolean {
  const first = below.lines.find((line) => !isBlank(line));
  const removed = base.slice(above.start, above.end).filter((line) => !isBlank(line));
  if (first === undefined || removed.length === 0 || below.paired) return false;
  const startsSection = (lines: string[]): boolean => HEADING.exec(lines.join('').trimStart())?.index === 0;
  if (HEADING.test(removed.join('')) && !HEADING.test(above.lines.join('')) && !startsSection(below.lines)) return true;
  const opener = (lines: string[]): string | undefined =>
    lines.findLast((line) => !isBlank(line) && indentOf(line) < indentOf(first));
  if (opener(removed) !== undefined && indentOf(opener(removed)!) !== indentOf(opener(above.lines) ?? first)) return true;
  return above.lines.length === 0 && CONTINUES.test(first);
}

/** `above` introduces something that `below` takes away. */
function leansOnBelow(base: string[], above: Piece, below: Piece): boolean {
  const last = above.lines.at(-1);
  if (last === undefined || above.paired || isBlank(base[below.start]!)) return false;
  return below.lines.length === 0 && (ANNOTATES.test(last) || OPENS.test(last));
}

/** Whether a merged region is wrong as a whole. */
export function unsound(versions: Versions, region: Region, merged: string[], survey: Survey): boolean {
  const [ours, theirs] = [sideOf(versions, region, 'ours'), sideOf(versions, region, 'theirs')];
  if (bracketBalance(ours) === bracketBalance(theirs) && bracketBalance(merged) !== bracketBalance(ours)) return true;
  if (repeatsALine(merged, [versions.base.slice(region.start, region.end), ours, theirs])) return true;
  const { added } = survey();
  return SIDES.some((side) => {
    const other = side === 'ours' ? 'theirs' : 'ours';
    const [own, others] = [changes(versions, region, side), changes(versions, region, other)];
    return movesLostLine(own, others, added[side], added[other]);
  });
}

interface Changes {
  removed: string[];
  added: string[];
}

function changes(versions: Versions, region: Region, side: Side): Changes {
  const edits = region.edits.filter((edit) => edit.side === side);
  return {
    removed: edits.flatMap((edit) => versions.base.slice(edit.aStart, edit.aEnd)),
    added: edits.flatMap((edit) => versions[side].slice(edit.bStart, edit.bEnd)),
  };
}

/** One side moved a line that the other deletes: it would live on in its new place. */
function movesLostLine(own: Changes, others: Changes, ownAdded: Set<string>, othersAdded: Set<string>): boolean {
  const deleted = new Set(others.removed);
  const addedHere = new Set(own.added.map((line) => line.trim()));
  return own.removed.some((line) => {
    const text = line.trim();
    return deleted.has(line) && !isFiller(line) && ownAdded.has(text) && !addedHere.has(text) && !othersAdded.has(text);
  });
}

/** Both sides added the same line in different places. */
function repeatsALine(merged: string[], sources: string[][]): boolean {
  const tallies = [merged, ...sources].map((lines) => {
    const counts = new Map<string, number>();
    for (const line of lines) if (!isFiller(line)) counts.set(line, (counts.get(line) ?? 0) + 1);
    return counts;
  });
  return [...tallies[0]!].some(([line, count]) => count > 1 && tallies.slice(1).every((tally) => (tally.get(line) ?? 0) < count));
}

function bracketBalance(lines: string[]): string {
  const text = lines.join('');
  const count = (bracket: string): number => text.split(bracket).length;
  return [count('(') - count(')'), count('[') - count(']'), count('{') - count('}')].join();
}
