import type { LinkMeta } from '../record/chain';
import { totalsOf } from '../record/measure';
import { changesOf } from '../record/reconcile';
import { readCommit, writeCommit, type SnapshotCommit } from '../store/commits';
import type { Oid } from '../store/entry';
import type { History } from '../store/history';
import type { Workspace } from '../workspace';

type AnyCommit = SnapshotCommit<LinkMeta>;
export type Edit = (commit: AnyCommit) => AnyCommit | Promise<AnyCommit>;

/** Returns the new first and last commit of the chain that ends at `tip`. */
export async function rewriteChain({ objects }: Workspace, tip: Oid, edit: Edit): Promise<{ before: Oid; tip: Oid }> {
  const commits: AnyCommit[] = [];
  for (let oid: Oid | undefined = tip; oid; oid = commits.at(-1)?.parent) commits.push(await readCommit(objects, oid));
  const written: Oid[] = [];
  for (const commit of commits.reverse()) written.push(writeCommit(objects, { ...(await edit(commit)), parent: written.at(-1) }));
  await objects.drain();
  return { before: written[0] as Oid, tip: written.at(-1) as Oid };
}

/** Edits every commit of every turn, mark and operation. With `skipUnreadable`, a chain that fails stays as it is. */
export async function rewriteHistory(ws: Workspace, { ledger }: History, edit: Edit, skipUnreadable = false): Promise<void> {
  const attempt = <T>(work: Promise<T>, otherwise: T): Promise<T> => (skipUnreadable ? work.catch(() => otherwise) : work);
  for (const old of await ledger.allTurns()) {
    const record = { ...old, ...(await attempt(rewriteChain(ws, old.tip, edit), old)) };
    if (record.tip !== old.tip)
      await ledger.putTurn({
        ...record,
        ...(await attempt(changesOf(ws, record).then(totalsOf), old)),
        tip: record.tip,
        before: record.before,
      });
  }
  const rewritten = async <T extends { commit: Oid }>(items: readonly T[]): Promise<T[]> => {
    const result: T[] = [];
    for (const item of items)
      result.push({
        ...item,
        commit: await attempt(
          rewriteChain(ws, item.commit, edit).then(({ tip }) => tip),
          item.commit,
        ),
      });
    return result;
  };
  ledger.setList('marks', await rewritten(await ledger.list('marks')));
  ledger.setList('operations', await rewritten(await ledger.list('operations')));
}
