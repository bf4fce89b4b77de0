// `--dependents`: undoes the later hunks that stand in the way of a merge, and no more of their turns.
import { turnsInWords } from '../base';
import { changeAt, changesOf } from '../model/changes';
import { getHunks, versionOf } from '../model/hunks';
import type { TurnRecord } from '../model/state';
import { sameSubset, subsetOf, withFiles, withHunks, type FileSubset } from '../model/subsets';
import type { Change } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { isFiller } from '../text/lines';
import type { Hunk, HunkLine } from '../text/types';
import { findBlockers } from './blockers';
import { PlanDraft } from './draft';
import { laterChanges, touchFinder, type LaterChange } from './later-changes';
import { mergeIntoDraft, type FileMerge } from './merge-file';
import type { Part } from './parts';
import type { Conflict, DrawnIn, Plan, Region } from './plan';
import { renameFinder } from './renames';

interface Taken {
  record: TurnRecord;
  change: Change;
  from: FileSubset;
  to: FileSubset;
  /** Where the file ends up. */
  path: string;
}

/** Hunks on the lines themselves go first. Only if that does not do, their neighbours. */
const REACHES = [0, 1, 4];

export class Dependents {
  private readonly taken = new Map<string, Taken>();

  constructor(
    private readonly draft: PlanDraft,
    /** The turns outside the plan that came after one, or ran beside it. */
    private readonly turnsAfter: (record: TurnRecord) => Promise<TurnRecord[]>,
    private readonly takesUncertain: boolean,
  ) {}

  async changesAfter(record: TurnRecord, path: string): Promise<LaterChange[]> {
    const drafted = ({ turn }: TurnRecord, changed: string): FileSubset => this.taken.get(`${turn} ${changed}`)?.to;
    return laterChanges(this.draft.ws, path, await this.turnsAfter(record), drafted);
  }

  /** Drafts the undo of the next few hunks that may be in the way of these regions. Says whether there were any. `within` are the turns that wait on this. */
  async clear(record: TurnRecord, conflict: Conflict, regions: Region[], within: number[] = []): Promise<boolean> {
    const all = await this.changesAfter(record, conflict.path);
    const isFree = ({ record, change }: LaterChange): boolean =>
      !within.includes(record.turn) && (this.takesUncertain || !change.uncertain);
    const touchesOf = regions.some(({ base }) => base) ? await touchFinder(this.draft.ws, conflict, all) : undefined;
    const chosen = new Map<LaterChange, Set<string> | true>();
    for (const reach of touchesOf ? REACHES : []) {
      for (const [later, ids] of regions.flatMap(({ base }) => [...touchesOf!(base!, reach).hunks]))
        if (isFree(later)) chosen.set(later, new Set([...((chosen.get(later) as Set<string>) ?? []), ...ids]));
      if (chosen.size) break;
    }
    if (!chosen.size) {
      const free = all.filter(isFree);
      const needed = free.filter(({ record }) => conflict.turns.includes(record.turn));
      for (const later of needed.length ? needed : free) chosen.set(later, true);
    }
    const movedTo = new Set(regions.flatMap(({ movedTo = [] }) => movedTo.map(({ path }) => path)));
    const chain = [...within, record.turn];
    let progressed = false;
    for (const later of all.filter((later) => chosen.has(later))) {
      progressed = (await this.take(later.record, later.change, chosen.get(later)!, chain)) || progressed;
      for (const host of movedTo) await this.takeArrival(later, host, chain);
    }
    return progressed;
  }

  /** Lines that go back to where they were moved from must leave their new place, or they would be there twice. */
  private async takeArrival({ record, change }: LaterChange, host: string, within: number[]): Promise<void> {
    const { ws } = this.draft;
    const arrival = await changeAt(ws, record, host);
    if (!arrival) return;
    const textsIn = ({ lines }: Hunk, kind: HunkLine['kind']): string[] =>
      lines.flatMap((line) => (line.kind === kind && !isFiller(line.text) ? line.text.trim() : []));
    const left = new Set((await getHunks(ws, record.turn, change)).flatMap((hunk) => textsIn(hunk, 'removed')));
    const hunks = (await getHunks(ws, record.turn, arrival)).filter(
      (hunk) => textsIn(hunk, 'added').filter((text) => left.has(text)).length > 1,
    );
    if (hunks.length && host !== change.path) this.draft.renames.push([change.path, host]);
    await this.take(record, arrival, new Set(hunks.map(({ id }) => id)), within);
  }

