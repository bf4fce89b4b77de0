// The ways out of a plan's conflicts. Each is the same request planned again; the front ends only label them.
import type { Plan, UndoRequest } from './plan';

export type WayOut = 'cascade' | NonNullable<UndoRequest['onConflict']>;

/** The later turns that a cascade would undo. */
export function turnsInTheWayOf({ conflicts }: Plan): number[] {
  return [...new Set(conflicts.flatMap(({ turns }) => turns))].sort((a, b) => a - b);
}

/** Only those that lead somewhere. */
export function waysOut(plan: Plan): WayOut[] {
  const { conflicts, kind, actions } = plan;
  const leadsSomewhere: Record<WayOut, boolean> = {
    cascade: kind === 'undo' && turnsInTheWayOf(plan).length > 0,
    skip: actions.length > 0,
    markers: conflicts.some(({ reason }) => reason !== 'binary' && reason !== 'kind'),
    overwrite: true,
  };
  return conflicts.length ? (Object.keys(leadsSomewhere) as WayOut[]).filter((way) => leadsSomewhere[way]) : [];
}

/** What the chosen ways add to a request. Of those that settle a file, overwriting outranks skipping, and that markers. */
export function requestFor(chosen: Partial<Record<WayOut, boolean>>): Pick<UndoRequest, 'cascade' | 'onConflict'> {
  return { cascade: chosen.cascade, onConflict: (['overwrite', 'skip', 'markers'] as const).find((way) => chosen[way]) };
}
