// Keeps paths that name the workspace from leading out of its scratch copy.
import fs from 'node:fs/promises';
import path from 'node:path';
import { onDisk } from '../base';

/** From the workspace's root to its copy's. */
export interface Relocation {
  from: string;
  to: string;
}

/** `text` with each mention of the workspace's root pointing at the copy. */
export function relocated(text: string, { from, to }: Relocation): string {
  // On Windows one folder has many spellings: in either letter case, with either separator, and escaped in source code.
  const onWindows = !from.startsWith('/');
  const names = from.split(onWindows ? '\\' : '/').map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const root = onWindows ? names.join('(\\\\{1,2}|/)') : names.join('(/)');
  const mention = new RegExp(`(?<![\\w.-])${root}(?![\\w.-])`, onWindows ? 'gi' : 'g');
  return text.replace(mention, (_root, separator: string) => (onWindows ? to.replaceAll('\\', separator) : to));
}

/** A link to a folder is a junction on Windows, which takes no privilege. */
export async function linkInCopy(relative: string, target: string, relocation: Relocation): Promise<void> {
  const leadsTo = await fs.stat(path.resolve(relocation.from, path.dirname(relative), target)).catch(() => undefined);
  await fs.symlink(
    relocatedTarget(relative, target, relocation),
    onDisk(relocation.to, relative),
    leadsTo?.isDirectory() ? 'junction' : 'file',
  );
}

/** A link's target for use in the copy: what was inside the workspace stays inside the copy, and the rest stays where it is. */
function relocatedTarget(relative: string, target: string, { from, to }: Relocation): string {
  const absolute = path.resolve(from, path.dirname(relative), target);
  const inside = path.relative(from, absolute);
  if (inside.split(path.sep)[0] === '..' || path.isAbsolute(inside)) return absolute;
  const staysInside = !path.isAbsolute(target) && path.resolve(to, path.dirname(relative), target) === path.join(to, inside);
  return staysInside ? target : path.join(to, inside);
}
