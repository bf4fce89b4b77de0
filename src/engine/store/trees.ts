import { nameFromBytes, pathToBytes } from '../base/paths';
import type { Oid } from './entry';
import type { Objects } from './objects';

export const TREE_MODE = '40000';
export const BLOB_MODE = '100644';
export const EXECUTABLE_MODE = '100755';
export const LINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';
export const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

export interface TreeItem {
  name: string;
  mode: string;
  oid: Oid;
}

const NOT_ASCII = /[^ -~]/;

export async function readTree(objects: Objects, oid: Oid): Promise<TreeItem[]> {
  if (oid === EMPTY_TREE) return [];
  const bytes = await objects.read(oid);
  const text = bytes.toString('latin1');
  const items: TreeItem[] = [];
  for (let at = 0; at < text.length;) {
    const space = text.indexOf(' ', at);
    const end = text.indexOf('\0', space);
    const name = text.slice(space + 1, end);
    items.push({
      mode: text.slice(at, space),
      name: NOT_ASCII.test(name) ? nameFromBytes(bytes.subarray(space + 1, end)) : name,
      oid: bytes.toString('hex', end + 1, end + 21),
    });
    at = end + 21;
  }
  return items;
}

export function writeTree(objects: Objects, items: TreeItem[]): Oid {
  return objects.write('tree', encodeTree(items));
}

export function encodeTree(items: TreeItem[]): Buffer {
  const rows = items.map(({ name, mode, oid }) => {
    const raw = NOT_ASCII.test(name) ? pathToBytes(name).toString('latin1') : name;
    return { head: `${mode} ${raw}\0`, order: mode === TREE_MODE ? `${raw}/` : raw, oid };
  });
  rows.sort((a, b) => (a.order < b.order ? -1 : 1));
  const bytes = Buffer.allocUnsafe(rows.reduce((size, row) => size + row.head.length + 20, 0));
  let at = 0;
  for (const { head, oid } of rows) {
    at += bytes.write(head, at, 'latin1');
    at += bytes.write(oid, at, 'hex');
  }
  return bytes;
}
