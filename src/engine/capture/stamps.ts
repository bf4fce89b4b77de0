// What each file looked like when it was last read, so that a scan reads only what changed. It is only ever a cache:
// a stamp counts when the latest snapshot holds the same content, so a stale or missing one costs time, never a change.
import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { replaceQuickly } from '../store/durable';
import type { Entry, Snapshot } from '../store/entry';

export interface FolderStamps {
  /** What the folder held when all these stamps were taken; absent where only some names were looked at. */
  content?: Snapshot;
  signature: string;
  standing: 'plain' | 'ignored' | 'left-out';
  /** The folder's own time when it was listed; 0 where it must be listed again. */
  listed: number;
  names: string[];
  /** `STAMP_SIZE` numbers for each name. */
  stamps: Float64Array;
  /** By index into `names`. */
  folders: (FolderStamps | undefined)[];
  hasGaps: boolean;
  /** Totals, with subfolders. */
  files: number;
  bytes: number;
}

export interface StampCache {
  root: FolderStamps;
  /** The project's index when gaps were last judged: a file that becomes tracked is no longer left out. */
  index: string;
}

export const STAMP_SIZE = 5;
const CONTENT = 4;
const VERSION = 1;

/** A file can change again within one tick of the file system's clock and keep its stamp, so a fresh time proves nothing. */
export function isSettled(stat: Stats, now: number): boolean {
  const newest = Math.max(stat.ctimeMs, stat.mtimeMs > now + 5000 ? 0 : stat.mtimeMs);
  return now - newest > (stat.ctimeMs % 10 === 0 ? 3000 : 25);
}

/** A number that changes when a folder's names do; 0 where the file system cannot be trusted for that. */
export function listingStamp(stat: Stats, now: number): number {
  return process.platform !== 'win32' && stat.ctimeMs % 10 !== 0 && isSettled(stat, now) ? stat.ctimeMs + (stat.ino % 1e9) : 0;
}

export function stampMatches(stamps: Float64Array, index: number, stat: Stats): boolean {
  const at = index * STAMP_SIZE;
  return (
    stamps[at] === stat.ctimeMs && stamps[at + 1] === stat.mtimeMs && stamps[at + 2] === stat.size && stamps[at + 3] === stat.ino
  );
}

export function setStamp(stamps: Float64Array, index: number, stat: Stats, now: number): void {
  stamps.set([isSettled(stat, now) ? stat.ctimeMs : NaN, stat.mtimeMs, stat.size, stat.ino], index * STAMP_SIZE);
}

export function clearStamp(stamps: Float64Array, index: number): void {
  stamps[index * STAMP_SIZE] = NaN;
}

function fingerprint(entry: Entry): number {
  if (entry.kind === 'gap' || entry.kind === 'folder') return -1;
  return parseInt(entry.oid.slice(0, 12), 16) + (entry.kind === 'file' ? entry.mode : -1);
}

export function setContent(stamps: Float64Array, index: number, entry: Entry): void {
  stamps[index * STAMP_SIZE + CONTENT] = fingerprint(entry);
}

export function contentMatches(stamps: Float64Array, index: number, entry: Entry): boolean {
  return stamps[index * STAMP_SIZE + CONTENT] === fingerprint(entry);
}

export function stampsFile(storeDir: string): string {
  return join(storeDir, 'stamps.cache');
}

type Row = [Snapshot | null, string, FolderStamps['standing'], number, string, [number, Row][], boolean, number, number];

/** The file holds the stamps of all folders in one run, then the rest as JSON, then the stamps' length. */
export function saveStamps(storeDir: string, cache: StampCache): void {
  const parts: Buffer[] = [];
  const toRow = (folder: FolderStamps): Row => {
    parts.push(Buffer.from(folder.stamps.buffer, folder.stamps.byteOffset, folder.stamps.byteLength));
    const inner: [number, Row][] = [];
    folder.folders.forEach((child, index) => child && inner.push([index, toRow(child)]));
    const { content, signature, standing, listed, names, hasGaps, files, bytes } = folder;
    return [content ?? null, signature, standing, listed, names.join('/'), inner, hasGaps, files, bytes];
  };
  const json = Buffer.from(JSON.stringify([VERSION, cache.index, toRow(cache.root)]));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(parts.reduce((sum, part) => sum + part.length, 0));
  replaceQuickly(storeDir, stampsFile(storeDir), Buffer.concat([...parts, json, length]));
}

export function loadStamps(storeDir: string): StampCache | undefined {
  try {
    const file = readFileSync(stampsFile(storeDir));
    const length = file.readUInt32LE(file.length - 4);
    const [version, index, root] = JSON.parse(file.toString('utf8', length, file.length - 4)) as [number, string, Row];
    const all = new Float64Array(file.buffer.slice(file.byteOffset, file.byteOffset + length));
    let at = 0;
    const fromRow = ([content, signature, standing, listed, joined, inner, hasGaps, files, bytes]: Row): FolderStamps => {
      const names = joined ? joined.split('/') : [];
      const stamps = all.subarray(at, (at += names.length * STAMP_SIZE));
      const folders: FolderStamps[] = [];
      for (const [position, row] of inner) folders[position] = fromRow(row);
      return { content: content ?? undefined, signature, standing, listed, names, stamps, folders, hasGaps, files, bytes };
    };
    return version === VERSION ? { root: fromRow(root), index } : undefined;
  } catch {
    return undefined;
  }
}
