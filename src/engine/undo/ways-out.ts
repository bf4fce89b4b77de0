// The ways out of a plan's conflicts. Each is the same request planned again; the front ends only label them.
import { count, turnsInWords } from '../base';
import { isEmptyPlan } from './describe';
import type { Plan, UndoRequest } from './plan';

export type WayOut = 'dependents' | 'cascade' | NonNullable<UndoRequest['onConflict']>;

const MOST_TURNS_NAMED = 8;

export type WayRequest = Pick<UndoRequest, 'dependents' | 'cascade' | 'onConflict'>;

/** The later turns that a cascade would undo. */
function turnsInTheWayOf({ conflicts }: Plan): number[] {
  return [...new Set(conflicts.flatMap(({ turns }) => turns))].sort((a, b) => a - b);
}

/** Those that may lead somewhere, the smallest first. */
export function waysOut(plan: Plan): WayOut[] {
  const { conflicts, kind, actions } = plan;
  const regions = conflicts.flatMap(({ regions }) => regions);
  const areAllTurns = kind === 'undo' && regions.every(({ turns, person }) => turns.length && !person);
  const leadsSomewhere: Record<WayOut, boolean> = {
    dependents: areAllTurns,
    'skip-hunks': regions.some(({ wholeFile }) => !wholeFile),
    cascade: areAllTurns,
    skip: actions.length > 0,
    markers: conflicts.some(({ reason }) => reason !== 'binary' && reason !== 'kind'),
    overwrite: true,
  };
  return conflicts.length ? (Object.keys(leadsSomewhere) as WayOut[]).filter((way) => leadsSomewhere[way]) : [];
}

/** What the chosen ways add to a request. Of those that settle a file, overwriting outranks skipping, and that markers. */
export function requestFor(chosen: Partial<Record<WayOut, boolean>>): WayRequest {
  const onConflict = (['overwrite', 'skip', 'skip-hunks', 'markers'] as const).find((way) => chosen[way]);
  return { cascade: chosen.cascade, dependents: chosen.dependents, onConflict };
}

export interface PlannedWay {
  way: WayOut;
  /** What it adds to the request. */
  request: WayRequest;
  plan: Plan;
  /** What it does, and how much that takes. */
  effect: string;
}

/** Plans each way, and gives those that clear every conflict and do something. `replan` adds to the request that made `plan`. */
export async function planWaysOut(
  plan: Plan,
  replan: (more: WayRequest) => Promise<Plan>,
  ways = waysOut(plan),
): Promise<PlannedWay[]> {
  const planned: PlannedWay[] = [];
  for (const way of ways) {
    const request: WayRequest = way === 'dependents' || way === 'cascade' ? { [way]: true } : { onConflict: way };
    const result = await replan(request);
    if (!result.conflicts.length && !isEmptyPlan(result) && (result.steps.length || result.complete))
      planned.push({ way, request, plan: result, effect: effectOf(way, plan, result) });
  }
  return planned;
}

/** Without the `result` of planning it, the effect has no size. */
export function effectOf(way: WayOut, plan: Plan, result?: Plan): string {
  const { conflicts } = plan;
  const amount = conflicts.flatMap(({ regions }) => regions).length;
  const regions = count(amount, 'region');
  const those = conflicts.length === 1 ? 'that file' : `those ${count(conflicts.length, 'file')}`;
  const { turns = turnsInTheWayOf(plan), hunks = 0, files = 0, lines = 0 } = result?.drawnIn ?? {};
  const named = turns.length > MOST_TURNS_NAMED ? count(turns.length, 'later turn') : turnsInWords(turns);
  const size = files ? ` (${lines ? `${count(lines, 'line')} in ` : ''}${count(files, 'file')})` : '';
  const lost = conflicts.reduce((sum, { laterLines = 0 }) => sum + laterLines, 0);
  return {
    dependents: `also undo ${hunks ? count(hunks, 'hunk') : 'what is in the way'} of ${named}${size}`,
    'skip-hunks': `leave the ${amount === 1 ? 'hunk in the way' : `hunks of those ${regions}`}, and do the rest`,
    cascade: `also undo all of ${named}${size}`,
    skip: `leave ${those} alone, and do the rest`,
    markers: `write conflict markers around ${regions}, to settle by hand`,
    overwrite: `drop all later edits to ${those}${lost ? ` (${count(lost, 'line')})` : ''}`,
  }[way];
}
