import { hasStore, messageOf, UnturnError } from '../base';
import { isJournalDamaged, withLock } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { forgetParsedFolders, readAllRefs, STATE_REF } from '../store';
import { refsOf, withUpkeepLock } from './collect';
import { brokenFiles, brokenFolders, mendFolders } from './fixed-files';
import { fsck, readWhole } from './inspect';
import { repair } from './repair';
import { Aside } from './set-aside';

export interface StoreCheck {
  problems: string[];
  repaired: string[];
}

const MOST_NAMED = 3;

function damage(what: string, items: string[]): string[] {
  const more = items.length > MOST_NAMED ? '; and more' : '';
  return items.length ? [`The store is damaged; ${what}: ${items.slice(0, MOST_NAMED).join('; ')}${more}`] : [];
}

async function problemsOfHistory(ws: Workspace): Promise<string[]> {
  try {
    const wanted = await refsOf(await readWhole(ws));
    const { refs, broken } = readAllRefs(ws.storeDir);
    // A ref may be ahead of the state, since it is written first.
    const missing = [STATE_REF, ...wanted.keys()].filter((ref) => !refs.has(ref));
    return damage('refs are missing or unreadable', [...new Set([...broken, ...missing])]);
  } catch (error) {
    if (error instanceof UnturnError && error.code === 'newer-format') throw error;
    // Without its hint, which is to run this very check.
    return [error instanceof UnturnError ? error.message : messageOf(error)];
  }
}

async function findProblems(ws: Workspace): Promise<string[]> {
  await ws.objects.close();
  forgetParsedFolders();
  const history = await problemsOfHistory(ws);
  const files = [...brokenFolders(ws.storeDir), ...(await brokenFiles(ws)), ...(isJournalDamaged(ws) ? ['journal'] : [])];
  const complaints = (await fsck(ws)).split('\n').filter(Boolean);
  return [...damage('missing or unreadable', files), ...history, ...damage('git fsck says', complaints)];
}

/** With `repair`, `problems` are those found before it, and `repaired` says what was done about them. */
export async function checkStore(ws: Workspace, options: { repair?: boolean } = {}): Promise<StoreCheck & { sound: boolean }> {
  if (!hasStore(ws)) return { problems: [], repaired: [], sound: true };
  const find = (): Promise<string[]> => findProblems(ws);
  const canLock = !brokenFolders(ws.storeDir).includes('tmp');
  const problems = await (canLock ? withUpkeepLock(ws, find) : find());
  if (!problems.length || !options.repair) return { problems, repaired: [], sound: !problems.length };
  const aside = new Aside(ws.storeDir);
  const repaired = mendFolders(ws.storeDir, aside);
  return withUpkeepLock(ws, async () => {
    repaired.push(...(await withLock(ws, (lock) => repair(ws, lock, aside))));
    if (aside.isUsed) repaired.push(`What was set aside is in ${aside.folder}.`);
    return { problems, repaired, sound: !(await find()).length };
  });
}
