// What each turn of an undo or redo has to change, and how that goes into the draft.
import { ancestorsOf, withinAny } from '../base';
import { measuredWorkOf } from '../model/chain';
import { changeAt, pathsOf } from '../model/changes';
import type { History } from '../model/history';
import { versionOf } from '../model/hunks';
import { allChanges, incidentalFolders, isCaptured, visibleChanges } from '../model/measure';
import { changesOfStep, earlierVersionsFinder } from '../model/net-changes';
import type { TurnRecord } from '../model/state';
import type { StoredChange } from '../model/stored-change';
import { subsetOf, SURE_PART, type FileSubset } from '../model/subsets';
import type { Change } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { undoneAfterWrite } from '../record/reconcile';
import { isBlob } from '../store';
import { Dependents } from './dependents';
import { spareUncertain } from './doubts';
import type { PlanDraft } from './draft';
import { mergeCost, mergeIntoDraft, type FileMerge } from './merge-file';
import { findMoved, startOf, type Moved } from './moved';
import { hostFinder } from './moved-code';
import type { UndoRequest } from './plan';
import { renameFinder } from './renames';
import { Selector, type Selected } from './selection';
import { withWayAround } from './way-around';

export type Direction = 'undo' | 'redo';

/** One turn's part in a plan. */
export interface Part {
  record: TurnRecord;
  direction: Direction;
  /** Set where `named` and `selected` are one step's changes. */
  step?: number;
  own: StoredChange[];
  changes: Change[];
  /** What the request names, whether or not it is undone. */
  named: Change[];
  selected: Selected[];
  /** Left out of `selected`, wholly or in part, since they may not be the turn's. */
  spared: Change[];
  /** Left out of `selected`, since removing it would not put it back where it was. */
  moved: Moved[];
  /** The folders that came or went with the selected files. */
  folders: Change[];
  /** For each selected change that the draft has taken up: the path it ends at, or nothing if it was blocked. */
  drafted: Map<Selected, string | undefined>;
}

/** Where it is in doubt whether the turn changed a file, the same goes for its steps. */
async function stepChanges(ws: Workspace, record: TurnRecord, step: number): Promise<Change[]> {
  const changes: Change[] = [];
  for (const change of await changesOfStep(ws, record, step)) {
    const { uncertain, doubt } = (await changeAt(ws, record, change.path)) ?? {};
    changes.push(uncertain ? { ...change, uncertain, doubt } : change);
  }
  return changes;
}

/** The turn's subsets once the draft is written, for the files whose subset the part changes. */
export async function subsetsAfter(draft: PlanDraft, { record, step, changes, drafted }: Part): Promise<Map<string, FileSubset>> {
  const files = new Map<string, FileSubset>();
  if (!step) {
    for (const [{ change, to }, path] of drafted) if (path !== undefined && !draft.isBlocked(path)) files.set(change.path, to);
    return files;
  }
  for (const change of changes) {
    const { path } = change;
    const action = draft.actions.get(path);
    const write = action && { path, before: action.expected, after: action.result };
    if (write) files.set(path, await undoneAfterWrite(draft.ws, record.turn, change, subsetOf(record.undone, path), write));
  }
  return files;
}

async function partOf(
  ws: Workspace,
  record: TurnRecord,
  selector: Selector,
  direction: Direction,
  request: UndoRequest,
  step?: number,
): Promise<Part> {
  const own = (await measuredWorkOf(ws, record.tip)).changes;
  const changes = visibleChanges(own);
  const offered = step ? await stepChanges(ws, record, step) : changes;
  const named = await selector.named(record.turn, offered);
  // The turn's subsets name its own hunks, not a step's, so only the files can tell whether a step stands.
  const undone = !step ? record.undone : direction === 'undo' ? {} : 'all';
  const chosen = await selector.select(record.turn, offered, undone, direction === 'undo');
  const moved = direction === 'undo' && selector.isWhole ? await findMoved(ws, own, startOf(record)) : [];
  const stays = withinAny(moved.map(({ to }) => to));
  const free = chosen.filter(({ change }) => !stays(change.path));
  const { selected, spared } = direction === 'undo' ? spareUncertain(free, request) : { selected: free, spared: [] };
  const above = new Set(selected.flatMap(({ change }) => pathsOf(change).flatMap(ancestorsOf)));
  const folders = allChanges(own)
    .filter(incidentalFolders(own))
    .filter(({ path }) => above.has(path));
  return { record, direction, step, own, changes, named, selected, spared, moved, folders, drafted: new Map() };
}

