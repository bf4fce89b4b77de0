// Erasing: the commits that hold the thing are written anew without it, and then the old objects are deleted.
import { rmSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { badUsage, clearFailures, hasStore, isInside, isWithin, noSuchPath, onDisk, realPath, statOf } from '../base';
import type { ChainMeta } from '../model/chain';
import { GIT_STATE } from '../model/git-attachment';
import { readHistory } from '../model/history';
import { labelOf } from '../model/rows';
import type { TurnRecord } from '../model/state';
import { isOfWork, readWork, storeWork } from '../model/stored-work';
import { transact, withLock, type Transaction } from '../model/transaction';
import type { Work } from '../model/work';
import { withWorkspaceAt, type Workspace } from '../model/workspace';
import type { GitState } from '../project/git-state';
import { claimsFolder } from '../record/claims';
import { latePromptsFolder } from '../record/late-prompt';
import { namedStampsFile } from '../scan/named-look';
import { stampsFile } from '../scan/stamps-file';
import { editSnapshot, gap, lookUp, readCommitHeader, type Entry, type Snapshot, type TreeItem } from '../store';
import { collectGarbage, withUpkeepLock } from './collect';
import { mapEntries, rewriteChain, rewriteHistory, type Edit } from './rewrite';
import { damagedFolder } from './set-aside';
import { removeStore } from './stores';

async function erase(ws: Workspace, work: (tx: Transaction) => Promise<void>): Promise<void> {
  if (!hasStore(ws)) throw noSuchPath('Nothing has been recorded in this workspace.');
  await withUpkeepLock(ws, async () => {
    await transact(ws, async (tx) => {
      await work(tx);
      for (const cache of [claimsFolder, latePromptsFolder, stampsFile, namedStampsFile])
        rmSync(cache(ws.storeDir), { recursive: true, force: true });
    });
    // What a repair set aside may hold the same thing, and cannot be edited.
    rmSync(damagedFolder(ws.storeDir), { recursive: true, force: true });
    await collectGarbage(ws, { isErasing: true });
  });
}

const UNMEASURED = { from: undefined, added: undefined, deleted: undefined, binary: undefined, rewrite: undefined };

/** In its place every snapshot gets a gap, never an absence, so no restore will delete the file. An outside path is absolute. */
export async function forgetPath(ws: Workspace, named: string): Promise<{ stillOnDisk: boolean }> {
  const path = isAbsolute(named) ? join(realPath(dirname(named)), basename(named)) : named;
  if (!path) throw badUsage('That is the whole workspace.', 'Erase its whole history with `unturn forget`.');
  const { objects } = ws;
  let found = false;
  const without = async (snapshot: Snapshot): Promise<Snapshot> => {
    const entry = isAbsolute(path) ? undefined : await lookUp(objects, snapshot, path);
    found ||= !!entry;
    return !entry || entry.kind === 'gap' ? snapshot : editSnapshot(objects, snapshot, [[path, gap('forgotten')]]);
  };
  const blanked = (entry: Entry | undefined): Entry | undefined => entry && gap('forgotten');
  const blankedIfWithin = (entry: Entry, at: string): Entry | undefined => {
    const isForgotten = isAbsolute(path) ? isInside(path, at) : isWithin(at, path);
    found ||= isForgotten;
    return isForgotten ? blanked(entry) : entry;
  };
  const cleanWork = (work: Work): Work => ({
    ...work,
    changes: work.changes.map((change) => {
      if (isWithin(change.path, path))
        return { ...change, ...UNMEASURED, before: blanked(change.before), after: blanked(change.after) };
      return change.from && isWithin(change.from, path) ? { ...change, from: undefined } : change;
    }),
  });
  const cleanGitState = (state: GitState): GitState => {
    found ||= !!state.staged?.some((entry) => isWithin(entry.path, path));
    return {
      ...state,
      staged: state.staged?.map((entry) => (isWithin(entry.path, path) ? { ...entry, oid: undefined } : entry)),
    };
  };
  const cleanAttachments = async (items: TreeItem[]): Promise<TreeItem[]> => {
    const stored = await readWork(objects, items);
    const work = stored && mapEntries(cleanWork(stored.work), blankedIfWithin);
    const cleaned = new Map<string, GitState>();
    for (const { name, oid } of items) {
      if (name === GIT_STATE) cleaned.set(name, cleanGitState(await objects.readJson(oid)));
    }
    // These two kinds only keep a blob that the work or the git state names. Any other kind stays as it is.
    const named = new Set(JSON.stringify([work, ...cleaned.values()]).match(/(?<=")[0-9a-f]{40}(?=["-])/g));
    const others = items
      .filter(({ name, oid }) => (/^(blob|staged)-/.test(name) ? named.has(oid) : !isOfWork(name)))
      .map((item) => (cleaned.has(item.name) ? { ...item, oid: objects.writeJson(cleaned.get(item.name)) } : item));
    const own = work ? storeWork(objects, work, stored?.pages).items : [];
    return [...new Map([...others, ...own].map((item) => [item.name, item])).values()];
  };
  const edit: Edit = async (commit) => ({
    ...commit,
    snapshot: await without(commit.snapshot),
    attachments: await cleanAttachments(commit.attachments),
  });
  await erase(ws, async (tx) => {
    tx.latest = await without(tx.latest);
    await rewriteHistory(ws, tx, edit);
    if (!found) throw noSuchPath(`${path} is in no snapshot.`, 'See which files turns changed with `unturn log`.');
  });
  return { stillOnDisk: !isAbsolute(path) && !!statOf(onDisk(ws.root, path)) };
}

