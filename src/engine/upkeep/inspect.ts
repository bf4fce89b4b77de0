import { spawnGit } from '../base';
import { readHistory, type History } from '../model/history';
import type { Workspace } from '../model/workspace';
import { refsOf } from './collect';

/** What `git fsck` complains of. */
export function fsck(ws: Workspace): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = spawnGit(ws.objects.git, ['fsck', '--no-dangling', '--no-progress']);
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => (output += chunk.toString()));
    child.on('error', reject).on('close', (code) => resolve(code ? output.replace(/^notice:.*\n/gm, '') || `exit ${code}` : ''));
  });
}

/** Fails unless every list of the history can be read. */
export async function readWhole(ws: Workspace): Promise<History> {
  const history = await readHistory(ws);
  await Promise.all([refsOf(history), history.ledger.list('private')]);
  return history;
}
