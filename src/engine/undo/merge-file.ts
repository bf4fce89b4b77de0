// Undo is a merge: one file is taken from the version that a turn left (the base) to the version wanted, keeping what came since.
import { textsOf } from '../model/entries';
import type { Version } from '../model/hunks';
import type { Action } from '../model/steps/files-step';
import { sameEntry, type Entry, type FileEntry, type Oid } from '../store';
import { merge } from '../text/merge';
import { PlanDraft } from './draft';
import { mergeText, type MergedText, type TextMerge } from './merge-text';
import { draftElsewhere } from './moved-code';
import type { Conflict, Region } from './plan';
import { wholeFileId, wholeFileRegion } from './regions';

export interface FileMerge extends Pick<TextMerge, 'findHosts' | 'earlierVersions' | 'takesMarkersBack'> {
  base: Version;
  wanted: Version;
  /** Names the wanted side in conflict markers. */
  label: string;
  uncertain?: true;
  /** Where the file went, if it is no longer at the base's path. */
  findRenamed?: () => Promise<string | undefined>;
  /** Asked first about a conflict, and about the regions that are `kept`. It may give another merge to make in place of this one, or call it off. */
  wayAround?: (conflict: Conflict, kept: Region[]) => Promise<FileMerge | 'call-off' | undefined>;
}

interface Outcome {
  /** For a conflict, the file with markers, if it can hold them. */
  result?: Entry;
  details?: Partial<Action>;
  conflict?: Conflict['reason'];
  text?: MergedText;
  /** For a file that is gone: the files that its lines went to. */
  movedTo?: string[];
}

const placesOf = (regions: Region[]): string[] => regions.flatMap(({ movedTo = [] }) => movedTo.map(({ path }) => path));
const newPlacesOf = ({ elsewhere, open, kept, taken }: MergedText): string[] => [
  ...elsewhere.map(({ path }) => path),
  ...placesOf([...open, ...kept, ...taken]),
];

/** `path` is where the file is now. */
async function mergeFiles(
  draft: PlanDraft,
  path: string,
  current: FileEntry | undefined,
  fileMerge: FileMerge,
): Promise<Outcome> {
  const { ws } = draft;
  const [base, wanted] = [fileMerge.base.entry, fileMerge.wanted.entry] as (FileEntry | undefined)[];
  const mode = base && wanted && current?.mode === base.mode ? wanted.mode : current?.mode;
  const withContent = (oid: Oid): Entry | undefined => current && { ...current, mode: mode!, oid };
  if (current && current.oid === base?.oid) return { result: wanted && withContent(wanted.oid), details: { action: 'merge' } };
  const needsNoText = current && wanted && [current.oid, base?.oid].includes(wanted.oid);
  const texts = needsNoText && (!base || base.oid === wanted.oid) ? undefined : await textsOf(ws, base, current, wanted);
  if (!texts && needsNoText) return { result: withContent(current.oid), details: { action: 'merge' } };
  if (!texts || !base || !wanted) {
    if (current && (await fileMerge.earlierVersions?.())?.some((entry) => sameEntry(entry, current))) return { result: wanted };
    const conflict = !current ? 'deleted' : !base ? 'exists' : !wanted ? 'edited' : 'binary';
    const merged =
      current && texts && merge({ path, base: texts[0], ours: texts[1], theirs: texts[2], labels: ['now', fileMerge.label] });
    return { conflict, result: current ? merged && withContent(ws.objects.write('blob', merged.bytes)) : wanted };
  }
  const text = await mergeText(draft, { ...fileMerge, path, texts });
  // A file that was split up is gone, and stays so if all that the turn did there is undone elsewhere.
  if (!current && text.elsewhere.length && !text.bytes.length && !text.kept.length) return { text };
  if (!current) return { conflict: 'deleted', result: wanted, movedTo: newPlacesOf(text) };
  return {
    result: withContent(ws.objects.write('blob', text.bytes)),
    details: text.details,
    conflict: text.open.length ? 'overlap' : undefined,
    text,
  };
}

async function resolve(draft: PlanDraft, path: string, current: Entry | undefined, fileMerge: FileMerge): Promise<Outcome> {
  const [base, wanted] = [fileMerge.base.entry, fileMerge.wanted.entry];
  if (sameEntry(current, base)) return { result: wanted };
  const areFiles = [base, current, wanted].every((entry) => !entry || entry.kind === 'file');
  if (sameEntry(current, wanted)) {
    // The turn's lines may have left this file only to live on in another.
    const outcome =
      areFiles && base && current && fileMerge.findHosts ? await mergeFiles(draft, path, current as FileEntry, fileMerge) : {};
    return { ...outcome, ...(outcome.conflict ? {} : { result: wanted, details: {} }) };
  }
  // A folder that others have since made, changed or removed is theirs to keep.
  if ([base, current, wanted].every((entry) => !entry || entry.kind === 'folder')) return { result: wanted && current };
  if (areFiles) return mergeFiles(draft, path, current as FileEntry | undefined, fileMerge);
  return current ? { conflict: 'kind' } : { conflict: 'deleted', result: wanted };
}

