// A turn's work as attachments. Its long lists are cut into pages, so that a step stores only the pages that it changed.
import { crc32 } from 'node:zlib';
import {
  BLOB_MODE,
  blobItem,
  EMPTY_TREE,
  encodeTree,
  hashObject,
  Objects,
  readTree,
  TREE_MODE,
  writeTree,
  type Oid,
  type TreeItem,
} from '../store';
import { filesOfWork, type Work } from './work';

export const WORK = 'work';
const PAGES = 'work-pages';
const OUTSIDE = 'outside';
const LONGEST_UNPAGED = 128;
/** A page ends after an item whose path hashes to a multiple of this, so a new item moves no other page's ends. */
const USUAL_PAGE = 48;

export const isOfWork = (name: string): boolean => [WORK, PAGES, OUTSIDE].includes(name) || name.startsWith('blob-');

export interface StoredWork {
  items: TreeItem[];
  /** The objects behind the pages. */
  pages: Set<Oid>;
}

function keyOf(item: unknown): string {
  const key: unknown = Array.isArray(item) ? item[0] : ((item as { path?: string }).path ?? item);
  return typeof key === 'string' ? key : JSON.stringify(key);
}

function pagesOf<Item>(items: Item[]): Item[][] {
  const pages: Item[][] = [[]];
  for (const item of items) {
    pages.at(-1)?.push(item);
    if (crc32(keyOf(item)) % USUAL_PAGE === 0) pages.push([]);
  }
  return pages.filter((page) => page.length);
}

const blobItems = (files: { oid: Oid }[]): TreeItem[] =>
  Array.from(new Set(files.map(({ oid }) => oid)), (oid) => blobItem(`blob-${oid}`, oid));

/** `stored` are pages that the store is sure to have. */
export function storeWork(objects: Objects, work: Work, stored: ReadonlySet<Oid> = new Set()): StoredWork {
  const pages: TreeItem[] = [];
  const addPage = (list: string, index: number, type: 'blob' | 'tree', bytes: Buffer): void => {
    const oid = hashObject(type, bytes);
    if (!stored.has(oid)) objects.writeWhole(type, bytes, oid);
    pages.push({ name: `${list}-${String(index).padStart(6, '0')}`, mode: type === 'tree' ? TREE_MODE : BLOB_MODE, oid });
  };
  const head: Record<string, unknown> = { ...work };
  for (const [list, value] of Object.entries(head)) {
    if (!Array.isArray(value) || value.length <= LONGEST_UNPAGED) continue;
    head[list] = [];
    pagesOf(value).forEach((page, index) => addPage(list, index, 'blob', Buffer.from(JSON.stringify(page))));
  }
  const { inside, outside } = filesOfWork(work);
  const unpaged = (list: string, files: { path: string; oid: Oid }[]): TreeItem[] => {
    if (files.length <= LONGEST_UNPAGED) return blobItems(files);
    pagesOf(files).forEach((page, index) => addPage(list, index, 'tree', encodeTree(blobItems(page))));
    return [];
  };
  const treeItem = (name: string, items: TreeItem[]): TreeItem[] =>
    items.length ? [{ name, mode: TREE_MODE, oid: writeTree(objects, items) }] : [];
  const files = [...unpaged('blobs', inside), ...treeItem(OUTSIDE, unpaged('blobs-outside', outside))];
  return {
    items: [blobItem(WORK, objects.writeJson(head)), ...files, ...treeItem(PAGES, pages)],
    pages: new Set(pages.map(({ oid }) => oid)),
  };
}

/** The objects that `readWork` needs. Nothing is missing from the work where `has` holds for all. */
export async function isWorkReadable(objects: Objects, items: TreeItem[], has: (oid: Oid) => boolean): Promise<boolean> {
  const [head, list] = [WORK, PAGES].map((wanted) => items.find(({ name }) => name === wanted)?.oid);
  if ((head && !has(head)) || (list && !has(list))) return false;
  return (await readTree(objects, list ?? EMPTY_TREE)).every(({ mode, oid }) => mode === TREE_MODE || has(oid));
}

/** Nothing where the attachments hold no work. */
export async function readWork(objects: Objects, items: TreeItem[]): Promise<{ work: Work; pages: Set<Oid> } | undefined> {
  const [head, list] = [WORK, PAGES].map((wanted) => items.find(({ name }) => name === wanted)?.oid);
  if (!head) return undefined;
  const work = await objects.readJson<Record<string, unknown[]>>(head);
  const pages = await readTree(objects, list ?? EMPTY_TREE);
  const lists = pages.filter(({ mode }) => mode !== TREE_MODE);
  const contents = await Promise.all(lists.map(({ oid }) => objects.readJson<unknown[]>(oid)));
  lists.forEach(({ name }, index) => work[name.replace(/-\d+$/, '')]?.push(...(contents[index] ?? [])));
  return { work: work as unknown as Work, pages: new Set(pages.map(({ oid }) => oid)) };
}
