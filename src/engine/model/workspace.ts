import { errnoOf, gitVersion, locateWorkspace, locationOf, readSettings, storeGit, type Location, type Settings } from '../base';
import type { Project } from '../project/repository';
import { Scanner, type Progress } from '../scan/scanner';
import { Objects } from '../store';
import { followMove, refuseIfMoved } from './follow-move';
import { hasJournal } from './journal';
import { transact } from './transaction';

export interface WorkspaceOptions {
  env?: NodeJS.ProcessEnv;
  /** For the editor: changes that nobody owns open a detected turn. */
  detect?: boolean;
  lockTimeoutMs?: number;
  onProgress?: (progress: Progress) => void;
}

/** One folder tree with its history, as one process sees it. */
export interface Workspace extends Location, Project {
  readonly root: string;
  readonly home: string;
  readonly storeDir: string;
  readonly options: WorkspaceOptions;
  /** Read again for every transaction. */
  settings: Settings;
  readonly scanner: Scanner;
  /** This process's transactions wait here, so that they do not poll for each other's lock. */
  queue: Promise<unknown>;
  close(): Promise<void>;
}

/** Touches neither git nor the store. */
export function workspaceAt(location: Location, options: WorkspaceOptions = {}): Workspace {
  const env = options.env ?? process.env;
  const objects = new Objects(location.storeDir, storeGit(location.storeDir, env));
  const scanner = new Scanner(location, env, objects);
  const ws: Workspace = {
    ...location,
    env,
    options,
    objects,
    settings: readSettings(location.home).settings,
    scanner,
    repository: scanner.repository(),
    queue: Promise.resolve(),
    async close() {
      await ws.queue;
      await objects.close();
    },
  };
  return ws;
}

/** Creates no store; that waits until something is recorded. Finishes off an operation that a crash interrupted. */
export async function openWorkspace(folder: string, options: WorkspaceOptions = {}): Promise<Workspace> {
  const location = locateWorkspace(folder, options.env);
  await gitVersion(options.env);
  await followMove(location);
  refuseIfMoved(location);
  const ws = workspaceAt(location, options);
  if (!hasJournal(ws)) return ws;
  await transact(ws, () => undefined).catch((error: unknown) => {
    // A damaged store must still open, for `doctor`.
    if (!['damaged', 'git-failed', 'ENOTDIR'].includes(errnoOf(error) ?? '')) throw error;
  });
  return ws;
}

/** Works in another folder's history, such as another worktree's. */
export async function withWorkspaceAt<T>(ws: Workspace, root: string, work: (other: Workspace) => Promise<T>): Promise<T> {
  if (root === ws.root) return work(ws);
  const other = workspaceAt(locationOf(root, ws.home), { env: ws.env });
  try {
    return await work(other);
  } finally {
    await other.close();
  }
}
