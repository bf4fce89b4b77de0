import { describePlan, gitItemsOf, inert, type Plan, type PlanSection, type Turn } from '../../engine';
import { count } from '../../engine/base/words';
import { style } from '../terminal/style';
import { sourceLine } from './diff';
import { turnRows } from './turns';

const COLOURS: Record<PlanSection['kind'], (text: string) => string> = {
  restored: style.green,
  removed: style.red,
  merged: style.cyan,
  overwritten: style.yellow,
  outside: style.yellow,
  conflicts: style.red,
  kept: style.blue,
  uncertain: style.yellow,
  skipped: style.yellow,
  remaining: style.yellow,
  git: style.magenta,
  'git-offered': style.yellow,
};

/** Rows that need no thought are cut short, so that they do not push the rest off the screen. */
const MOST_PLAIN_ROWS = 40;

/** Lays out the engine's wording of a plan, with the rows of its `turns` to say which they are. */
export function planLines(plan: Plan, { whole, turns }: { whole: boolean; turns: Turn[] }): string[] {
  const { title, summary, sections, warnings } = describePlan(plan, { hidePrivate: true });
  const lines = [`${style.bold(inert(title))}: ${inert(summary)}`, ...turnRows(turns)];
  for (const section of sections) lines.push('', sectionLines(section, whole).join('\n'));
  if (warnings.length) lines.push('');
  for (const { message, command } of warnings) {
    lines.push(`${style.yellow('warning:')} ${inert(message)}`);
    if (command) lines.push(`  ${style.cyan(inert(command))}`);
  }
  return lines;
}

function sectionLines({ kind, heading, rows }: PlanSection, whole: boolean): string[] {
  const cuttable = !whole && (kind === 'restored' || kind === 'removed');
  const shown = cuttable ? rows.filter((row, index) => index < MOST_PLAIN_ROWS || row.note) : rows;
  const width = shown.reduce((widest, row) => (row.note ? Math.max(widest, Math.min(row.path.length, 40)) : widest), 0);
  const lines = shown.flatMap(({ path, note, command, lines: result = [] }) => [
    note ? `  ${inert(path).padEnd(width)}  ${style.dim(inert(note))}` : `  ${inert(path)}`,
    ...(command ? [`    ${style.cyan(inert(command))}`] : []),
    ...result.map((line) => `    ${style.dim('│')} ${sourceLine(line)}`),
  ]);
  const rest = rows.length - shown.length;
  const more = rest ? [style.dim(`  … and ${count(rest)} more (--dry-run lists them)`)] : [];
  return [style.bold(COLOURS[kind](inert(heading))), ...lines, ...more];
}

/** A plan without the store's own bookkeeping, and without a private file's lines. */
export function planJson(plan: Plan): object {
  const { kind, title, turns, actions, conflicts, skipped, uncertain, kept, warnings, prompt, complete, remaining } = plan;
  return {
    kind,
    title,
    turns,
    actions: actions.map(
      ({ path, action, changedSince, renamedFrom, movedFrom, reformatted, uncertain, close, private: isPrivate }) => ({
        path,
        action,
        changedSince,
        renamedFrom,
        movedFrom,
        reformatted,
        uncertain,
        close: isPrivate ? undefined : close,
      }),
    ),
    conflicts: conflicts.map(({ path, turns: inTheWay, reason, regions, private: isPrivate }) => ({
      path,
      turns: inTheWay,
      reason,
      regions: regions.map(({ line, turns, person, movedTo, wholeFile, current, wanted }) => {
        return { line, turns, person, movedTo, wholeFile, ...(isPrivate ? {} : { current, wanted }) };
      }),
    })),
    drawnIn: plan.drawnIn,
    git: gitItemsOf(plan),
    skipped,
    uncertain,
    kept,
    warnings,
    prompt,
    complete,
    remaining,
  };
}
