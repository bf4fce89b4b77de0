// The part of a plan that lies beyond the workspace: outside files, written only when asked, and effects that no file holds.
import { join } from 'node:path';
import { ancestorsOf, isInside, isWithin, withinAny } from '../base';
import { byRoot, joinOutside, lookOutside, splitOutside } from '../model/outside';
import type { Warning } from '../model/steps/description';
import { allActions, type Action } from '../model/steps/files-step';
import type { PlanStep } from '../model/steps/kinds';
import type { OutsideStep } from '../model/steps/outside-step';
import type { StoredChange } from '../model/stored-change';
import type { Work } from '../model/work';
import type { TurnsWork } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import { outermostOf, type Look } from '../scan/named-look';
import { isFolderOnDisk } from '../scan/on-disk';
import { bareFolder, editSnapshot, EMPTY_SNAPSHOT, gap, isBlob, sameEntry, type Snapshot } from '../store';
import { guardDatabases, IGNORED_DATABASE } from './databases';
import { PlanDraft } from './draft';
import { mergeIntoDraft } from './merge-file';
import { findMoved, ONLY_COPY } from './moved';
import type { Direction, Part } from './parts';
import type { Plan, UndoRequest } from './plan';

export interface Beyond {
  steps: PlanStep[];
  warnings: Warning[];
  /** The turns of which something stays. */
  unfinished: Set<number>;
  /** The turns of which something is written. */
  written: Set<number>;
}

const UNASKED = 'It is outside the workspace, and is written only when asked.';

type Request = Pick<UndoRequest, 'outside' | 'onConflict' | 'except'>;
type TurnsChange = StoredChange & { turn: number };

/** The paths as they are now, with the folders above them. */
async function snapshotNow(ws: Workspace, root: string, changes: TurnsChange[]): Promise<Snapshot> {
  const paths = new Set(changes.map(({ path }) => path));
  const earlier: Look = new Map(changes.flatMap(({ path, after }) => (isBlob(after) ? [[joinOutside(root, path), after]] : [])));
  const look = await lookOutside(
    ws,
    Array.from(paths, (path) => ({ path: joinOutside(root, path), isShallow: true })),
    earlier,
    Infinity,
  );
  const edits: Look = new Map();
  for (const folder of new Set([...paths].flatMap(ancestorsOf)))
    if (isFolderOnDisk(root, folder)) edits.set(folder, bareFolder());
  // One that is left out lies behind a link or in a folder that is excluded now.
  for (const path of paths)
    edits.set(path, look.has(joinOutside(root, path)) ? look.get(joinOutside(root, path)) : gap('excluded'));
  return editSnapshot(ws.objects, EMPTY_SNAPSHOT, edits);
}

async function draftOf(
  ws: Workspace,
  root: string,
  changes: TurnsChange[],
  direction: Direction,
  { onConflict }: Request,
): Promise<PlanDraft> {
  const request = { onConflict: onConflict === 'overwrite' ? onConflict : ('skip' as const), databases: true };
  const draft = new PlanDraft({ ...ws, root }, await snapshotNow(ws, root, changes), request);
  for (const { turn, path, before, after, uncertain } of changes) {
    const [base, wanted] = direction === 'undo' ? [after, before] : [before, after];
    if (sameEntry(await draft.current(path), wanted)) continue;
    const label = `${direction === 'undo' ? 'before' : 'after'} turn ${turn}`;
    await mergeIntoDraft(draft, { base: { path, entry: base }, wanted: { path, entry: wanted }, label, uncertain });
  }
  return draft;
}

function aboutUnrecorded(turn: number, { outside, outsideChanges = [], effects = [] }: Work): Warning[] {
  const looked = new Set(outsideChanges.map(({ path }) => path));
  return [
    ...outside
      .filter((path) => !looked.has(path))
      .map((path): Warning => {
        return {
          kind: 'outside',
          remains: path,
          message: `Turn ${turn} also edited ${path}, outside the workspace. That stays.`,
        };
      }),
    ...effects.map((effect): Warning => {
      return {
        kind: 'effect',
        remains: effect,
        message: `A command of turn ${turn} may have made ${effect}, which Unturn cannot take back.`,
      };
    }),
  ];
}