const FORGOTTEN = '(forgotten)';

/** Its prompt, its answer and its steps' commands go, also from its parts in other worktrees; its changes stay undoable. */
export async function forgetTurn(ws: Workspace, turn: number): Promise<void> {
  const pending = [{ root: ws.root, turn }];
  for (const part of pending) {
    await withWorkspaceAt(ws, part.root, async (there) => {
      const record = await (await readHistory(there)).ledger.findTurn(part.turn);
      if (record || there === ws) await forgetOwnTurn(there, part.turn);
      pending.push(...(record?.worktrees ?? []).filter(({ root }) => !pending.some((known) => known.root === root)));
    });
  }
}

function forgetOwnTurn(ws: Workspace, turn: number): Promise<void> {
  return erase(ws, async (tx) => {
    const record = await tx.ledger.turn(turn);
    const editFor =
      (whole: boolean): Edit =>
      (commit) => {
        const { prompt, turn: row, starts, ends } = commit.meta;
        const [blankStart, blankEnd] = [starts, ends].map((step) => (whole ? step && { ...step, summary: FORGOTTEN } : step));
        return {
          ...commit,
          meta: {
            ...commit.meta,
            prompt: prompt && FORGOTTEN,
            answer: undefined,
            turn: row && { ...row, label: FORGOTTEN },
            starts: blankStart,
            ends: blankEnd,
          },
        };
      };
    // Work that went on after an undo carries the prompt in its label.
    const continued: TurnRecord[] = [];
    for (const later of await tx.ledger.allTurns()) {
      const continues = ({ label }: TurnRecord): boolean => later.label === labelOf(`${label} (continued)`);
      if (later.turn <= turn || ![record, ...continued].some(continues)) continue;
      // A long label is cut before the word that marks it.
      if ((await readCommitHeader<ChainMeta>(ws.objects, later.before)).meta.prompt?.endsWith(' (continued)'))
        continued.push(later);
    }
    for (const old of [record, ...continued])
      await tx.ledger.putTurn({ ...old, label: FORGOTTEN, ...(await rewriteChain(ws, old.tip, editFor(old === record))) });
    for (const open of tx.state.open)
      if (open.record.turn === turn) Object.assign(open, { promptDigest: undefined, answer: undefined });
  });
}

export async function forgetStore(ws: Workspace): Promise<void> {
  clearFailures(ws);
  if (!hasStore(ws)) return;
  // On a full disk, this makes room for the lock.
  rmSync(stampsFile(ws.storeDir), { force: true });
  await withLock(ws, async () => {
    await ws.objects.close();
    removeStore(ws);
  });
}
