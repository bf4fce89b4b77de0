// Tells what git brought in from what else changed in the same files.
import { createHash } from 'node:crypto';
import {
  BatchReader,
  gitModeOf,
  isBlob,
  largeSize,
  LINK_MODE,
  piecesOf,
  sameEntry,
  type Entry,
  type Objects,
  type PathChange,
} from '../store';
import { isBinary, merge } from '../text';
import type { Arrivals } from './arrivals';
import { filteredPaths, MOST_BLOB_BYTES } from './plumbing';
import type { Side } from './raw-diff';
import type { Repository } from './repository';

const holds = (entry: Entry | undefined, side: Side | undefined): boolean =>
  side ? isBlob(entry) && entry.oid === side.oid : !entry;

/** Works out what a path would hold had only git acted on it. */
export class GitShare {
  private readonly blobs: BatchReader;
  private filtered?: Promise<Set<string>>;

  constructor(
    private readonly objects: Objects,
    private readonly repository: Repository,
    private readonly arrivals: Arrivals,
  ) {
    this.blobs = new BatchReader(repository.git, MOST_BLOB_BYTES);
  }

  close(): Promise<void> {
    return this.blobs.close();
  }

  /** `unclear` where git's part and the rest cannot be told apart. */
  async of({ path, before, after }: PathChange): Promise<Entry | undefined | 'unclear'> {
    const steps = this.arrivals.paths.get(path);
    if (!steps && this.arrivals.unknown) return 'unclear';
    if (!steps || before?.kind === 'gap' || after?.kind === 'gap') return before;
    // git overwrites an ignored file without a word, and cannot give it back.
    if (!steps[0]?.from && isBlob(before) && before.ignored && !holds(before, steps[0]?.to)) return before;
    // Where git will not say which paths it filters, it may be any.
    const paths = [...(this.filtered ? [] : this.arrivals.paths.keys())];
    this.filtered ??= filteredPaths(this.repository.git, paths).catch(() => new Set(paths));
    // Such a blob, a pointer or ciphertext, is not what git put on the disk, so it must never become an entry.
    if ((await this.filtered).has(path)) {
      const isGits = (await this.standsFor(steps[0]?.from, before)) && (await this.standsFor(steps.at(-1)?.to, after));
      return isGits ? after : 'unclear';
    }
    if ([before, after].some((side) => isBlob(side) && (largeSize(side.oid) ?? 0) > MOST_BLOB_BYTES)) return 'unclear';
    let entry: Entry | undefined | 'unclear' = before?.kind === 'folder' ? undefined : before;
    for (const { from, to } of steps) if (entry !== 'unclear') entry = await this.apply(path, entry, from, to, after);
    if (entry === 'unclear') return holds(after, steps.at(-1)?.to) ? after : 'unclear';
    return sameEntry(entry, after) || (!entry && after?.kind === 'folder') ? after : entry;
  }

  /** git's blob is the entry, or a Git LFS pointer to it. */
  private async standsFor(side: Side | undefined, entry: Entry | undefined): Promise<boolean> {
    if (!side || !isBlob(entry) || holds(entry, side)) return holds(entry, side);
    const digest = createHash('sha256');
    for await (const piece of piecesOf(this.objects, entry.oid)) digest.update(piece);
    return (await this.blobs.read(side.oid))?.includes(`\noid sha256:${digest.digest('hex')}\n`) ?? false;
  }

  private async apply(
    path: string,
    entry: Entry | undefined,
    from: Side | undefined,
    to: Side | undefined,
    after: Entry | undefined,
  ): Promise<Entry | undefined | 'unclear'> {
    if (holds(entry, from) && holds(after, to)) return after;
    if (!to) return !entry || (await this.isCheckedOut(entry, from)) ? undefined : 'unclear';
    const like = isBlob(entry) ? entry : isBlob(after) ? after : undefined;
    const current = like ? await this.objects.read(like.oid) : Buffer.alloc(0);
    const [base, theirs] = [await this.checkedOut(from, current), await this.checkedOut(to, current)];
    if (!base || !theirs || (from && !entry)) return 'unclear';
    const ours = entry ? current : base;
    let bytes = theirs;
    if (!ours.equals(base)) {
      const merged = merge({ path, base, ours, theirs });
      if (merged.kind === 'conflict') return 'unclear';
      bytes = merged.bytes;
    }
    const oid = this.objects.write('blob', bytes);
    if (to.mode === LINK_MODE) return { kind: 'link', oid };
    const model = [after, entry].find((candidate) => candidate?.kind === 'file' && gitModeOf(candidate) === to.mode);
    return { kind: 'file', oid, mode: model?.kind === 'file' ? model.mode : parseInt(to.mode.slice(3), 8) };
  }

  private async isCheckedOut(entry: Entry, side: Side | undefined): Promise<boolean> {
    if (!isBlob(entry) || holds(entry, side)) return holds(entry, side);
    const bytes = await this.objects.read(entry.oid);
    return (await this.checkedOut(side, bytes))?.equals(bytes) ?? false;
  }

  /** A blob with the line endings of the file on disk. Filters are never run. */
  private async checkedOut(side: Side | undefined, like: Buffer): Promise<Buffer | undefined> {
    const bytes = side ? await this.blobs.read(side.oid) : Buffer.alloc(0);
    if (!bytes || isBinary(bytes) || bytes.includes('\r\n') || !like.includes('\r\n')) return bytes;
    return Buffer.from(bytes.toString('latin1').replaceAll('\n', '\r\n'), 'latin1');
  }
}
