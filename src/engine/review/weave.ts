// A weave is a file's lines in order, together with the lines that unreviewed turns removed. The text now and the
// accepted text are both read off it, so taking a change back is a choice of lines and never a merge.
import { isFiller, joinLines, usualEol } from '../text/lines';
import type { Layer } from './layers';

/** One line that a turn added or removed. */
export interface Origin {
  layer: Layer;
  hunk: string;
  /** Its place in that hunk's lines. */
  index: number;
  /** Shared by removed lines and the added lines that took their place. */
  part: symbol;
  undone: boolean;
}

export interface WovenLine {
  text: string;
  /** `removed`: by the turn in `removedBy`. `withdrawn`: a turn added it, and that was taken back. */
  state: 'present' | 'removed' | 'withdrawn';
  /** Empty for an accepted line. Several where a formatter joined lines. */
  addedBy: readonly Origin[];
  /** A present line keeps these after an undo has brought it back, so that a redo is recognised. */
  removedBy: readonly Origin[];
  /** Someone edited it after the turn, in more than its formatting. */
  touched?: true;
}

export type Weave = readonly WovenLine[];

const NOBODY: readonly Origin[] = [];

export const acceptedLine = (text: string): WovenLine => ({ text, state: 'present', addedBy: NOBODY, removedBy: NOBODY });
export const isPresent = (line: WovenLine): boolean => line.state === 'present';
export const isAccepted = (line: WovenLine): boolean => line.state !== 'withdrawn' && line.addedBy.length === 0;
export const isWaiting = (line: WovenLine): boolean => line.state === 'removed' || (isPresent(line) && line.addedBy.length > 0);
export const isCommonFiller = (line: WovenLine): boolean => !isWaiting(line) && isFiller(line.text);
export const textsOfLines = (lines: Weave): string[] => lines.map(({ text }) => text);

/** The changes that a line waits with. */
export function originsOf(line: WovenLine): readonly Origin[] {
  return line.state === 'removed' ? [...line.addedBy, ...line.removedBy] : isPresent(line) ? line.addedBy : NOBODY;
}

export function hasPartIn(origins: readonly Origin[] | undefined, parts: ReadonlySet<symbol>): boolean {
  return !!origins?.some(({ part }) => parts.has(part));
}

export const partsOfOrigins = (origins: readonly Origin[]): Set<symbol> => new Set(origins.map(({ part }) => part));

/** A last line without an ending gets one once something follows it. */
export function bytesOfLines(lines: Weave): Buffer {
  const texts = textsOfLines(lines);
  const eol = usualEol(texts) ?? '\n';
  return joinLines(texts.map((text, index) => (index === texts.length - 1 || text.endsWith('\n') ? text : text + eol)));
}

/**
 * Where, at the end of `above`, the lines start that `lines` replaced, through however many turns.
 * Those that `next`, the present line below, also stands for are not among them.
 */
export function startOfReplaced(above: Weave, lines: Weave, next: WovenLine | undefined): { start: number; isBack: boolean } {
  const parts = partsOfOrigins(lines.flatMap(({ addedBy }) => addedBy));
  let start = above.length;
  if (parts.size === 0 || hasPartIn(next?.addedBy, parts)) return { start, isBack: false };
  for (let at = start - 1; at >= 0; at--) {
    const line = above[at]!;
    if (line.state === 'withdrawn') continue;
    if (!hasPartIn(line.removedBy, parts)) break;
    if (isPresent(line)) return { start, isBack: true };
    for (const { part } of line.addedBy) parts.add(part);
    start = at;
  }
  return { start, isBack: false };
}

/** `line` goes for good, and with it what it replaced. If that has come back instead, it counts as taken back. */
export function dropLine(above: WovenLine[], line: WovenLine, next: WovenLine | undefined): void {
  const { start, isBack } = startOfReplaced(above, [line], next);
  const replaced = above.splice(start);
  if (isBack) for (const earlier of [...replaced, line]) above.push({ ...earlier, state: 'withdrawn' });
}

/** The weave with the lines that are recorded as undone taken back. */
export function withUndoneLines(weave: Weave): Weave {
  const allUndone = (origins: readonly Origin[]): boolean => origins.length > 0 && origins.every(({ undone }) => undone);
  if (!weave.some((line) => originsOf(line).some(({ undone }) => undone))) return weave;
  // Where a later turn has rewritten the new line, the undo was merged into that, and the old line is not back as it was.
  const builtOn = partsOfOrigins(
    weave.flatMap((line) => (line.state === 'removed' && !allUndone(line.removedBy) ? line.addedBy : [])),
  );
  return weave.map((line) => {
    const isBack = line.state === 'removed' && allUndone(line.removedBy) && !hasPartIn(line.removedBy, builtOn);
    if (!isBack && !isPresent(line)) return line;
    return allUndone(line.addedBy) ? { ...line, state: 'withdrawn' } : isBack ? { ...line, state: 'present' } : line;
  });
}
