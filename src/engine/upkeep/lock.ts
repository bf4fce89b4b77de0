import type { Workspace } from '../model/workspace';
import { acquireLock } from '../store/lock';

const UPKEEP_TIMEOUT_MS = 30 * 60_000;

/** One clean-up at a time for a store. */
export async function withUpkeepLock<T>(ws: Workspace, work: () => Promise<T>, timeoutMs = UPKEEP_TIMEOUT_MS): Promise<T> {
  const release = await acquireLock(ws.storeDir, 'upkeep', timeoutMs);
  try {
    return await work();
  } finally {
    release();
  }
}
