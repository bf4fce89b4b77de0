// Mends a damaged store from the bottom up: its fixed files, its objects, its history, its refs. Each step leaves alone
// what is sound, and says what it did.
import { join } from 'node:path';
import { namesIn, runGit } from '../base';
import { writeHistory, type History } from '../model/history';
import { isJournalDamaged } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { forgetParsedFolders, readAllRefs, readRef, resetRefs, STATE_REF, type HeldLock, type Oid } from '../store';
import { refsOf } from './collect';
import { mendFiles } from './fixed-files';
import { heal, isHistoryWhole, restorePrivatePaths } from './heal';
import { fsck } from './inspect';
import { Inventory } from './inventory';
import { mendObjectFiles } from './object-files';
import { recoverHistory } from './rebuild-ledger';
import type { Aside } from './set-aside';

/** Clean-up would delete what the mended history no longer leads to, though some of it may be of use by hand. */
async function setAsideUnreachable(ws: Workspace, inventory: Inventory, history: History, aside: Aside): Promise<void> {
  const oids = await inventory.outside([readRef(ws.storeDir, STATE_REF) as Oid, ...(await refsOf(history)).values()]);
  if (oids.length) await runGit(ws.objects.git, ['pack-objects', '-q', aside.placeFor('unreachable')], `${oids.join('\n')}\n`);
}

/** git reads no object while `packed-refs` is malformed, so this comes first. It keeps every ref that can be read. */
function setAsideBrokenRefs(storeDir: string, aside: Aside): string[] {
  const { refs, broken } = readAllRefs(storeDir);
  // Without its own file, the state ref would fall back on an older value in `packed-refs`.
  for (const name of broken) aside[name === 'packed-refs' || name === STATE_REF ? 'copy' : 'move'](name);
  refs.delete(STATE_REF);
  if (broken.includes('packed-refs')) resetRefs(storeDir, refs);
  return broken;
}

/** git does without these, and makes them again when it sees fit. */
async function setAsideGitCaches(ws: Workspace, aside: Aside): Promise<string[]> {
  const names = namesIn(join(ws.storeDir, 'objects', 'pack')).filter((name) => /\.(rev|bitmap)$|^multi-pack-index$/.test(name));
  if (!names.length || !(await fsck(ws))) return [];
  for (const name of names) aside.move(`objects/pack/${name}`);
  return ["Set aside git's extra indexes of the packs."];
}

/** Only under both locks. Returns what it did, in sentences. */
export async function repair(ws: Workspace, lock: HeldLock, aside: Aside): Promise<string[]> {
  const { storeDir, objects } = ws;
  const done = await mendFiles(ws, aside);
  const broken = setAsideBrokenRefs(storeDir, aside);
  done.push(...(await mendObjectFiles(ws, aside)));
  forgetParsedFolders();
  const inventory = await Inventory.take(objects);
  const { refs } = readAllRefs(storeDir);
  if (broken.includes(STATE_REF)) refs.delete(STATE_REF);
  const { history, isRebuilt, done: recovered } = await recoverHistory(ws, inventory, refs);
  done.push(...recovered);
  const isWhole = await isHistoryWhole(ws, history, inventory);
  if (!isWhole) done.push(...(await heal(ws, history)));
  if (isRebuilt) await restorePrivatePaths(ws, history);

  if (isRebuilt || !isWhole || !(await inventory.isWhole(history.readFrom as Oid))) {
    await writeHistory(objects, history, new Map(), lock);
    if (!isRebuilt && isWhole) done.push('Wrote the state again.');
  }
  // Only now, since until the state is written the old refs may be all that leads to a turn.
  const wanted = await refsOf(history);
  refs.delete(STATE_REF);
  const strays = [...refs].filter(([ref, oid]) => !wanted.has(ref) && !inventory.has(oid)).map(([ref]) => ref);
  for (const name of strays) aside.move(name);
  const areRefsWrong = [...wanted].some(([ref, oid]) => refs.get(ref) !== oid) || refs.size !== wanted.size;
  // Always, since this also tells other processes to forget what they have read.
  resetRefs(storeDir, wanted);
  if (areRefsWrong || broken.some((name) => name !== STATE_REF)) done.push('Rebuilt the refs from the list of turns.');
  if (isRebuilt || !isWhole) await setAsideUnreachable(ws, inventory, history, aside);

  if (isJournalDamaged(ws)) {
    aside.move('journal');
    done.push(
      'Set aside the journal. An interrupted undo may be half done: files that it replaced are in the workspace as .unturn-tmp-*.old.',
    );
  }
  return [...done, ...(await setAsideGitCaches(ws, aside))];
}
