import { readHistory, type History } from '../store/history';
import type { Workspace } from '../workspace';
import { hasSecretName } from './names';

/** A test for the files that never leave the store: those git was ever seen to ignore, and well-known secrets. */
export async function privacy(ws: Workspace, history?: History): Promise<(path: string) => boolean> {
  const ignored = new Set(await (history ?? (await readHistory(ws))).ledger.list('private'));
  return (path) => ignored.has(path) || hasSecretName(path);
}
