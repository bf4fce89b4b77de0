// What only an editor knows: that files changed just now, and that the person changed them.
import { join } from 'node:path';
import { statOf } from '../capture/disk';
import { hasStore } from '../location';
import { transact } from '../transaction';
import type { Workspace } from '../workspace';
import { advance } from './advance';
import { dropClaim, putClaim, type PersonWrite } from './claims';
import { detectedTurn, QUIET_MS } from './detect';

const GIT_BUSY_MS = 10_000;
const announced = new WeakMap<Workspace, Map<string, (string | undefined)[]>>();

/** git holds its index lock through a checkout, and its files must be seen together with HEAD's move. */
function isGitBusy(ws: Workspace): boolean {
  const lock = statOf(join(ws.scanner.repository().gitDir, 'index.lock'));
  return typeof lock === 'object' && Date.now() - lock.mtimeMs < GIT_BUSY_MS;
}

/** Records what changed. Call it again after `again` milliseconds, since it takes quiet to close a detected turn. */
export async function observe(ws: Workspace): Promise<{ again?: number }> {
  if (isGitBusy(ws)) return { again: 250 };
  return transact(ws, async (tx) => {
    if (tx.state.enabled === false) return {};
    const detected = detectedTurn(tx);
    await advance(tx, { extent: detected && Date.now() - detected.lastEventAt >= QUIET_MS ? 'whole' : 'hinted' });
    const open = detectedTurn(tx);
    return open ? { again: Math.max(50, open.lastEventAt + QUIET_MS + 20 - Date.now()) } : {};
  });
}

/** Call it just before a save or an Explorer operation. Its work is done when it returns, without waiting for it. */
export async function personWillWrite(ws: Workspace, writes: PersonWrite[]): Promise<void> {
  const files = announced.get(ws) ?? new Map<string, (string | undefined)[]>();
  announced.set(ws, files);
  for (const write of writes) files.set(write.path, [...(files.get(write.path) ?? []), putClaim(ws, write)]);
}

/** Call it just after. What was not announced is the person's all the same. */
export async function personWrote(ws: Workspace, paths: string[]): Promise<void> {
  const files = announced.get(ws);
  const claimFiles = paths.flatMap((path) => files?.get(path) ?? []);
  const claims = paths.filter((path) => !files?.delete(path)).map((path) => ({ path, until: Date.now() + GIT_BUSY_MS }));
  if (!hasStore(ws)) return;
  await transact(ws, async (tx) => {
    if (tx.state.enabled !== false) await advance(tx, { extent: paths, claims });
    tx.afterCommit.push(() => claimFiles.forEach(dropClaim));
  });
}
