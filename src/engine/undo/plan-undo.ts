// Plans for undo and redo, which are one merge in two directions.
import { GAP_REASONS } from '../capture/reasons';
import { UnturnError } from '../errors';
import { ancestorsOf, withinAny } from '../paths';
import { measuredWork, workOf } from '../record/chain';
import { withFiles, type FileMark } from '../record/marks';
import { allChanges, incidentalFolders, isCaptured, visibleChanges } from '../record/measure';
import type { Change } from '../record/turn';
import type { OwnChange } from '../record/work';
import type { GapEntry } from '../store/entry';
import { readHistory, type History } from '../store/history';
import type { TurnRecord } from '../store/state';
import type { Workspace } from '../workspace';
import { turnsInTheWay } from './blockers';
import { defaultForRedo, defaultsForUndo } from './defaults';
import { Draft } from './draft';
import { versionOf } from './hunks';
import type { Plan, UndoRequest, Warning } from './plan';
import { catchUp, catchUpFor, finishPlan } from './planning';
import { renameFinder } from './renames';
import { Selector, type Selected } from './selection';
import { misfit, shift, type Shift } from './shift';
import { aboutBranch, aboutRunning, aboutSideEffects } from './warnings';

type Direction = 'undo' | 'redo';

/** One turn's part in a plan. */
interface Part {
  record: TurnRecord;
  own: OwnChange[];
  changes: Change[];
  selected: Selected[];
  /** The folders that came or went with the selected files. */
  folders: Change[];
  /** For each selected change that the draft has taken up: the path it ends at, or nothing if it was blocked. */
  drafted: Map<Selected, string | undefined>;
}

export function titleOf(verb: string, turns: number[]): string {
  const sorted = turns.toSorted((a, b) => a - b);
  return `${verb} ${sorted.length === 1 ? `turn ${sorted[0]}` : `turns ${sorted.slice(0, -1).join(', ')} and ${sorted.at(-1)}`}`;
}

async function partOf(ws: Workspace, record: TurnRecord, selector: Selector, direction: Direction): Promise<Part> {
  const own = (await measuredWork(ws, await workOf(ws.objects, record.tip))).changes;
  const changes = visibleChanges(own);
  const selected = await selector.select(record.turn, changes, record.undone, direction === 'undo');
  const above = new Set(selected.flatMap(({ change }) => [change.path, change.from ?? ''].flatMap(ancestorsOf)));
  const folders = allChanges(own)
    .filter(incidentalFolders(own))
    .filter(({ path }) => above.has(path));
  return { record, own, changes, selected, folders, drafted: new Map() };
}

async function partsOf(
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
    parts.push(await partOf(ws, await history.ledger.turn(turn), chooser, direction));
  }
  selector.check(
    turns,
    parts.flatMap(({ own }) => own.filter((change) => !isCaptured(change)).map(({ path }) => path)),
  );
  return parts;
}

const labelOf = ({ record }: Part, direction: Direction): string =>
  `${direction === 'undo' ? 'before' : 'after'} turn ${record.turn}`;
const overlap = (a: TurnRecord, b: TurnRecord): boolean =>
  a.startedAt < (b.endedAt ?? Infinity) && b.startedAt < (a.endedAt ?? Infinity);

async function shiftOf(ws: Workspace, part: Part, { change, from, to }: Selected, direction: Direction): Promise<Shift> {
  const { turn } = part.record;
  const [base, wanted] = [await versionOf(ws, turn, change, from), await versionOf(ws, turn, change, to)];
  return { base, wanted, label: labelOf(part, direction), uncertain: change.uncertain };
}

