import { hasSecretName } from '../scan/names';
import type { History } from './history';
import { ignoredNow } from './ignored-now';
import { caughtUpPrivatePaths } from './private-history';
import type { Workspace } from './workspace';

/**
 * The one test for files that never leave the store: well-known secrets, what git ever ignored, their copies, and
 * whatever today's rules ignore or may ignore. Make a new one for each request, since it remembers those rules.
 */
export async function privacy(ws: Workspace, history?: History): Promise<(path: string) => boolean> {
  const listed = await caughtUpPrivatePaths(ws, history);
  const isIgnored = ignoredNow(ws);
  return (path) => listed.has(path) || hasSecretName(path) || isIgnored(path);
}

/** A renamed file is private if either of its names is. */
export function isPrivateChange(isPrivate: (path: string) => boolean, change: { path: string; from?: string }): boolean {
  return isPrivate(change.path) || (change.from !== undefined && isPrivate(change.from));
}
