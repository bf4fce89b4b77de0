// How the old text is shown within the lines of today's, since an editor's API cannot put lines between them.
import { diffArrays } from 'diff';
import { count, inert, shorten } from '../engine/base/words';

/** Old text to draw before `column` of `line`, both from 0. Without a column it follows the line. */
export interface OldText {
  line: number;
  column?: number;
  text: string;
}

export interface LineMarks {
  old: OldText[];
  /** The words of an edited line that are new. */
  fresh: { line: number; start: number; end: number }[];
}

export interface ChangedPart {
  /** Where its new lines start. For a deletion, the line after it. */
  line: number;
  old: string[];
  now: string[];
  /** One line and its edited self. */
  paired: boolean;
}

const LONGEST_TEXT = 160;
const LONGEST_COMPARED = 500;
/** A line with more separate changes than this reads better beside its old self. */
const MOST_CHANGES = 3;

export function marksOf({ line, old, now, paired }: ChangedPart): LineMarks {
  const words = paired ? wordMarks(line, old[0]!, now[0]!) : undefined;
  if (words) return words;
  const shown = old.filter((text) => text.trim() !== '');
  if (old.length === 0) return { old: [], fresh: [] };
  if (shown.length === 0)
    return { old: [{ line: now.length ? line : Math.max(line - 1, 0), text: count(old.length, 'blank line') }], fresh: [] };
  if (now.length === 0) return { old: [{ line: Math.max(line - 1, 0), text: joined(shown) }], fresh: [] };
  // Each old line stands beside a new one, and the last takes those left over.
  const rows = Math.min(shown.length, now.length);
  const beside = (row: number): OldText => ({
    line: line + row,
    text: joined(shown.slice(row, row === rows - 1 ? undefined : row + 1)),
  });
  return { old: Array.from({ length: rows }, (_, row) => beside(row)), fresh: [] };
}

function joined(lines: string[]): string {
  const first = lines.slice(0, LONGEST_TEXT / 4);
  return shorten(first.map((text) => visible(text.trim())).join(' ↵ '), LONGEST_TEXT);
}

const visible = (text: string): string => inert(text.replaceAll('\t', '  '));

function wordMarks(line: number, old: string, now: string): LineMarks | undefined {
  if (old.length + now.length > 2 * LONGEST_COMPARED) return undefined;
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+|\s+|./gu) ?? [];
  const changes: { start: number; end: number; text: string }[] = [];
  let [column, between] = [0, ''];
  for (const { added, removed, value } of diffArrays(wordsOf(old), wordsOf(now))) {
    const text = value.join('');
    if (added || removed) {
      // Changes with only a blank or a sign between them are one.
      const last = changes.length > 0 && !/[\p{L}\p{N}]|.{3}/u.test(between) ? changes.at(-1)! : undefined;
      const change = last ?? changes[changes.push({ start: column, end: column, text: '' }) - 1]!;
      change.text += (last ? between : '') + (removed ? text : '');
      change.end = column + (added ? text.length : 0);
    }
    between = added || removed ? '' : text;
    if (!removed) column += text.length;
  }
  if (changes.length > MOST_CHANGES) return undefined;
  return {
    old: changes.flatMap(({ start, text }) => (text ? { line, column: start, text: shorten(visible(text), LONGEST_TEXT) } : [])),
    fresh: changes.flatMap(({ start, end }) => (end > start ? { line, start, end } : [])),
  };
}
