// Copies paths that a call has named, where the standing scan does not go. It counts before it copies, takes the smallest
// files first, and leaves a gap for each that it has no time or room for.
import type { Stats } from 'node:fs';
import { join } from 'node:path';
import {
  ancestorsOf,
  childPath,
  isGone,
  isUnreadable,
  listNames,
  modeOf,
  nameOf,
  onDisk,
  parentPath,
  replaceQuickly,
  statOf,
  textIfFile,
} from '../base';
import { sharedGitDirOf } from '../project/worktrees';
import { bareFolder, gap, isBlob, isLarge, Objects, sameEntry, type Entry, type Oid } from '../store';
import type { Budget } from './budget';
import { Coverage, type Scope, type Verdict } from './coverage';
import { findLogs } from './database-logs';
import { contentStamp } from './file-source';
import { ALWAYS_TRIED_BYTES, checkCopy, endsInTime, roomOnDisk } from './large-files';
import { isInvisible } from './names';
import { breather } from './scanner';
import { isSettled } from './stamps';
import { chunksOfAll, entryFor, stampedGap, storeFile } from './store-file';

/** More names than this are not listed in one look. */
const MOST_NAMES = 50_000;
const MOST_STAMPS = 2 * MOST_NAMES;

export interface Spot {
  path: string;
  /** A folder is looked at without what it holds. */
  isShallow?: boolean;
  /** A folder that holds more is not looked at. */
  limit?: Budget;
}

export interface LookRequest {
  root: string;
  coverage: Coverage;
  isOutside: boolean;
  spots: Spot[];
  /** What an earlier look found at the path, if the store is sure to have it. */
  earlier(path: string): Promise<Entry | undefined> | Entry | undefined;
  /** Whether a path that an earlier look left as a gap gets another try. */
  isFresh(path: string): boolean;
  /** The large files whose chunks the store has. */
  largeFiles(): Promise<Oid[]>;
  bytes: number;
  until: number;
}

/** Parents first, and folders without their content. A path that is absent has no entry; one that is left out is not listed. */
export type Look = Map<string, Entry | undefined>;

interface Visit {
  path: string;
  scope: Scope;
  hasLogs: boolean;
}

interface Found extends Visit {
  stat: Stats;
  ignored?: boolean;
}

export const isOwnFile = (stat: Stats): boolean => !process.getuid || stat.uid === process.getuid();

export const namedStampsFile = (storeDir: string): string => join(storeDir, 'named.cache');

/** By absolute path: a file's stamp when it was last copied, and its content then. */
function readStamps(storeDir: string): Map<string, string> {
  const rows = textIfFile(namedStampsFile(storeDir)).matchAll(/^(.+)\t(.+\t.+)\n/gm);
  return new Map(Array.from(rows, ([, key = '', value = '']) => [key, value]));
}

class Looker {
  readonly look: Look = new Map();
  private files: Found[] = [];
  private readonly scopes = new Map<string, Promise<Scope | undefined>>();
  private readonly breathe = breather(undefined);

  constructor(
    private readonly objects: Objects,
    private readonly request: LookRequest,
  ) {}

  async list({ path, isShallow, limit }: Spot): Promise<void> {
    const { root } = this.request;
    const scope = await this.scopeIn(parentPath(path));
    if (!scope || isInvisible(nameOf(path))) return;
    const known = this.files.length;
    const queue: Visit[] = [{ path, scope, hasLogs: true }];
    let bytes = 0;
    for (const visit of queue) {
      const found = await this.judge(visit);
      bytes += found?.stat.isFile() ? found.stat.size : 0;
      if (limit && (queue.length > limit.files || bytes > limit.bytes)) {
        for (const { path: listed } of queue) this.look.delete(listed);
        this.files.length = known;
        return;
      }
      if (found && !found.stat.isDirectory()) this.files.push(found);
      else if (found && !isShallow) for (const inner of await this.enter(root, found, queue.length)) queue.push(inner);
      await this.breathe();
    }
  }