export async function partsOf(
  ws: Workspace,
  history: History,
  direction: Direction,
  request: UndoRequest,
  turns: number[],
  whole: number[],
): Promise<Part[]> {
  const selector = new Selector(ws, request);
  const parts: Part[] = [];
  for (const turn of [...new Set([...turns, ...whole])].sort((a, b) => (direction === 'undo' ? b - a : a - b))) {
    const chooser = whole.includes(turn) ? new Selector(ws, { except: request.except }) : selector;
    parts.push(
      await partOf(
        ws,
        await history.ledger.turn(turn),
        chooser,
        direction,
        request,
        whole.includes(turn) ? undefined : request.step,
      ),
    );
  }
  selector.check(
    turns,
    parts.flatMap(({ own }) => own.filter((change) => !isCaptured(change)).map(({ path }) => path)),
  );
  return parts;
}

const labelOf = ({ record }: Part, direction: Direction): string =>
  `${direction === 'undo' ? 'before' : 'after'} turn ${record.turn}`;
export const overlap = (a: TurnRecord, b: TurnRecord): boolean =>
  a.startedAt < (b.endedAt ?? Infinity) && b.startedAt < (a.endedAt ?? Infinity);

async function fileMergeOf(
  ws: Workspace,
  part: Part,
  { change, from, to, byHunk }: Selected,
  direction: Direction,
): Promise<FileMerge> {
  const { turn } = part.record;
  const [base, wanted] = [await versionOf(ws, turn, change, from), await versionOf(ws, turn, change, to)];
  const isSpared = typeof to === 'object' && !!to[SURE_PART] && !byHunk;
  return {
    base,
    wanted,
    label: labelOf(part, direction),
    uncertain: direction === 'undo' && !isSpared ? change.uncertain : undefined,
  };
}

/** Where turns ran side by side, their numbers do not say who wrote a file last. Those that suit it better than `own` go first. */
async function draftRivals(draft: PlanDraft, own: FileMerge, rivals: [Part, Selected][], dependents: Dependents): Promise<void> {
  for (;;) {
    const waiting = rivals.filter(([part, item]) => !part.drafted.has(item));
    if (!waiting.length) return;
    let best: { cost: number; next?: [Part, Selected, FileMerge] } = { cost: await mergeCost(draft, own) };
    for (const [part, item] of waiting) {
      const rival = await fileMergeOf(draft.ws, part, item, part.direction);
      const candidate = await mergeCost(draft, rival);
      if (candidate < best.cost) best = { cost: candidate, next: [part, item, rival] };
    }
    if (!best.next) return;
    const [part, item, rival] = best.next;
    part.drafted.set(item, await mergeIntoDraft(draft, withWayAround(draft, dependents, part, item, rival)));
  }
}

export async function draftPart(
  draft: PlanDraft,
  part: Part,
  parts: Part[],
  direction: Direction,
  laterTurns: () => Promise<TurnRecord[]>,
  dependents: Dependents,
): Promise<void> {
  const label = labelOf(part, direction);
  const { tip, before } = part.record;
  const findRenamed = renameFinder(draft, direction === 'undo' ? tip : before, laterTurns);
  const findHosts = hostFinder(draft, direction === 'undo' ? [tip, before] : [before, tip]);
  const earlierVersionsOf = earlierVersionsFinder(draft.ws, part.record);
  const rivals = new Map<string, [Part, Selected][]>();
  for (const other of parts.filter((other) => other !== part && overlap(other.record, part.record))) {
    for (const item of other.selected) rivals.set(item.change.path, [...(rivals.get(item.change.path) ?? []), [other, item]]);
  }
  for (const item of part.selected.filter((item) => !part.drafted.has(item))) {
    const own = await fileMergeOf(draft.ws, part, item, direction);
    await draftRivals(draft, own, rivals.get(item.change.path) ?? [], dependents);
    const isIgnored = [own.base.entry, own.wanted.entry].some((entry) => isBlob(entry) && entry.ignored);
    const following: FileMerge = {
      ...own,
      findRenamed: () => findRenamed(own.base.path),
      findHosts: isIgnored ? undefined : findHosts,
      earlierVersions: item.to === true && !part.step ? () => earlierVersionsOf(item.change) : undefined,
    };
    part.drafted.set(item, await mergeIntoDraft(draft, withWayAround(draft, dependents, part, item, following)));
  }
  for (const { path, before, after } of part.folders) {
    const [base, wanted] = direction === 'undo' ? [after, before] : [before, after];
    const current = await draft.current(path);
    if (!current || current.kind === 'folder')
      await mergeIntoDraft(draft, { base: { path, entry: base }, wanted: { path, entry: wanted }, label });
  }
}
