// Keeps the ledger's list of private paths up to date as snapshots are taken.
import type { Scan } from '../capture/scanner';
import { isBlob, type Difference } from '../store/entry';
import type { Transaction } from '../transaction';

/** `differences` lead from the transaction's latest snapshot to the scan's. */
export async function rememberPrivate(tx: Transaction, scan: Scan, differences: Difference[]): Promise<void> {
  const ignored = differences.filter(({ after }) => isBlob(after) && after.ignored).map(({ path }) => path);
  const paths = [...scan.newlyIgnored, ...ignored];
  if (!paths.length) return;
  const known = await tx.ledger.list('private');
  const all = new Set([...known, ...paths]);
  if (all.size > known.length) tx.ledger.setList('private', [...all]);
}
