// What only an editor knows: that files changed just now, and that the person changed them.
import { hasStore } from '../base';
import { readHistory, type History } from '../model/history';
import { transact } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { catchUpIn } from './catch-up';
import {
  dropClaim,
  fileBeforeSave,
  flagClaim,
  isWaiting,
  newClaim,
  PATH_CLAIM_MS,
  putClaim,
  type Claim,
  type PersonWrite,
} from './claims';
import { detectedTurn, QUIET_MS } from './detect';
import { readEnds } from './transcript';

/** By path: the claim of the write that is under way. */
const announced = new WeakMap<Workspace, Map<string, Claim>>();

/** In how many milliseconds to catch up again, since it takes quiet to close a detected turn. */
export function nextLookIn(history: History): number | undefined {
  const open = detectedTurn(history);
  return open && Math.max(50, open.lastEventAt + QUIET_MS + 20 - Date.now());
}

/** Whether an open turn's transcript shows an interrupt, which no hook reports. It takes no lock and looks at no file of the workspace. */
export async function hasInterruptedTurn(ws: Workspace): Promise<boolean> {
  return (await readHistory(ws)).state.open.some(readEnds);
}

function claimsOf(ws: Workspace): Map<string, Claim> {
  if (!announced.has(ws)) announced.set(ws, new Map());
  return announced.get(ws) as Map<string, Claim>;
}

/** Call it just before a save or an Explorer operation. Its work is done when it returns, without waiting for it. */
export async function personWillWrite(ws: Workspace, writes: PersonWrite[]): Promise<void> {
  for (const write of hasStore(ws) ? writes : []) {
    // A file has one write at a time, so an earlier one that never finished was refused.
    dropClaim(claimsOf(ws).get(write.path) ?? {});
    const claim = newClaim(ws, write, fileBeforeSave(ws, write.path));
    putClaim(ws, claim);
    claimsOf(ws).set(write.path, claim);
  }
}

/** Call it just after, with the bytes that a save left where they are known. What was not announced is the person's all the same. */
export async function personWrote(ws: Workspace, paths: string[], content?: Buffer): Promise<void> {
  if (!hasStore(ws)) return;
  const claims = paths.map((path): Claim => {
    const earlier = claimsOf(ws).get(path);
    claimsOf(ws).delete(path);
    if (!earlier && !content) return { path, until: Date.now() + PATH_CLAIM_MS };
    // A formatter may have changed the buffer since it was announced.
    const claim = { ...(earlier ?? newClaim(ws, { path }, undefined)), ...(content && { content: content.toString('base64') }) };
    if (!earlier || (claim.content !== earlier.content && isWaiting(claim))) putClaim(ws, claim);
    if (claim.content !== undefined) flagClaim(claim, 'written');
    return claim;
  });
  await transact(ws, async (tx) => {
    await catchUpIn(tx, { extent: paths, claims: claims.filter(({ file }) => !file) });
    tx.afterCommit.push(() => claims.forEach(dropClaim));
  });
}
