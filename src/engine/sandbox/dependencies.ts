import { constants } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { errnoOf } from '../base';
import { isBinary } from '../text';
import { linkInCopy, relocated, type Relocation } from './relocate';

/** Of the folders that are not captured, these are needed to run anything. Build output is not copied: it would be stale. */
const DEPENDENCY_FOLDERS = new Set(
  `node_modules bower_components jspm_packages .pnpm-store .yarn vendor Pods Carthage .bundle
   venv .venv virtualenv site-packages __pypackages__ .eggs elm-stuff .terraform .dart_tool .direnv`.split(/\s+/),
);
/** Launchers and editable installs name the workspace by its absolute path. */
const NAMES_THE_ROOT = /(?:^|[\\/])(?:(?:\.?bin|Scripts)[\\/][^\\/]+|[^\\/]+\.(?:pth|egg-link)|__editable__[^\\/]*\.py)$/;
const MAX_LAUNCHER_BYTES = 256 * 1024;

export function holdsDependencies(relative: string): boolean {
  return relative.split('/').some((name) => DEPENDENCY_FOLDERS.has(name));
}

/**
 * Copies a file or folder of the workspace. A link or a hard link would be quicker, but a command could write through it;
 * where the disk can clone files, this is nearly as quick.
 */
export async function copyFromWorkspace(relative: string, relocation: Relocation, signal?: AbortSignal): Promise<void> {
  await fs.mkdir(path.dirname(path.join(relocation.to, relative)), { recursive: true });
  const pending = [relative];
  while (pending.length > 0) {
    signal?.throwIfAborted();
    const children = await Promise.all(pending.splice(-32).map((next) => copyOne(next, relocation).catch(skipIfUnreadable)));
    for (const child of children.flat()) pending.push(child);
  }
}

/** The command runs as the same user, so it could not have read these in the workspace either. */
function skipIfUnreadable(error: unknown): string[] {
  if (['ENOENT', 'EACCES'].includes(errnoOf(error) ?? '')) return [];
  throw error;
}

/** Gives what a folder holds, for the caller to copy. */
async function copyOne(relative: string, relocation: Relocation): Promise<string[]> {
  const [source, copy] = [path.join(relocation.from, relative), path.join(relocation.to, relative)];
  const stat = await fs.lstat(source);
  if (stat.isDirectory()) {
    await fs.mkdir(copy, { recursive: true });
    // A `.git` file would lead git back to the real repository.
    return (await fs.readdir(source)).filter((name) => name !== '.git').map((name) => path.join(relative, name));
  }
  if (stat.isSymbolicLink()) {
    await linkInCopy(relative, await fs.readlink(source), relocation);
  } else if (stat.isFile()) {
    const bytes = NAMES_THE_ROOT.test(relative) && stat.size <= MAX_LAUNCHER_BYTES ? await fs.readFile(source) : undefined;
    const text = bytes && !isBinary(bytes) ? bytes.toString() : '';
    if (relocated(text, relocation) !== text) await fs.writeFile(copy, relocated(text, relocation), { mode: stat.mode });
    else await fs.copyFile(source, copy, constants.COPYFILE_FICLONE);
  }
  return [];
}
