// The vault's share of clean-up, and the long copy that a vault on another device needs.
import { errnoOf, MB, realPath } from '../base';
import { latestRepositories } from '../model/git-moves';
import { readHistory } from '../model/history';
import { withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { copyObjects, updateMirror } from '../project/mirror';
import { slimVault } from '../project/slim-vault';
import { outermostGitDir, pruneVault, removeVault, vaultSize } from '../project/vault';
import { acquireLock, DAY_MS, sizeOf } from '../store';

/** It keeps what git dropped for as long as there is a turn, an operation or a recent mark from before that. */
export async function tidyVault(ws: Workspace): Promise<void> {
  const { ledger } = await readHistory(ws);
  const recent = Date.now() - ws.settings.retentionDays * DAY_MS;
  const times = [
    (await ledger.allTurns())[0]?.startedAt,
    (await ledger.list('operations'))[0]?.at,
    (await ledger.list('marks')).find(({ at }) => at > recent)?.at,
  ];
  pruneVault(ws, Math.min(Date.now(), ...times.filter((time) => time !== undefined)));
  await slimVault(ws);
}

/** A repository that would take over half of the size cap is not copied whole; what no remote has is kept all the same. */
export async function fillVault(ws: Workspace): Promise<void> {
  const release = await acquireLock(ws.storeDir, 'vault-copy', 0).catch((error: unknown) => {
    if (errnoOf(error) !== 'locked') throw error;
  });
  if (!release) return;
  try {
    for (const path of (await latestRepositories(await readHistory(ws))).keys()) {
      const gitDir = realPath(outermostGitDir(ws.scanner.repository(path)));
      if (sizeOf(gitDir) > (ws.settings.maxStoreMB * MB) / 2) continue;
      copyObjects(ws, gitDir);
      await withLock(ws, async () => updateMirror(ws, gitDir));
    }
  } finally {
    release();
  }
}

/** Erases what git has dropped. Returns the bytes that this freed. */
export function forgetVault(ws: Workspace): Promise<number> {
  return withLock(ws, async () => {
    const size = vaultSize(ws);
    removeVault(ws);
    return size;
  });
}
