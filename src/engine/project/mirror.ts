// The vault's mirror of one `.git` folder: keeping it up to date, and making a repository from it again.
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { childPath, errnoOf, ifThere, MB, moveIntoPlace, namesIn, renameWhenFree, textIfThere } from '../base';
import { ensureVault, mirrorNameOf, outermostGitDir, vaultOf, type VaultOwner } from './vault';

/** Loose objects, packs and LFS's files, of the repository or a submodule. They never change. */
const OBJECT = /(^|\/)objects\/([0-9a-f]{2}\/[0-9a-f/]+|pack\/(pack|loose)-[0-9a-f]+\.\w+)$/;
/** Folders whose own times say whether anything in them changed. */
const CHANGES_BY_RENAME = /(^|\/)(objects|refs|rr-cache)(\/|$)/;
const PASSING = /\.lock$|^(tmp_(obj|pack|idx|rev)_|\.(unturn-)?tmp-)|^(gc\.pid|fsmonitor--daemon.*)$/;
const MODULE = /(^|\/)modules\/./;
const CANNOT_LINK = ['EXDEV', 'EPERM', 'ENOTSUP', 'EOPNOTSUPP', 'EMLINK', 'ENOSYS', 'EINVAL'];
/** A folder that changed this lately may change again and keep its time. */
const SETTLED_MS = 25;
/** How much a hook copies of the objects that are new since the last step, where it cannot link them. */
const COPIED_AT_ONCE = 4 * MB;

/** A `.git` that lacks one of these is being deleted, and its mirror must stay a repository. */
const ESSENTIAL = /^(HEAD|config|objects|refs|packed-refs)$/;
/** What was dropped this shortly before a `.git` went may have been part of its deletion. */
const DELETION_MS = 60_000;

interface MirrorStamps {
  /** By folder: its stamp, and its subfolders. */
  folders: Record<string, [stamp: string, subfolders: string[]]>;
  /** The objects are on another device, and some have yet to be copied. */
  incomplete?: boolean;
}

