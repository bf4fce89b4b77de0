import { isBlank } from './lines';
import { regionsOf, undisputed, type Versions } from './regions';

// Blanks, brackets, commas and semicolons end a word; no name, number or version holds one. The exceptions stay whole:
// separators inside a number (1,000 or 1 000), and the byte after a high one, which Shift JIS or GBK may pair with it.
const WORDS = /\r?\n|[ \t\r]+(?!\n)|[()[\]{},;]|(?:[\x80-\xff]+[[\]{}]?|(?<=\d)(?:,(?=\d)| (?=\d{3}(?!\d)))|[^ \t\r\n()[\]{},;])+|[ \t\r]/g;
/** Longer lines are generated, and their words mean little. */
const MAX_LINE_LENGTH = 10_000;

/** One line that both sides edited; undefined unless something unchanged lies between their edits. */
export function mergeWords(base: string, ours: string, theirs: string): string | undefined {
  if ([base, ours, theirs].some((line) => line.length > MAX_LINE_LENGTH)) return undefined;
  const versions: Versions = { base: wordsOf(base), ours: wordsOf(ours), theirs: wordsOf(theirs) };
  let [merged, done] = ['', 0];
  for (const region of regionsOf(versions)) {
    const words = undisputed(versions, region);
    if (!words) return undefined;
    merged += versions.base.slice(done, region.start).join('') + words.join('');
    done = region.end;
  }
  merged += versions.base.slice(done).join('');
  return isMadeOf(wordsOf(merged), versions) ? merged : undefined;
}

export function wordsOf(line: string): string[] {
  return line.match(WORDS) ?? [];
}

/** No word may be new, and none that both sides added in different places may come out twice. */
function isMadeOf(merged: string[], versions: Versions): boolean {
  const [result, base, ours, theirs] = [merged, versions.base, versions.ours, versions.theirs].map(tally);
  return [...result!].every(([word, count]) => {
    const [inBase, inOurs, inTheirs] = [base!.get(word) ?? 0, ours!.get(word) ?? 0, theirs!.get(word) ?? 0];
    if (isBlank(word) || /^[()[\]{},;]$/.test(word)) return true;
    return count <= Math.max(inBase, inOurs, inTheirs);
  });
}

function tally(words: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
