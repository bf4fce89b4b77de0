import { messageOf, UnturnError } from '../errors';
import { hasStore } from '../location';
import { forgetParsedFolders } from '../store/folders';
import { withLock } from '../transaction';
import type { Workspace } from '../workspace';
import { fsck, readWhole } from './inspect';
import { withUpkeepLock } from './lock';
import { repair } from './repair';

export interface StoreCheck {
  problems: string[];
  repaired: string[];
}

async function findProblems(ws: Workspace): Promise<string[]> {
  await ws.objects.close();
  forgetParsedFolders();
  const problems: string[] = [];
  await readWhole(ws).catch((error: unknown) => {
    if (error instanceof UnturnError && error.code === 'newer-format') throw error;
    // Without its hint, which is to run this very check.
    problems.push(error instanceof UnturnError ? error.message : messageOf(error));
  });
  const complaints = (await fsck(ws)).trim().split('\n').filter(Boolean);
  if (complaints.length)
    problems.push(
      `The store is damaged; git fsck says: ${complaints.slice(0, 3).join('; ')}${complaints.length > 3 ? '; and more' : ''}`,
    );
  return problems;
}

/** With `repair`, `problems` are those found before it, and `repaired` says what was done about them. */
export async function checkStore(ws: Workspace, options: { repair?: boolean } = {}): Promise<StoreCheck & { sound: boolean }> {
  if (!hasStore(ws)) return { problems: [], repaired: [], sound: true };
  return withUpkeepLock(ws, async () => {
    const problems = await findProblems(ws);
    if (!problems.length || !options.repair) return { problems, repaired: [], sound: !problems.length };
    const repaired = await withLock(ws, () => repair(ws));
    return { problems, repaired, sound: !(await findProblems(ws)).length };
  });
}
