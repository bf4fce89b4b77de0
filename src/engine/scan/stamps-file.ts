// `stamps.cache`, laid out so that a folder is decoded only when it is looked at: a header, a table with a row for each
// folder (parents first) and one to end it, the stamps of all folders, and a JSON text for each folder.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { replaceQuickly } from '../base/durable';
import { childPath } from '../base/paths';
import type { Snapshot } from '../store/entry';
import { isListedAsStamped, type FolderStamps, type StampCache } from './stamps';

/** All in memory that a second thread can share. */
export interface StampsFile {
  rows: number;
  /** Where each row's text starts. The project's index stamp comes before the first. */
  textStarts: Int32Array;
  stampStarts: Int32Array;
  parents: Int32Array;
  flags: Int32Array;
  stamps: Float64Array;
  text: Uint8Array;
}

/** The survey may skip this folder when neither it nor its parent has changed. */
export const FOLLOWS_PARENT = 1;
export const HAS_GAPS = 2;

type Facts = Omit<FolderStamps, 'names' | 'stamps' | 'folders'>;
/** `names` are joined by `/`. */
export type FolderText = [path: string, names: string, facts: Facts, subfolders: [position: number, row: number][]];

const VERSION = 4;
// The checksum of all that follows it, the version, the number of rows, and a spare that aligns the stamps.
const HEADER_BYTES = 16;
const LEAST_SHARE_LAID_OUT = 0.98;

export function stampsFile(storeDir: string): string {
  return join(storeDir, 'stamps.cache');
}

function followsParent(folder: FolderStamps, parent: FolderStamps, position: number): boolean {
  const isAlike = folder.standing === parent.standing && parent.standing !== 'left-out';
  return !!folder.content && isAlike && isListedAsStamped(folder, parent.stamps, position);
}

function startsOf(first: number, parts: { length: number }[]): number[] {
  let next = first;
  return [first, ...parts.map((part) => (next += part.length))];
}

const bytesOf = (view: ArrayBufferView): Buffer => Buffer.from(view.buffer, view.byteOffset, view.byteLength);

function encode(cache: StampCache): Buffer {
  const rows = [{ folder: cache.root, path: '', parent: -1, flags: 0 }];
  const texts: Buffer[] = [];
  // The list grows as it is walked.
  for (const [row, { folder, path }] of rows.entries()) {
    const { names, content, signature, standing, listed, hasGaps, files, bytes } = folder;
    const subfolders: FolderText[3] = [];
    folder.folders.forEach((inner, position) => {
      if (!inner) return;
      const flags = (followsParent(inner, folder, position) ? FOLLOWS_PARENT : 0) | (inner.hasGaps ? HAS_GAPS : 0);
      subfolders.push([position, rows.length]);
      rows.push({ folder: inner, path: childPath(path, names[position] as string), parent: row, flags });
    });
    const text: FolderText = [path, names.join('/'), { content, signature, standing, listed, hasGaps, files, bytes }, subfolders];
    texts.push(Buffer.from(JSON.stringify(text)));
  }
  const index = Buffer.from(cache.index);
  const stamps = rows.map(({ folder }) => folder.stamps);
  const columns = [
    [0, VERSION, rows.length, 0],
    startsOf(index.length, texts),
    startsOf(0, stamps),
    [...rows.map(({ parent }) => parent), 0],
    [...rows.map(({ flags }) => flags), 0],
  ];
  const file = Buffer.concat([bytesOf(Int32Array.from(columns.flat())), ...stamps.map(bytesOf), index, ...texts]);
  file.writeUInt32LE(crc32(file.subarray(4)));
  return file;
}

function decode(bytes: Buffer): StampsFile {
  const memory = new SharedArrayBuffer(bytes.length);
  bytes.copy(new Uint8Array(memory));
  const [, , rows = 0] = new Int32Array(memory, 0, 3);
  const columnAt = (column: number): number => HEADER_BYTES + column * 4 * (rows + 1);
  const column = (index: number): Int32Array => new Int32Array(memory, columnAt(index), rows + 1);
  const stamps = new Float64Array(memory, columnAt(4), column(1)[rows]);
  const text = new Uint8Array(memory, columnAt(4) + stamps.byteLength);
  return { rows, textStarts: column(0), stampStarts: column(1), parents: column(2), flags: column(3), stamps, text };
}

export function saveStamps(storeDir: string, cache: StampCache): void {
  replaceQuickly(storeDir, stampsFile(storeDir), encode(cache));
}

/** The file is never flushed, so it counts only if its checksum is right. */
export function loadStamps(storeDir: string): StampCache | undefined {
  try {
    const bytes = readFileSync(stampsFile(storeDir));
    if (bytes.readInt32LE(4) !== VERSION || bytes.readUInt32LE() !== crc32(bytes.subarray(4))) return undefined;
    const file = decode(bytes);
    return { root: new StoredFolder(file, 0), index: bytesOf(file.text).toString('utf8', 0, file.textStarts[0]) };
  } catch {
    // Without its cache a scan reads every file, and then writes a new one.
    return undefined;
  }
}

function storedPartsOf(folder: FolderStamps | undefined): StoredFolder[] {
  return folder instanceof StoredFolder ? [folder] : (folder?.folders.flatMap(storedPartsOf) ?? []);
}

/**
 * The cache in the layout of the file, which is what the stamp check reads. Laying it out takes long, so an earlier layout
 * serves while it holds nearly all files. The survey itself looks at the folders that have changed since.
 */
export function layOut(cache: StampCache): StampsFile {
  const parts = storedPartsOf(cache.root);
  const held = parts.reduce((sum, { files }) => sum + files, 0);
  if (parts[0] && held >= LEAST_SHARE_LAID_OUT * cache.root.files) return parts[0].file;
  const file = decode(encode(cache));
  cache.root = new StoredFolder(file, 0);
  return file;
}

export function folderText({ text, textStarts }: StampsFile, row: number): FolderText {
  const json = Buffer.from(text.buffer, text.byteOffset).toString('utf8', textStarts[row], textStarts[row + 1]);
  return JSON.parse(json) as FolderText;
}

export class StoredFolder implements FolderStamps {
  declare content?: Snapshot;
  declare signature: string;
  declare standing: FolderStamps['standing'];
  declare listed: number;
  declare hasGaps: boolean;
  declare files: number;
  declare bytes: number;
  readonly names: string[];
  readonly stamps: Float64Array;
  private readonly subfolders: FolderText[3];
  private decoded?: FolderStamps[];

  constructor(
    readonly file: StampsFile,
    readonly row: number,
  ) {
    const [, names, facts, subfolders] = folderText(file, row);
    Object.assign(this, facts);
    this.names = names ? names.split('/') : [];
    this.stamps = file.stamps.subarray(file.stampStarts[row], file.stampStarts[row + 1]);
    this.subfolders = subfolders;
  }

  get folders(): FolderStamps[] {
    if (this.decoded) return this.decoded;
    this.decoded = [];
    for (const [position, row] of this.subfolders) this.decoded[position] = new StoredFolder(this.file, row);
    return this.decoded;
  }
}
