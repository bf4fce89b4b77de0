// What a command that only looks does first.
import { statOf } from '../base/disk';
import { errnoOf } from '../base/errors';
import { hasStore } from '../base/location';
import { onDisk } from '../base/paths';
import { MB } from '../base/settings';
import { readHistory } from '../model/history';
import { entryOnDisk, hasJournal } from '../model/journal';
import { transact } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { sameEntry, type Snapshot } from '../store/entry';
import { lookUp } from '../store/snapshots';
import { advance } from './catch-up';

const REFRESHED_TURNS = 10;
const REFRESHED_PATHS = 200;
const REFRESH_WAIT_MS = 3000;

/** Usually true, and known without the lock or git's ignore rules. Any doubt is left to the scan. */
async function areAsRecorded(ws: Workspace, head: Snapshot, paths: string[]): Promise<boolean> {
  try {
    for (const path of paths) {
      const stat = statOf(onDisk(ws.root, path));
      if (typeof stat === 'object' && stat.size > MB) return false;
      if (!sameEntry(entryOnDisk(ws.root, path), await lookUp(ws.objects, head, path))) return false;
    }
    return true;
  } catch {
    return false;
  }
}

/** Brings open turns' edits, and the states of the latest turns, up to date with the disk. */
export async function refresh(ws: Workspace): Promise<void> {
  try {
    const { state, ledger, head } = await readHistory(ws);
    if (!hasStore(ws) || state.enabled === false) return;
    const recent = (await ledger.newest(REFRESHED_TURNS)).flatMap((record) => record.paths ?? []);
    const paths = [...new Set(recent)].slice(0, REFRESHED_PATHS);
    if (!state.open.length && !hasJournal(ws) && (await areAsRecorded(ws, head, paths))) return;
    await transact(ws, (tx) => advance(tx, { extent: state.open.length ? 'hinted' : paths }), REFRESH_WAIT_MS);
  } catch (error) {
    // Looking must work on a full disk, in a sandbox that may not write to the store, and while another process is busy.
    if (!['locked', 'ENOSPC', 'EDQUOT', 'EROFS', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '')) throw error;
  }
}
