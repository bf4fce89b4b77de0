// Part of the hook's small bundle: it must load nothing heavy, not even node:crypto.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { refusalError } from './errors';
import { identityOf, lastRootOf, recordedIdentity } from './identity';
import { textIfThere } from './if-there';

export interface Location {
  root: string;
  storeDir: string;
  home: string;
}

export function userHome(env: NodeJS.ProcessEnv): string {
  return (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || process.getBuiltinModule('node:os').homedir();
}

export function unturnHome(env: NodeJS.ProcessEnv = process.env): string {
  return resolve(env.UNTURN_HOME || join(userHome(env), '.unturn'));
}

/** 64-bit FNV-1a, for naming things. */
export function shortHash(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, '0');
}

/** The real path, also of something that has been deleted. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    const parent = dirname(path);
    return parent === path ? path : join(realPath(parent), basename(path));
  }
}

export function locationOf(root: string, home: string): Location {
  const name = basename(root)
    .replace(/[^\w.-]+/g, '_')
    .slice(0, 32);
  return { root, home, storeDir: join(home, 'workspaces', `${name}-${shortHash(root)}`) };
}

/** An empty `.git` is none. Codex's sandbox leaves one in the folders that it may write to, `/tmp` among them. */
export function hasRepository(folder: string): boolean {
  const dotGit = join(folder, '.git');
  return (
    existsSync(join(dotGit, 'HEAD')) || existsSync(join(dotGit, 'objects')) || (existsSync(dotGit) && statSync(dotGit).isFile())
  );
}

export function locateWorkspace(folder: string, env: NodeJS.ProcessEnv = process.env): Location {
  const start = realPath(resolve(folder));
  const home = unturnHome(env);
  const personal = realPath(userHome(env));
  for (let root = start; root !== personal && root !== dirname(root); root = dirname(root)) {
    const location = locationOf(root, home);
    if (hasStore(location) || hasRepository(root) || movedFrom(location) || movedTo(location)) return location;
  }
  const what = start === personal ? 'your home folder' : start === dirname(start) ? 'the root of a file system' : undefined;
  if (what) {
    const reason = `Unturn does not record ${what}: it would copy everything you own.`;
    throw refusalError('declined', reason, 'Work in a project folder, or name one with -C.');
  }
  if (statSync(start, { throwIfNoEntry: false })?.isFile()) return locateWorkspace(dirname(start), env);
  return locationOf(start, home);
}

export function hasStore(location: Location): boolean {
  return existsSync(location.storeDir);
}

export function isInside(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder + sep);
}

/** The place that this folder was moved from, while its store is still there. */
export function movedFrom({ root, home }: Location): Location | undefined {
  const identity = identityOf(root);
  const oldRoot = lastRootOf(home, identity);
  // A folder that was wrapped in a new one of its name is still part of that workspace.
  if (!oldRoot || isInside(oldRoot, root)) return undefined;
  const old = locationOf(oldRoot, home);
  const recorded = recordedIdentity(old.storeDir);
  // A mount can show one folder under two paths. After a rename in letter case alone, the old path leads to the new one.
  const isElsewhere = identityOf(oldRoot) !== identity || realPath(oldRoot) === root;
  const isLeftBehind = recorded ? recorded === identity && isElsewhere : !existsSync(oldRoot);
  return isLeftBehind && hasStore(old) ? old : undefined;
}

/** Holds the path that the store was last moved to from here. */
export function forwardingFile({ home, storeDir }: Location): string {
  return join(home, 'moved', basename(storeDir));
}

/** Where the workspace went, as long as nothing has taken its place. */
export function movedTo(location: Location): Location | undefined {
  const seen = new Set<string>();
  for (let at = location; !seen.has(at.root);) {
    if (existsSync(at.root) || hasStore(at)) return at === location ? undefined : at;
    seen.add(at.root);
    at = locationOf(textIfThere(forwardingFile(at)) || at.root, at.home);
  }
  return undefined;
}

/** Whether the store and the folder at this path may not belong together. */
export function mayHaveMoved(location: Location): boolean {
  if (!hasStore(location)) return !!movedFrom(location);
  return !existsSync(location.root) || recordedIdentity(location.storeDir) !== identityOf(location.root);
}