/** Where turns ran side by side, their numbers do not say who wrote a file last. Those that suit it better than `own` go first. */
async function draftRivals(draft: Draft, own: Shift, rivals: [Part, Selected][], direction: Direction): Promise<void> {
  for (;;) {
    const waiting = rivals.filter(([part, item]) => !part.drafted.has(item));
    if (!waiting.length) return;
    let best: { misfit: number; next?: [Part, Selected, Shift] } = { misfit: await misfit(draft, own) };
    for (const [part, item] of waiting) {
      const rival = await shiftOf(draft.ws, part, item, direction);
      const candidate = await misfit(draft, rival);
      if (candidate < best.misfit) best = { misfit: candidate, next: [part, item, rival] };
    }
    if (!best.next) return;
    const [part, item, rival] = best.next;
    part.drafted.set(item, await shift(draft, rival));
  }
}

async function draftPart(
  draft: Draft,
  part: Part,
  parts: Part[],
  direction: Direction,
  laterTurns: () => Promise<TurnRecord[]>,
): Promise<void> {
  const label = labelOf(part, direction);
  const findRenamed = renameFinder(draft, direction === 'undo' ? part.record.tip : part.record.before, laterTurns);
  const rivals = new Map<string, [Part, Selected][]>();
  for (const other of parts.filter((other) => other !== part && overlap(other.record, part.record))) {
    for (const item of other.selected) rivals.set(item.change.path, [...(rivals.get(item.change.path) ?? []), [other, item]]);
  }
  for (const item of part.selected.filter((item) => !part.drafted.has(item))) {
    const own = await shiftOf(draft.ws, part, item, direction);
    await draftRivals(draft, own, rivals.get(item.change.path) ?? [], direction);
    part.drafted.set(item, await shift(draft, { ...own, findRenamed: () => findRenamed(own.base.path) }));
  }
  for (const { path, before, after } of part.folders) {
    const [base, wanted] = direction === 'undo' ? [after, before] : [before, after];
    const current = await draft.current(path);
    if (!current || current.kind === 'folder')
      await shift(draft, { base: { path, entry: base }, wanted: { path, entry: wanted }, label });
  }
}

function nameUncovered(draft: Draft, { own }: Part, request: UndoRequest): void {
  const wanted = request.files?.length ? withinAny(request.files) : (): boolean => !request.hunks;
  for (const change of own.filter((change) => !isCaptured(change) && wanted(change.path))) {
    const gap = (change.before?.kind === 'gap' ? change.before : change.after) as GapEntry;
    draft.skipped.set(change.path, `not captured: ${GAP_REASONS[gap.reason]}`);
  }
}

async function planTurns(
  ws: Workspace,
  direction: Direction,
  request: UndoRequest,
  turns: number[],
  cascaded: number[] = [],
): Promise<Plan> {
  const guess = await partsOf(ws, await readHistory(ws), direction, request, turns, cascaded);
  const touched = guess.flatMap(({ selected }) => selected.map(({ change }) => change));
  const expected = touched.flatMap(({ path, from, before, after }) =>
    (direction === 'undo' ? after : before)?.kind === 'file' ? [direction === 'undo' ? path : (from ?? path)] : [],
  );
  const history = await catchUpFor(
    ws,
    touched.flatMap(({ path, from }) => (from ? [path, from] : [path])),
    expected,
  );
  const parts = await partsOf(ws, history, direction, request, turns, cascaded);

  const planned = parts.map(({ record }) => record.turn);
  let others: Promise<TurnRecord[]> | undefined;
  const unplanned = async (test: (record: TurnRecord) => boolean): Promise<TurnRecord[]> =>
    (await (others ??= history.ledger.allTurns())).filter(
      (record) => test(record) && !record.aborted && !planned.includes(record.turn),
    );
  const draft = new Draft(ws, history.head, request);
  for (const part of parts) {
    const known = new Set(draft.conflicts.keys());
    const isLater = ({ turn }: TurnRecord): boolean => turn > part.record.turn;
    await draftPart(draft, part, parts, direction, () => unplanned(isLater));
    nameUncovered(draft, part, request);
    for (const conflict of draft.conflicts.values()) {
      if (known.has(conflict.path)) continue;
      conflict.turns = await turnsInTheWay(
        ws,
        conflict,
        await unplanned((record) => isLater(record) || overlap(record, part.record)),
      );
    }
  }
  const inTheWay = [...draft.conflicts.values()].flatMap((conflict) => conflict.turns);
  if (request.cascade && direction === 'undo' && inTheWay.length)
    return planTurns(ws, direction, request, turns, [...new Set([...cascaded, ...inTheWay])]);

  const records = parts.map(({ record }) => record).sort((a, b) => a.turn - b.turn);
  const whole = !request.files?.length && !request.hunks;
  const plan = await finishPlan(draft, history, {
    kind: direction,
    title: titleOf(`${direction === 'undo' ? 'Undo' : 'Redo'}${whole && !request.except?.length ? '' : ' part of'}`, planned),
    turns: records.map(({ turn }) => turn),
    kept: direction === 'undo' ? await keptOf(ws, records, whole ? undefined : touched) : [],
    warnings: [
      ...aboutRunning(history, planned),
      ...aboutBranch(history, records),
      ...(direction === 'undo' && whole ? await aboutSideEffects(ws.objects, history, records) : []),
    ],
    effects: { undone: {}, closes: records.filter(({ state }) => state === 'open').map(({ turn }) => turn) },
  });
  for (const { record, changes, drafted } of parts) {
    const files = new Map<string, FileMark>();
    for (const [{ change, to }, path] of drafted) if (path !== undefined && !draft.isBlocked(path)) files.set(change.path, to);
    if (files.size) plan.effects.undone[record.turn] = withFiles(record.undone, changes, files);
  }
  return plan;
}

