// Rule 2: what arrives because HEAD went to another branch, or took in others' commits, is git's.
import { createHash } from 'node:crypto';
import { askGit } from '../base/git';
import type { SeenGit } from '../model/state';
import { BatchReader } from '../store/batch-reader';
import { isBlob, sameEntry, type Difference, type Entry } from '../store/entry';
import { gitModeOf } from '../store/folders';
import type { Objects } from '../store/objects';
import { LINK_MODE } from '../store/trees';
import { isBinary, mergeInProcess } from '../text';
import { filteredPaths } from './filters';
import { hasRepository, readPosition } from './git-state';
import { readRawDiff, type Side } from './raw-diff';
import type { Repository } from './repository';

/** What moves of HEAD did to the files. */
export interface Arrivals {
  /** Such as `checkout: moving from main to topic`. */
  reason: string;
  /** For each path, oldest first. */
  paths: Map<string, { from?: Side; to?: Side }[]>;
  /** git could not say which paths, so any change may be its. */
  unknown?: true;
}

// A commit changes no file; a reset, a revert and a cherry-pick are work like any other.
const BRINGS_OTHERS_WORK = /^(checkout: moving|pull\b|merge\b|rebase\b|commit \(merge\)|clone:)/;
const REFLOG_LINES = 500;

async function readReflog(repository: Repository): Promise<string[]> {
  const output = await askGit(repository.git, [
    'log',
    '-g',
    `-${REFLOG_LINES}`,
    '--date=unix',
    '--format=%H %gd %gs',
    'HEAD',
    '--',
  ]);
  return output?.toString().split('\n').filter(Boolean) ?? [];
}

/** The stretches between commits that git brought in, oldest first. */
function stretchesSince(seen: SeenGit, now: SeenGit, reflog: string[]): { from: string; to: string; reason: string }[] {
  if (!seen.head || !now.head) return [];
  const last = seen.reflog ? reflog.indexOf(seen.reflog) : -1;
  if (last < 0)
    return seen.branch === now.branch ? [] : [{ from: seen.head, to: now.head, reason: `switch to ${now.branch ?? 'a commit'}` }];
  const stretches: { from: string; to: string; reason: string }[] = [];
  let [from, running] = [seen.head, false];
  for (const line of reflog.slice(0, last).reverse()) {
    const [, to = '', reason = ''] = /^(\w+) \S+ (.*)$/.exec(line) ?? [];
    const brings = BRINGS_OTHERS_WORK.test(reason);
    if (brings) stretches.push({ from: (running && stretches.pop()?.from) || from, to, reason });
    [from, running] = [to, brings];
  }
  return stretches.filter(({ from, to }) => from !== to);
}

const fileOrLink = (side: Side): Side | undefined => (/^(100|120)/.test(side.mode) ? side : undefined);

/** Where HEAD is now, and what came with it since it was last seen. */
export async function followHead(
  repository: Repository,
  seen: SeenGit | undefined,
  stamp: string,
): Promise<{ seen: SeenGit; arrivals?: Arrivals }> {
  if (seen?.stamp === stamp && !seen.unknown) return { seen };
  if (!hasRepository(repository)) return { seen: { stamp } };
  const [position, reflog] = await Promise.all([readPosition(repository), readReflog(repository)]);
  const now: SeenGit = { ...position, stamp, reflog: reflog[0] };
  const arrivals: Arrivals = { reason: '', paths: new Map() };
  for (const { from, to, reason } of seen ? stretchesSince(seen, now, reflog) : []) {
    const changes = await readRawDiff(repository, 'diff-tree', ['-r', from, to]);
    if (!changes) arrivals.unknown = true;
    for (const change of changes ?? []) {
      const step = { from: fileOrLink(change.from), to: fileOrLink(change.to) };
      arrivals.paths.set(change.path, [...(arrivals.paths.get(change.path) ?? []), step]);
    }
    arrivals.reason = reason;
  }
  return { seen: now, arrivals: arrivals.paths.size || arrivals.unknown ? arrivals : undefined };
}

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
    this.blobs = new BatchReader(repository.git);
  }

  close(): Promise<void> {
    return this.blobs.close();
  }

  /** `unclear` where git's part and the rest cannot be told apart. */
  async of({ path, before, after }: Difference): Promise<Entry | undefined | 'unclear'> {
    const steps = this.arrivals.paths.get(path);
    if (!steps && this.arrivals.unknown) return 'unclear';
    if (!steps || before?.kind === 'gap' || after?.kind === 'gap') return before;
    // Where git will not say which paths it filters, it may be any.
    const paths = [...(this.filtered ? [] : this.arrivals.paths.keys())];
    this.filtered ??= filteredPaths(this.repository.git, paths).catch(() => new Set(paths));
    // Such a blob, a pointer or ciphertext, is not what git put on the disk, so it must never become an entry.
    if ((await this.filtered).has(path)) {
      const isGits = (await this.standsFor(steps[0]?.from, before)) && (await this.standsFor(steps.at(-1)?.to, after));
      return isGits ? after : 'unclear';
    }
    let entry: Entry | undefined | 'unclear' = before?.kind === 'folder' ? undefined : before;
    for (const { from, to } of steps) if (entry !== 'unclear') entry = await this.apply(entry, from, to, after);
    if (entry === 'unclear') return holds(after, steps.at(-1)?.to) ? after : 'unclear';
    return sameEntry(entry, after) || (!entry && after?.kind === 'folder') ? after : entry;
  }

  /** git's blob is the entry, or a Git LFS pointer to it. */
  private async standsFor(side: Side | undefined, entry: Entry | undefined): Promise<boolean> {
    if (!side || !isBlob(entry) || holds(entry, side)) return holds(entry, side);
    const digest = createHash('sha256').update(await this.objects.read(entry.oid));
    return (await this.blobs.read(side.oid))?.includes(`\noid sha256:${digest.digest('hex')}\n`) ?? false;
  }

  private async apply(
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
      const merged = [base, ours, theirs].some(isBinary) ? undefined : mergeInProcess(base, ours, theirs);
      if (!merged || merged.conflict) return 'unclear';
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
