// The one wording of a plan. The editor, the CLI and MCP only lay it out.
import { count, inert } from '../base';
import type { PlanRow, PlanSection, Warning } from '../model/steps/description';
import { describeSteps } from '../model/steps/kinds';
import type { Author } from '../model/turn';
import { happenedInWords } from './outcome';
import type { Conflict, LeftPath, Plan } from './plan';
import { byWhom, regionDiff, regionInWords } from './regions';

export interface PlanDescription {
  title: string;
  /** What will happen, such as `2 to restore, 1 to remove`. */
  summary: string;
  /** Names the button that applies it, such as `Bring Back 4 Files`. */
  button: string;
  /** A sentence for afterwards, such as `Restored 2 files and removed 1.` Empty where no file is written. */
  happened: string;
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
const DOUBTS: Warning['kind'][] = ['uncertain', 'other-branch', 'passed-over', 'pushed'];
const COUNTED_AS: Partial<Record<PlanSection['kind'], string>> = {
  git: 'to do in git',
  'git-offered': 'to leave in git',
  conflicts: 'in conflict',
  restored: 'to restore',
  removed: 'to remove',
  merged: 'to merge',
  overwritten: 'to force',
  outside: 'outside the workspace',
  kept: 'to keep',
  skipped: 'to skip',
  remaining: 'to remain',
};
const MOST_ROWS = 200;
const MOST_REGIONS_SHOWN = 10;
const MOST_LINES_OF_A_SIDE = 8;

export function conflictInWords({ reason, regions }: Conflict): string {
  const who = {
    turns: [...new Set(regions.flatMap(({ turns }) => turns))],
    person: regions.find(({ person }) => person)?.person,
  };
  return CONFLICTS[reason].replace(/(, and .*)?$/, ` ${byWhom(who)}$1`);
}

function regionLines(conflict: Conflict, hidePrivate: boolean): string[] | undefined {
  const regions = conflict.regions.filter(({ wholeFile }) => !wholeFile);
  const lines = regions
    .slice(0, MOST_REGIONS_SHOWN)
    .flatMap((region) => [
      regionInWords(region),
      ...(hidePrivate && conflict.private ? [] : regionDiff(region, MOST_LINES_OF_A_SIDE)),
    ]);
  if (regions.length > MOST_REGIONS_SHOWN) lines.push(`… and ${count(regions.length - MOST_REGIONS_SHOWN, 'more region')}`);
  return lines.length ? lines : undefined;
}

/** Nothing would change, neither a file nor the history. */
export function isEmptyPlan(plan: Plan): boolean {
  const { undone, reverses } = plan.effects;
  return !plan.steps.length && !plan.conflicts.length && !Object.keys(undone).length && !reverses;
}

const warnsOf = (plan: Plan, ...kinds: Warning['kind'][]): boolean => plan.warnings.some(({ kind }) => kinds.includes(kind));

/** Safe without asking: no file changed since, and there is no doubt which changes are meant. */
export function isUntouched(plan: Plan): boolean {
  return !plan.conflicts.length && !plan.actions.some((action) => action.changedSince) && !warnsOf(plan, ...DOUBTS);
}

/** An editor shows such a plan before it applies it. */
export function needsShowing(plan: Plan): boolean {
  return (
    plan.kind === 'restore' ||
    plan.steps.some(({ kind }) => kind === 'git') ||
    plan.actions.length > 1 ||
    plan.actions.some((action) => action.close || action.action === 'overwrite') ||
    plan.remaining.length + plan.skipped.length + plan.warnings.length > 0
  );
}

/** Pass fewer actions where the person has unticked some. */
export function buttonFor({ kind, actions }: Pick<Plan, 'kind' | 'actions'>): string {
  const verb = { undo: 'Undo', redo: 'Redo', restore: 'Restore', oops: 'Restore' }[kind];
  if (!actions.length) return verb;
  const areFolders = actions.every(({ expected, result }) => (result ?? expected)?.kind === 'folder');
  const files = count(actions.length, areFolders ? 'Folder' : 'File');
  if (actions.every(({ expected }) => !expected)) return `Bring Back ${files}`;
  if (actions.every(({ result }) => !result)) return `Remove ${files}`;
  return verb === 'Restore' ? `Restore ${files}` : `${verb} Changes to ${files}`;
}

/** What git brought in is one row, however much it is. */
function keptRows({ kept }: Plan): PlanRow[] {
  const gits = kept.filter(({ by }) => by === 'git');
  const shown =
    gits.length > 1 ? [...kept.filter(({ by }) => by !== 'git'), { path: count(gits.length, 'file'), by: 'git' as const }] : kept;
  return shown.map(({ path, by }) => ({ path, note: typeof by === 'number' ? `changed by turn ${by}` : AUTHORS[by] }));
}

function remainingRows({ warnings }: Plan, offered: boolean): PlanRow[] {
  return warnings.flatMap(({ remains, message, command, effect }) =>
    remains && !!effect === offered ? [{ path: remains, note: message, command }] : [],
  );
}

export function describePlan(plan: Plan, { hidePrivate = false }: { hidePrivate?: boolean } = {}): PlanDescription {
  const left = ({ path, reason, command }: LeftPath): PlanRow => ({ path, note: reason, command });
  const all: PlanSection[] = [
    {
      kind: 'conflicts',
      heading: 'Conflicts',
      rows: plan.conflicts.map((conflict) => ({
        path: conflict.path,
        note: conflictInWords(conflict),
        lines: regionLines(conflict, hidePrivate),
      })),
    },
    ...describeSteps(plan.steps, hidePrivate).sections,
    { kind: 'git-offered', heading: 'Will stay in git, unless asked for', rows: remainingRows(plan, true) },
    {
      kind: 'kept',
      heading: "Will be kept, because it is someone else's",
      rows: keptRows(plan),
    },
    { kind: 'uncertain', heading: 'Will be kept, because it is uncertain', rows: plan.uncertain.map(left) },
    { kind: 'skipped', heading: 'Will be skipped', rows: plan.skipped.map(left) },
    {
      kind: 'remaining',
      heading: 'Will not be taken back',
      rows: remainingRows(plan, false),
    },
  ];
  const sections = all.filter(({ rows }) => rows.length);
  return {
    title: plan.title,
    summary: sections.map(({ kind, rows }) => `${rows.length} ${COUNTED_AS[kind] ?? kind}`).join(', ') || 'no file changes',
    button: buttonFor(plan),
    happened: happenedInWords(plan),
    sections,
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
