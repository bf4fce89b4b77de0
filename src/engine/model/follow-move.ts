// A history belongs to a folder, not to its path: when the folder is moved or renamed, its store goes along.
import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { renameWhenFree, tempPath } from '../base/durable';
import { errnoOf, noSuchPath } from '../base/errors';
import { failureLog, logFailure } from '../base/failures';
import { identityOf, lastRootFile, recordedIdentity, rememberIdentity } from '../base/identity';
import { ifThere, namesIn } from '../base/if-there';
import { forwardingFile, hasStore, isInside, locationOf, movedFrom, movedTo, realPath, type Location } from '../base/location';
import { acquireLock, LOCK_TIMEOUT_MS } from '../store/lock';
import { moveRoutes } from './routes';

/** A folder that is closed to us is not one that we could record. */
function unlessClosed<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (['EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG'].includes(errnoOf(error) ?? '')) return undefined;
    throw error;
  }
}

/** Where the store's folder is now, if that is near its old place. No system finds a folder by its inode. */
export function findMovedFolder({ root, home, storeDir }: Location): Location | undefined {
  const identity = recordedIdentity(storeDir);
  if (!identity || identity === identityOf(root)) return undefined;
  let moved = root;
  while (!existsSync(dirname(moved)) && dirname(moved) !== moved) moved = dirname(moved);
  const [parent, rest] = [dirname(moved), relative(moved, root)];
  const found = (unlessClosed(() => namesIn(parent)) ?? [])
    // What went into a hidden folder, such as the trash, counts as deleted.
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => [join(parent, name, rest), join(parent, name, basename(moved), rest)])
    .find((candidate) => !isInside(root, candidate) && unlessClosed(() => identityOf(candidate)) === identity);
  return found ? locationOf(realPath(found), home) : undefined;
}

function leaveForwarding(from: Location, to: Location): void {
  mkdirSync(dirname(forwardingFile(from)), { recursive: true, mode: 0o700 });
  writeFileSync(forwardingFile(from), to.root);
  rmSync(forwardingFile(to), { force: true });
  moveRoutes(from, to);
}

async function moveStore(from: Location, to: Location): Promise<void> {
  const release = await acquireLock(from.storeDir, 'lock', LOCK_TIMEOUT_MS).catch((error: unknown) => {
    if (!hasStore(to)) throw error;
  });
  try {
    if (hasStore(to)) return;
    // The recorder of the old path must not answer for the new one.
    for (const name of ['socket', 'recorder']) rmSync(join(from.storeDir, name), { recursive: true, force: true });
    renameWhenFree(from.storeDir, to.storeDir);
    try {
      rememberIdentity(to);
      leaveForwarding(from, to);
      ifThere(() => renameSync(failureLog(from), failureLog(to)));
    } finally {
      // Their owners would release them under the old name.
      for (const name of ['upkeep', 'lock']) ifThere(() => renameSync(join(to.storeDir, name), tempPath(to.storeDir)));
    }
  } finally {
    release?.();
  }
}

/** Sends the store here after its folder, and then fetches the store of the folder that is here now. */
export async function followMove(location: Location): Promise<void> {
  const now = findMovedFolder(location);
  if (now && !hasStore(now)) await moveStore(location, now);
  const old = hasStore(location) ? undefined : movedFrom(location);
  if (old) await moveStore(old, location);
}

/** Another folder has taken the place of the store's own, as after a delete and a new clone. The history goes on with it. */
export function adoptFolder(location: Location): void {
  const [identity, recorded] = [identityOf(location.root), recordedIdentity(location.storeDir)];
  if (!identity || identity === recorded || !hasStore(location)) return;
  const old = movedFrom(location);
  if (old) {
    const message = `This folder was moved from ${old.root} to a path that has a history already, which goes on.`;
    logFailure(location, `${message} Its earlier turns stay with the old path; name that with -C.`);
    moveRoutes(old, location);
  }
  if (recorded) rmSync(lastRootFile(location.home, recorded), { force: true });
  rememberIdentity(location);
}

export function refuseIfMoved(location: Location): void {
  const now = movedTo(location);
  if (now) throw noSuchPath(`${location.root} was moved to ${now.root}, with its history.`, 'Work there.');
}
