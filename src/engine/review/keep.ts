// Keep moves the accepted text forward, by recording the turns' lines behind a hunk as kept.
import { changesOf } from '../model/changes';
import { getHunks } from '../model/hunks';
import type { KeptSoFar } from '../model/kept-so-far';
import type { TurnRecord } from '../model/state';
import { sameSubset, subsetOf, withFiles, withHunks, type FileSubset } from '../model/subsets';
import { transact } from '../model/transaction';
import type { Change } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { sameEntry } from '../store/entry';
import type { HunkSubset } from '../text/types';
import { FILE_ITSELF, type Layer } from './layers';
import type { Origin } from './weave';

/** By layer: all of it, or some lines. */
export type LayerSubsets = Map<Layer, true | HunkSubset>;

export const wholeLayers = (layers: Layer[]): LayerSubsets => new Map(layers.map((layer) => [layer, true]));

export function subsetsOfOrigins(origins: readonly Origin[]): LayerSubsets {
  const subsets = new Map<Layer, Record<string, number[]>>();
  for (const { layer, hunk, index } of origins) {
    if (!subsets.has(layer)) subsets.set(layer, {});
    (subsets.get(layer)![hunk] ??= []).push(index);
  }
  return subsets;
}

export function keepLayers(ws: Workspace, subsets: LayerSubsets): Promise<void> {
  return transact(ws, async (tx) => {
    const byTurn = new Map<number, [Layer, true | HunkSubset][]>();
    for (const entry of [...subsets].sort(([a], [b]) => a.order - b.order)) {
      const { turn } = entry[0].turn;
      if (!byTurn.has(turn)) byTurn.set(turn, []);
      byTurn.get(turn)!.push(entry);
    }
    const stored = await tx.ledger.list('kept-so-far');
    const soFar = new Map(stored.map((file) => [`${file.turn} ${file.path}`, file]));
    for (const [turn, own] of byTurn) {
      const record = await tx.ledger.findTurn(turn);
      if (!record) continue;
      const changes = await changesOf(ws, record);
      const byPath = new Map(changes.map((change) => [change.path, change]));
      const files = new Map<string, FileSubset>();
      for (const [layer, subset] of own) {
        const { path } = layer.change;
        const key = `${turn} ${path}`;
        if (layer.cut !== undefined) soFar.set(key, withCut(soFar.get(key) ?? { turn, path, cuts: [] }, layer, subset));
        const change = byPath.get(path);
        const had = files.has(path) ? files.get(path) : subsetOf(record.kept, path);
        const isAll = layer.cut === undefined ? subset === true : !!change && isAllKept(soFar.get(key)!, change);
        if (change && had !== true) files.set(path, await withKept(ws, record, change, had, isAll, subset));
      }
      const kept = withFiles(record.kept, changes, files);
      if (!sameSubset(kept, record.kept)) await tx.ledger.putTurn({ ...record, kept });
    }
    for (const [key, { turn, path }] of soFar) {
      const record = await tx.ledger.findTurn(turn);
      if (!record || subsetOf(record.kept, path) === true) soFar.delete(key);
    }
    if (soFar.size + stored.length > 0) tx.ledger.setList('kept-so-far', [...soFar.values()]);
  });
}

function withCut(file: KeptSoFar, { cut, change, after }: Layer, subset: true | HunkSubset): KeptSoFar {
  const known = file.cuts[cut!];
  // Another window has cut it elsewhere since, so these lines mean something else.
  if (known && sameEntry(known.before, change.before) && !sameEntry(known.after, after)) return file;
  if (!known) return { ...file, cuts: [...file.cuts, { before: change.before, after, kept: subset }] };
  return { ...file, cuts: file.cuts.with(cut!, { ...known, kept: union(known.kept, subset) }) };
}

function isAllKept({ cuts }: KeptSoFar, change: Change): boolean {
  return cuts.every(({ kept }) => kept === true) && sameEntry(cuts.at(-1)?.after, change.after);
}

function union(a: true | HunkSubset, b: true | HunkSubset): true | HunkSubset {
  if (a === true || b === true) return true;
  const all = { ...a };
  for (const [id, lines] of Object.entries(b)) {
    const had = all[id] ?? [];
    all[id] = had === true || lines === true || [...new Set([...had, ...lines])];
  }
  return all;
}

/** What a running turn does next has not been reviewed, so of that only the hunks that it has now can be kept. */
async function withKept(
  ws: Workspace,
  { turn, state }: TurnRecord,
  change: Change,
  had: HunkSubset | undefined,
  isAll: boolean,
  subset: true | HunkSubset,
): Promise<FileSubset> {
  if (isAll && state !== 'open') return true;
  const hunks = await getHunks(ws, turn, change);
  const everyHunk: HunkSubset = Object.fromEntries(hunks.map(({ id }) => [id, true]));
  const lines = isAll || (subset === true ? had : withHunks(change, hunks, had, subset, true));
  const keepsItself = had?.[FILE_ITSELF] ?? (subset !== true && subset[FILE_ITSELF]);
  const isComplete = lines === true || (keepsItself && hunks.every(({ id }) => lines?.[id] === true));
  if (isComplete && state !== 'open') return true;
  const marks = { ...(lines === true ? everyHunk : lines), ...(keepsItself && { [FILE_ITSELF]: true as const }) };
  return Object.keys(marks).length > 0 ? marks : undefined;
}
