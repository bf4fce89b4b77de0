// A snapshot also holds the paths that an open turn's calls have named inside its gaps, and those that a plan is about to
// write there. They are laid over the standing scan's snapshot, and taken off again before the next scan.
import { ancestorsOf, childPath, isWithin, listNames, MB, modeOf, onDisk, statOf, withinAny } from '../base';
import type { History } from '../model/history';
import { bytesOfOneLook } from '../model/outside';
import type { State } from '../model/state';
import type { Transaction } from '../model/transaction';
import { listLarge } from '../scan/large-files';
import { lookAtNamed, outermostOf, type Look, type Spot } from '../scan/named-look';
import { isBuildFolder } from '../scan/names';
import { isFolderOnDisk } from '../scan/on-disk';
import {
  bare,
  bareFolder,
  diffSnapshots,
  editSnapshot,
  EMPTY_SNAPSHOT,
  gap,
  lookUp,
  Objects,
  OTHERS,
  partialSnapshot,
  readFolder,
  sameEntry,
  type Entry,
  type GapEntry,
  type GapReason,
  type PathChange,
  type Snapshot,
} from '../store';
import type { CatchUpRequest } from './catch-up';

/** Gaps that are there to save time and room. The others are the person's will, or cannot be read. */
const THRIFTY: GapReason[] = ['generated', 'over-budget', 'edits-only', 'past-budget', 'waiting'];
const MOST_REMEMBERED_GAPS = 100;

export const isThriftyGap = (entry: Entry | undefined): entry is GapEntry =>
  entry?.kind === 'gap' && THRIFTY.includes(entry.reason);

/** The latest snapshot as the standing scan left it. */
export async function standingSnapshot(
  objects: Objects,
  { state, latest }: Pick<History, 'state' | 'latest'>,
): Promise<Snapshot> {
  const edits: [string, Entry][] = [];
  for (const [path, entry] of state.overlay?.gaps ?? []) {
    // An operation may have removed it since.
    if (entry.reason === 'edits-only' || (await lookUp(objects, latest, path))) edits.push([path, entry]);
  }
  return edits.length ? editSnapshot(objects, latest, edits) : latest;
}

/** The paths at or below `path` that lie in a gap and are worth a look. */
async function spotsAt({ ws, latest }: Transaction, standing: Snapshot, path: string): Promise<string[]> {
  const { objects, root } = ws;
  const inside = async (folder: string, entry: Entry | undefined): Promise<string[]> => {
    if (entry?.kind !== 'folder' || !entry.extras) return [];
    const entries = await readFolder(objects, entry);
    const spots: string[][] = [];
    for (const [name, inner] of entries) {
      const isWorthIt = isThriftyGap(inner ?? undefined) && ((inner as GapEntry).reason !== 'generated' || isBuildFolder(name));
      if (name !== OTHERS)
        spots.push(isWorthIt ? [childPath(folder, name)] : await inside(childPath(folder, name), inner ?? undefined));
    }
    if (!isThriftyGap(entries.get(OTHERS) ?? undefined)) return spots.flat();
    const shown = await lookUp(objects, latest, folder);
    const names = [
      ...(shown?.kind === 'folder' ? (await readFolder(objects, shown)).keys() : []),
      ...(isFolderOnDisk(root, folder) ? listNames(onDisk(root, folder)) : []),
    ];
    return [...spots.flat(), ...names.filter((name) => !entries.has(name)).map((name) => childPath(folder, name))];
  };
  const entry = await lookUp(objects, standing, path);
  return isThriftyGap(entry) ? [path] : inside(path, entry);
}

async function spotsOf(tx: Transaction, standing: Snapshot, paths: string[]): Promise<string[]> {
  const spots: string[][] = [];
  for (const path of paths) spots.push(await spotsAt(tx, standing, path));
  return outermostOf(spots.flat());
}

/** The outermost gap that the path lies in. */
async function gapAround(objects: Objects, standing: Snapshot, path: string): Promise<[string, GapEntry] | undefined> {
  for (const at of [...ancestorsOf(path).reverse(), path]) {
    const entry = await lookUp(objects, standing, at);
    if (entry?.kind === 'gap') return [at, entry];
  }
  return undefined;
}

/** A plan looks only where a call's look has seen a change. Without a plan of its own, it keeps what the last one looked at. */
function planPathsOf({ overlay, namedGaps = [] }: State, { extent, ifDisabled }: CatchUpRequest): string[] {
  if (ifDisabled !== 'go-on') return [];
  const asked = Array.isArray(extent) ? extent.filter(withinAny(namedGaps)) : [];
  return [...new Set([...(overlay?.planned ?? []), ...asked])];
}

