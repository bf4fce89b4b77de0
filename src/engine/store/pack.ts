import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { runGit, type GitTarget } from './git';

export type ObjectType = 'commit' | 'tree' | 'blob';

export interface GitObject {
  type: ObjectType;
  bytes: Buffer;
}

const TYPE_CODES: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3 };

/** zlib's default buffer would be allocated anew for every small object. */
export function deflate(bytes: Buffer, level: number): Buffer {
  return deflateSync(bytes, { level, chunkSize: Math.min(bytes.length + 128, 1 << 20) });
}

function entryHeader({ type, bytes }: GitObject): Buffer {
  const header = [(TYPE_CODES[type] << 4) | (bytes.length & 15)];
  for (let rest = bytes.length >>> 4; rest > 0; rest >>>= 7) header.push(rest & 127);
  return Buffer.from(header.map((byte, index) => (index < header.length - 1 ? byte | 128 : byte)));
}

/** Stores many objects as one pack. git checks it, indexes it and flushes it to the disk. */
export async function writePack(git: GitTarget, objects: GitObject[], level: number): Promise<void> {
  const header = Buffer.from('PACK\0\0\0\x02\0\0\0\0', 'latin1');
  header.writeUInt32BE(objects.length, 8);
  const pack = Buffer.concat([header, ...objects.flatMap((object) => [entryHeader(object), deflate(object.bytes, level)])]);
  await runGit(git, ['index-pack', '--stdin'], [pack, createHash('sha1').update(pack).digest()]);
}