function readStamps(folder: string): MirrorStamps | undefined {
  try {
    return JSON.parse(textIfThere(join(folder, 'stamps.cache')) ?? '') as MirrorStamps;
  } catch (error) {
    // It is not flushed. Without it every folder is compared again.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function copyWhole(from: string, to: string): void {
  copyFileSync(from, `${to}.lock`, constants.COPYFILE_FICLONE);
  renameWhenFree(`${to}.lock`, to);
}

function linkOrCopy(from: string, to: string, mayCopy: (bytes: number) => boolean = () => true): boolean {
  try {
    linkSync(from, to);
  } catch (error) {
    if (!CANNOT_LINK.includes(errnoOf(error) ?? '')) throw error;
    if (!mayCopy(lstatSync(from).size)) return false;
    copyWhole(from, to);
  }
  return true;
}

/** Only objects are linked. git writes other files in place, and Claude Code makes no worktree where one of them has a second name. */
function refreshCopy(from: string, to: string): true {
  const [source, copy] = [lstatSync(from), lstatSync(to, { throwIfNoEntry: false })];
  if (copy?.size === source.size && copy.ctimeMs > source.ctimeMs + SETTLED_MS) return true;
  if (source.isFile()) copyWhole(from, to);
  else if (source.isSymbolicLink()) {
    rmSync(to, { force: true });
    symlinkSync(readlinkSync(from), to);
  }
  return true;
}

/** One pass that makes a mirror match its source. */
class MirrorUpdate {
  readonly stamps: MirrorStamps;
  private readonly known: MirrorStamps['folders'];
  private readonly dropped: string;

  constructor(
    private readonly source: string,
    private readonly folder: string,
    private budget: number,
  ) {
    this.known = readStamps(folder)?.folders ?? {};
    this.stamps = { folders: {} };
    this.dropped = join(folder, 'dropped', String(Date.now()));
  }

  visit(path: string): void {
    // A ref's log grows in place, but only when the ref itself is set.
    const stats = [...new Set([path, path.replace(/(^|\/)logs(?=\/|$)/, '')])].map((folder) =>
      ifThere(() => lstatSync(join(this.source, folder), { throwIfNoEntry: false })),
    );
    if (!stats[0]) return;
    const stamp = stats.map((stat) => `${stat?.ino}:${stat?.mtimeMs}`).join();
    const known = this.known[path];
    const { subfolders, isWhole } = known?.[0] === stamp ? { subfolders: known[1], isWhole: true } : this.compare(path);
    const isSettled = stats.every((stat) => Date.now() - (stat?.mtimeMs ?? 0) > SETTLED_MS);
    this.stamps.folders[path] = [isWhole && isSettled && CHANGES_BY_RENAME.test(path) ? stamp : '', subfolders];
    for (const name of subfolders) this.visit(childPath(path, name));
  }

  private compare(path: string): { subfolders: string[]; isWhole: boolean } {
    const [from, to] = [join(this.source, path), join(this.folder, 'mirror', path)];
    const entries = (ifThere(() => readdirSync(from, { withFileTypes: true })) ?? []).filter(({ name }) => !PASSING.test(name));
    mkdirSync(to, { recursive: true });
    const mirrored = new Map(readdirSync(to, { withFileTypes: true }).map((entry) => [entry.name, entry.isDirectory()]));
    const wanted = new Map(entries.map((entry) => [entry.name, entry.isDirectory()]));
    for (const [name, isFolder] of mirrored)
      if (wanted.get(name) !== isFolder && !PASSING.test(name) && !ESSENTIAL.test(childPath(path, name)))
        this.drop(childPath(path, name));
    let isWhole = true;
    for (const [name, isFolder] of wanted) {
      const isObject = OBJECT.test(childPath(path, name));
      if (isFolder || (isObject && mirrored.get(name) === false)) continue;
      // git may remove a file at any moment.
      const isDone = ifThere(() =>
        isObject
          ? linkOrCopy(join(from, name), join(to, name), (bytes) => (this.budget -= bytes) >= 0)
          : refreshCopy(join(from, name), join(to, name)),
      );
      if (isDone === false) this.stamps.incomplete = true;
      isWhole &&= isDone === true;
    }
    return { subfolders: entries.filter((entry) => entry.isDirectory()).map(({ name }) => name), isWhole };
  }

  private drop(path: string): void {
    const file = join(this.folder, 'mirror', path);
    const isModule = MODULE.test(path) && existsSync(join(file, 'HEAD')) && existsSync(join(file, 'objects'));
    // A submodule's repository is kept whole, since nothing else has its refs.
    if (isModule) moveIntoPlace(file, join(this.dropped, path));
    else if (lstatSync(file).isDirectory()) for (const name of namesIn(file)) this.drop(childPath(path, name));
    else if (OBJECT.test(path)) moveIntoPlace(file, join(this.dropped, path));
    rmSync(file, { recursive: true, force: true });
  }
}

/** Says whether the mirror is whole. Across devices, a mirror's first objects are left to `copyObjects`. */
export function updateMirror(ws: VaultOwner, gitDir: string): boolean {
  const folder = join(ensureVault(ws), mirrorNameOf(ws, gitDir));
  const wasWhole = readStamps(folder)?.incomplete !== true && existsSync(folder);
  const update = new MirrorUpdate(gitDir, folder, wasWhole ? COPIED_AT_ONCE : -1);
  update.visit('');
  rmSync(join(folder, 'gone'), { force: true });
  writeFileSync(join(folder, 'stamps.cache'), JSON.stringify(update.stamps));
  return !update.stamps.incomplete;
}

function filesBelow(folder: string): string[] {
  const entries = ifThere(() => readdirSync(folder, { recursive: true, withFileTypes: true })) ?? [];
  return entries.flatMap((entry) =>
    entry.isDirectory() ? [] : relative(folder, join(entry.parentPath, entry.name)).replaceAll(sep, '/'),
  );
}

function addObjects(from: string, to: string): void {
  // git takes a pack to be there once its index is.
  for (const path of filesBelow(from).sort((a, b) => Number(a.endsWith('.idx')) - Number(b.endsWith('.idx')))) {
    if (!OBJECT.test(path) || existsSync(join(to, path))) continue;
    mkdirSync(dirname(join(to, path)), { recursive: true });
    ifThere(() => linkOrCopy(join(from, path), join(to, path)));
  }
}

/** The long copy that a mirror on another device needs. It may run beside `updateMirror`. */
export function copyObjects(ws: VaultOwner, gitDir: string): void {
  addObjects(gitDir, join(ensureVault(ws), mirrorNameOf(ws, gitDir), 'mirror'));
}

export interface Mirror {
  gitDir: string;
  /** Some objects had not been copied. */
  incomplete: boolean;
}

export function findMirror(ws: VaultOwner, name: string): Mirror | undefined {
  const vault = vaultOf(ws);
  if (!vault || !existsSync(join(vault, name, 'mirror', 'HEAD'))) return undefined;
  return { gitDir: join(vault, name, 'mirror'), incomplete: readStamps(join(vault, name))?.incomplete ?? false };
}

export function copyMirror({ gitDir, incomplete }: Mirror, to: string): void {
  cpSync(gitDir, to, {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    filter: (file) => !OBJECT.test(file.replaceAll(sep, '/')) && !PASSING.test(basename(file)),
  });
  addObjects(gitDir, to);
  const dropped = join(gitDir, '..', 'dropped');
  const since = incomplete ? 0 : Number(textIfThere(join(gitDir, '..', 'gone')) ?? Date.now()) - DELETION_MS;
  for (const time of namesIn(dropped)) if (parseInt(time, 10) >= since) addObjects(join(dropped, time), to);
}

/** The vault's copy of a submodule's repository that was deleted from `gitDir`, and the earlier folders that have objects of it. */
export function findDroppedModule(ws: VaultOwner, gitDir: string): string[] | undefined {
  const [vault, outermost] = [vaultOf(ws), outermostGitDir({ commonDir: gitDir })];
  const dropped = vault && join(vault, mirrorNameOf(ws, outermost), 'dropped');
  const copies = dropped
    ? namesIn(dropped)
        .sort()
        .reverse()
        .map((time) => join(dropped, time, relative(outermost, gitDir)))
    : [];
  const whole = copies.findIndex((copy) => existsSync(join(copy, 'HEAD')));
  return whole < 0 ? undefined : copies.slice(whole);
}

export function copyDroppedModule([whole = '', ...earlier]: string[], to: string): void {
  cpSync(whole, to, { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  for (const copy of earlier) addObjects(copy, to);
}
