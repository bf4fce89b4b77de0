// Merges one text file for a plan: follows moved lines, and settles the regions that have an answer.
import { textsOf } from '../model/entries';
import type { Action } from '../model/steps/files-step';
import type { Entry } from '../store';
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
  /** What the turn had made of the file after its earlier steps. Lines that are back at one of those are still its own. */
  earlierVersions?: () => Promise<Entry[]>;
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
  /** Those that get the wanted lines because they were answered so. */
  taken: Region[];
}

/** The ids that regions would have if the file were as after one of the turn's earlier steps. */
async function regionsOfEarlierSteps(
  { ws }: PlanDraft,
  { path, texts, label, earlierVersions }: TextMerge,
): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const entry of (await earlierVersions?.()) ?? []) {
    const ours = (await textsOf(ws, entry))?.[0];
    const regions = ours ? merge({ path, base: texts[0], ours, theirs: texts[2] }).regions : [];
    for (const region of regions) ids.add(regionOf(path, label, region).id);
  }
  return ids;
}

export async function mergeText(draft: PlanDraft, textMerge: TextMerge): Promise<MergedText> {
  const { path, texts, findHosts } = textMerge;
  // A private file's old lines must not be written into another file.
  const others = findHosts && (async (own: string) => ((await draft.isPrivate(own)) ? [] : findHosts(own)));
  const moves = others && (await followMoves(path, texts, others));
  const first = await mergeMoved(draft, textMerge, moves, new Set());
  const regions = [...first.open, ...first.kept];
  const own = regions.length ? await regionsOfEarlierSteps(draft, textMerge) : new Set<string>();
  return regions.some(({ id }) => own.has(id)) ? mergeMoved(draft, textMerge, moves, own) : first;
}

/** The regions named in `own` hold nobody else's lines, so they go back without a question. */
async function mergeMoved(
  draft: PlanDraft,
  { path, texts, label, takesMarkersBack }: TextMerge,
  moves: Moves | undefined,
  own: Set<string>,
): Promise<MergedText> {
  const { regions: answers = {}, onConflict } = draft.request;
  const { ours, theirs, elsewhere, unsure }: Moves = moves ?? { ours: texts[1], theirs: texts[2], elsewhere: [], unsure: [] };
  const markers = takesMarkersBack ? markerRanges(splitLines(texts[0])) : [];
  const found: Record<'open' | 'keep' | 'take' | 'markers', Region[]> = { open: [], keep: [], take: [], markers: [] };
  const settle: MergeRequest['settle'] = (conflict) => {
    const movedTo = unsure.flatMap(({ base, places }) => (meet(base, conflict.base) ? places : []));
    const region = { ...regionOf(path, label, conflict), ...(movedTo.length ? { movedTo } : {}) };
    if (own.has(region.id) && !movedTo.length) return 'theirs';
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
  return { bytes: merged.bytes, details, elsewhere, open: placed(found.open), kept: placed(found.keep), taken: found.take };
}
