import {
  buttonFor,
  describePlan,
  gitItemsOf,
  regionInWords,
  writesNothing,
  type Action,
  type Conflict,
  type FileEntry,
  type Plan,
  type PlannedWay,
  type RegionChoice,
} from '../../engine';
import { inert, turnsInWords } from '../../engine/base/words';
import { actionFor, namingOops } from '../../review/advice';
import type { Advice, PlanLine, PlanView, RegionView, Ticks } from '../../review/plan-view';
import { capitalised, inertText } from '../../review/words';
import { hasContent } from '../diff/content';
import { gitRow, leadsToNewPlan, offersOf, outsideActions } from './answers';
import { hasMergeView } from './merge-view';

const WRITTEN = ['restored', 'removed', 'merged', 'overwritten', 'outside', 'conflicts'];

/** Lays out the engine's wording of a plan for the page, and adds the ways out of its conflicts. */
export function viewOf(plan: Plan, ways: PlannedWay[]): PlanView {
  const { title, summary, sections, warnings } = describePlan(plan);
  const offered = new Set(offersOf(plan).map(({ path }) => path));
  const changed = new Set(
    plan.actions.filter(({ expected, result }) => hasContent({ before: expected, after: result })).map(({ path }) => path),
  );
  return {
    title: inert(title),
    summary: `Nothing is written yet: ${summary}.`,
    button: buttonWith(plan, { ticked: [], unticked: [] }),
    warnings: warnings.map(({ message, command }) => ({ message: inert(namingOops(message)), advice: adviceFor(command) })),
    sections: sections.map(({ kind, heading, rows }) => ({
      kind,
      heading,
      rows: rows.map(({ path, note, lines, command }) => {
        if (kind === 'git' || kind === 'git-offered') {
          const effect = gitItemsOf(plan).find(({ what, taken }) => what === path && !taken)?.effect;
          return { path: gitRow(path), name: inert(path), note: inert(effect ?? note ?? ''), ticked: kind === 'git' };
        }
        const isWritten = WRITTEN.includes(kind);
        return {
          path,
          name: inert(path),
          note: note && inert(note),
          lines: kind === 'conflicts' ? undefined : lines?.map(inertText),
          advice: offered.has(path) ? undefined : adviceFor(command),
          ticked: isWritten ? true : offered.has(path) && kind !== 'kept' ? false : undefined,
          regions: kind === 'conflicts' ? regionsOf(plan.conflicts.find((conflict) => conflict.path === path)) : undefined,
          hasChange: isWritten && changed.has(path),
          hasPreview: kind === 'uncertain' || (isWritten && changed.has(path)),
        };
      }),
    })),
    waysOut: buttonsFor(plan, ways),
  };
}

/** Nothing where the plan, so ticked, would change nothing. */
export function buttonWith(plan: Plan, { ticked, unticked }: Ticks): string | undefined {
  if (leadsToNewPlan(plan, { choice: 'apply', ticked, unticked })) return 'Show the New Plan';
  const left = new Set(unticked);
  const chosen = [...plan.actions, ...outsideActions(plan)].filter(({ path }) => !left.has(path) && !ticked.includes(path));
  // What a ticked file will need is not planned yet, so it counts as changed.
  const change: FileEntry = { kind: 'file', oid: '', mode: 0 };
  const actions = [...chosen, ...ticked.map((path): Action => ({ path, action: 'merge', expected: change, result: change }))];
  const inGit = plan.steps.some(({ kind }) => kind === 'git');
  if (inGit) return actions.length > 0 ? `${buttonFor({ kind: plan.kind, actions })} and Change Git` : 'Change Git';
  if (actions.length > 0 || plan.steps.some(({ kind }) => kind === 'index')) return buttonFor({ kind: plan.kind, actions });
  return writesNothing(plan) && plan.complete ? 'Mark as Done' : undefined;
}

function adviceFor(command: string | undefined): Advice | undefined {
  if (command === undefined) return undefined;
  const action = actionFor(command);
  return { command, label: action.label, shown: command.startsWith('unturn ') ? undefined : inert(command) };
}

const REGION_CHOICES: Record<RegionChoice, string> = {
  keep: "Keep today's",
  take: 'Take the recorded lines',
  dependents: 'Undo the later hunks too',
  markers: 'Write both, with markers',
};

function regionsOf(conflict: Conflict | undefined): RegionView[] | undefined {
  return conflict?.regions.map((region) => {
    const side = (kind: PlanLine['kind'], lines: string[]): PlanLine[] => lines.map((text) => ({ kind, text: inertText(text) }));
    return {
      id: region.id,
      sentence: inert(capitalised(regionInWords(region))),
      lines: conflict.private ? [] : [...side('removed', region.current), ...side('added', region.wanted)],
      choices: region.choices.map((choice) => ({
        choice,
        label: choice === 'take' && region.wholeFile ? 'Take the recorded file' : REGION_CHOICES[choice],
      })),
    };
  });
}

export function labelOfWay({ way, plan }: PlannedWay): string {
  const turns = plan.drawnIn?.turns ?? [];
  const named = turns.length > 3 || turns.length === 0 ? 'Later Turns' : capitalised(turnsInWords(turns));
  return {
    dependents: 'Undo the Later Hunks Too',
    'skip-hunks': 'Skip Those Hunks',
    cascade: `Undo ${named} Too`,
    skip: 'Skip Conflicts',
    markers: 'Write Conflict Markers',
    overwrite: 'Overwrite',
  }[way];
}

function buttonsFor(plan: Plan, ways: PlannedWay[]): PlanView['waysOut'] {
  return ways.flatMap((planned): PlanView['waysOut'] => {
    const own = { choice: planned.way, label: labelOfWay(planned), effect: `${capitalised(planned.effect)}.`, hasPreview: true };
    const effect = 'Do the rest, and choose line by line.';
    const hasMerge = planned.way === 'markers' && plan.conflicts.some(hasMergeView);
    return hasMerge ? [{ choice: 'merge-view', label: 'Open Merge View', effect, hasPreview: false }, own] : [own];
  });
}
