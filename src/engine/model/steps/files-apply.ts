// Puts a plan's results on the disk. Every write is a rename, so none passes through a symlink or a hard link.
import { chmodSync, existsSync, mkdirSync, rmdirSync, statSync, symlinkSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  ancestorsOf,
  byPath,
  childPath,
  errnoOf,
  flushFolder,
  inGroups,
  messageOf,
  onDisk,
  parentPath,
  readBytes,
  refusalError,
  renameWhenFree,
  statOf,
  TEMP_PREFIX,
  UnturnError,
  writeFailed,
} from '../../base';
import { openFile, withFile } from '../../scan/file-source';
import { entryOnDisk, isReachable } from '../../scan/on-disk';
import { isBlob, isLarge, piecesOf, readWholeSource, sameEntry, storeChunks, writeContent, type Oid } from '../../store';
import type { Workspace } from '../workspace';
import { involvesDatabase, logsOnDisk, refuseIfInUse } from './files-databases';
import type { Swap } from './files-reverse';
import type { Action } from './files-step';

export function stalePlan(path: string): UnturnError {
  return refusalError(
    'stale-plan',
    `${path} changed after the plan was made, so nothing was written.`,
    'Try again for a new plan.',
  );
}

function remedyFor(error: unknown): string {
  const code = errnoOf(error);
  if (code === 'ENOSPC') return 'Free some space and try again.';
  const others = 'or take back the other files by name.';
  if (process.platform !== 'win32' || (code !== 'EPERM' && code !== 'EBUSY')) return `Check its permissions, ${others}`;
  const isLink = (error as NodeJS.ErrnoException).syscall === 'symlink';
  return `${isLink ? 'Switch on Developer Mode, which Windows wants for links' : 'Close the program that has it open'}, ${others}`;
}

function cannotWrite(path: string, error: unknown): UnturnError {
  const message = `${path} cannot be written (${errnoOf(error) ?? messageOf(error)}), so nothing was changed.`;
  return writeFailed(message, remedyFor(error));
}

function swapsFor(operation: number, actions: Action[]): Swap[] {
  const unsteady = new Set(actions.map(({ path }) => path));
  return actions.toSorted(byPath).map(({ path, expected, result }, index) => {
    // The nearest folder that the operation leaves alone is on the same file system, and outlives it.
    const above = ancestorsOf(path);
    const folder = above[above.findLastIndex((candidate) => unsteady.has(candidate)) + 1] ?? '';
    return { path, expected, result, temp: childPath(folder, `${TEMP_PREFIX}${operation}-${index}`) };
  });
}

/** The chunks that the result shares are checked as it is written. */
async function saveOldChunks(ws: Workspace, { path, result }: Swap, oid: Oid): Promise<void> {
  const { objects } = ws;
  const shared = new Set(
    isBlob(result) && isLarge(result.oid) ? (await objects.chunksOf(result.oid)).map((chunk) => chunk.oid) : [],
  );
  const check = async (): Promise<void> => {
    const reading = objects.readChunks((await objects.chunksOf(oid)).filter((chunk) => !shared.has(chunk.oid)));
    while (!(await reading.next()).done);
  };
  try {
    await check();
  } catch (error) {
    if (errnoOf(error) !== 'damaged') throw error;
    const source = openFile(onDisk(ws.root, path));
    if ((await storeChunks(objects, source, shared, () => undefined).finally(() => source.close())) !== oid)
      throw stalePlan(path);
    shared.clear();
    await check();
  }
}

/** Invariant 1. The bytes are read again and written again, so that it holds even where the store's copy was damaged. */
async function saveOldBytes(ws: Workspace, swap: Swap): Promise<void> {
  const { path, expected } = swap;
  if (!isBlob(expected)) return;
  const file = onDisk(ws.root, path);
  if (isLarge(expected.oid)) await saveOldChunks(ws, swap, expected.oid);
  else {
    const bytes = expected.kind === 'link' ? readBytes(file, true) : withFile(file, readWholeSource);
    if (ws.objects.writeWhole('blob', bytes) !== expected.oid) throw stalePlan(path);
  }
  await ws.objects.drain();
}

