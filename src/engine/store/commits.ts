import { damaged } from '../base/errors';
import { isLarge, objectOf } from './chunks';
import type { Oid, Snapshot } from './entry';
import type { Objects } from './objects';
import { BLOB_MODE, EMPTY_TREE, readTree, TREE_MODE, writeTree, type TreeItem } from './trees';

/** A snapshot as a commit: the workspace's tree, with JSON for a message. */
export interface SnapshotCommit<Meta> {
  snapshot: Snapshot;
  meta: Meta;
  parent?: Oid;
  /** Further objects by name. A second, parentless commit holds them and the extras, which keeps them reachable. */
  attachments: TreeItem[];
}

interface Envelope {
  v: number;
  /** The snapshot's extras. */
  notes?: Oid;
  attached?: Oid;
}

export const FORMAT = 2;
const EXTRAS = 'notes';

function encodeCommit(objects: Objects, tree: Oid, parents: (Oid | undefined)[], message: string, at: number): Oid {
  if (tree === EMPTY_TREE) writeTree(objects, []);
  const who = `Unturn <unturn@localhost> ${Math.floor(at / 1000)} +0000`;
  const parentLines = parents.map((parent) => (parent ? `parent ${parent}\n` : '')).join('');
  return objects.write('commit', Buffer.from(`tree ${tree}\n${parentLines}author ${who}\ncommitter ${who}\n\n${message}\n`));
}

export function blobItem(name: string, oid: Oid): TreeItem {
  return { name, mode: isLarge(oid) ? TREE_MODE : BLOB_MODE, oid: objectOf(oid) };
}

export function writeCommit<Meta extends { at: number }>(objects: Objects, commit: SnapshotCommit<Meta>): Oid {
  const { tree, extras } = commit.snapshot;
  const items = extras ? [...commit.attachments, { name: EXTRAS, mode: TREE_MODE, oid: extras }] : commit.attachments;
  const attached = items.length ? writeTree(objects, items) : undefined;
  const holder = attached && encodeCommit(objects, attached, [], 'attachments', 0);
  const envelope: Envelope = { v: FORMAT, notes: extras, attached };
  return encodeCommit(objects, tree, [commit.parent, holder], JSON.stringify({ ...envelope, ...commit.meta }), commit.meta.at);
}

/** All but the attachments, which take another read. */
export async function readCommitHeader<Meta>(
  objects: Objects,
  oid: Oid,
): Promise<Omit<SnapshotCommit<Meta>, 'attachments'> & { format: number; attached?: Oid }> {
  const text = (await objects.read(oid)).toString();
  const split = text.indexOf('\n\n');
  const tree = /^tree (\w{40})\n/.exec(text)?.[1];
  if (!tree || text[split + 2] !== '{') throw damaged(`${oid} is not one of Unturn's commits`);
  const { v, notes, attached, ...meta } = JSON.parse(text.slice(split + 2)) as Envelope;
  const parents = Array.from(text.slice(0, split).matchAll(/^parent (\w+)$/gm), (match) => match[1]);
  const parent = parents.length > (attached ? 1 : 0) ? parents[0] : undefined;
  return { snapshot: notes ? { tree, extras: notes } : { tree }, meta: meta as Meta, parent, format: v, attached };
}

export async function readAttachments(objects: Objects, attached: Oid | undefined): Promise<TreeItem[]> {
  return (await readTree(objects, attached ?? EMPTY_TREE)).filter((item) => item.name !== EXTRAS);
}

export async function readCommit<Meta>(objects: Objects, oid: Oid): Promise<SnapshotCommit<Meta>> {
  const { snapshot, meta, parent, attached } = await readCommitHeader<Meta>(objects, oid);
  return { snapshot, meta, parent, attachments: await readAttachments(objects, attached) };
}
