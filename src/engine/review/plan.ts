// Undo in review writes the accepted lines back. It merges nothing, so it has no conflicts.
import { ancestorsOf, shellWord, turnsInWords, UnturnError } from '../base';
import { snapshotOf } from '../model/chain';
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import { getHunks } from '../model/hunks';
import { subsetOf, withFiles, withHunks, type FileSubset } from '../model/subsets';
import type { Workspace } from '../model/workspace';
import { isBlob, lookUp, sameEntry, type Entry, type FileEntry } from '../store';
import { doubtInWords } from '../undo/doubts';
import { PlanDraft } from '../undo/draft';
import type { Plan } from '../undo/plan';
import { aboutRunning, catchUpToPlan, finishPlan } from '../undo/planning';
import { undoneFile, type ReviewChoice, type UndoneFile } from './choices';
import { FILE_ITSELF, type Layer } from './layers';
import type { ReviewQueue } from './queue';

export interface ReviewUndoRequest {
  /** One for each file. */
  choices: ReviewChoice[];
  /** Files to leave out, as when they are unticked in a plan. */
  except?: string[];
  /** Files to take although their changes may not be a turn's. A hunk or a selection counts as asked for. */
  uncertain?: string[];
}

export async function planReviewUndo(queue: ReviewQueue, request: ReviewUndoRequest): Promise<Plan> {
  const { ws } = queue;
  const names = request.choices.flatMap(({ path }) => [path, queue.files.get(path)?.from ?? path]);
  // The snapshot comes first. Whatever is written after it makes the plan stale, and cannot be overwritten unseen.
  const history = await catchUpToPlan(ws, [...new Set(names)]);
  await queue.refresh();
  const draft = new PlanDraft(ws, history.latest, {});
  const [excepted, asked] = [new Set(request.except), new Set(request.uncertain)];
  const uncertain: Plan['uncertain'] = [];
  const files: UndoneFile[] = [];
  for (const choice of request.choices) {
    const file = await undoneFile(queue, choice);
    if (!file || excepted.has(file.path) || excepted.has(file.to)) continue;
    const doubted = [...file.undone.keys()].find(({ change }) => change.uncertain && change.after);
    if (doubted && !choice.hunk && !choice.selection && !asked.has(file.path)) {
      uncertain.push({
        path: file.path,
        turn: doubted.turn.turn,
        reason: `it may not be the turn's: ${doubtInWords(doubted.change)}`,
      });
    } else {
      await draftFile(draft, file);
      await draftFolders(draft, history, file);
      files.push(file);
    }
  }
  if (files.length + uncertain.length === 0) throw new UnturnError('refused', 'nothing-to-do', 'Nothing there waits for review.');
  const behind = [...files.flatMap(({ undone }) => [...undone.keys()].map(({ turn }) => turn)), ...uncertain];
  const turns = [...new Set(behind.map(({ turn }) => turn))].sort((a, b) => a - b);
  const where = request.choices.length === 1 ? ` in ${request.choices[0]!.path}` : '';
  const plan = await finishPlan(
    draft,
    history,
    (file, flags) => ['unturn undo', ...turns, '--file', shellWord(file), ...flags].join(' '),
    {
      kind: 'undo',
      title: `Undo part of ${turnsInWords(turns)}${where}`,
      turns,
      kept: [],
      uncertain,
      warnings: aboutRunning(history, turns),
      effects: { undone: {}, closes: history.state.open.map(({ record }) => record.turn).filter((turn) => turns.includes(turn)) },
    },
  );
  const written = files.filter(({ path, to }) => !draft.isBlocked(path) && !draft.isBlocked(to));
  plan.effects.undone = await undoneAfter(ws, history, written);
  return plan;
}

async function draftFile(draft: PlanDraft, { path, to, result, undone }: UndoneFile): Promise<void> {
  const current = await draft.current(path);
  const inTheWay = to === path ? undefined : await draft.current(to);
  const entry = 'entry' in result ? result.entry : fileWith(draft.ws, result, current);
  if (draft.skipIfProtected(path, current, entry)) return;
  if (inTheWay || (current && !isBlob(current)))
    return void draft.skipped.set(to, { reason: 'something else has taken its place' });
  if (to !== path) {
    draft.renames.push([path, to]);
    await draft.put(path, undefined);
  }
  const isWhole = [...undone.values()].includes(true);
  const newest = [...undone.keys()].sort((a, b) => a.order - b.order).at(-1);
  const losesEdits = isWhole && !sameEntry(current, newest?.after);
  await draft.put(to, entry, losesEdits ? { action: 'overwrite', changedSince: true } : {});
}

/** The folders that came with a file go with it. The draft leaves those that hold anything else. */
async function draftFolders(draft: PlanDraft, { ledger }: History, { path, undone }: UndoneFile): Promise<void> {
  if (await draft.current(path)) return;
  const first = Math.min(...[...undone.keys()].map(({ turn }) => turn.turn));
  const found = await snapshotOf(draft.ws, (await ledger.turn(first)).before);
  for (const folder of ancestorsOf(path))
    if (!(await lookUp(draft.ws.objects, found, folder))) await draft.put(folder, undefined);
}

function fileWith(
  ws: Workspace,
  { bytes, mode, found }: { bytes: Buffer; mode?: number; found?: Entry },
  current?: Entry,
): Entry {
  const like = (current?.kind === 'file' ? current : found) as FileEntry;
  return { kind: 'file', oid: ws.objects.write('blob', bytes), mode: mode ?? like.mode, ...(like.ignored && { ignored: true }) };
}

async function undoneAfter(ws: Workspace, { ledger }: History, files: UndoneFile[]): Promise<Plan['effects']['undone']> {
  const byTurn = new Map<number, Map<string, FileSubset>>();
  for (const [layer, subset] of files.flatMap(({ undone }) => [...undone])) {
    const { turn } = layer.turn;
    const own = byTurn.get(turn) ?? new Map<string, FileSubset>();
    const had = own.get(layer.change.path) ?? subsetOf((await ledger.turn(turn)).undone, layer.change.path);
    byTurn.set(turn, own.set(layer.change.path, await withUndone(ws, layer, had, subset)));
  }
  const undone: Plan['effects']['undone'] = {};
  for (const [turn, own] of byTurn) {
    const record = await ledger.turn(turn);
    undone[turn] = { from: record.undone, to: withFiles(record.undone, await changesOf(ws, record), own) };
  }
  return undone;
}

async function withUndone(ws: Workspace, layer: Layer, had: FileSubset, subset: NonNullable<FileSubset>): Promise<FileSubset> {
  if (had === true || subset === true) return had === true || !layer.cut || had;
  const hunks = await getHunks(ws, layer.turn.turn, layer.change);
  const lines = withHunks(layer.change, hunks, had, subset, true);
  return lines === true || (subset[FILE_ITSELF] && hunks.every(({ id }) => lines?.[id] === true)) || lines;
}
