// The size cap holds within a turn too: clean-up is started by growth, not only by a turn's end.
import { MB, startBackground } from '../base';
import type { Transaction } from '../model/transaction';
import { listLarge, sharesBudget } from '../scan/large-files';
import type { Scan } from '../scan/scanner';
import { isPastCap, LARGE_BYTES, largeSize, sameSnapshot } from '../store';

/** The store is measured each time that this share of its cap has been read. */
const CHECK_EVERY = 0.05;

export async function watchStoreSize(tx: Transaction, { snapshot, bytesRead = 0 }: Scan): Promise<void> {
  const { ws, state } = tx;
  if (bytesRead > LARGE_BYTES) {
    const sizes = (await listLarge(ws.objects, snapshot)).map(({ entry }) => ({ ...entry, size: largeSize(entry.oid) ?? 0 }));
    state.largeBytes = sizes.reduce((sum, { size, ignored }) => sum + (sharesBudget(size, ignored) ? size : 0), 0);
  }
  // Files that were read but had not changed add nothing.
  if (sameSnapshot(snapshot, tx.latest)) return;
  state.grownBy = (state.grownBy ?? 0) + bytesRead;
  if (state.grownBy < ws.settings.maxStoreMB * MB * CHECK_EVERY) return;
  state.grownBy = undefined;
  tx.afterCommit.push(() => {
    if (isPastCap(ws, state)) startBackground('maintain', ws.root, ws.env);
  });
}
