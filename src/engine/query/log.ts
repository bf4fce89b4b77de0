import { isWithin, onDisk, statOf } from '../base';
import { snapshotOf } from '../model/chain';
import { changesOf } from '../model/changes';
import { readHistory } from '../model/history';
import { renamesIn } from '../model/measure';
import { currentRecord, rowOf } from '../model/rows';
import type { TurnRecord } from '../model/state';
import type { Change, Turn } from '../model/turn';
import type { Workspace } from '../model/workspace';
import { catchUp } from '../record/catch-up';
import { diffSnapshots, lookUp, type Oid, type Snapshot } from '../store';
import { listTurns } from './turns';

export interface LogEntry {
  turn: Turn;
  /** Absent where the log is of a folder or of everything. */
  change?: Change;
}

/** The turns that changed a file or a folder, newest first, following renames. */
export async function fileLog(ws: Workspace, path = ''): Promise<LogEntry[]> {
  if (!path)
    return (await listTurns(ws))
      .filter(({ files }) => files > 0)
      .reverse()
      .map((turn) => ({ turn }));
  const entries: LogEntry[] = [];
  let turns = await (await readHistory(ws)).ledger.newest(Infinity);
  let name = path;
  /** Where the file is known to have had that name; undefined for now. */
  let since: Oid | undefined;
  while (turns.length > 0) {
    let searched = 0;
    for (const [index, record] of turns.entries()) {
      const changes = await changesAt(ws, record, name);
      if (changes.length === 0) continue;
      const change = changes.find((change) => change.path === name) ?? changes.find((change) => change.from === name);
      entries.push({ turn: rowOf(await currentRecord(ws, record)), change });
      if (change?.path === name) name = change.from ?? name;
      [searched, since] = [index + 1, record.before];
    }
    const earlier = await renamedBetweenTurns(ws, turns.slice(searched), name, since);
    if (!earlier) break;
    ({ turns, name, since } = earlier);
  }
  return entries;
}

async function changesAt(ws: Workspace, record: TurnRecord, path: string): Promise<Change[]> {
  const isThere = (changed: string | undefined): boolean => changed !== undefined && isWithin(changed, path);
  if (record.paths && !record.paths.some(isThere)) return [];
  return (await changesOf(ws, record)).filter((change) => isThere(change.path) || isThere(change.from));
}

/** Where a file came from that no turn made: the person may have renamed it. `turns` are newest first, and none touched it. */
async function renamedBetweenTurns(
  ws: Workspace,
  turns: TurnRecord[],
  name: string,
  since: Oid | undefined,
): Promise<{ turns: TurnRecord[]; name: string; since: Oid } | undefined> {
  let [low, high] = [0, turns.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (await lookUp(ws.objects, await snapshotOf(ws, turns[middle]!.tip), name)) low = middle + 1;
    else high = middle;
  }
  const lastWithout = turns[low];
  if (!lastWithout) return undefined;
  const firstWith = turns[low - 1]?.tip ?? since;
  const later = firstWith ? await snapshotOf(ws, firstWith) : await latestWith(ws, name);
  const differences = await diffSnapshots(ws.objects, await snapshotOf(ws, lastWithout.tip), later);
  const renames = await renamesIn(
    ws,
    differences.filter(({ path, after }) => !after || path === name),
  );
  const pair = renames.get(name);
  return pair && { turns: turns.slice(low), name: pair.path, since: lastWithout.tip };
}

async function latestWith(ws: Workspace, path: string): Promise<Snapshot> {
  const { latest } = await readHistory(ws);
  const stat = statOf(onDisk(ws.root, path));
  const isUnseen = !(await lookUp(ws.objects, latest, path)) && typeof stat === 'object' && stat.isFile();
  return isUnseen ? (await catchUp(ws, { extent: 'whole' })).latest : latest;
}
