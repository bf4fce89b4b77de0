import { shifted } from './edits';
import { regionsOf, undisputed, type Region, type SideEdit, type Versions } from './regions';

// Blanks, brackets, commas and semicolons end a word; no name, number or version holds one. The exceptions stay whole:
// separators inside a number (1,000 or 1 000), and the byte after a high one, which Shift JIS or GBK may pair with it.
const WORDS =
  /\r?\n|[ \t\r]+(?!\n)|[()[\]{},;]|(?:[\x80-\xff]+[[\]{}]?|(?<=\d)(?:,(?=\d)| (?=\d{3}(?!\d)))|[^ \t\r\n()[\]{},;])+|[ \t\r]/g;
const SEPARATOR = /^[ \t\r\n()[\]{},;]+$/;
/** Longer lines are generated, and their words mean little. */
const MAX_LINE_LENGTH = 10_000;
const MAX_SLIDE = 8;

/** One line that both sides edited; undefined unless they edited different words. */
export function mergeWords(base: string, ours: string, theirs: string): string | undefined {
  if ([base, ours, theirs].some((line) => line.length > MAX_LINE_LENGTH)) return undefined;
  const versions: Versions = { base: wordsOf(base), ours: wordsOf(ours), theirs: wordsOf(theirs) };
  let [merged, done] = ['', 0];
  for (const region of regionsOf(versions)) {
    const words = undisputed(versions, region) ?? insertedBeside(versions, region);
    if (!words) return undefined;
    merged += versions.base.slice(done, region.start).join('') + words.join('');
    done = region.end;
  }
  merged += versions.base.slice(done).join('');
  return isMadeOf(wordsOf(merged), versions) ? merged : undefined;
}

export function wordsOf(line: string): string[] {
  if (!/version/i.test(line)) return line.match(WORDS) ?? [];
  // A version written as a tuple, such as (1, 2, 3), is one word too.
  return line.split(/([([]\d+(?:, \d+)+[)\]])/).flatMap((part, index) => (index % 2 ? part : (part.match(WORDS) ?? [])));
}

/** One side added words right beside a word that the other replaced, or beside a list's item that it deleted. */
function insertedBeside(versions: Versions, region: Region): string[] | undefined {
  const { base } = versions;
  const insertion = region.edits.find((edit) => edit.aStart === edit.aEnd);
  const change = region.edits.find((edit) => edit.aStart < edit.aEnd);
  if (region.edits.length !== 2 || !insertion || !change) return undefined;
  const written = (edit: SideEdit): string[] => versions[edit.side].slice(edit.bStart, edit.bEnd);
  const removed = base.slice(change.aStart, change.aEnd);
  const isListEdit = written(change).length === 0 && removed.includes(',') && written(insertion).includes(',');
  if (!isListEdit && written(change).length !== removed.length) return undefined;
  const results = new Set<string>();
  for (const added of slides(base, insertion)) {
    for (const changed of slides(base, change)) {
      const [first, second] = added.aStart <= changed.aStart ? [added, changed] : [changed, added];
      if (first.aEnd > second.aStart) continue;
      const between = base.slice(first.aEnd, second.aStart);
      const parts = [
        base.slice(region.start, first.aStart),
        written(first),
        between,
        written(second),
        base.slice(second.aEnd, region.end),
      ];
      results.add(parts.flat().join(''));
    }
  }
  return results.size === 1 ? [...results] : undefined;
}

/** Every place where an edit could be; none if it can slide over a word, for then it is not known which word it touches. */
function slides(base: string[], edit: SideEdit): SideEdit[] {
  const { up, down } = edit.slack;
  const passed = [...base.slice(edit.aStart - up, edit.aStart), ...base.slice(edit.aEnd, edit.aEnd + down)];
  if (passed.length > MAX_SLIDE || !passed.every((word) => SEPARATOR.test(word))) return [];
  return Array.from({ length: up + down + 1 }, (_, index) => ({ ...edit, ...shifted(edit, index - up) }));
}

/** No word may be new, and none that both sides added in different places may come out twice. */
function isMadeOf(merged: string[], versions: Versions): boolean {
  const [result, base, ours, theirs] = [merged, versions.base, versions.ours, versions.theirs].map(tally);
  return [...result!].every(([word, count]) => {
    const [inBase, inOurs, inTheirs] = [base!.get(word) ?? 0, ours!.get(word) ?? 0, theirs!.get(word) ?? 0];
    return SEPARATOR.test(word) || count <= Math.max(inBase, inOurs, inTheirs);
  });
}

function tally(words: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
