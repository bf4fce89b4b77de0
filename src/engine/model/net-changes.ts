// The changes of one step, or of several turns as one, with everyone else's edits taken out.
import { UnturnError } from '../base';
import { byPath } from '../base';
import { diffSnapshots } from '../store';
import { ownedBy, readChain, type StepMeta } from './chain';
import { changesOf } from './changes';
import { versionOf } from './hunks';
import { measure, visibleChanges } from './measure';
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

/** What stands of the turns, which are oldest first: what has been undone of them is left out. */
export async function changesOfTurns(ws: Workspace, records: TurnRecord[]): Promise<Change[]> {
  const writes: OwnWrite[] = [];
  for (const record of records) {
    for (const change of await changesOf(ws, record)) {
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