/** Windows has two kinds of link. Node would guess from the temporary name, and before the plan's folders are there. */
function linkKind(root: string, path: string, target: string, swaps: Swap[]): 'dir' | 'file' | undefined {
  if (process.platform !== 'win32') return undefined;
  const leadsTo = resolve(root, dirname(path), target);
  const planned = swaps.find((swap) => resolve(root, swap.path) === leadsTo);
  const isFolder = planned ? planned.result?.kind === 'folder' : statSync(leadsTo, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? 'dir' : 'file';
}

const move = (root: string, from: string, to: string): void => renameWhenFree(onDisk(root, from), onDisk(root, to));

async function stage(ws: Workspace, { path, result, temp }: Swap, swaps: Swap[]): Promise<void> {
  if (!isBlob(result)) return;
  const file = onDisk(ws.root, `${temp}.new`);
  if (result.kind === 'link') {
    for await (const target of piecesOf(ws.objects, result.oid))
      symlinkSync(target, file, linkKind(ws.root, path, target.toString(), swaps));
    return;
  }
  await writeContent(ws.objects, result.oid, file);
  chmodSync(file, result.mode);
}

function setAside(root: string, { path, expected, temp, database }: Swap): void {
  if (isBlob(expected)) move(root, path, `${temp}.old`);
  for (const suffix of database ? logsOnDisk(root, path) : []) move(root, path + suffix, `${temp}.old${suffix}`);
  // Checked once it is out of reach, so that no write can slip in between the check and the swap.
  if (isBlob(expected) && !sameEntry(entryOnDisk(root, `${temp}.old`, expected), expected)) throw stalePlan(path);
}

function clear(root: string, swap: Swap): void {
  const { path, expected, result } = swap;
  // A file that is replaced stays until its successor moves in, so that it is missing for as short a time as can be.
  if (isBlob(expected) && !isBlob(result)) setAside(root, swap);
  if (expected?.kind !== 'folder' || result?.kind === 'folder') return;
  try {
    rmdirSync(onDisk(root, path));
  } catch (error) {
    throw errnoOf(error) === 'ENOTEMPTY' ? stalePlan(path) : error;
  }
}

function place(root: string, swap: Swap): void {
  const { path, expected, result, temp } = swap;
  if (!result || (result.kind === 'folder' && expected?.kind === 'folder')) return;
  if (!isReachable(root, path)) throw stalePlan(path);
  if (isBlob(result)) setAside(root, swap);
  if (statOf(onDisk(root, path))) throw stalePlan(path);
  if (result.kind === 'folder') mkdirSync(onDisk(root, path));
  else move(root, `${temp}.new`, path);
}

/** Parents first. Whatever they replace is in the store when this returns. */
export async function prepareSwaps(ws: Workspace, operation: number, actions: Action[]): Promise<Swap[]> {
  const swaps = swapsFor(operation, actions);
  for (const swap of swaps) {
    try {
      if (await involvesDatabase(ws, swap.path, swap.result)) swap.database = true;
      await saveOldBytes(ws, swap);
    } catch (error) {
      // On Windows, a program that holds a file can keep others from reading it.
      throw errnoOf(error) === 'EBUSY' ? cannotWrite(swap.path, error) : error;
    }
  }
  await ws.objects.flushWithFolders();
  return swaps;
}

export async function applySwaps(ws: Workspace, swaps: Swap[]): Promise<void> {
  const { root } = ws;
  const naming = async (swap: Swap, step: () => unknown): Promise<void> => {
    try {
      await step();
    } catch (error) {
      throw error instanceof UnturnError ? error : cannotWrite(swap.path, error);
    }
  };
  if (!existsSync(root)) mkdirSync(root, { recursive: true });
  const isOfLarge = ({ result }: Swap): boolean => isBlob(result) && isLarge(result.oid);
  await inGroups(
    swaps.filter((swap) => !isOfLarge(swap)),
    (swap) => naming(swap, () => stage(ws, swap, swaps)),
  );
  for (const swap of swaps.filter(isOfLarge)) await naming(swap, () => stage(ws, swap, swaps));
  for (const { path, database } of swaps) if (database) refuseIfInUse(root, path);
  for (const swap of swaps) {
    const { path, expected } = swap;
    if (expected?.kind === 'folder' && !(expected.mode & 0o200))
      await naming(swap, () => chmodSync(onDisk(root, path), expected.mode | 0o200));
  }
  for (const swap of swaps.toReversed()) await naming(swap, () => clear(root, swap));
  for (const swap of swaps) await naming(swap, () => place(root, swap));
  for (const swap of swaps.toReversed()) {
    const { path, result } = swap;
    if (result?.kind === 'folder') await naming(swap, () => chmodSync(onDisk(root, path), result.mode));
  }
  await inGroups([...new Set(swaps.map(({ path }) => parentPath(path)))], (folder) => flushFolder(onDisk(root, folder)));
}