/** How the file as drafted so far suits a merge: 0 if it is the base itself, 1 if it merges, 2 if it conflicts. */
export async function mergeCost(draft: PlanDraft, fileMerge: FileMerge): Promise<number> {
  const { path, entry } = fileMerge.base;
  const current = await draft.current(path);
  if (sameEntry(current, entry)) return 0;
  const { conflict, text } = await resolve(draft, path, current, fileMerge);
  return conflict || text?.kept.length ? 2 : 1;
}

/** Where the file is now, and where it is to be. */
async function pathsFor(
  draft: PlanDraft,
  { base, wanted, findRenamed }: FileMerge,
): Promise<{ source: string; target: string; renamedFrom?: string }> {
  const [source, target] = [base.path, wanted.path];
  const there = await draft.current(source);
  // After `mv a a/inner`, a folder stands where the file was.
  const gaveWay = there?.kind === 'folder' && source === target && wanted.entry?.kind === 'file';
  if (base.entry?.kind !== 'file' || (there && !gaveWay)) return { source, target };
  const renamed = source !== target && (await draft.current(target))?.kind === 'file' ? target : await findRenamed?.();
  // A private file's old content must not be written under a name that may be shared.
  const exposes = renamed && renamed !== target && (await draft.isPrivate(source)) && !(await draft.isPrivate(renamed));
  return renamed && !exposes
    ? { source: renamed, target: renamed, renamedFrom: renamed === target ? undefined : source }
    : { source, target };
}

/** What the request says to do with a whole file in conflict. Nothing where it is to be left. */
function settled({ request }: PlanDraft, { path, current, wanted }: Conflict, { result }: Outcome): Outcome | undefined {
  const answer = request.regions?.[wholeFileId(path, current, wanted)];
  if (answer === 'keep') return undefined;
  if (answer === 'take' || request.onConflict === 'overwrite') return { result: wanted, details: { action: 'overwrite' } };
  const wantsMarkers = answer === 'markers' || request.onConflict === 'markers';
  return wantsMarkers && result ? { result, details: { action: current ? 'markers' : 'restore' } } : undefined;
}

/** Returns the path at which the file is, or will be, as wanted; nothing if it is blocked. */
export async function mergeIntoDraft(draft: PlanDraft, fileMerge: FileMerge): Promise<string | undefined> {
  const { base, wanted, uncertain } = fileMerge;
  const { source, target, renamedFrom } = await pathsFor(draft, fileMerge);
  const current = await draft.current(source);
  const inTheWay = source === target ? undefined : await draft.current(target);
  if (draft.isBlocked(source) || draft.isBlocked(target)) return undefined;
  if (draft.skipIfProtected(source, current, base.entry, wanted.entry) || draft.skipIfProtected(target, inTheWay))
    return undefined;
  if (draft.skipIfExcepted(source) || draft.skipIfExcepted(target)) return undefined;

  let outcome = await resolve(draft, source, current, fileMerge);
  const taken = inTheWay && (outcome.conflict || !sameEntry(inTheWay, outcome.result));
  if (taken) outcome = { conflict: 'exists' };
  const { text, conflict: reason, movedTo = [] } = outcome;
  let doubledIn = placesOf(text?.taken ?? []);
  if (reason || text?.kept.length) {
    const path = taken ? target : source;
    const regions = text?.open ?? [await wholeFileRegion(draft.ws, path, inTheWay ?? current, wanted.entry)];
    if (!text && current && outcome.result) regions[0]!.choices.push('markers');
    const conflict: Conflict = {
      path,
      turns: [],
      reason: reason ?? 'overlap',
      regions,
      base: base.entry,
      current: inTheWay ?? current,
      wanted: wanted.entry,
    };
    const other = await fileMerge.wayAround?.(conflict, text?.kept ?? []);
    if (other) return other === 'call-off' ? undefined : mergeIntoDraft(draft, other);
    const answered = reason ? settled(draft, conflict, outcome) : outcome;
    if (!answered) return void draft.block(conflict, base.path);
    if (reason && answered.details?.action === 'overwrite')
      doubledIn = (text ? newPlacesOf(text) : movedTo).filter((other) => other !== target);
    else draft.keepRegions(path, base.path, text?.kept ?? []);
    outcome = answered;
  }
  const changedSince = renamedFrom || !sameEntry(current, base.entry) ? true : undefined;
  if (source !== target) {
    draft.renames.push([source, target]);
    await draft.put(source, undefined, { changedSince, uncertain });
  }
  await draft.put(target, outcome.result, { ...outcome.details, changedSince, renamedFrom, uncertain });
  await draftElsewhere(draft, target, text?.elsewhere ?? []);
  for (const { path } of text?.elsewhere ?? []) draft.skipIfExcepted(path);
  if (doubledIn.length) draft.doubled.push({ path: target, others: [...new Set(doubledIn)] });
  return target;
}
