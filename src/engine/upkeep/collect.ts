// Packs what the history still needs and deletes the rest. The long part runs without the lock, so hooks do not wait for it.
import { randomBytes } from 'node:crypto';
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf, flushFolder, namesIn, runGit, tempPath } from '../base';
import { readHistory, type History } from '../model/history';
import { transact, withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import {
  acquireLock,
  listChunkPacks,
  markRef,
  operationRef,
  Overtaken,
  readRef,
  resetRefs,
  STATE_REF,
  turnRef,
  type Oid,
} from '../store';
import { rescueChunks } from './rescue-chunks';
import { tidyVault } from './vault';

const TEMP_LIFETIME_MS = 10 * 60_000;
// A first snapshot's packs are not compressed; this many packs are worth compressing anew.
const MANY_PACKS = 8;
// Enough for an idle reader in another process to let go of its packs.
const ERASING_TRIES = 15;

/** The refs that mirror a history. */
export async function refsOf({ ledger }: History): Promise<Map<string, Oid>> {
  const refs = new Map<string, Oid>();
  for (const { turn, before, tip } of await ledger.allTurns())
    refs.set(turnRef(turn, 'before'), before).set(turnRef(turn, 'after'), tip);
  for (const { commit } of await ledger.list('marks')) refs.set(markRef(commit), commit);
  for (const { id, commit } of await ledger.list('operations')) refs.set(operationRef(id), commit);
  return refs;
}

async function rootsOf(ws: Workspace): Promise<{ refs: Map<string, Oid>; roots: Oid[] }> {
  const history = await readHistory(ws);
  const refs = await refsOf(history);
  return { refs, roots: [history.readFrom as Oid, ...refs.values()] };
}

/** Returns the names, without extension, of the packs it wrote. It fails if anything reachable is missing. */
async function pack(ws: Workspace, revisions: string[], flags: string[], spent: Set<string>): Promise<string[]> {
  const limits = ['--threads=1', '--window-memory=64m', '--delta-base-offset', '--non-empty', '--honor-pack-keep', '-q'];
  const packs = join(ws.storeDir, 'objects', 'pack');
  for (const { name } of listChunkPacks(ws.storeDir)) {
    if (spent.has(name)) rmSync(join(packs, `${name}.keep`), { force: true });
    else writeFileSync(join(packs, `${name}.keep`), '');
  }
  // Unchanged history would get its old pack's name, and Windows cannot replace a pack that git is reading.
  const prefix = `pack-${randomBytes(4).toString('hex')}`;
  const args = ['pack-objects', '--revs', ...limits, ...flags, join(packs, prefix)];
  const output = await runGit(ws.objects.git, args, `${revisions.join('\n')}\n`).catch((error: unknown) => {
    // git leaves its half-written pack, which may be what took the last of the disk.
    for (const name of namesIn(packs)) if (name.startsWith('tmp_')) rmSync(join(packs, name), { force: true });
    throw error;
  });
  return output
    .toString()
    .split('\n')
    .filter(Boolean)
    .map((hash) => `${prefix}-${hash}`);
}

/** Only under the upkeep lock. A few needless chunks may stay, unless something is being erased. */
export async function collectGarbage(ws: Workspace, { isErasing = false } = {}): Promise<void> {
  const objects = join(ws.storeDir, 'objects');
  const packs = join(objects, 'pack');
  // Under the lock, so that none of them belongs to a snapshot in the making.
  const chunkPacks = await transact(ws, () => ws.objects.flush().then(() => listChunkPacks(ws.storeDir)));
  const { roots: early } = await rootsOf(ws);
  const spent = await rescueChunks(ws, chunkPacks, early, isErasing);
  const newPacks = await pack(
    ws,
    early,
    namesIn(packs).filter((name) => /^pack-.*\.pack$/.test(name)).length > MANY_PACKS ? ['--no-reuse-object'] : [],
    spent,
  );

  const trash = tempPath(ws.storeDir);
  await withLock(ws, async (lock) => {
    const { refs, roots } = await rootsOf(ws);
    const packed = new Set(early);
    const since = roots.filter((root) => !packed.has(root));
    if (since.length) newPacks.push(...(await pack(ws, [...since, ...early.map((root) => `^${root}`)], ['--no-sparse'], spent)));
    await flushFolder(packs);
    await ws.objects.close();
    // What another process has recorded since is in none of our packs.
    if (!lock.isHeld() || readRef(ws.storeDir, STATE_REF) !== roots[0]) throw new Overtaken();
    resetRefs(ws.storeDir, refs);
    // Moved now and deleted later, since deleting is slow.
    mkdirSync(trash);
    const kept = new Set([...newPacks, ...listChunkPacks(ws.storeDir).flatMap(({ name }) => (spent.has(name) ? [] : name))]);
    const isNew = (name: string): boolean => kept.has(name.replace(/\.\w+$/, ''));
    for (const name of namesIn(packs)) if (!isNew(name)) discard(join(packs, name), join(trash, name));
    for (const name of namesIn(objects)) if (name !== 'pack') discard(join(objects, name), join(trash, name));
    for (const name of namesIn(join(ws.storeDir, 'tmp'))) {
      const file = join(ws.storeDir, 'tmp', name);
      if (file !== trash && isLeftOver(file, name)) discard(file, join(trash, `tmp-${name}`));
    }
  });
  try {
    rmSync(trash, { recursive: true, force: true, maxRetries: isErasing ? ERASING_TRIES : 0 });
  } catch (error) {
    if (isErasing || !isHeldOpen(error)) throw error;
  }
  await tidyVault(ws);
}

/** Temporary names start with their process's id. */
function isLeftOver(file: string, name: string): boolean {
  try {
    if (/^\d+-/.test(name)) process.kill(parseInt(name, 10), 0);
    return Date.now() - statSync(file).mtimeMs > TEMP_LIFETIME_MS;
  } catch (error) {
    // Any other failure leaves open whether its process still needs it.
    return errnoOf(error) === 'ESRCH';
  }
}

/** Windows keeps a pack for as long as another process reads it. The next clean-up gets it. */
function isHeldOpen(error: unknown): boolean {
  return process.platform === 'win32' && ['EPERM', 'EBUSY', 'EACCES', 'ENOTEMPTY'].includes(errnoOf(error) ?? '');
}

function discard(from: string, to: string): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (errnoOf(error) !== 'ENOENT' && !isHeldOpen(error)) throw error;
  }
}

const UPKEEP_TIMEOUT_MS = 30 * 60_000;

/** One clean-up at a time for a store. */
export async function withUpkeepLock<T>(ws: Workspace, work: () => Promise<T>, timeoutMs = UPKEEP_TIMEOUT_MS): Promise<T> {
  const release = await acquireLock(ws.storeDir, 'upkeep', timeoutMs);
  try {
    return await work();
  } finally {
    release();
  }
}