  async copy(): Promise<void> {
    const { objects, request } = this;
    if (!this.files.length) return;
    const stamps = readStamps(objects.storeDir);
    const large: Oid[] = [];
    const knownChunks = chunksOfAll(objects, async () => [...large, ...(await request.largeFiles())]);
    let [left, isChanged] = [Math.min(request.bytes, Math.max(ALWAYS_TRIED_BYTES, roomOnDisk(objects.storeDir))), false];
    for (const found of this.files.sort((a, b) => a.stat.size - b.stat.size)) {
      const { path, stat, ignored, hasLogs } = found;
      const file = onDisk(request.root, path);
      const key = JSON.stringify(`${request.root}/${path}`);
      const stamp = hasLogs ? contentStamp(file) : `${stat.ino}:${stat.size}:${stat.mtimeMs}:${stat.ctimeMs}`;
      const [stampThen, oid = ''] = stamps.get(key)?.split('\t') ?? [];
      const was = await request.earlier(path);
      const isStored = (isBlob(was) && was.oid === oid) || (isLarge(oid) && (await objects.has(oid)));
      const late = stampedGap('late', stat);
      const staysLate = was?.kind === 'gap' && sameEntry(was, late) && !request.isFresh(path);
      if (isStored) large.push(oid);
      if (isStored && stamp === stampThen) this.look.set(path, entryFor(oid, stat, ignored));
      else if (staysLate) this.look.set(path, was);
      else if (!isBlob(was) && (stat.size > left || !endsInTime(stat.size, request.until))) this.look.set(path, late);
      else {
        const wasSettled = isSettled(stat, Date.now());
        const onChunk = (_: number, written: number): Promise<void> | undefined => {
          checkCopy(objects.storeDir, isBlob(was) ? Infinity : request.until, written);
          return this.breathe();
        };
        const entry = await storeFile(objects, file, found, { was, knownChunks, onChunk });
        this.look.set(path, entry?.kind === 'gap' && entry.reason === 'waiting' ? late : entry);
        stamps.delete(key);
        if (isBlob(entry) && wasSettled) stamps.set(key, `${stamp}\t${entry.oid}`);
        [left, isChanged] = [left - stat.size, true];
        await objects.drain();
      }
      await this.breathe();
    }
    const rows = (): string[] =>
      Array.from(stamps, ([key, value]) => `${key}\t${value}\n`).slice(-Math.min(MOST_STAMPS, 2 * this.files.length + 1000));
    if (isChanged) replaceQuickly(objects.storeDir, namedStampsFile(objects.storeDir), rows().join(''));
  }

  /** Nothing inside a folder that is excluded or holds dependencies. One that is missing has the rules of the folder above. */
  private scopeIn(folder: string): Promise<Scope | undefined> {
    const { root, coverage, isOutside } = this.request;
    const find = async (): Promise<Scope | undefined> => {
      if (!folder) return coverage.enter(coverage.outermost(), '', {});
      const [outer, stat] = [await this.scopeIn(parentPath(folder)), statOf(onDisk(root, folder))];
      if (!outer || !stat) return outer;
      if (stat === 'unreadable' || !stat.isDirectory() || isInvisible(nameOf(folder))) return undefined;
      const verdict = await coverage.judgeNamed(outer, folder, stat, isOutside);
      return verdict.gap ? undefined : coverage.enter(outer, folder, verdict);
    };
    if (!this.scopes.has(folder)) this.scopes.set(folder, find());
    return this.scopes.get(folder) as Promise<Scope | undefined>;
  }

  /** Records the path, and returns it if there is more to find out. */
  private async judge(visit: Visit): Promise<Found | undefined> {
    const { root, coverage, isOutside } = this.request;
    const { path, scope } = visit;
    const stat = statOf(onDisk(root, path));
    if (typeof stat !== 'object') return void this.look.set(path, stat && gap('unreadable'));
    const refusal = isInvisible(nameOf(path)) ? 'repository' : isOutside && !isOwnFile(stat) ? 'foreign' : undefined;
    const { gap: reason, ignored }: Verdict = refusal
      ? { gap: refusal }
      : await coverage.judgeNamed(scope, path, stat, isOutside);
    // A stamp shows a change where the content is not known.
    this.look.set(path, !reason ? bareFolder(modeOf(stat)) : stat.isFile() ? stampedGap(reason, stat) : gap(reason));
    return reason ? undefined : { ...visit, stat, ignored };
  }

  private async enter(root: string, { path, scope, ignored, stat }: Found, listed: number): Promise<Visit[]> {
    const { request } = this;
    const was = await request.earlier(path);
    let names: string[];
    try {
      names = listNames(onDisk(root, path));
    } catch (error) {
      if (!isUnreadable(error)) throw error;
      this.look.set(path, isGone(error) ? undefined : gap('unreadable'));
      return [];
    }
    if (
      Math.max(listed, this.look.size) + names.length > MOST_NAMES ||
      (was?.kind === 'gap' && was.reason === 'late' && !request.isFresh(path))
    ) {
      this.look.set(path, stampedGap('late', stat));
      return [];
    }
    if (!request.isOutside && names.includes('.git') && sharedGitDirOf(onDisk(root, path))) {
      this.look.set(path, gap('worktree'));
      return [];
    }
    const inner = request.coverage.enter(scope, path, { ignored }, names);
    const logs = findLogs(root, path, names);
    // The workspace's own repositories are followed by other means.
    const isSeen = (name: string): boolean =>
      !logs.stats.has(name) && (!isInvisible(name) || (request.isOutside && name === '.git'));
    return names.filter(isSeen).map((name) => ({ path: childPath(path, name), scope: inner, hasLogs: logs.touched.has(name) }));
  }
}

export async function lookAtNamed(objects: Objects, request: LookRequest): Promise<Look> {
  const looker = new Looker(objects, request);
  for (const spot of request.spots) await looker.list(spot);
  await looker.copy();
  return looker.look;
}

/** The path, or else the outermost folder above it that is missing too: whatever makes the path makes that folder. */
export function outermostMissing(root: string, path: string): string {
  let missing = path;
  for (const folder of statOf(onDisk(root, path)) ? [] : ancestorsOf(path)) {
    if (statOf(onDisk(root, folder))) break;
    missing = folder;
  }
  return missing;
}

/** Without those that lie in another. */
export function outermostOf(paths: Iterable<string>): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !ancestorsOf(path).some((folder) => all.has(folder)));
}
