// The changes of one step, or of several turns as one, with everyone else's edits taken out.
import { byPath, UnturnError } from '../base';
import { hasSecretName } from '../scan/names';
import { diffSnapshots, isBlob, sameEntry, type Entry } from '../store';
import { ownedBy, readChain, snapshotOf, type StepMeta } from './chain';
import { changesOf } from './changes';
import { versionOf } from './hunks';
import { measure, renamesIn, visibleChanges } from './measure';
import type { TurnRecord } from './state';
import { withWrite, type OwnWrite, type StoredChange } from './stored-change';
import { subsetOf } from './subsets';
import type { Change } from './turn';
import type { Workspace } from './workspace';

export interface StepWrites extends StepMeta {
  at: number;
  /** What the turn wrote during the step, in order. */
  writes: OwnWrite[];
}

export async function stepsOf(ws: Workspace, { turn, tip }: TurnRecord): Promise<StepWrites[]> {
  const commits = await readChain(ws.objects, tip);
  const steps = new Map<number, StepWrites>();
  let running: StepWrites | undefined;
  let unclaimed: OwnWrite[] = [];
  for (const [index, { snapshot, meta }] of commits.entries()) {
    const differences = meta.by ? await diffSnapshots(ws.objects, commits[index - 1]?.snapshot ?? snapshot, snapshot) : [];
    const isOwn = ownedBy(meta, turn);
    const writes = [...unclaimed, ...differences.filter(({ path }) => isOwn(path))];
    const event = meta.starts ?? meta.ends;
    if (event && !steps.has(event.step)) steps.set(event.step, { ...event, at: meta.at, writes: [] });
    const owner = meta.ends ? steps.get(meta.ends.step) : running;
    if (owner) owner.writes = [...owner.writes, ...writes];
    unclaimed = owner || meta.starts ? [] : writes;
    if (event) running = meta.starts && steps.get(event.step);
  }
  return [...steps.values()].sort((a, b) => a.step - b.step);
}

export function noSuchStep(turn: number, step: number): UnturnError {
  return new UnturnError(
    'usage',
    'no-such-step',
    `Turn ${turn} has no step ${step}.`,
    `See its steps with \`unturn steps ${turn}\`.`,
  );
}

async function netOf(ws: Workspace, writes: OwnWrite[]): Promise<Change[]> {
  const changes = new Map<string, StoredChange>();
  for (const write of writes) {
    const change = await withWrite(ws, changes.get(write.path), write);
    if (change) changes.set(write.path, change);
    else changes.delete(write.path);
  }
  return visibleChanges(await measure(ws, [...changes.values()].sort(byPath)));
}

export async function changesOfStep(ws: Workspace, record: TurnRecord, step: number): Promise<Change[]> {
  const found = (await stepsOf(ws, record)).find((other) => other.step === step);
  if (!found) throw noSuchStep(record.turn, step);
  return netOf(ws, found.writes);
}

const MOST_EARLIER_VERSIONS = 20;

/** Gives what the turn had made of a file after each of its last writes, with nothing of anyone else's in it. */
export function earlierVersionsFinder(ws: Workspace, record: TurnRecord): (change: Change) => Promise<Entry[]> {
  let steps: Promise<StepWrites[]> | undefined;
  return async (change) => {
    if (change.uncertain || change.from) return [];
    const writes = (await (steps ??= stepsOf(ws, record))).flatMap(({ writes }) =>
      writes.filter(({ path }) => path === change.path),
    );
    const versions: Entry[] = [];
    let soFar: StoredChange | undefined;
    for (const write of writes.slice(0, -1)) {
      soFar = await withWrite(ws, soFar, write);
      if (soFar?.after && !soFar.uncertain && sameEntry(soFar.before, change.before)) versions.push(soFar.after);
    }
    return versions.slice(-MOST_EARLIER_VERSIONS);
  };
}

/** A file that was renamed between two turns is one file: without that rename, their changes to it would fit no tree. */
async function renamesBetween(
  ws: Workspace,
  earlier: OwnWrite[],
  since: TurnRecord,
  next: TurnRecord,
  changes: Change[],
): Promise<OwnWrite[]> {
  const lastLeft = new Map(earlier.map(({ path, after }) => [path, after]));
  const newcomers = changes.filter(({ path, from, before }) => before && !lastLeft.has(from ?? path));
  if (!newcomers.length) return [];
  const between = await diffSnapshots(ws.objects, await snapshotOf(ws, since.tip), await snapshotOf(ws, next.before));
  const renames = await renamesIn(
    ws,
    between.filter(({ path, after }) => after ?? lastLeft.has(path)),
  );
  return newcomers.flatMap(({ path, from = path }) => {
    const source = renames.get(from)?.path;
    const left = source === undefined ? undefined : lastLeft.get(source);
    // A private file's content must not be carried to another name.
    if (source === undefined || !isBlob(left) || left.ignored || hasSecretName(source)) return [];
    return [
      { path: source, before: left },
      { path: from, after: left },
    ];
  });
}

/** What stands of the turns, which are oldest first: what has been undone of them is left out. */
export async function changesOfTurns(ws: Workspace, records: TurnRecord[]): Promise<Change[]> {
  const writes: OwnWrite[] = [];
  for (const [index, record] of records.entries()) {
    const changes = await changesOf(ws, record);
    if (index) writes.push(...(await renamesBetween(ws, writes, records[index - 1]!, record, changes)));
    for (const change of changes) {
      const { path, from, before, doubt } = change;
      const undone = subsetOf(record.undone, path);
      if (undone === true) continue;
      if (from !== undefined) writes.push({ path: from, before });
      const { entry: after } = await versionOf(ws, record.turn, change, undone);
      writes.push({ path, before: from === undefined ? before : undefined, after, doubt });
    }
  }
  return netOf(ws, writes);
}
