// Reads SQLite's two kinds of log, as sections 3 and 4 of "Database File Format" (sqlite.org/fileformat2.html) lay them out.
import { existsSync } from 'node:fs';
import type { ByteSource } from '../store';

/** The pages of a log that belong in place of the main file's. */
export interface Overlay {
  pageSize: number;
  /** The database's length. */
  pages: number;
  /** By page number, from 1: where its content starts in the log. */
  offsets: Map<number, number>;
}

export const WAL_HEADER_BYTES = 32;
const FRAME_HEADER_BYTES = 24;
/** With 1 added, the checksums read words as big-endian. */
const WAL_MAGIC = 0x377f0682;

const JOURNAL_MAGIC = Buffer.from('d9d505f920a163d7', 'hex');
const JOURNAL_HEADER_BYTES = 28;
const ALL_RECORDS = 0xffffffff;
const LOCK_BYTE = 0x40000000;
const LONGEST_PATH = 4096;

const isPowerOfTwo = (size: number, least: number): boolean => size >= least && size <= 65536 && (size & (size - 1)) === 0;

/** Nothing where the log ends sooner. */
function bytesAt(log: ByteSource, position: number, into: Buffer): Buffer | undefined {
  return position >= 0 && position + into.length <= log.size && log.read(into, position) === into.length ? into : undefined;
}

type Sums = [number, number];

function summed([first, second]: Sums, bytes: Buffer, isLittleEndian: boolean): Sums {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = 0; at < bytes.length; at += 8) {
    first = (first + view.getInt32(at, isLittleEndian) + second) | 0;
    second = (second + view.getInt32(at + 4, isLittleEndian) + first) | 0;
  }
  return [first, second];
}

const holdsSums = (bytes: Buffer, at: number, [first, second]: Sums): boolean =>
  bytes.readInt32BE(at) === first && bytes.readInt32BE(at + 4) === second;

/** What a checkpoint would write: each page's last valid frame, up to the last commit. */
export function committedFrames(log: ByteSource): Overlay | undefined {
  const header = bytesAt(log, 0, Buffer.alloc(WAL_HEADER_BYTES));
  if (!header || (header.readUInt32BE(0) & ~1) !== WAL_MAGIC) return undefined;
  const [isLittleEndian, pageSize] = [header.readUInt32BE(0) === WAL_MAGIC, header.readUInt32BE(8)];
  let sums = summed([0, 0], header.subarray(0, 24), isLittleEndian);
  if (!isPowerOfTwo(pageSize, 512) || !holdsSums(header, 24, sums)) return undefined;
  const overlay: Overlay = { pageSize, pages: 0, offsets: new Map() };
  const uncommitted = new Map<number, number>();
  const frame = Buffer.alloc(FRAME_HEADER_BYTES + pageSize);
  for (let at = WAL_HEADER_BYTES; bytesAt(log, at, frame); at += frame.length) {
    // Frames with other salts are left over from before the log started anew.
    if (!frame.readUInt32BE(0) || !frame.subarray(8, 16).equals(header.subarray(16, 24))) break;
    sums = summed(summed(sums, frame.subarray(0, 8), isLittleEndian), frame.subarray(FRAME_HEADER_BYTES), isLittleEndian);
    if (!holdsSums(frame, 16, sums)) break;
    uncommitted.set(frame.readUInt32BE(0), at + FRAME_HEADER_BYTES);
    if (!frame.readUInt32BE(4)) continue;
    overlay.pages = frame.readUInt32BE(4);
    uncommitted.forEach((offset, page) => overlay.offsets.set(page, offset));
    uncommitted.clear();
  }
  return overlay.pages ? overlay : undefined;
}

/** A transaction across several databases is committed by deleting the super-journal, which each journal names at its end. */
function isCommittedElsewhere(journal: ByteSource): boolean {
  const trailer = bytesAt(journal, journal.size - 16, Buffer.alloc(16));
  const length = trailer?.subarray(8).equals(JOURNAL_MAGIC) ? trailer.readUInt32BE(0) : 0;
  const name = length > 0 && length <= LONGEST_PATH && bytesAt(journal, journal.size - 16 - length, Buffer.alloc(length));
  return !!name && !existsSync(name);
}

function isRecordSound(record: Buffer, nonce: number, pageSize: number): boolean {
  let sum = nonce;
  for (let at = pageSize - 200; at > 0; at -= 200) sum += record[4 + at]!;
  const page = record.readUInt32BE(0);
  return page > 0 && page !== LOCK_BYTE / pageSize + 1 && sum >>> 0 === record.readUInt32BE(4 + pageSize);
}

/** What a rollback would write: the pages as they were before the unfinished transaction. */
export function journalledPages(journal: ByteSource): Overlay | undefined {
  const headerAt = (position: number): Buffer | undefined => {
    const header = bytesAt(journal, position, Buffer.alloc(JOURNAL_HEADER_BYTES));
    return header?.subarray(0, 8).equals(JOURNAL_MAGIC) ? header : undefined;
  };
  const first = headerAt(0);
  if (!first || isCommittedElsewhere(journal)) return undefined;
  const [pages, sector, pageSize] = [first.readUInt32BE(16), first.readUInt32BE(20), first.readUInt32BE(24)];
  if (!isPowerOfTwo(pageSize, 512) || !isPowerOfTwo(sector, 32)) return undefined;
  const overlay: Overlay = { pageSize, pages, offsets: new Map() };
  const record = Buffer.alloc(pageSize + 8);
  for (let at = 0, header: Buffer | undefined = first; header; header = headerAt((at = Math.ceil(at / sector) * sector))) {
    at += sector;
    const count = header.readUInt32BE(8);
    for (let left = count === ALL_RECORDS ? Infinity : count; left > 0; left--, at += record.length) {
      if (!bytesAt(journal, at, record) || !isRecordSound(record, header.readUInt32BE(12), pageSize)) return overlay;
      overlay.offsets.set(record.readUInt32BE(0), at + 4);
    }
  }
  return overlay;
}