/** `works` are what is taken of each turn, none of which began before `since`. `command` does the same plan again. */
export async function planBeyond(
  ws: Workspace,
  direction: Direction,
  works: TurnsWork[],
  request: Request,
  command: string,
  since = Infinity,
): Promise<Beyond> {
  const beyond: Beyond = { steps: [], warnings: [], unfinished: new Set(), written: new Set() };
  const all: TurnsChange[][] = [];
  for (const { turn, work } of works.toSorted((a, b) => (direction === 'undo' ? b.turn - a.turn : a.turn - b.turn))) {
    const unrecorded = direction === 'undo' ? aboutUnrecorded(turn, work) : [];
    if (unrecorded.length) beyond.unfinished.add(turn);
    beyond.warnings.push(...unrecorded.filter(({ remains }) => !beyond.warnings.some((other) => other.remains === remains)));
    all.push(work.outsideChanges?.map((change) => ({ ...change, turn })) ?? []);
  }
  const { outside, except = [] } = request;
  const isAsked = ({ path }: { path: string }): boolean =>
    (outside === true || (Array.isArray(outside) && outside.some((asked) => isInside(asked, path)))) && !except.includes(path);
  const step: OutsideStep = { kind: 'outside', actions: [], folders: [] };
  for (const asked of [true, false]) {
    for (const [root, changes] of byRoot(all.flat().filter((change) => isAsked(change) === asked))) {
      const draft = await draftOf(ws, root, changes, direction, request);
      const gaps = works.flatMap(({ work }) => work.changes.filter(({ before }) => before?.kind === 'gap'));
      const rooted = gaps.map((change) => ({ ...change, path: splitOutside(join(ws.root, change.path)).path }));
      for (const { to } of direction === 'undo' ? await findMoved(draft.ws, [...rooted, ...changes], since) : []) {
        for (const path of draft.actions.keys()) if (isWithin(path, to)) draft.actions.delete(path);
        draft.skipped.set(to, { reason: ONLY_COPY });
      }
      if (asked) beyond.warnings.push(...(await guardDatabases(draft)));
      const { files } = await draft.finish();
      const absolute = (action: Action): Action => ({
        ...action,
        path: joinOutside(root, action.path),
        close: undefined,
        private: true,
      });
      const stays = new Map<string, Pick<Warning, 'message' | 'command'>>();
      for (const [path, { reason, retry }] of draft.skipped) {
        const message = `It is outside the workspace, and stays: ${reason}.`;
        stays.set(path, { message, command: retry && [command, '--outside', ...retry.flags].join(' ') });
      }
      if (asked)
        Object.assign(step, {
          actions: [...step.actions, ...files.actions.map(absolute)],
          folders: [...step.folders, ...files.folders.map(absolute).filter(({ path }) => !isInside(path, ws.root))],
        });
      else
        for (const path of outermostOf(allActions(files).map(({ path }) => path)))
          stays.set(path, { message: UNASKED, command: `${command} --outside` });
      for (const [path, warning] of stays)
        beyond.warnings.push({ kind: 'outside', remains: joinOutside(root, path), ...warning });
      const isStaying = withinAny([...stays.keys()]);
      for (const { turn, path } of changes) {
        if (isStaying(path)) beyond.unfinished.add(turn);
        else if (draft.actions.has(path)) beyond.written.add(turn);
      }
    }
  }
  return step.actions.length + step.folders.length ? { ...beyond, steps: [step] } : beyond;
}

/** A turn that changed no file of the workspace has no subset that would show it as undone. */
export function addOutsideEffects({ effects, kind }: Plan, { written }: Beyond, parts: Part[]): void {
  for (const { record, changes } of parts)
    if (!changes.length && written.has(record.turn))
      effects.undone[record.turn] ??= { from: record.undone, to: kind === 'undo' ? 'all' : {} };
}

/** What a plan leaves unless it is ticked. To tick one, plan again with its path in the request's `field`. */
export function choicesOf({ skipped, warnings }: Plan): { field: 'outside' | 'databases'; path: string; reason: string }[] {
  return [
    ...skipped.flatMap(({ path, reason }) => (reason === IGNORED_DATABASE ? { field: 'databases' as const, path, reason } : [])),
    ...warnings.flatMap(({ remains: path, message }) =>
      path && message === UNASKED ? { field: 'outside' as const, path, reason: 'outside the workspace' } : [],
    ),
  ];
}
