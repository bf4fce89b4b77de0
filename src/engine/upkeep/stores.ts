// Whole stores: finding those whose folder is gone, and removing them.
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import {
  clearFailures,
  errnoOf,
  forwardingFile,
  isUnreadable,
  lastRootOf,
  locationOf,
  namesIn,
  recordedIdentity,
  statOf,
  storeGit,
  UnturnError,
  unturnHome,
  type Location,
} from '../base';
import { findMovedFolder } from '../model/follow-move';
import { readHistory } from '../model/history';
import { routesFolder } from '../model/routes';
import type { State } from '../model/state';
import type { Workspace } from '../model/workspace';
import { removeVault, vaultSize } from '../project/vault';
import { DAY_MS, Objects, sizeOf } from '../store';

const ROUTE_LIFETIME_MS = 30 * DAY_MS;

const ageOf = (file: string): number => Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());

/** A store that was cut short while being made or removed. A workspace can have such a name too, but with its hash. */
const isDebris = (name: string): boolean => /^\.(new|old)-/.test(name) && !/-[0-9a-f]{16}$/.test(name);

/** Every store that can be read. */
async function* readableStores(ws: Pick<Workspace, 'home' | 'env'>): AsyncGenerator<{ storeDir: string; state: State }> {
  const stores = join(ws.home, 'workspaces');
  for (const name of namesIn(stores).filter((name) => !isDebris(name))) {
    const storeDir = join(stores, name);
    const objects = new Objects(storeDir, storeGit(storeDir, ws.env));
    const history = await readHistory({ ...ws, root: '', storeDir, objects }).catch(() => undefined);
    await objects.close();
    if (history) yield { storeDir, state: history.state };
  }
}

function rootOf(home: string, storeDir: string, state: State): string {
  // The state names the old path of a store that has moved, until something is recorded.
  const roots = [state.workspace, lastRootOf(home, recordedIdentity(storeDir)) ?? state.workspace];
  return roots.find((path) => locationOf(path, home).storeDir === storeDir) ?? state.workspace;
}

/** Neither at its path nor found nearby. A folder that cannot be looked at is not gone. */
function isFolderGone(home: string, storeDir: string, state: State): boolean {
  const root = rootOf(home, storeDir, state);
  return !statOf(root) && !findMovedFolder({ root, home, storeDir });
}

/** The folders that have turns but no longer exist, the one recorded last first. */
export async function goneWorkspaces(ws: Workspace): Promise<string[]> {
  const gone: State[] = [];
  for await (const { storeDir, state } of readableStores(ws))
    if (state.nextTurn > 1 && isFolderGone(ws.home, storeDir, state)) gone.push(state);
  return gone.sort((a, b) => b.at - a.at).map(({ workspace }) => workspace);
}

export interface StoredWorkspace {
  /** Null, like the next two, where the store cannot be read. */
  workspace: string | null;
  exists: boolean | null;
  turns: number | null;
  store: string;
  /** With its vault. */
  bytes: number;
  lastRecordedAt?: number;
}

/** Every history on this machine, the one recorded last first. */
export async function listWorkspaces(env: NodeJS.ProcessEnv = process.env): Promise<StoredWorkspace[]> {
  const home = unturnHome(env);
  const found: StoredWorkspace[] = [];
  for (const name of namesIn(join(home, 'workspaces')).filter((name) => !isDebris(name))) {
    const storeDir = join(home, 'workspaces', name);
    const objects = new Objects(storeDir, storeGit(storeDir, env));
    const size = { store: storeDir, bytes: sizeOf(storeDir) + vaultSize({ home, storeDir }) };
    try {
      const { state, ledger } = await readHistory({ home, root: '', storeDir, objects });
      const [workspace, turns] = [rootOf(home, storeDir, state), (await ledger.newest(Infinity)).length];
      found.push({ workspace, exists: !!statOf(workspace), turns, ...size, lastRecordedAt: state.at });
    } catch (error) {
      if (!(error instanceof UnturnError) && !isUnreadable(error)) throw error;
      found.push({ workspace: null, exists: null, turns: null, ...size });
    } finally {
      await objects.close();
    }
  }
  return found.sort((a, b) => (b.lastRecordedAt ?? 0) - (a.lastRecordedAt ?? 0));
}

/** Renamed first, so that a store is never half there. */
export function removeStore(location: Location): void {
  removeVault(location);
  const trash = join(dirname(location.storeDir), `.old-${process.pid}-${Date.now()}`);
  try {
    renameSync(location.storeDir, trash);
  } catch (error) {
    // Windows will not rename a folder while a file in it is open.
    if (errnoOf(error) !== 'EPERM' && errnoOf(error) !== 'EBUSY') throw error;
    const hint = 'Close the editor windows and agents in this workspace, and try again.';
    throw new UnturnError('failed', 'locked', `${location.storeDir} is in use, so nothing was erased.`, hint);
  }
  rmSync(trash, { recursive: true, force: true, maxRetries: 3 });
  clearFailures(location);
}

export async function cleanUpHome(ws: Workspace): Promise<void> {
  // The clock starts when a folder is first missed, so one that is only unmounted for a while keeps its history.
  for await (const { storeDir, state } of readableStores(ws)) {
    const missed = join(storeDir, 'missed');
    if (!isFolderGone(ws.home, storeDir, state)) rmSync(missed, { force: true });
    else if (!existsSync(missed)) writeFileSync(missed, '');
    else if (ageOf(missed) > ws.settings.goneWorkspaceDays * DAY_MS) removeStore({ ...ws, root: state.workspace, storeDir });
  }
  const stores = dirname(ws.storeDir);
  for (const name of namesIn(stores).filter(isDebris))
    if (ageOf(join(stores, name)) > DAY_MS) rmSync(join(stores, name), { recursive: true, force: true });
  for (const folder of [routesFolder(ws.home), dirname(forwardingFile(ws))])
    for (const name of namesIn(folder))
      if (ageOf(join(folder, name)) > ROUTE_LIFETIME_MS) rmSync(join(folder, name), { force: true });
}
