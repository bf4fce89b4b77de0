import fs from 'node:fs';
import path from 'node:path';
import { renameWhenFree } from '../../engine';

/** A settings file that we must leave alone; the message completes "<file> was left alone: ". */
export class Untouchable extends Error {}

/** Undefined when there is no such file. A byte-order mark stays in the text, so that it is written back. */
export function readText(file: string): string | undefined {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat) return undefined;
  if (!stat.isFile()) throw new Untouchable('it is not a file');
  const bytes = fs.readFileSync(file);
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Untouchable('it is not UTF-8 text');
  }
}

export function lineEnding(text: string): string {
  return text.includes('\r\n') ? '\r\n' : '\n';
}

/** Replaces a file in one step, so that a running agent never reads half of it. Links and permission bits stay. */
export function writeText(file: string, text: string, newMode?: number): void {
  const target = followLinks(file);
  const stat = fs.statSync(target, { throwIfNoEntry: false });
  if (stat && !(stat.mode & 0o200)) throw new Untouchable('it is read-only');
  if (stat && stat.nlink > 1) return fs.writeFileSync(target, text);

  fs.mkdirSync(path.dirname(target), { recursive: true });
  const temporary = `${target}.${process.pid}.tmp`;
  try {
    fs.writeFileSync(temporary, text, { mode: stat?.mode ?? newMode, flush: true });
    if (stat) fs.chmodSync(temporary, stat.mode);
    if (stat && process.getuid?.() === 0) fs.chownSync(temporary, stat.uid, stat.gid);
    renameWhenFree(temporary, target);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

export function isLink(file: string): boolean {
  return fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
}

/** Unlike `realpath`, this also follows a link to a file that is not there yet. */
function followLinks(file: string): string {
  if (fs.existsSync(file)) return fs.realpathSync(file);
  return isLink(file) ? followLinks(path.resolve(fs.realpathSync(path.dirname(file)), fs.readlinkSync(file))) : file;
}

/** One of Unturn's own JSON files. They only save work, so a damaged one counts as missing. */
export function readOwnJson<T>(file: string): Partial<T> {
  try {
    return (JSON.parse(fs.readFileSync(file, 'utf8')) as Partial<T> | null) ?? {};
  } catch {
    return {};
  }
}
