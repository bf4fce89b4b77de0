// Mends the files that hold objects. Afterwards every object that git lists can be read.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { askGit, count, moveIntoPlace, namesIn, tempPath } from '../base';
import type { Workspace } from '../model/workspace';
import { intactObjects, isBadStream } from './salvage-pack';
import type { Aside } from './set-aside';

const PACKS = 'objects/pack';

function holdsObject(file: string, oid: string): boolean {
  try {
    return (
      createHash('sha1')
        .update(inflateSync(readFileSync(file)))
        .digest('hex') === oid
    );
  } catch (error) {
    if (isBadStream(error)) return false;
    throw error;
  }
}

function mendLoose({ storeDir }: Workspace, aside: Aside): string[] {
  const corrupt = namesIn(join(storeDir, 'objects'))
    .flatMap((folder) => namesIn(join(storeDir, 'objects', folder)).map((name) => `objects/${folder}/${name}`))
    .filter((name) => /^objects\/[0-9a-f]{2}\/[0-9a-f]{38}$/.test(name))
    .filter((name) => !holdsObject(join(storeDir, name), name.slice(-41).replace('/', '')));
  for (const name of corrupt) aside.move(name);
  return corrupt.length ? [`Set aside ${count(corrupt.length, 'object')} that could not be read.`] : [];
}

/** `name` has no extension. */
async function mendPack({ storeDir, objects }: Workspace, name: string, aside: Aside): Promise<string[]> {
  const [pack, index] = [join(storeDir, `${name}.pack`), join(storeDir, `${name}.idx`)];
  if (existsSync(index) && (await askGit(objects.git, ['index-pack', '--verify', pack]))) return [];
  for (const extension of ['idx', 'rev']) aside.move(`${name}.${extension}`);
  if (!existsSync(pack)) return [`${name}.pack is missing, so its index was set aside.`];
  const rebuilt = `${tempPath(storeDir)}.idx`;
  if (await askGit(objects.git, ['index-pack', '-o', rebuilt, pack])) {
    moveIntoPlace(rebuilt, index);
    return [`Rebuilt ${name}.idx from its pack.`];
  }
  // The pack stays until its objects are safe, so that a repair that is cut short can start again.
  aside.copy(`${name}.pack`);
  const { ino } = statSync(pack);
  let saved = 0;
  for (const { type, bytes } of intactObjects(readFileSync(pack))) {
    objects.writeWhole(type, bytes);
    saved++;
    await objects.drain();
  }
  await objects.flushWithFolders();
  // Where every object was saved, the new pack can have the old one's name.
  if (statSync(pack).ino === ino) rmSync(pack);
  return [`Saved ${count(saved, 'intact object')} from the damaged ${name}.pack.`];
}

export async function mendObjectFiles(ws: Workspace, aside: Aside): Promise<string[]> {
  const done = mendLoose(ws, aside);
  const files = namesIn(join(ws.storeDir, PACKS));
  for (const name of new Set(files.flatMap((file) => /^([a-z]+-[\w-]+)\.(?:pack|idx)$/.exec(file)?.[1] ?? [])))
    done.push(...(await mendPack(ws, `${PACKS}/${name}`, aside)));
  await ws.objects.close();
  return done;
}
