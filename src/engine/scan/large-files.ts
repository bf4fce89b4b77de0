// Which of a scan's large files are copied: smallest first, within the workspace's budget, the disk's room and the time.
import { statfsSync } from 'node:fs';
import { childPath, MB, onDisk, statOf, type Settings } from '../base';
import {
  isLarge,
  LARGE_BYTES,
  largeSize,
  Objects,
  readFolder,
  sameEntry,
  type Entry,
  type FileEntry,
  type GapEntry,
  type Oid,
  type Snapshot,
} from '../store';
import { Coverage } from './coverage';
import type { FileRead } from './pending-folder';
import { chunksOfAll, CopyStopped, stampedGap } from './store-file';

/** Up to this size, a file that git does not ignore is source, which needs no share of the budget. */
const LARGEST_SOURCE_BYTES = 50 * MB;
/** On a slow machine. A copy that would not end in time at this speed is not begun. */
const BYTES_PER_MS = 150_000;
/** On a disk that is nearly full, this little is still written, as a few small files would be. */
export const ALWAYS_TRIED_BYTES = 8 * MB;
const MOST_RESERVED_BYTES = 2048 * MB;

export interface LargeFileRules {
  budget: number;
  /** A new file that cannot be copied by then waits for a later scan. */
  until?: number;
  /** Whether a file that changed may keep its earlier entry for now. */
  mayPassOver?(path: string): boolean;
  /** Files that were copied ahead of this scan, each with its `contentStamp` from before that. */
  copied?: Map<string, { stamp: string; oid: Oid }>;
}

export interface LargeRead extends FileRead {
  path: string;
  was?: Entry;
}

export function sharesBudget(size: number, ignored: boolean | undefined): boolean {
  return size > (ignored ? LARGE_BYTES : LARGEST_SOURCE_BYTES);
}

/** Known without reading it, which for a large file would take as much memory. */
export function isTooLargeToCompare({ settings }: { settings: Settings }, entry: Entry | undefined): boolean {
  return entry?.kind === 'file' && (largeSize(entry.oid) ?? 0) > settings.maxDiffMB * MB;
}

/** What may still be written to the store's disk: a tenth of it, up to 2 GB, stays free. */
export function roomOnDisk(storeDir: string): number {
  const { bavail, blocks, bsize } = statfsSync(storeDir);
  return blocks ? bavail * bsize - Math.min(MOST_RESERVED_BYTES, (blocks * bsize) / 10) : Infinity;
}

export const endsInTime = (bytes: number, until: number): boolean => Date.now() + bytes / BYTES_PER_MS <= until;

/** Only folders with extras can hold large files, so the rest are not read. */
export async function listLarge(
  objects: Objects,
  snapshot: Snapshot,
  folder = '',
): Promise<{ path: string; entry: FileEntry }[]> {
  const found: { path: string; entry: FileEntry }[][] = [];
  for (const [name, entry] of snapshot.extras ? await readFolder(objects, snapshot) : []) {
    if (entry?.kind === 'file' && isLarge(entry.oid)) found.push([{ path: childPath(folder, name), entry }]);
    if (entry?.kind === 'folder') found.push(await listLarge(objects, entry, childPath(folder, name)));
  }
  return found.flat();
}

/** Decides on each large file in turn. */
export class LargeFiles {
  readonly knownChunks: () => Promise<Set<Oid>>;
  private held?: ReturnType<typeof listLarge>;
  private left = 0;

  constructor(
    private readonly context: { root: string; objects: Objects; coverage: Coverage },
    private readonly previous: Snapshot,
    readonly rules: LargeFileRules,
  ) {
    this.knownChunks = chunksOfAll(context.objects, async () => (await this.listHeld()).map(({ entry }) => entry.oid));
  }

  /** A file that is captured keeps its place, so that no newcomer turns it into a gap. */
  async inOrder<Read extends LargeRead>(reads: Read[]): Promise<Read[]> {
    const paths = new Set(reads.map(({ path }) => path));
    this.left = this.rules.budget;
    for (const { path, entry } of reads.length ? await this.listHeld() : []) {
      const size = largeSize(entry.oid) ?? 0;
      if (!paths.has(path) && this.isBudgeted(path, size, entry.ignored) && statOf(onDisk(this.context.root, path)))
        this.left -= size;
    }
    const isNew = ({ was }: Read): number => Number(was?.kind !== 'file');
    return reads.toSorted((a, b) => isNew(a) - isNew(b) || a.size - b.size);
  }

  /** Takes the file's share of the budget, or says why it is not copied. */
  admit({ path, size, stat, ignored, was, isUnchanged }: LargeRead): GapEntry | undefined {
    const isHeld = was?.kind === 'file' && isLarge(was.oid);
    if (this.isBudgeted(path, size, ignored)) {
      // One that is unchanged is here because the rules have changed, and the budget may be smaller now.
      if (size > this.left && (!isHeld || isUnchanged)) return stampedGap('past-budget', stat);
      this.left -= size;
    }
    if (isHeld || isUnchanged || this.rules.copied?.has(path)) return undefined;
    if (size > roomOnDisk(this.context.objects.storeDir)) return stampedGap('no-room', stat);
    const waiting = stampedGap('waiting', stat);
    const until = this.deadlineFor({ size, ignored, was });
    const isInHand = until < Infinity && was?.kind === 'gap' && was.reason === 'waiting' && sameEntry(was, waiting);
    return isInHand || !endsInTime(size, until) ? waiting : undefined;
  }

  /** A file that is captured does not wait, or the turn that changed it could not be undone. */
  deadlineFor({ size, ignored, was }: Pick<LargeRead, 'size' | 'ignored' | 'was'>): number {
    return (was?.kind !== 'file' && sharesBudget(size, ignored) ? this.rules.until : undefined) ?? Infinity;
  }

  private isBudgeted(path: string, size: number, ignored: boolean | undefined): boolean {
    return sharesBudget(size, ignored) && !this.context.coverage.isCovered(path);
  }

  private listHeld(): ReturnType<typeof listLarge> {
    return (this.held ??= listLarge(this.context.objects, this.previous));
  }
}

/** Throws once the copy must not go on. */
export function checkCopy(storeDir: string, until: number, written: number): void {
  if (Date.now() > until) throw new CopyStopped('waiting');
  if (written > ALWAYS_TRIED_BYTES && roomOnDisk(storeDir) < 0) throw new CopyStopped('no-room');
}
