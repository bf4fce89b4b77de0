// Reads ignore files and matches paths against them, for the scan and for privacy alike.
import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import ignore, { type Ignore } from 'ignore';
import { errnoOf, isGone, isUnreadable, pathToBytes } from '../base';

export interface IgnoreFile {
  bytes: Buffer;
  /** Why its patterns are not known: an error code, or that it is not text. */
  fault?: string;
}

export const NOT_TEXT = 'not text';
export const NO_IGNORE_FILE: IgnoreFile = { bytes: Buffer.alloc(0) };
export const DISK_FOLDS_CASE = process.platform !== 'linux';

/** Only a regular file is read, so that a pipe of that name cannot block us. */
export function readIgnoreFile(file: string | Buffer): IgnoreFile {
  try {
    if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return NO_IGNORE_FILE;
    const bytes = readFileSync(file);
    return bytes.includes(0) ? { ...NO_IGNORE_FILE, fault: NOT_TEXT } : { bytes };
  } catch (error) {
    if (isGone(error)) return NO_IGNORE_FILE;
    if (isUnreadable(error)) return { ...NO_IGNORE_FILE, fault: errnoOf(error) };
    throw error;
  }
}

/** Empty where the file says nothing. */
export function fingerprintOf({ bytes, fault }: IgnoreFile): string {
  return fault ? `\0${fault}` : bytes.toString('latin1');
}

/** The patterns of one file, compiled on first use: a scan that finds nothing new needs none. */
export class Rules {
  private readonly compiled = new Map<string, Ignore>();

  constructor(
    private readonly folder: string,
    private readonly patterns: () => string,
    private readonly spell: (path: string) => string,
  ) {}

  /** Undefined where no pattern names the path itself. The folders above it are the caller's to judge. */
  test(path: string, isFolder: boolean, ignorecase: boolean): boolean | undefined {
    const inner = this.spell(this.folder ? path.slice(this.folder.length + 1) : path);
    const { ignored, unignored } = this.matcher(inner.split('/').length - 1, ignorecase).test(isFolder ? `${inner}/` : inner);
    return ignored || unignored ? ignored : undefined;
  }

  /** The library also judges the folders above a path, which a deeper file may have taken back in. So these are let through. */
  private matcher(depth: number, ignorecase: boolean): Ignore {
    const key = `${depth} ${ignorecase}`;
    let matcher = this.compiled.get(key);
    if (!matcher) {
      matcher = ignore({ ignorecase, allowRelativePaths: true });
      if (depth === 0) matcher.add(this.patterns());
      else matcher.add(this.matcher(depth - 1, ignorecase)).add(`!/${'*/'.repeat(depth)}`);
      this.compiled.set(key, matcher);
    }
    return matcher;
  }
}

/** One character for each byte, and none beyond ASCII that has another letter case. */
function bytewise(bytes: Buffer): string {
  return bytes.toString('latin1').replace(/[\x80-\xff]/g, (byte) => String.fromCharCode(0xe000 + byte.charCodeAt(0)));
}

function spellForGit(path: string): string {
  if (!/[^ -~]/.test(path)) return path;
  return bytewise(pathToBytes(process.platform === 'darwin' ? path.normalize() : path));
}

/** git compares bytes, whatever their encoding. It reads a file of bare carriage returns as one line, which nobody means. */
export function gitRules(folder: string, { bytes }: IgnoreFile): Rules {
  const patterns = (): string => {
    const text = bytewise(bytes).replace(/^\ue0ef\ue0bb\ue0bf/, '');
    return text.includes('\n') ? text : text.replaceAll('\r', '\n');
  };
  return new Rules(folder, patterns, spellForGit);
}

/** Unturn's own patterns are text. A character that could not be read stands for any, so that the line still excludes. */
export function ownRules(folder: string, { bytes }: IgnoreFile): Rules {
  const patterns = (): string =>
    new TextDecoder()
      .decode(bytes)
      .normalize()
      .replace(/\r\n?/g, '\n')
      .replace(/^[^!\n].*/gm, (line) => line.replaceAll('\ufffd', '?'));
  return new Rules(folder, patterns, (path) => path.normalize());
}

/** The number of the first pattern's line that is not UTF-8, or 0. */
export function garbledLine({ bytes }: IgnoreFile): number {
  if (isUtf8(bytes)) return 0;
  const lines = new TextDecoder().decode(bytes).split(/\r\n?|\n/);
  return lines.findIndex((line) => !line.startsWith('#') && line.includes('\ufffd')) + 1;
}

/** `layers` are in order of precedence. */
export function matches(layers: Rules[], path: string, isFolder: boolean, ignoreCase = DISK_FOLDS_CASE): boolean {
  for (const rules of layers) {
    const verdict = rules.test(path, isFolder, ignoreCase);
    if (verdict !== undefined) return verdict;
  }
  return false;
}
