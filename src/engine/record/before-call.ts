// Look before the call: what it is about to write, move or remove is copied first, also where the standing scan does not go.
import { dirname } from 'node:path';
import { byPath, isInside, withinAny } from '../base';
import { extendChain, workOf } from '../model/chain';
import { byRoot, joinOutside, lookOutside, visibleOutside, type OutsideLook } from '../model/outside';
import type { OpenTurn } from '../model/state';
import { withWrite } from '../model/stored-change';
import type { Transaction } from '../model/transaction';
import type { Doubt } from '../model/turn';
import { NO_WORK, type Work } from '../model/work';
import { outermostOf, type Look } from '../scan/named-look';
import { isBlob, lookUp, sameEntry } from '../store';
import { fewerOf, type Intent } from './intent';
import { standingSnapshot } from './named-paths';

/** Before the snapshot at a call's start. From then on the turn's snapshots hold these paths. */
export async function nameInside(tx: Transaction, turn: OpenTurn, { inside }: Intent): Promise<void> {
  const { ws } = tx;
  const standing = await standingSnapshot(ws.objects, tx);
  const named = [...(turn.named ?? [])];
  // What is in a folder that the turn itself has filled past its limit is not what the turn found there.
  const { changes } = inside.length ? await workOf(ws.objects, turn.record.tip) : NO_WORK;
  const isOwnGap = withinAny(
    changes.flatMap(({ path, before, after }) => (before?.kind === 'folder' && after?.kind === 'gap' ? path : [])),
  );
  for (const path of inside) {
    const entry = await lookUp(ws.objects, standing, path);
    // A file that the standing scan captures needs no look.
    if (!isBlob(entry) && !isOwnGap(path)) named.push(path);
  }
  if (named.length) turn.named = fewerOf(named);
}

function saveWork(tx: Transaction, { record }: OpenTurn, work: Work): void {
  extendChain(tx, record, { kind: 'link' }, work);
}

/** Its prompt was given in another worktree, whose turn holds the outside files. */
const isPart = ({ record }: OpenTurn): boolean => !!record.worktrees?.some(({ origin }) => origin);

/** After the snapshot at a call's start. */
export async function lookBeforeCall(tx: Transaction, turn: OpenTurn, call: string, { outside }: Intent): Promise<void> {
  const { ws } = tx;
  if (!outside.length || !ws.settings.outsideFiles || isPart(turn)) return;
  const work = await workOf(ws.objects, turn.record.tip);
  const named = new Set(
    byRoot(outside.map((path) => ({ path }))).flatMap(([root, all]) =>
      outermostOf(all.map(({ path }) => path)).map((path) => joinOutside(root, path)),
    ),
  );
  const earlier = new Map(work.outsideChanges?.flatMap(({ path, after }) => (isBlob(after) ? [[path, after]] : [])));
  const look = await lookOutside(
    ws,
    Array.from(named, (path) => ({ path })),
    earlier,
    tx.deadline ?? Infinity,
  );
  const looks = Array.from(look, ([path, entry]): OutsideLook => ({ call, path, entry, isNamed: named.has(path) || undefined }));
  // A call that never ended has nothing to do with what a later one does to the same path.
  const waiting = work.outsideLooks?.filter((other) => look.has(other.path)).map((other) => other.call) ?? [];
  const settled = waiting.length ? await withOutsideChanges(tx, work, new Set(waiting), 'unended') : work;
  if (looks.length) saveWork(tx, turn, { ...settled, outsideLooks: [...(settled.outsideLooks ?? []), ...looks] });
}

/** Looks again at what the calls named, and turns the differences into changes. */
async function withOutsideChanges({ ws, deadline }: Transaction, work: Work, calls: Set<string>, doubt?: Doubt): Promise<Work> {
  const looks = work.outsideLooks?.filter(({ call }) => calls.has(call)) ?? [];
  if (!looks.length) return work;
  const before: Look = new Map(looks.map(({ path, entry }) => [path, entry]));
  const after = await lookOutside(
    ws,
    looks.filter(({ isNamed }) => isNamed),
    before,
    deadline ?? Infinity,
  );
  const isInGap = (look: Look, path: string): boolean =>
    dirname(path) !== path && (look.get(dirname(path))?.kind === 'gap' || isInGap(look, dirname(path)));
  const changes = new Map(work.outsideChanges?.map((change) => [change.path, change]));
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const write = { path, before: before.get(path), after: after.get(path), doubt };
    if (sameEntry(write.before, write.after) || isInGap(before, path) || isInGap(after, path)) continue;
    const change = await withWrite(ws, changes.get(path), write);
    if (change) changes.set(path, change);
    else changes.delete(path);
  }
  const [looked, outsideChanges] = [new Set(work.outsideChanges?.map(({ path }) => path)), [...changes.values()].sort(byPath)];
  const rest = work.outsideLooks?.filter(({ call }) => !calls.has(call));
  return {
    ...work,
    outside: [
      ...new Set([
        ...work.outside.filter((path) => !looked.has(path)),
        ...visibleOutside(outsideChanges).map(({ path }) => path),
      ]),
    ],
    outsideChanges: outsideChanges.length ? outsideChanges : undefined,
    outsideLooks: rest?.length ? rest : undefined,
  };
}

const withEffects = (work: Work, effects: string[]): Work =>
  effects.every((effect) => work.effects?.includes(effect))
    ? work
    : { ...work, effects: [...new Set([...(work.effects ?? []), ...effects])] };

/** At a call's end. `unseen` are the outside paths that it wrote with no look before, which can only be named. */
export async function lookAfterCall(
  tx: Transaction,
  turn: OpenTurn,
  call: string,
  effects: string[],
  unseen: string[],
): Promise<void> {
  const work = await workOf(tx.ws.objects, turn.record.tip);
  const wasSeen = (path: string): boolean =>
    !!work.outsideLooks?.some((look) => look.call === call && look.isNamed && isInside(look.path, path));
  const named = unseen.filter((path) => !isPart(turn) && !wasSeen(path) && !work.outside.includes(path));
  let next = withEffects(await withOutsideChanges(tx, work, new Set([call])), effects);
  if (named.length) next = { ...next, outside: [...new Set([...next.outside, ...named])] };
  if (next !== work) saveWork(tx, turn, next);
}

/** For a call that was refused: it has changed nothing, whatever became of the files. */
export async function dropLooks(tx: Transaction, turn: OpenTurn, call: string): Promise<void> {
  const work = await workOf(tx.ws.objects, turn.record.tip);
  const rest = work.outsideLooks?.filter((look) => look.call !== call);
  if (rest?.length !== work.outsideLooks?.length) saveWork(tx, turn, { ...work, outsideLooks: rest?.length ? rest : undefined });
}

/** At a turn's end, for calls whose own ends never came. They may have run all the same. */
export async function lookAfterTurn(tx: Transaction, turn: OpenTurn): Promise<void> {
  const work = await workOf(tx.ws.objects, turn.record.tip);
  const calls = new Set(work.outsideLooks?.map(({ call }) => call));
  const effects = [...turn.calls, ...turn.presumedEnded].flatMap((call) =>
    call.end?.how === 'refused' ? [] : (call.effects ?? []),
  );
  const next = withEffects(
    await withOutsideChanges(tx, work, calls, turn.record.source === 'run' ? undefined : 'unended'),
    effects,
  );
  if (next !== work) saveWork(tx, turn, next);
}

export async function noteEffects(tx: Transaction, turn: OpenTurn, effects: string[]): Promise<void> {
  await lookAfterCall(tx, turn, '', effects, []);
}
