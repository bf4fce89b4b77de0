import { existsSync } from 'node:fs';
import { UnturnError } from './errors';
import { hasStore } from './location';
import { readSettings } from './settings';
import { createStore, followMove } from './store/create';
import { sameSnapshot, type Oid } from './store/entry';
import { readHistory, writeHistory, type History } from './store/history';
import { acquireLock } from './store/lock';
import { recoverOperation } from './undo/journal';
import type { Workspace } from './workspace';

/** A change to a history in the making. It takes effect as a whole when the state ref moves, or not at all. */
export interface Transaction extends History {
  ws: Workspace;
  refs: Map<string, Oid>;
  /** Run under the lock, once it has taken effect. */
  afterCommit: (() => void | Promise<void>)[];
  /** Run under the lock, if it does not. */
  onFailure: (() => void)[];
}

const LOCK_TIMEOUT_MS = 120_000;

export function withLock<T>(
  ws: Workspace,
  work: () => Promise<T>,
  timeoutMs = ws.options.lockTimeoutMs ?? LOCK_TIMEOUT_MS,
): Promise<T> {
  const result = ws.queue.then(async () => {
    followMove(ws);
    if (!hasStore(ws)) {
      if (!existsSync(ws.root)) throw new UnturnError('usage', 'no-such-path', `${ws.root} does not exist, and has no history.`);
      await createStore(ws, ws.env);
    }
    const release = await acquireLock(ws.storeDir, 'lock', timeoutMs);
    try {
      await ws.objects.forgetSwept();
      return await work();
    } finally {
      release();
    }
  });
  ws.queue = result.catch(() => {});
  return result;
}

export function transact<T>(ws: Workspace, work: (tx: Transaction) => T | Promise<T>, timeoutMs?: number): Promise<T> {
  const run = async (): Promise<T> => {
    ws.settings = readSettings(ws.home).settings;
    const tx: Transaction = { ...(await readHistory(ws)), ws, refs: new Map(), afterCommit: [], onFailure: [] };
    const before = { head: tx.head, state: JSON.stringify(tx.state) };
    try {
      recoverOperation(ws, tx.state);
      tx.state.workspace = ws.root;
      const result = await work(tx);
      if (tx.ledger.isChanged || !sameSnapshot(before.head, tx.head) || before.state !== JSON.stringify(tx.state)) {
        await writeHistory(ws.objects, tx, tx.refs);
      }
      tx.onFailure = [];
      for (const action of tx.afterCommit) await action();
      return result;
    } catch (error) {
      ws.scanner.distrustHints();
      for (const action of tx.onFailure) action();
      throw error;
    }
  };
  return withLock(ws, run, timeoutMs);
}