/** The folders above a spot are known only for what was named in them. */
function editsOf(objects: Objects, root: string, look: Look, spots: { spot: Spot; around: [string, GapEntry] }[]): Look {
  const edits: Look = new Map();
  for (const { spot, around } of spots.filter(({ spot }) => look.has(spot.path))) {
    const [gapPath, { reason }] = around;
    const isPartial = spot.isShallow && look.get(spot.path)?.kind === 'folder';
    for (const folder of [...ancestorsOf(spot.path).reverse(), ...(isPartial ? [spot.path] : [])]) {
      if (!isWithin(folder, gapPath) || edits.has(folder)) continue;
      const stat = statOf(onDisk(root, folder));
      edits.set(
        folder,
        typeof stat === 'object' ? { ...bareFolder(modeOf(stat)), ...partialSnapshot(objects, gap(reason)) } : undefined,
      );
    }
  }
  for (const [path, entry] of look) if (!edits.has(path)) edits.set(path, entry);
  return edits;
}

async function differencesAt(
  objects: Objects,
  path: string,
  before: Entry | undefined,
  after: Entry | undefined,
): Promise<PathChange[]> {
  const own = sameEntry(before, after) ? [] : [{ path, before: bare(before), after: bare(after) }];
  if (before?.kind === 'gap' || after?.kind === 'gap') return own;
  const contentOf = (entry: Entry | undefined): Snapshot => (entry?.kind === 'folder' ? entry : EMPTY_SNAPSHOT);
  const inner = await diffSnapshots(objects, contentOf(before), contentOf(after));
  return [...own, ...inner.map((difference) => ({ ...difference, path: childPath(path, difference.path) }))];
}

export interface Overlaid {
  snapshot: Snapshot;
  /** From the latest snapshot. Learning of a path, or no longer looking at it, is no difference. */
  differences: PathChange[];
  overlay: State['overlay'];
}

/** `from` and `to` are the standing snapshots before and after a scan, and `differences` those between them. */
export async function layNamedPaths(
  tx: Transaction,
  request: CatchUpRequest,
  [from, to]: [Snapshot, Snapshot],
  differences: PathChange[],
): Promise<Overlaid> {
  const { ws, state, latest } = tx;
  const { objects, root, settings } = ws;
  const named = [...new Set([...state.open.flatMap((open) => open.named ?? []), ...(request.aboutToWrite ?? [])])];
  const planned = planPathsOf(state, request);
  if (!named.length && !planned.length) return { snapshot: to, differences, overlay: undefined };

  const deep = await spotsOf(tx, to, named);
  const isInDeep = withinAny(deep);
  const spots: { spot: Spot; around: [string, GapEntry] }[] = [];
  for (const path of [...deep, ...planned.filter((path) => !isInDeep(path))]) {
    const around = await gapAround(objects, to, path);
    if (!around || !isThriftyGap(around[1])) continue;
    // Build output is made again, so only as much of it is copied as of any ignored folder.
    const limit =
      around[1].reason === 'generated' ? { files: settings.ignoredFolderFiles, bytes: settings.ignoredFolderMB * MB } : undefined;
    spots.push({ spot: { path, isShallow: !isInDeep(path), limit }, around });
  }
  const look = await lookAtNamed(objects, {
    root,
    coverage: ws.scanner.coverage(settings, state.covered),
    isOutside: false,
    spots: spots.map(({ spot }) => spot),
    earlier: (path) => lookUp(objects, latest, path),
    isFresh: withinAny([...(request.aboutToWrite ?? []), ...planned]),
    largeFiles: async () => (await listLarge(objects, latest)).map(({ entry }) => entry.oid),
    bytes: bytesOfOneLook(ws),
    until: tx.deadline || Infinity,
  });
  const snapshot = await editSnapshot(objects, to, editsOf(objects, root, look, spots));

  const watched = [...(await spotsOf(tx, from, named)), ...deep, ...planned];
  const known: string[] = [];
  for (const path of new Set(watched)) {
    const entry = await lookUp(objects, latest, path);
    const isPartial = entry?.kind === 'folder' && !isInDeep(path) && (await readFolder(objects, entry)).has(OTHERS);
    if (!isThriftyGap(entry) && !isPartial) known.push(path);
  }
  const found: PathChange[][] = [];
  for (const path of outermostOf(known)) {
    const own = await differencesAt(objects, path, await lookUp(objects, latest, path), await lookUp(objects, snapshot, path));
    const around = own.length && ((await gapAround(objects, to, path)) ?? (await gapAround(objects, from, path)));
    if (around && !state.editsOnly)
      state.namedGaps = [...new Set([...(state.namedGaps ?? []), around[0]])].slice(-MOST_REMEMBERED_GAPS);
    found.push(own);
  }
  const [isKnown, aboveKnown] = [withinAny(known), new Set(known.flatMap(ancestorsOf))];
  // A folder that has shrunk below its limit has not changed by that alone.
  const hasCrossed = ({ path, before, after }: PathChange): boolean =>
    aboveKnown.has(path) && isThriftyGap(before) && after?.kind === 'folder';
  const gaps = [...new Map(spots.filter(({ spot }) => look.has(spot.path)).map(({ around }) => around))];
  return {
    snapshot,
    differences: [...differences.filter((difference) => !isKnown(difference.path) && !hasCrossed(difference)), ...found.flat()],
    overlay: gaps.length ? { gaps, planned: planned.length ? planned : undefined } : undefined,
  };
}
