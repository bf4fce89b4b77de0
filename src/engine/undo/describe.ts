// The one wording of a plan. The editor, the CLI and MCP only lay it out.
import type { Author } from '../model/turn';
import type { Action, Conflict, LeftPath, Plan, Warning } from './plan';

export * from './outcome';

export interface PlanRow {
  path: string;
  note?: string;
  /** The resulting lines of a close merge. */
  lines?: string[];
  /** For what stays: a shell command that takes it after all. */
  command?: string;
}

export interface PlanSection {
  kind: 'restored' | 'removed' | 'merged' | 'overwritten' | 'conflicts' | 'kept' | 'uncertain' | 'skipped' | 'remaining';
  heading: string;
  rows: PlanRow[];
}

export interface PlanDescription {
  title: string;
  summary: string;
  sections: PlanSection[];
  warnings: Warning[];
}

const CONFLICTS: Record<Conflict['reason'], string> = {
  overlap: 'the same lines were changed again',
  binary: 'it was changed again, and cannot be merged',
  deleted: 'it was deleted',
  edited: 'it would be removed, but was edited',
  exists: 'another file took its place',
  kind: 'a different kind of file was put in the way',
};
const AUTHORS: Record<Exclude<Author, number>, string> = {
  person: 'your own edit',
  git: 'brought in by git',
  outside: 'changed outside the turn',
  unturn: "Unturn's own change",
};
/** The plan may not be what was meant, so someone has to see it first. */
const DOUBTS: Warning['kind'][] = ['uncertain', 'other-branch', 'passed-over'];
const MOST_ROWS = 200;

/** Control characters, and those that reorder text, made visible. */
export function inert(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069\udc80-\udcff]/gu, (character) => {
    const code = character.charCodeAt(0);
    const named = { '\n': '\\n', '\r': '\\r', '\t': '\\t' }[character];
    return (
      named ?? (code < 0x100 || code >= 0xdc80 ? `\\x${(code & 0xff).toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`)
    );
  });
}

/** `turn 3`, or `turns 3, 4 and 7`. */
export function turnsInWords(turns: number[]): string {
  const sorted = turns.toSorted((a, b) => a - b);
  return sorted.length === 1 ? `turn ${sorted[0]}` : `turns ${sorted.slice(0, -1).join(', ')} and ${sorted.at(-1)}`;
}

export function conflictInWords({ reason, turns }: Conflict): string {
  return CONFLICTS[reason].replace(/(, and .*)?$/, `${turns.length ? ` by ${turnsInWords(turns)}` : ' outside any turn'}$1`);
}

/** Nothing would change, neither a file nor the history. */
export function isEmptyPlan(plan: Plan): boolean {
  const { undone, reverses, staged } = plan.effects;
  return (
    !plan.actions.length && !plan.folders.length && !plan.conflicts.length && !Object.keys(undone).length && !reverses && !staged
  );
}

const warnsOf = (plan: Plan, ...kinds: Warning['kind'][]): boolean => plan.warnings.some(({ kind }) => kinds.includes(kind));

/** Safe without asking: no file changed since, and there is no doubt which changes are meant. */
export function isUntouched(plan: Plan): boolean {
  return !plan.conflicts.length && !plan.actions.some((action) => action.changedSince) && !warnsOf(plan, ...DOUBTS);
}

/** An editor shows such a plan before it applies it. */
export function needsReview(plan: Plan): boolean {
  return (
    plan.kind === 'restore' ||
    plan.actions.length > 1 ||
    plan.actions.some((action) => action.close) ||
    plan.remaining.length + plan.skipped.length + plan.warnings.length > 0
  );
}

function rowOf(action: Action, hidePrivate: boolean): PlanRow {
  const { path, expected, result } = action;
  const modeOnly =
    expected &&
    result &&
    'mode' in expected &&
    'mode' in result &&
    expected.kind === result.kind &&
    (expected.kind === 'folder' || ('oid' in result && expected.oid === result.oid));
  const notes = [
    (result ?? expected)?.kind === 'folder' && !modeOnly && 'empty folder',
    modeOnly && `mode ${result.mode.toString(8)}`,
    action.action === 'markers' && 'with conflict markers',
    action.action === 'overwrite' && 'later changes are overwritten',
    action.close && 'close merge',
    action.renamedFrom && `renamed from ${action.renamedFrom}`,
    action.notByTurns && 'has changes that no turn made',
    action.uncertain && (expected ? "may be someone else's" : 'someone else may have deleted it'),
  ].filter(Boolean);
  const lines = hidePrivate && action.private ? undefined : action.close?.map(({ line, text }) => `${line}: ${text}`);
  return { path, note: notes.join('; ') || undefined, lines };
}

export function describePlan(plan: Plan, { hidePrivate = false }: { hidePrivate?: boolean } = {}): PlanDescription {
  const rows = (...kinds: Action['action'][]): PlanRow[] =>
    plan.actions.filter(({ action }) => kinds.includes(action)).map((action) => rowOf(action, hidePrivate));
  const left = ({ path, reason, command }: LeftPath): PlanRow => ({ path, note: reason, command });
  const all: [PlanSection['kind'], string, string, PlanRow[]][] = [
    [
      'conflicts',
      'Conflicts',
      'in conflict',
      plan.conflicts.map((conflict) => ({
        path: conflict.path,
        note: conflictInWords(conflict),
      })),
    ],
    ['restored', 'Restored', 'restored', rows('restore')],
    ['removed', 'Removed', 'removed', rows('remove')],
    ['merged', 'Merged, keeping later changes', 'merged', rows('merge')],
    ['overwritten', 'Forced', 'forced', rows('markers', 'overwrite')],
    [
      'kept',
      "Kept, because it is someone else's",
      'kept',
      plan.kept.map(({ path, by }) => ({ path, note: typeof by === 'number' ? `changed by turn ${by}` : AUTHORS[by] })),
    ],
    ['uncertain', 'Kept, because it is uncertain', 'uncertain', plan.uncertain.map(left)],
    ['skipped', 'Skipped', 'skipped', plan.skipped.map(left)],
    [
      'remaining',
      'Not taken back',
      'not taken back',
      plan.warnings.flatMap(({ remains, message, command }) => (remains ? [{ path: remains, note: message, command }] : [])),
    ],
  ];
  const filled = all.filter(([, , , sectionRows]) => sectionRows.length);
  return {
    title: plan.title,
    summary: filled.map(([, , word, sectionRows]) => `${sectionRows.length} ${word}`).join(', ') || 'no file changes',
    sections: filled.map(([kind, heading, , sectionRows]) => ({ kind, heading, rows: sectionRows })),
    warnings: plan.warnings.filter(({ remains }) => !remains),
  };
}

export function planToText(plan: Plan, options: { hidePrivate?: boolean } = {}): string {
  const { title, summary, sections, warnings } = describePlan(plan, options);
  const lines = [
    `${title}: ${summary}`,
    ...sections.flatMap(({ heading, rows }) => [
      `${heading}:`,
      ...rows
        .slice(0, MOST_ROWS)
        .flatMap(({ path, note, command, lines = [] }) => [
          `  ${path}${note ? ` (${note})` : ''}${command ? ` Run: ${command}` : ''}`,
          ...lines.map((line) => `      ${line}`),
        ]),
      ...(rows.length > MOST_ROWS ? [`  and ${rows.length - MOST_ROWS} more`] : []),
    ]),
    ...warnings.map(({ message, command }) => `Note: ${message}${command ? ` Run: ${command}` : ''}`),
  ];
  return lines.map(inert).join('\n');
}