  private async take(record: TurnRecord, change: Change, ids: Set<string> | true, within: number[]): Promise<boolean> {
    const { ws } = this.draft;
    const { turn } = record;
    const key = `${turn} ${change.path}`;
    const undone = subsetOf(record.undone, change.path);
    const from = this.taken.get(key)?.to ?? undone;
    const hunks = ids === true ? {} : Object.fromEntries(Array.from(ids, (id) => [id, true as const]));
    const to = ids === true || withHunks(change, await getHunks(ws, turn, change), from, hunks, true);
    if (sameSubset(from, to)) return false;
    const fileMerge: FileMerge = {
      base: await versionOf(ws, turn, change, from),
      wanted: await versionOf(ws, turn, change, to),
      label: `before turn ${turn}`,
      findRenamed: () => renameFinder(this.draft, record.tip, () => this.turnsAfter(record))(change.path),
      wayAround: async (conflict, kept) => {
        const regions = [...conflict.regions, ...kept];
        if (await this.clear(record, conflict, regions, within)) return fileMerge;
        // A dependent goes whole or not at all. The way out that was asked for then settles the conflict that drew it in.
        if (kept.length || this.draft.request.onConflict) return 'call-off';
        await findBlockers(ws, conflict, regions, await this.changesAfter(record, conflict.path));
        return undefined;
      },
    };
    const path = await mergeIntoDraft(this.draft, fileMerge);
    if (path !== undefined) this.taken.set(key, { record, change, from: undone, to, path });
    return path !== undefined;
  }

  /** Once the draft is finished: the turns that lose something, how their subsets change, and how much that is. */
  async outcome(): Promise<{ records: TurnRecord[]; undone: Plan['effects']['undone']; taken: Taken[] }> {
    const { ws } = this.draft;
    const taken = [...this.taken.values()].filter(({ path }) => !this.draft.isBlocked(path));
    const records = [...new Map(taken.map(({ record }) => [record.turn, record])).values()];
    const undone: Plan['effects']['undone'] = {};
    for (const record of records) {
      const files = taken.flatMap((item): [string, FileSubset][] =>
        item.record.turn === record.turn ? [[item.change.path, item.to]] : [],
      );
      undone[record.turn] = { from: record.undone, to: withFiles(record.undone, await changesOf(ws, record), new Map(files)) };
    }
    return { records, undone, taken };
  }
}

/** How much later work goes with a plan. Nothing for none. */
async function drawnInOf(ws: Workspace, taken: Omit<Taken, 'path'>[]): Promise<DrawnIn | undefined> {
  if (!taken.length) return undefined;
  const hunks: Hunk[] = [];
  for (const { record, change, from, to } of taken) {
    const has = (subset: FileSubset, id: string): boolean => subset === true || subset?.[id] === true;
    for (const hunk of await getHunks(ws, record.turn, change)) if (has(to, hunk.id) && !has(from, hunk.id)) hunks.push(hunk);
  }
  return {
    turns: [...new Set(taken.map(({ record }) => record.turn))].sort((a, b) => a - b),
    files: new Set(taken.map(({ change }) => change.path)).size,
    hunks: hunks.length,
    lines: hunks.reduce((sum, { added, deleted }) => sum + added + deleted, 0),
  };
}

/** Accounts for the later work that goes with the plan: the dependents, and the parts that a cascade added. */
export async function addDrawnIn(ws: Workspace, plan: Plan, dependents: Dependents, cascaded: Part[]): Promise<void> {
  const { records, undone, taken } = await dependents.outcome();
  const drawnIn = await drawnInOf(ws, taken);
  plan.taken?.push(...taken.map(({ record: { turn }, change, from, to }) => ({ turn, change, from, to })));
  plan.drawnIn =
    drawnIn ??
    (await drawnInOf(
      ws,
      cascaded.flatMap(({ record, selected }) => selected.map((item) => ({ record, ...item }))),
    ));
  if (!drawnIn) return;
  plan.title += `, with what depends on it in ${turnsInWords(drawnIn.turns)}`;
  plan.turns = [...plan.turns, ...drawnIn.turns].sort((a, b) => a - b);
  plan.effects.closes.push(...records.filter(({ state }) => state === 'open').map(({ turn }) => turn));
  Object.assign(plan.effects.undone, undone);
}
