// What a command that only looks must check on the disk first.
import { statOf } from '../base/disk';
import { hasStore } from '../base/location';
import { onDisk } from '../base/paths';
import { MB } from '../base/settings';
import type { History } from '../model/history';
import { hasJournal } from '../model/journal';
import type { Workspace } from '../model/workspace';
import { entryOnDisk } from '../scan/on-disk';
import { sameEntry, type Snapshot } from '../store/entry';
import { lookUp } from '../store/snapshots';

const CHECKED_TURNS = 10;
const CHECKED_PATHS = 200;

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

/** What brings open turns' edits, and the states of the latest turns, up to date. Nothing where they are already. */
export async function recentExtent(
  ws: Workspace,
  { state, ledger, latest: head }: History,
): Promise<'hinted' | string[] | undefined> {
  if (!hasStore(ws) || state.enabled === false) return undefined;
  if (state.open.length) return 'hinted';
  const recent = (await ledger.newest(CHECKED_TURNS)).flatMap((record) => record.paths ?? []);
  const paths = [...new Set(recent)].slice(0, CHECKED_PATHS);
  return !hasJournal(ws) && (await areAsRecorded(ws, head, paths)) ? undefined : paths;
}
