// Frees the chunks that no snapshot needs, by moving the others out of their packs. Most packs stay as they are.
import { runGit } from '../base';
import type { Workspace } from '../model/workspace';
import { roomOnDisk } from '../scan/large-files';
import { chunksInPack, type ChunkPack, type Oid } from '../store';

/** A pack of which more is needed is not worth writing anew. */
const NEEDED_ENOUGH = 0.9;
const USUAL_CHUNK_BYTES = 256 * 1024;

async function neededObjects(ws: Workspace, roots: Oid[], among: Set<Oid>): Promise<Set<Oid>> {
  const listing = await runGit(
    ws.objects.git,
    ['rev-list', '--objects', '--no-object-names', '--stdin'],
    `${roots.join('\n')}\n`,
  );
  const needed = new Set<Oid>();
  for (let at = 0; at < listing.length; at += 41) {
    const oid = listing.toString('latin1', at, at + 40);
    if (among.has(oid)) needed.add(oid);
  }
  return needed;
}

/** Returns the names of the packs that hold nothing needed any longer. */
export async function rescueChunks(ws: Workspace, packs: ChunkPack[], roots: Oid[], isErasing: boolean): Promise<Set<string>> {
  if (!packs.length) return new Set();
  const { objects, storeDir } = ws;
  const contents = new Map(packs.map((pack) => [pack, chunksInPack(storeDir, pack).map(({ oid }) => oid)]));
  // It shrinks to those that no pack which stays has.
  const homeless = await neededObjects(ws, roots, new Set([...contents.values()].flat()));
  const joinsSmall = packs.filter(({ isSmall }) => isSmall).length > 1;
  const spent = new Set<string>();
  for (const [{ name, isSmall }, chunks] of contents) {
    const share = chunks.filter((oid) => homeless.has(oid)).length / chunks.length;
    if (share < (isErasing ? 1 : NEEDED_ENOUGH) || (isSmall && joinsSmall)) spent.add(name);
    else for (const oid of chunks) homeless.delete(oid);
  }
  // Short of room, only the packs go from which nothing has to be moved.
  const canMove = isErasing || homeless.size * USUAL_CHUNK_BYTES < roomOnDisk(storeDir);
  for (const [{ name }, chunks] of canMove ? [] : contents) if (chunks.some((oid) => homeless.has(oid))) spent.delete(name);
  const moving = Array.from(canMove ? homeless : [], (oid) => ({ oid }));
  let index = 0;
  for await (const bytes of objects.readChunks(moving)) {
    objects.chunks.add(moving[index++]!.oid, bytes);
    await objects.drain();
  }
  await objects.flushWithFolders();
  return spent;
}
