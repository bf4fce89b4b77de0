// A repack drops every old pack, though nearly all their objects live on in the new one. Only the rest need keeping.
import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { flushFolder, moveIntoPlace, namesIn, renameWhenFree, runGit, type GitTarget } from '../base';
import { placeAt } from './git-objects';
import { findMirror } from './mirror';
import { gitLine } from './plumbing';
import type { Project } from './repository';
import { vaultOf } from './vault';

const SLIMMED = 'slimmed';

async function objectsIn(git: GitTarget, folder: string): Promise<string[]> {
  const env = { ...git.env, GIT_OBJECT_DIRECTORY: folder };
  return (await gitLine({ ...git, env }, ['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']))
    .split('\n')
    .filter(Boolean);
}

async function slim(git: GitTarget, dropped: string): Promise<void> {
  const [objects, fresh] = [join(dropped, 'objects'), join(dropped, 'slim')];
  const answers = await gitLine(git, ['cat-file', '--batch-check'], `${(await objectsIn(git, objects)).join('\n')}\n`);
  const lacking = answers.match(/^\w+(?= missing$)/gm) ?? [];
  mkdirSync(fresh, { recursive: true });
  const env = { ...git.env, GIT_OBJECT_DIRECTORY: objects };
  await runGit(
    { ...git, env },
    ['pack-objects', '--non-empty', '-q', join(fresh, 'pack')],
    lacking.map((oid) => `${oid}\n`).join(''),
  );
  const wanted = namesIn(fresh);
  for (const name of wanted) moveIntoPlace(join(fresh, name), join(objects, 'pack', name));
  await flushFolder(join(objects, 'pack'));
  for (const name of namesIn(join(objects, 'pack'))) if (!wanted.includes(name)) rmSync(join(objects, 'pack', name));
  for (const name of namesIn(objects)) if (name !== 'pack') rmSync(join(objects, name), { recursive: true });
  renameWhenFree(fresh, join(dropped, SLIMMED));
}

/** What the mirror holds now will be kept in its turn when git drops it, so nothing is lost. */
export async function slimVault(ws: Project): Promise<void> {
  const vault = vaultOf(ws);
  for (const name of vault ? namesIn(vault) : []) {
    const mirror = findMirror(ws, name);
    if (!mirror || mirror.incomplete) continue;
    const all = join(mirror.gitDir, '..', 'dropped');
    for (const dropped of namesIn(all).map((time) => join(all, time))) {
      const packs = namesIn(join(dropped, 'objects', 'pack'));
      // A partial clone's packs also say what the remote has promised.
      const isWorthIt = packs.length > 0 && !packs.some((file) => file.endsWith('.promisor'));
      if (isWorthIt && !existsSync(join(dropped, SLIMMED))) await slim(placeAt(ws, mirror.gitDir).git, dropped);
    }
  }
}