async function keptOf(ws: Workspace, records: TurnRecord[], only: Change[] | undefined): Promise<Plan['kept']> {
  const paths = only && new Set(only.map(({ path }) => path));
  const beside = (await Promise.all(records.map(({ tip }) => workOf(ws.objects, tip)))).flatMap((work) => work.beside);
  const folders = new Set(beside.flatMap(({ path }) => ancestorsOf(path)));
  const kept = beside.filter(
    ({ path, by }) =>
      by !== 'unturn' && !folders.has(path) && paths?.has(path) !== false && !records.some(({ turn }) => turn === by),
  );
  return [...new Map(kept.map(({ path, by }) => [`${by} ${path}`, { path, by }])).values()];
}

/** An open turn's latest edits may be in no snapshot yet. */
async function historyWithOpenTurns(ws: Workspace, turns: number[] | undefined): Promise<History> {
  const history = await readHistory(ws);
  for (const turn of turns ?? []) await history.ledger.turn(turn);
  return history.state.open.some(({ record }) => !turns?.length || turns.includes(record.turn)) ? catchUp(ws, 'whole') : history;
}

export async function planUndo(ws: Workspace, request: UndoRequest = {}): Promise<Plan> {
  const history = await historyWithOpenTurns(ws, request.turns);
  if (request.turns?.length) return planTurns(ws, 'undo', request, request.turns);
  const notes: Warning[] = [];
  for await (const record of defaultsForUndo(ws, history, request, notes)) {
    const plan = await planTurns(ws, 'undo', request, [record.turn]);
    // A turn counts as having something left even if all of it is skipped, once: the plan then says why.
    if (plan.actions.length || plan.conflicts.length || (plan.skipped.length && record.state === 'done'))
      return { ...plan, warnings: [...notes, ...plan.warnings] };
  }
  const hint = notes[0] ? `${notes[0].message} Undo it with \`${notes[0].command}\`.` : 'See the turns with `unturn list`.';
  throw new UnturnError('refused', 'nothing-to-do', 'There is nothing to undo.', hint);
}

export async function planRedo(ws: Workspace, request: UndoRequest = {}): Promise<Plan> {
  const history = await historyWithOpenTurns(ws, request.turns);
  return planTurns(ws, 'redo', request, request.turns?.length ? request.turns : [await defaultForRedo(history)]);
}
