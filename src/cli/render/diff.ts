import { print } from '../terminal/output';
import { hunkState, inert, type Change, type Entry, type Hunk, type TurnSubset } from '../../engine';
import { shorten } from '../../engine/base/words';
import { style } from '../terminal/style';
import { lineCounts } from './turns';

const BAR_WIDTH = 20;
const MOST_NAME_WIDTH = 60;
const LONGEST_LINE = 2000;
const UNDONE = { all: 'undone', some: 'partly undone', none: '' };

/** A line of a file: inert, but with its tabs. */
export function sourceLine(text: string, longest = LONGEST_LINE): string {
  return shorten(text, longest).split('\t').map(inert).join('\t');
}

function changeName(change: Change): string {
  const name = inert(change.path) + ((change.after ?? change.before)?.kind === 'folder' ? '/' : '');
  return change.from ? `${inert(change.from)} → ${name}` : name;
}

function permissions(entry: Entry | undefined): string | undefined {
  return entry && 'mode' in entry ? entry.mode.toString(8) : undefined;
}

/** What the lines of a diff do not show. */
function remarks(change: Change, undone?: TurnSubset): string[] {
  const [before, after] = [change.before, change.after];
  const modeChanged = before?.kind === after?.kind && permissions(before) !== permissions(after);
  return [
    before && after && before.kind !== after.kind && `${before.kind} → ${after.kind}`,
    (after ?? before)?.kind === 'link' && (before ?? after)?.kind === 'link' && 'link',
    modeChanged && `mode ${permissions(before)} → ${permissions(after)}`,
    change.binary && 'binary',
    change.uncertain && style.yellow("may be someone else's"),
    change.formatting && 'formatting only',
    change.rewrite && style.bold(style.red('REWRITE')),
    undone && UNDONE[hunkState(undone, change.path)] && style.magenta(`[${UNDONE[hunkState(undone, change.path)]}]`),
  ].filter((remark): remark is string => Boolean(remark));
}

/** One row a file, with a bar for its size. */
export function statLines(changes: Change[], undone?: TurnSubset): string[] {
  const widest = (measure: (change: Change) => number): number =>
    changes.reduce((most, change) => Math.max(most, measure(change)), 0);
  const nameWidth = Math.min(
    MOST_NAME_WIDTH,
    widest((change) => changeName(change).length),
  );
  const countWidth = widest((change) => `+${change.added} -${change.deleted}`.length);
  const scale = Math.min(1, BAR_WIDTH / (widest((change) => change.added + change.deleted) || 1));
  return changes.map((change) => {
    const bar =
      style.green('+'.repeat(Math.ceil(change.added * scale))) + style.red('-'.repeat(Math.ceil(change.deleted * scale)));
    const padding = ' '.repeat(countWidth - `+${change.added} -${change.deleted}`.length);
    const size = change.added + change.deleted ? [lineCounts(change) + padding, bar] : [];
    const cells = [style.dim(change.status.padEnd(8)), changeName(change).padEnd(nameWidth), ...size, ...remarks(change, undone)];
    return `  ${cells.join('  ')}`.trimEnd();
  });
}

export function changeHeading(change: Change, undone?: TurnSubset): string {
  const size = change.added + change.deleted ? [lineCounts(change)] : [];
  return [style.bold(`${change.status} ${changeName(change)}`), ...size, ...remarks(change, undone)].join('  ');
}

/** `note` follows the `@@` line, such as the hunk's id. */
export function hunkLines(hunk: Hunk, note = ''): string[] {
  const range = `@@ -${hunk.beforeStart},${hunk.beforeCount} +${hunk.afterStart},${hunk.afterCount} @@`;
  const lines = [note ? `${style.cyan(range)} ${note}` : style.cyan(range)];
  for (const { kind, text, noNewline } of hunk.lines) {
    const shown = sourceLine(text);
    lines.push(kind === 'added' ? style.green(`+${shown}`) : kind === 'removed' ? style.red(`-${shown}`) : ` ${shown}`);
    if (noNewline) lines.push(style.dim('\\ No newline at end of file'));
  }
  return lines;
}

/** One file's heading and hunks. With a turn's `undone` marks, each hunk shows its id and its state. */
export function diffLines(change: Change, hunks: Hunk[], undone?: TurnSubset): string[] {
  const note = (hunk: Hunk): string => {
    if (!undone) return '';
    const state = UNDONE[hunkState(undone, change.path, hunk.id)];
    return style.dim(`hunk ${hunk.id}`) + (state && ` ${style.magenta(`[${state}]`)}`);
  };
  return [changeHeading(change, undone), ...hunks.flatMap((hunk) => hunkLines(hunk, note(hunk)))];
}

/** A file or a pipe gets the exact bytes; a terminal must not obey what a file holds. */
export function printBytes(bytes: Buffer): void {
  if (!process.stdout.isTTY) process.stdout.write(bytes);
  else
    print(
      bytes
        .toString()
        .trimEnd()
        .split(/\r?\n/)
        .map((line) => sourceLine(line)),
    );
}
