// Merges one text file for a plan: follows moved lines, and settles the regions that have an answer.
import { textsOf } from '../model/entries';
import type { Action } from '../model/steps/files-step';
import { splitLines } from '../text/lines';
import { linesChanged, merge, type MergeRequest } from '../text/merge';
import { markerRanges, meet } from '../text/ranges';
import { PlanDraft } from './draft';
import { followMoves, type HostFinder, type Moves } from './moved-code';
import type { Region } from './plan';
import { regionOf, withLinesIn } from './regions';

export interface TextMerge {
  path: string;
  texts: [base: Buffer, current: Buffer, wanted: Buffer];
  label: string;
  findHosts?: HostFinder;
  /** Whatever was done to the base's conflict markers goes back with them. */
  takesMarkersBack?: true;
}

export interface MergedText {
  /** With markers around the regions in `open`. */
  bytes: Buffer;
  details: Partial<Action>;
  elsewhere: Moves['elsewhere'];
  /** Those that have no answer. */
  open: Region[];
  /** Those that keep today's lines. */
  kept: Region[];
}

export async function mergeText(
  draft: PlanDraft,
  { path, texts, label, findHosts, takesMarkersBack }: TextMerge,
): Promise<MergedText> {
  const { regions: answers = {}, onConflict } = draft.request;
  const moves = findHosts && (await followMoves(path, texts, findHosts));
  const { ours, theirs, elsewhere, unsure }: Moves = moves ?? { ours: texts[1], theirs: texts[2], elsewhere: [], unsure: [] };
  const markers = takesMarkersBack ? markerRanges(splitLines(texts[0])) : [];
  const found: Record<'open' | 'keep' | 'take' | 'markers', Region[]> = { open: [], keep: [], take: [], markers: [] };
  const settle: MergeRequest['settle'] = (conflict) => {
    const movedTo = unsure.flatMap(({ base, places }) => (meet(base, conflict.base) ? places : []));
    const region = { ...regionOf(path, label, conflict), ...(movedTo.length ? { movedTo } : {}) };
    const answer = markers.some((range) => meet(range, conflict.base))
      ? 'take'
      : (answers[region.id] ?? (onConflict === 'skip-hunks' ? 'keep' : 'open'));
    found[answer === 'dependents' ? 'open' : answer].push(region);
    return answer === 'keep' ? 'ours' : answer === 'take' ? 'theirs' : undefined;
  };
  const disputed = [...markers, ...unsure.map(({ base }) => base)];
  const merged = merge({ path, base: texts[0], ours, theirs, labels: ['now', label], settle, disputed });
  const isMovedWithin = !ours.equals(texts[1]);
  const close = isMovedWithin ? linesChanged(texts[1], merged.bytes) : merged.closeLines.length ? merged.closeLines : undefined;
  const details: Partial<Action> = {
    action: found.markers.length ? 'markers' : found.take.length ? 'overwrite' : 'merge',
    close,
    reformatted: merged.reformatted,
    movedFrom: isMovedWithin ? path : undefined,
  };
  const onDisk = merged.regions.length ? (await textsOf(draft.ws, await draft.onDisk(path)))?.[0] : undefined;
  const placed = (regions: Region[]): Region[] =>
    onDisk?.length && regions.length ? withLinesIn(onDisk, ours, path, regions) : regions;
  return { bytes: merged.bytes, details, elsewhere, open: placed(found.open), kept: placed(found.keep) };
}
