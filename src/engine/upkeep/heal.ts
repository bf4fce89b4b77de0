// Mends a history whose objects are missing. Files that are still on disk give theirs back; the rest become gaps.
import { rmSync } from 'node:fs';
import { childPath } from '../base';
import { readChain } from '../model/chain';
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import { totalsOf } from '../model/measure';
import type { Workspace } from '../model/workspace';
import { takeSnapshot } from '../record/snapshot';
import { stampsFile } from '../scan/stamps-file';
import { EMPTY_SNAPSHOT, isBlob, readFolder, type Oid, type Snapshot } from '../store';
import { refsOf } from './collect';
import { ChainHealer } from './heal-chain';
import { SnapshotHealer } from './heal-snapshot';
import { Inventory } from './inventory';

const MOST_NAMED = 10;

function sentence(start: string, items: Iterable<string>): string[] {
  const names = [...items];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.length ? [`${start} ${names.slice(0, MOST_NAMED).join(', ')}${more}.`] : [];
}

export async function isHistoryWhole(ws: Workspace, history: History, inventory: Inventory): Promise<boolean> {
  for (const commit of (await refsOf(history)).values()) if (!(await inventory.isWhole(commit))) return false;
  return new SnapshotHealer(ws.objects, inventory).isWhole(history.latest);
}

/** From nothing, a snapshot writes every file and folder again. The history does not move to it. */
async function storeDiskAgain(ws: Workspace, history: History): Promise<Snapshot> {
  rmSync(stampsFile(ws.storeDir), { force: true });
  const state = { ...history.state, captured: false, editsOnly: undefined, overlay: undefined };
  const tx = { ...history, state, latest: EMPTY_SNAPSHOT, ws, refs: new Map(), afterCommit: [], onFailure: [] };
  return (await takeSnapshot(tx, { extent: 'whole' })).snapshot;
}

/** Returns what it did, in sentences. A chain that is whole is not touched. */
export async function heal(ws: Workspace, history: History): Promise<string[]> {
  const { ledger, state } = history;
  const onDisk = state.enabled === false ? undefined : await storeDiskAgain(ws, history);
  const inventory = await Inventory.take(ws.objects);
  const snapshots = new SnapshotHealer(ws.objects, inventory);
  const chains = new ChainHealer(ws, inventory, snapshots);
  const [mended, dropped]: [string[], string[]] = [[], []];

  for (const old of await ledger.allTurns()) {
    if (await inventory.isWhole(old.tip)) continue;
    const ends = await chains.turn(old);
    (ends ? mended : dropped).push(`turn ${old.turn}`);
    if (ends) await ledger.putTurn({ ...old, ...ends, ...totalsOf(await changesOf(ws, { ...old, ...ends })) });
    else {
      state.open = state.open.filter(({ record }) => record.turn !== old.turn);
      await ledger.dropTurn(old.turn);
    }
  }
  const healed = async <T extends { commit: Oid }>(items: readonly T[], nameOf: (item: T) => string): Promise<T[]> => {
    const kept: T[] = [];
    for (const item of items) {
      const isWhole = await inventory.isWhole(item.commit);
      const commit = isWhole ? item.commit : await chains.other(item.commit);
      if (!isWhole) (commit ? mended : dropped).push(nameOf(item));
      if (commit) kept.push({ ...item, commit });
    }
    return kept;
  };
  ledger.setList('marks', await healed(await ledger.list('marks'), ({ label }) => `mark "${label}"`));
  ledger.setList('operations', await healed(await ledger.list('operations'), ({ title }) => `"${title}"`));
  if (!(await snapshots.isWhole(history.latest))) history.latest = onDisk ?? (await snapshots.snapshot(history.latest));

  return [
    ...(onDisk ? ['Stored the files on disk again.'] : []),
    ...sentence('Put together from what is left:', mended),
    ...sentence('Some old versions are lost, and now count as not captured:', snapshots.lost),
    ...sentence('Unusual permission bits, and which files were absent, are lost for old versions of:', snapshots.withoutExtras),
    ...sentence('Dropped what could not be read:', dropped),
  ];
}

/** A rebuilt list of private files may lack some, but each snapshot says what git ignored at its time. */
export async function restorePrivatePaths({ objects }: Workspace, history: History): Promise<void> {
  const paths = new Set(await history.ledger.list('private'));
  const seen = new Set<string>();
  const visit = async (snapshot: Snapshot, folder: string): Promise<void> => {
    if (!snapshot.extras || seen.has(`${snapshot.extras} ${folder}`)) return;
    seen.add(`${snapshot.extras} ${folder}`);
    for (const [name, entry] of await readFolder(objects, snapshot)) {
      if (entry?.kind === 'folder') await visit(entry, childPath(folder, name));
      else if (entry && isBlob(entry) && entry.ignored) paths.add(childPath(folder, name));
    }
  };
  await visit(history.latest, '');
  for (const tip of (await refsOf(history)).values())
    for (const { snapshot } of await readChain(objects, tip)) await visit(snapshot, '');
  history.ledger.setList('private', [...paths]);
  // Copies of private files are in no extras, so they must be looked for again.
  history.ledger.setList('private-caught-up', []);
}
