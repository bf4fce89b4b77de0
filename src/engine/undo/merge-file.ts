// Undo is a merge: one file is taken from the version that a turn left (the base) to the version wanted, keeping what came since.
import { mergeEntries } from '../model/entries';
import type { Version } from '../model/hunks';
import type { Action } from '../model/steps/files-step';
import { sameEntry, type Entry, type FileEntry } from '../store';
import type { PlanDraft } from './draft';
import type { Conflict } from './plan';

export interface FileMerge {
  base: Version;
  wanted: Version;
  /** Names the wanted side in conflict markers. */
  label: string;
  uncertain?: true;
  /** Where the file went, if it is no longer at the base's path. */
  findRenamed?: () => Promise<string | undefined>;
}

type Outcome = { result: Entry | undefined; details: Partial<Action> } | { conflict: Conflict['reason']; withMarkers?: Entry };

async function mergeFiles(
  draft: PlanDraft,
  path: string,
  base: Entry | undefined,
  current: FileEntry,
  wanted: Entry | undefined,
  label: string,
): Promise<Outcome> {
  const { ws } = draft;
  const [baseFile, wantedFile] = [base, wanted] as (FileEntry | undefined)[];
  const mode = baseFile && wantedFile && current.mode === baseFile.mode ? wantedFile.mode : current.mode;
  if (current.oid === baseFile?.oid)
    return { result: wantedFile && { ...current, mode, oid: wantedFile.oid }, details: { action: 'merge' } };
  if (wantedFile && [current.oid, baseFile?.oid].includes(wantedFile.oid))
    return { result: { ...current, mode }, details: { action: 'merge' } };
  const merged = await mergeEntries(ws, path, [base, current, wanted], ['now', label]);
  const reason = !base ? 'exists' : !wanted ? 'edited' : merged ? 'overlap' : 'binary';
  if (!merged) return { conflict: reason };
  const result = { ...current, mode, oid: ws.objects.write('blob', merged.bytes) };
  if (merged.kind === 'conflict' || reason !== 'overlap') return { conflict: reason, withMarkers: result };
  return { result, details: { action: 'merge', close: merged.kind === 'close' ? merged.closeLines : undefined } };
}

async function resolve(
  draft: PlanDraft,
  path: string,
  base: Entry | undefined,
  current: Entry | undefined,
  wanted: Entry | undefined,
  label: string,
): Promise<Outcome> {
  if (sameEntry(current, base) || sameEntry(current, wanted)) return { result: wanted, details: {} };
  // A folder that others have since made, changed or removed is theirs to keep.
  if ([base, current, wanted].every((entry) => !entry || entry.kind === 'folder'))
    return { result: wanted && current, details: {} };
  if (!current) return { conflict: 'deleted', withMarkers: wanted };
  if (current.kind !== 'file' || [base, wanted].some((entry) => entry && entry.kind !== 'file')) return { conflict: 'kind' };
  return mergeFiles(draft, path, base, current, wanted, label);
}

/** How the file as drafted so far suits a merge: 0 if it is the base itself, 1 if it merges, 2 if it conflicts. */
export async function mergeCost(draft: PlanDraft, { base, wanted, label }: FileMerge): Promise<number> {
  const current = await draft.current(base.path);
  return sameEntry(current, base.entry)
    ? 0
    : 'result' in (await resolve(draft, base.path, base.entry, current, wanted.entry, label))
      ? 1
      : 2;
}

/** Returns the path at which the file is, or will be, as wanted; nothing if it is blocked. */
export async function mergeIntoDraft(
  draft: PlanDraft,
  { base, wanted, label, uncertain, findRenamed }: FileMerge,
): Promise<string | undefined> {
  let [source, target] = [base.path, wanted.path];
  let renamedFrom: string | undefined;
  const there = await draft.current(source);
  // After `mv a a/inner`, a folder stands where the file was.
  const gaveWay = there?.kind === 'folder' && source === target && wanted.entry?.kind === 'file';
  if (base.entry?.kind === 'file' && (!there || gaveWay)) {
    const renamed = source !== target && (await draft.current(target))?.kind === 'file' ? target : await findRenamed?.();
    if (renamed) [source, target, renamedFrom] = [renamed, renamed, renamed === target ? undefined : base.path];
  }
  const current = await draft.current(source);
  const inTheWay = source === target ? undefined : await draft.current(target);
  if (draft.isBlocked(source) || draft.isBlocked(target)) return undefined;
  if (draft.skipIfProtected(source, current, base.entry, wanted.entry) || draft.skipIfProtected(target, inTheWay))
    return undefined;

  let outcome = await resolve(draft, base.path, base.entry, current, wanted.entry, label);
  const taken = inTheWay && !('result' in outcome && sameEntry(inTheWay, outcome.result));
  if (taken) outcome = { conflict: 'exists' };
  if ('conflict' in outcome) {
    const { onConflict } = draft.request;
    if (onConflict === 'overwrite') outcome = { result: wanted.entry, details: { action: 'overwrite' } };
    else if (onConflict === 'markers' && outcome.withMarkers)
      outcome = { result: outcome.withMarkers, details: { action: current ? 'markers' : 'restore' } };
    else {
      draft.block(
        {
          path: taken ? target : source,
          turns: [],
          reason: outcome.conflict,
          base: base.entry,
          current: inTheWay ?? current,
          wanted: wanted.entry,
        },
        base.path,
      );
      return undefined;
    }
  }
  const changedSince = renamedFrom || !sameEntry(current, base.entry) ? true : undefined;
  if (source !== target) {
    draft.renames.push([source, target]);
    await draft.put(source, undefined, { changedSince, uncertain });
  }
  await draft.put(target, outcome.result, { ...outcome.details, changedSince, renamedFrom, uncertain });
  return target;
}
