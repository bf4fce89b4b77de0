// Makes room within turns: the versions that files had only between a turn's steps become gaps. Its ends and its work stay.
import { readChain, workOf } from '../model/chain';
import type { TurnRecord } from '../model/state';
import { isOfWork } from '../model/stored-work';
import type { Transaction } from '../model/transaction';
import { diffSnapshots, editSnapshot, gap, lookUp, sameEntry, type Entry, type Oid, type Snapshot } from '../store';
import { entriesOf, rewriteChain } from './rewrite';

/** Returns whether anything was dropped. */
async function thinTurn(tx: Transaction, record: TurnRecord, isSpare: (oid: Oid) => boolean): Promise<boolean> {
  const { ws } = tx;
  const { objects } = ws;
  const chain = await readChain(objects, record.tip);
  const [first, last] = [chain[0], chain.at(-1)];
  if (!first || !last || chain.length < 3) return false;
  const work = await workOf(objects, record.tip);
  const needed = new Set(entriesOf(work).map(({ oid }) => oid));
  const thinned: Snapshot[] = [];
  for (const { snapshot } of chain) {
    const edits: [string, Entry][] = [];
    for (const { path, after } of await diffSnapshots(objects, last.snapshot, snapshot)) {
      if (after?.kind !== 'file' || !isSpare(after.oid) || needed.has(after.oid)) continue;
      // The stamp tells one version from the next, so that each step still lists the file.
      if (!sameEntry(after, await lookUp(objects, first.snapshot, path)))
        edits.push([path, { ...gap('thinned'), stamp: `0 ${after.oid.slice(0, 12)}` }]);
    }
    thinned.push(edits.length ? await editSnapshot(objects, snapshot, edits) : snapshot);
    await objects.drain();
  }
  if (thinned.every((snapshot, index) => snapshot === chain[index]?.snapshot)) return false;
  let index = 0;
  const { before, tip } = await rewriteChain(ws, record.tip, (commit) => {
    const snapshot = thinned[index++] as Snapshot;
    // The work of an earlier commit of the chain can hold versions that go.
    const attachments = commit.attachments.filter(({ name }) => index === chain.length || !isOfWork(name));
    return { ...commit, snapshot, attachments };
  });
  await tx.ledger.putTurn({ ...record, before, tip });
  return true;
}

/** Returns how many turns lost something. */
export async function thinTurns(tx: Transaction, isSpare: (oid: Oid) => boolean): Promise<number> {
  let turns = 0;
  for (const record of await tx.ledger.allTurns()) if (await thinTurn(tx, record, isSpare)) turns++;
  return turns;
}
