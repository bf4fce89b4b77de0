import { isUtf8 } from 'node:buffer';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { realPath } from './location';

// A name that is not UTF-8 is kept as a string with one lone surrogate for each high byte, so it survives JSON.
const ESCAPED_BYTE = /([\udc80-\udcff])/u;

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
}

export function pathToBytes(path: string): Buffer {
  const parts = path.split(ESCAPED_BYTE);
  return Buffer.concat(parts.map((part, index) => (index % 2 ? Buffer.of(part.charCodeAt(0) & 0xff) : Buffer.from(part))));
}

/** The paths in git's `-z` output. */
export function splitPaths(output: Buffer): string[] {
  if (isUtf8(output)) return output.toString().split('\0').slice(0, -1);
  const paths = output.toString('latin1').split('\0').slice(0, -1);
  return paths.map((path) =>
    path
      .split('/')
      .map((name) => nameFromBytes(Buffer.from(name, 'latin1')))
      .join('/'),
  );
}

/** A workspace path in the form that `fs` takes. */
export function onDisk(root: string, path: string): string | Buffer {
  const absolute = path ? `${root}/${path}` : root;
  return absolute.isWellFormed() || process.platform === 'win32' ? absolute : pathToBytes(absolute);
}

export function childPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}

export function parentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** The folders above `path`, nearest first, without the root. */
export function ancestorsOf(path: string): string[] {
  const folders: string[] = [];
  for (let folder = parentPath(path); folder; folder = parentPath(folder)) folders.push(folder);
  return folders;
}

export function isWithin(path: string, folder: string): boolean {
  return folder === '' || path === folder || path.startsWith(`${folder}/`);
}

/** A test for lying at or below any of `paths`, at a cost that does not grow with their number. */
export function withinAny(paths: string[]): (path: string) => boolean {
  const set = new Set(paths);
  return (path) => set.size > 0 && (set.has('') || set.has(path) || ancestorsOf(path).some((folder) => set.has(folder)));
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
}

/** Where `absolute` lies in the workspace, if it does. Links above it are followed; the path itself may be one. */
export function relativePath(ws: { root: string }, absolute: string): string | undefined {
  const inside = (real: string): string | undefined => {
    const path = relative(ws.root, real);
    return isAbsolute(path) || path.split(sep)[0] === '..' ? undefined : path.split(sep).join('/');
  };
  return inside(join(realPath(dirname(absolute)), basename(absolute))) ?? inside(realPath(absolute));
}

/** Starts the names of the files that an operation keeps beside their targets while it is in flight. */
export const TEMP_PREFIX = '.unturn-tmp-';
