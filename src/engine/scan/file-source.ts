// A file, open for reading. That of a SQLite database is its image: what SQLite would make of the main file and its log.
// SQLite itself never opens it, since that would take locks and write to it.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { ifThere, isUnreadable, statOf } from '../base';
import { readWholeSource, type ByteSource } from '../store';
import { committedFrames, journalledPages, WAL_HEADER_BYTES, type Overlay } from './sqlite-logs';

export interface FileSource extends ByteSource {
  /** A database was written in a way that may have torn what was read. */
  isTorn(): boolean;
  close(): void;
}

type DiskPath = string | Buffer;

export const LOG_SUFFIXES = ['-wal', '-shm', '-journal'];
const MAGIC = Buffer.from('SQLite format 3\0');
/** It holds the counter that every commit outside a write-ahead log raises. */
const HEADER_BYTES = 100;

export const withSuffix = (file: DiskPath, suffix: string): DiskPath =>
  typeof file === 'string' ? file + suffix : Buffer.concat([file, Buffer.from(suffix)]);

export const hasSqliteHeader = (bytes: Buffer): boolean => bytes[0] === MAGIC[0] && MAGIC.equals(bytes.subarray(0, MAGIC.length));

/** It neither follows a link nor waits on a pipe that took the file's place. */
function openPlain(file: DiskPath): FileSource {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  const stat = fstatSync(descriptor);
  if (!stat.isFile()) {
    closeSync(descriptor);
    throw Object.assign(new Error('No longer a file'), { code: 'EINVAL', syscall: 'open' });
  }
  const read = (into: Buffer, position: number): number => {
    let filled = 0;
    for (let got = 1; got && filled < into.length; filled += got)
      got = readSync(descriptor, into, filled, into.length - filled, position + filled);
    return filled;
  };
  return { size: stat.size, read, isTorn: () => false, close: () => closeSync(descriptor) };
}

function startOf(source: ByteSource | undefined, length: number): Buffer {
  return source ? readWholeSource({ ...source, size: length }) : Buffer.alloc(0);
}

/** One that cannot be read is not known to start so. */
function startsWith(file: DiskPath, start: Buffer): boolean {
  const stat = statOf(file);
  if (typeof stat !== 'object' || !stat.isFile()) return false;
  let source: FileSource | undefined;
  try {
    return start.equals(startOf((source = openPlain(file)), start.length));
  } catch (error) {
    if (isUnreadable(error)) return false;
    throw error;
  } finally {
    source?.close();
  }
}

/** By its header, whatever its name. */
export const isSqliteFile = (file: DiskPath): boolean => startsWith(file, MAGIC);

/** A `-shm` file starts with its version, in this machine's byte order. */
export const isLogIndex = (file: DiskPath): boolean => startsWith(file, Buffer.from(Uint32Array.of(3007000).buffer));

function stampOfFile(file: DiskPath): string {
  const stat = statOf(file);
  return typeof stat === 'object' ? `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}` : String(stat);
}

/** Changes whenever the file's content may have, also where only a database's log was written. */
export function contentStamp(file: DiskPath): string {
  return ['', '-wal', '-journal'].map((suffix) => stampOfFile(withSuffix(file, suffix))).join(' ');
}

function laidOver(main: ByteSource, log: ByteSource, { pageSize, pages, offsets }: Overlay): ByteSource {
  const size = pages * pageSize;
  const read = (whole: Buffer, position: number): number => {
    const into = whole.subarray(0, Math.max(0, size - position));
    into.fill(0, main.read(into, position));
    for (let start = position - (position % pageSize); start < position + into.length; start += pageSize) {
      const offset = offsets.get(start / pageSize + 1);
      const from = Math.max(start, position);
      if (offset !== undefined) log.read(into.subarray(from - position, start + pageSize - position), offset + from - start);
    }
    return into.length;
  };
  return { size, read };
}

/**
 * A writer may go on adding to the write-ahead log: the frames up to a commit stay as they are until the log starts anew,
 * which changes its header. Anything else that it does moves the main file or the journal.
 */
function openImage(file: DiskPath, main: FileSource, opened: FileSource[]): FileSource {
  const openLog = (suffix: string): FileSource | undefined => {
    const log = ifThere(() => openPlain(withSuffix(file, suffix)));
    if (log) opened.push(log);
    return log;
  };
  const stampNow = (): string => `${stampOfFile(file)} ${stampOfFile(withSuffix(file, '-journal'))}`;
  const stamp = stampNow();
  const [journal, wal] = [openLog('-journal'), openLog('-wal')];
  const headersNow = (): Buffer => Buffer.concat([startOf(main, HEADER_BYTES), startOf(wal, WAL_HEADER_BYTES)]);
  const headers = headersNow();
  const [rolledBack, committed] = [journal && journalledPages(journal), wal && committedFrames(wal)];
  // It was opened before the stamp was taken, and may have grown between the two.
  const grew = main.read(Buffer.alloc(1), main.size) > 0 || (main.size > 0 && !main.read(Buffer.alloc(1), main.size - 1));
  const whole = journal && rolledBack ? laidOver(main, journal, rolledBack) : main;
  const { size, read } = wal && committed ? laidOver(whole, wal, committed) : whole;
  return {
    size,
    read,
    isTorn: () => grew || stampNow() !== stamp || !headersNow().equals(headers),
    close: () => opened.forEach((source) => source.close()),
  };
}

export function openFile(file: DiskPath): FileSource {
  const main = openPlain(file);
  const opened = [main];
  try {
    return hasSqliteHeader(startOf(main, MAGIC.length)) ? openImage(file, main, opened) : main;
  } catch (error) {
    opened.forEach((source) => source.close());
    throw error;
  }
}

export function withFile<T>(file: DiskPath, work: (source: FileSource) => T): T {
  const source = openFile(file);
  try {
    return work(source);
  } finally {
    source.close();
  }
}
