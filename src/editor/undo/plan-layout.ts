import { describePlan, inert, turnsInTheWayOf, waysOut, writesNothing, type Plan } from '../../engine';
import type { PlanView } from '../../review/plan-view';
import { inertText } from '../../review/words';
import { hasMergeView } from './merge-view';

/** Lays out the engine's wording of a plan for the page, and adds the ways out of its conflicts. */
export function viewOf(plan: Plan): PlanView {
  const { title, summary, sections, warnings } = describePlan(plan);
  return {
    title: inert(title),
    summary,
    warnings: warnings.map(({ message, command }) => ({ message: inert(message), command: command && inert(command) })),
    verb: { undo: 'Undo', redo: 'Redo', restore: 'Restore', oops: 'Restore' }[plan.kind],
    inVain: writesNothing(plan) && !plan.complete,
    sections: sections.map(({ kind, heading, rows }) => ({
      kind,
      heading,
      rows: rows.map(({ path, note, lines, command }) => ({
        path,
        name: inert(path),
        note: note && inert(note),
        lines: lines?.map(inertText),
        command: command && kind !== 'uncertain' ? inert(command) : undefined,
      })),
      ticked: ['kept', 'skipped', 'remaining'].includes(kind) ? undefined : kind !== 'uncertain',
    })),
    waysOut: buttonsFor(plan),
  };
}

function buttonsFor(plan: Plan): PlanView['waysOut'] {
  const [turns, ways] = [turnsInTheWayOf(plan), waysOut(plan)];
  const named = turns.length > 3 ? `${turns.length} Later Turns` : `Turn${turns.length > 1 ? 's' : ''} ${turns.join(', ')}`;
  const those = plan.conflicts.length === 1 ? 'the file' : 'those files';
  const all: PlanView['waysOut'] = [
    { choice: 'cascade', label: `Undo ${named} Too`, effect: 'Shows that plan first.' },
    { choice: 'merge-view', label: 'Open Merge View', effect: 'Does the rest, and lets you choose line by line.' },
    { choice: 'skip', label: 'Skip Conflicts', effect: `Does the rest, and leaves ${those} alone.` },
    { choice: 'markers', label: 'Write Conflict Markers', effect: `Puts both versions in ${those}.` },
    { choice: 'overwrite', label: 'Overwrite', effect: `Drops the later edits to ${those}. Oops brings them back.` },
  ];
  return all.filter(({ choice }) =>
    choice === 'merge-view' ? plan.conflicts.some(hasMergeView) : ways.some((way) => way === choice),
  );
}
