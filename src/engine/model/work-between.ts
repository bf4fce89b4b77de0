// What a turn did beyond the workspace's files in some of its steps. Each commit of its chain holds its work so far.
import { sameEntry } from '../store';
import { readChain, workOf } from './chain';
import { noSuchStep } from './net-changes';
import type { TurnRecord } from './state';
import type { StoredChange } from './stored-change';
import { NO_WORK, type Work } from './work';
import type { Workspace } from './workspace';

/** A turn, or some of its steps. */
export interface TurnsWork {
  turn: number;
  work: Work;
}

function workBetween(earlier: Work, later: Work): Work {
  const [was, is] = [earlier, later].map(({ outsideChanges = [] }) => new Map(outsideChanges.map((one) => [one.path, one])));
  const outsideChanges = [...new Set([...was!.keys(), ...is!.keys()])].flatMap((path): StoredChange[] => {
    const [first, last] = [was!.get(path), is!.get(path)];
    const change = { ...last, path, before: first ? first.after : last?.before, after: last ? last.after : first?.before };
    return sameEntry(change.before, change.after) ? [] : [change];
  });
  return {
    ...later,
    outside: later.outside.filter((path) => !earlier.outside.includes(path)),
    outsideChanges,
    effects: later.effects?.filter((effect) => !earlier.effects?.includes(effect)),
    git: later.git?.filter((move) => !earlier.git?.some(({ before, after }) => before === move.before && after === move.after)),
  };
}

/** Its git moves, outside files and effects in that step or, with `onwards`, from there to its end. */
export async function workOfStep(ws: Workspace, { turn, tip }: TurnRecord, step: number, onwards = false): Promise<TurnsWork> {
  const commits = await readChain(ws.objects, tip);
  const first = commits.findIndex(({ meta }) => (meta.starts ?? meta.ends)?.step === step);
  if (first < 0) throw noSuchStep(turn, step);
  // Where only the ends of calls are reported, a step starts where the one before it ended.
  const start = commits[first]?.meta.starts ? commits[first] : commits.slice(0, first).findLast(({ meta }) => meta.ends);
  const end = onwards
    ? undefined
    : commits.slice(first).find(({ meta }) => meta.ends?.step === step || (meta.starts?.step ?? 0) > step);
  return {
    turn,
    work: workBetween(start ? await workOf(ws.objects, start.oid) : NO_WORK, await workOf(ws.objects, end?.oid ?? tip)),
  };
}

export function workOfTurns(ws: Workspace, records: TurnRecord[]): Promise<TurnsWork[]> {
  return Promise.all(records.map(async ({ turn, tip }) => ({ turn, work: await workOf(ws.objects, tip) })));
}
