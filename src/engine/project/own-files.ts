// The files in `.git` that people write themselves, and that no clone brings back: hooks, and the rules in `info/`.
import { chmodSync, lstatSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ifThere, namesIn } from '../base';

/** A larger one is a program that some tool has installed. */
const LARGEST_BYTES = 256 * 1024;

export const ownFileIn = (key: string): string | undefined => /^file (.*)$/s.exec(key)?.[1];

export function ownFileNames(commonDir: string): string[] {
  const hooks = namesIn(join(commonDir, 'hooks')).filter((name) => !name.endsWith('.sample'));
  return ['info/exclude', 'info/attributes', ...hooks.map((name) => `hooks/${name}`)];
}

/** Each is the item `file <name>`, with the value `<mode> <base64>` or `link <target>`. */
export function readOwnFiles(commonDir: string): Record<string, string> {
  const items: Record<string, string> = {};
  for (const name of ownFileNames(commonDir)) {
    const file = join(commonDir, name);
    const stat = ifThere(() => lstatSync(file));
    if (stat?.isSymbolicLink()) items[`file ${name}`] = `link ${readlinkSync(file)}`;
    else if (stat?.isFile() && stat.size <= LARGEST_BYTES)
      items[`file ${name}`] = `${stat.mode & 0o777} ${readFileSync(file, 'base64')}`;
  }
  return items;
}

export function setOwnFile(commonDir: string, name: string, value: string | undefined): void {
  const file = join(commonDir, name);
  const [, mode, content = ''] = /^(\w+) (.*)$/s.exec(value ?? '') ?? [];
  rmSync(file, { force: true });
  if (!mode) return;
  mkdirSync(dirname(file), { recursive: true });
  if (mode === 'link') return symlinkSync(content, file);
  writeFileSync(file, Buffer.from(content, 'base64'));
  chmodSync(file, Number(mode));
}
