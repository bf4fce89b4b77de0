import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  type Stats,
} from 'node:fs';
import { errnoOf, isGone } from './errors';
import { shortHash } from './location';
import { nameFromBytes } from './paths';

type DiskPath = string | Buffer;

const READING_CALLS = ['lstat', 'stat', 'fstat', 'scandir', 'open', 'read', 'readlink', 'watch'];
const IF_THERE = { throwIfNoEntry: false } as const;

/** The system's refusals to read one path. Our own errors, and running out of descriptors or memory, must fail the scan. */
export function isUnreadable(error: unknown): boolean {
  const { syscall = '', code = '' } = (error ?? {}) as NodeJS.ErrnoException;
  return READING_CALLS.includes(syscall) && !['EMFILE', 'ENFILE', 'ENOMEM'].includes(code);
}

export function statOf(path: DiskPath): Stats | undefined | 'unreadable' {
  try {
    return lstatSync(path, IF_THERE);
  } catch (error) {
    if (isGone(error)) return undefined;
    if (isUnreadable(error)) return 'unreadable';
    throw error;
  }
}

export function listNames(folder: DiskPath): string[] {
  const names = readdirSync(folder);
  return names.some((name) => name.includes('\ufffd')) ? readdirSync(folder, 'buffer').map(nameFromBytes) : names;
}

/** Windows has only a read-only flag. */
export function modeOf(stat: Stats): number {
  if (process.platform !== 'win32') return stat.mode & 0o7777;
  return stat.isDirectory() ? 0o755 : stat.mode & 0o200 ? 0o644 : 0o444;
}

/** A file's bytes or a link's target. It neither follows a link nor waits on a pipe that took the file's place. */
export function readBytes(path: DiskPath, isLink: boolean): Buffer {
  if (isLink) return readlinkSync(path, 'buffer');
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if (!fstatSync(descriptor).isFile()) throw Object.assign(new Error('No longer a file'), { code: 'EINVAL', syscall: 'open' });
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/**
 * The text of a regular file; empty for anything else, so that a pipe of that name cannot block us.
 * Only for caches and hints, where a file that cannot be read is as good as none.
 */
export function textIfFile(file: string | Buffer): string {
  try {
    return statSync(file, { throwIfNoEntry: false })?.isFile() ? readText(file) : '';
  } catch {
    return '';
  }
}

/** Changes whenever one of the files does. */
export function stampOf(...files: string[]): string {
  const stamps = files.map((file) => {
    try {
      const stat = statSync(file, { throwIfNoEntry: false });
      return stat ? `${stat.ino}:${stat.size}:${stat.ctimeMs}` : '-';
    } catch (error) {
      return errnoOf(error);
    }
  });
  return shortHash(stamps.join(' '));
}

/** A text file without its byte-order mark. */
export function readText(file: DiskPath): string {
  return new TextDecoder().decode(readFileSync(file));
}
