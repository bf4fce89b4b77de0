import type { ChainMeta } from '../model/chain';
import { changesOf } from '../model/changes';
import type { History } from '../model/history';
import { totalsOf } from '../model/measure';
import type { Work } from '../model/work';
import type { Workspace } from '../model/workspace';
import { readCommit, writeCommit, type BlobEntry, type Entry, type Oid, type SnapshotCommit } from '../store';

type AnyCommit = SnapshotCommit<ChainMeta>;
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

/** Edits every commit of every turn, mark and operation. */
export async function rewriteHistory(ws: Workspace, { ledger }: History, edit: Edit): Promise<void> {
  for (const old of await ledger.allTurns()) {
    const record = { ...old, ...(await rewriteChain(ws, old.tip, edit)) };
    if (record.tip !== old.tip) await ledger.putTurn({ ...record, ...totalsOf(await changesOf(ws, record)) });
  }
  const rewritten = async <T extends { commit: Oid }>(items: readonly T[]): Promise<T[]> => {
    const result: T[] = [];
    for (const item of items) result.push({ ...item, commit: (await rewriteChain(ws, item.commit, edit)).tip });
    return result;
  };
  ledger.setList('marks', await rewritten(await ledger.list('marks')));
  ledger.setList('operations', await rewritten(await ledger.list('operations')));
}

/** The work with every file and link in it replaced. `path` is that of the nearest record around the entry. */
export function mapEntries(work: Work, replace: (entry: BlobEntry, path: string) => Entry | undefined): Work {
  const visit = (value: unknown, outer: string): unknown => {
    if (Array.isArray(value)) return value.map((item) => visit(item, outer));
    if (!value || typeof value !== 'object') return value;
    if ('kind' in value && 'oid' in value) return replace(value as BlobEntry, outer);
    const path = 'path' in value && typeof value.path === 'string' ? value.path : outer;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, visit(inner, path)]));
  };
  return visit(work, '') as Work;
}

export function entriesOf(work: Work): BlobEntry[] {
  const entries: BlobEntry[] = [];
  mapEntries(work, (entry) => void entries.push(entry));
  return entries;
}
