// What a turn's file does about a conflict before it blocks: draws in later hunks, or gives up some of its own.
import { getHunks, placeEdits, versionOf } from '../model/hunks';
import { sameSubset, SURE_PART, withHunks, type FileSubset } from '../model/subsets';
import type { Workspace } from '../model/workspace';
import { meet } from '../text/ranges';
import type { HunkSubset } from '../text/types';
import { findBlockers } from './blockers';
import { Dependents } from './dependents';
import { PlanDraft } from './draft';
import type { FileMerge } from './merge-file';
import type { Part } from './parts';
import type { Conflict, Region } from './plan';
import type { Selected } from './selection';

/** `item` less the edits in these regions, or less their whole hunks. Nothing where its subsets cannot say that. */
async function without(
  ws: Workspace,
  turn: number,
  item: Selected,
  regions: Region[],
  wholeHunks: boolean,
): Promise<FileSubset | 'unchanged'> {
  const { change, from, to } = item;
  if ([from, to].some((subset) => typeof subset === 'object' && subset[SURE_PART])) return 'unchanged';
  const edits = (await placeEdits(ws, turn, change, from)).filter(({ range }) => regions.some(({ base }) => meet(range, base!)));
  const hunks = await getHunks(ws, turn, change);
  const [back, forth]: [HunkSubset, HunkSubset] = [{}, {}];
  for (const { id, lines } of edits) back[id] = wholeHunks || [...((back[id] as number[] | undefined) ?? []), ...lines];
  // Those lines get the state that they have in `from`.
  for (const [id, lines] of Object.entries(back)) {
    const had = from === true || from?.[id];
    if (had) forth[id] = had === true ? lines : had.filter((line) => lines === true || lines.includes(line));
  }
  const narrowed = withHunks(change, hunks, withHunks(change, hunks, to, back, false), forth, true);
  return sameSubset(narrowed, to) ? 'unchanged' : narrowed;
}

/** Gives `fileMerge` its way around. `item` is narrowed in place, so that the turn's subsets follow. */
export function withWayAround(
  draft: PlanDraft,
  dependents: Dependents,
  part: Part,
  item: Selected,
  fileMerge: FileMerge,
): FileMerge {
  const { ws, request } = draft;
  const { record, step } = part;
  const canDrawIn = part.direction === 'undo';
  const wayAround = async (conflict: Conflict, kept: Region[]): Promise<FileMerge | undefined> => {
    const regions = [...conflict.regions, ...kept];
    // A file that is settled whole is not listed with who is in its way, and finding that out takes many merges.
    if (request.onConflict && request.onConflict !== 'skip-hunks' && !request.dependents && !request.regions) return undefined;
    await findBlockers(ws, conflict, regions, await dependents.changesAfter(record, conflict.path));
    const clearable = regions.filter(({ turns, person }) => canDrawIn && turns.length && !person);
    for (const region of clearable) region.choices.unshift('dependents');
    const asked = clearable.filter(({ id }) => (request.regions?.[id] ?? (request.dependents && 'dependents')) === 'dependents');
    if (asked.length && (await dependents.clear(record, conflict, asked))) return { ...fileMerge, wayAround };
    if (!kept.length || step) return undefined;
    const to = await without(
      ws,
      record.turn,
      item,
      kept,
      request.onConflict === 'skip-hunks' && !kept.some(({ id }) => request.regions?.[id]),
    );
    if (to === 'unchanged') return void (item.to = item.from);
    item.to = to;
    draft.keepRegions(conflict.path, fileMerge.base.path, kept);
    fileMerge = { ...fileMerge, wanted: await versionOf(ws, record.turn, item.change, to) };
    return { ...fileMerge, wayAround };
  };
  return { ...fileMerge, wayAround };
}
