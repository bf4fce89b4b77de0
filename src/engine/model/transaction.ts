import { existsSync } from 'node:fs';
import { damaged, errnoOf, hasStore, identityOf, noSuchPath, readSettings } from '../base';
import { acquireLock, LOCK_TIMEOUT_MS, Overtaken, sameSnapshot, type HeldLock, type Oid } from '../store';
import { createStore } from './create-store';
import { adoptFolder, followMove, refuseIfMoved } from './follow-move';
import { readHistory, writeHistory, type History } from './history';
import { hasJournal, readJournal, recoverOperation } from './journal';
import type { Workspace } from './workspace';

/** A change to a history in the making. It takes effect as a whole when the state ref moves, or not at all. */
export interface Transaction extends History {
  ws: Workspace;
  refs: Map<string, Oid>;
  /** Someone waits, so what is not copied by then is left for later. */
  deadline?: number;
  /** Run under the lock, once it has taken effect. */
  afterCommit: (() => void | Promise<void>)[];
  /** Run under the lock, if it does not. */
  onFailure: (() => void)[];
}

const MOST_ATTEMPTS = 3;

/** The disk is full, a sandbox may not write to the store, or another process is busy with it. */
export function cannotWriteNow(error: unknown): boolean {
  return ['locked', 'ENOSPC', 'EDQUOT', 'EROFS', 'EACCES', 'EPERM'].includes(errnoOf(error) ?? '');
}

async function lockStore(ws: Workspace, timeoutMs: number): Promise<HeldLock> {
  for (let attempt = 1; ; attempt++) {
    await followMove(ws);
    if (!hasStore(ws)) {
      refuseIfMoved(ws);
      if (!existsSync(ws.root)) throw noSuchPath(`${ws.root} does not exist, and has no history.`);
      await createStore(ws, ws.env);
    }
    try {
      return await acquireLock(ws.storeDir, 'lock', timeoutMs);
    } catch (error) {
      // The store was moved or erased while we waited.
      if (errnoOf(error) !== 'ENOENT' || attempt === MOST_ATTEMPTS) throw error;
    }
  }
}

export function withLock<T>(
  ws: Workspace,
  work: (lock: HeldLock) => Promise<T>,
  timeoutMs = ws.options.lockTimeoutMs ?? LOCK_TIMEOUT_MS,
): Promise<T> {
  const result = ws.queue.then(async () => {
    const release = await lockStore(ws, timeoutMs);
    try {
      await ws.objects.forgetCollected();
      return await work(release);
    } finally {
      release();
    }
  });
  ws.queue = result.catch(() => {});
  return result;
}

export function isJournalDamaged(ws: Workspace): boolean {
  try {
    return hasJournal(ws) && !Array.isArray(readJournal(ws)?.swaps);
  } catch (error) {
    if (error instanceof SyntaxError) return true;
    // Its operation has just ended.
    if (errnoOf(error) === 'ENOENT') return false;
    throw error;
  }
}

async function attemptTransaction<T>(ws: Workspace, lock: HeldLock, work: (tx: Transaction) => T | Promise<T>): Promise<T> {
  ws.settings = readSettings(ws.home).settings;
  const tx: Transaction = { ...(await readHistory(ws)), ws, refs: new Map(), afterCommit: [], onFailure: [] };
  const before = { head: tx.latest, state: JSON.stringify(tx.state), folder: identityOf(ws.root) };
  let tookEffect = false;
  try {
    adoptFolder(ws);
    if (isJournalDamaged(ws)) throw damaged('the journal of an interrupted operation cannot be read');
    recoverOperation(ws, tx.state);
    tx.state.workspace = ws.root;
    const result = await work(tx);
    // To a scan, a folder that is moved under it looks emptied. What has written files must be recorded all the same.
    if (before.folder && !tx.onFailure.length && !existsSync(ws.root)) throw new Overtaken();
    if (tx.ledger.isChanged || !sameSnapshot(before.head, tx.latest) || before.state !== JSON.stringify(tx.state)) {
      await writeHistory(ws.objects, tx, tx.refs, lock);
    }
    tookEffect = true;
    for (const action of tx.afterCommit) await action();
    // An undo may have brought the folder itself back.
    if (!before.folder) adoptFolder(ws);
    return result;
  } catch (error) {
    ws.scanner.distrustHints();
    if (tookEffect) throw error;
    // Without the lock the journal may be another's. Whoever holds the lock next rolls ours back.
    if (!lock.isHeld()) throw new Overtaken();
    for (const action of tx.onFailure) action();
    throw error;
  }
}

/** `work` runs again, on the history as it then is, if another process overtook it. */
export async function transact<T>(ws: Workspace, work: (tx: Transaction) => T | Promise<T>, timeoutMs?: number): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await withLock(ws, (lock) => attemptTransaction(ws, lock, work), timeoutMs);
    } catch (error) {
      if (!(error instanceof Overtaken) || attempt === MOST_ATTEMPTS) throw error;
    }
  }
}
