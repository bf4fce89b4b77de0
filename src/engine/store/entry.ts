/** A git object's id. That of a large file has more to it: see `chunks.ts`. */
export type Oid = string;

/** A folder's content: the git tree, and a tree of extras for what git cannot hold. */
export interface Snapshot {
  tree: Oid;
  extras?: Oid;
}

export interface FileEntry {
  kind: 'file';
  oid: Oid;
  /** Permission bits, such as 0o600. */
  mode: number;
  ignored?: true;
}

export interface LinkEntry {
  kind: 'link';
  oid: Oid;
  ignored?: true;
}

export interface FolderEntry extends Snapshot {
  kind: 'folder';
  mode: number;
}

export type GapReason =
  | 'too-large'
  | 'generated'
  | 'over-budget'
  | 'past-budget'
  | 'no-room'
  | 'waiting'
  | 'unsteady'
  | 'late'
  | 'foreign'
  | 'repository'
  | 'excluded'
  | 'unreadable'
  | 'special'
  | 'edits-only'
  | 'forgotten'
  | 'thinned'
  | 'damaged'
  | 'worktree'
  | 'imported';

/** A path that is not captured. It is never read as absent, written or deleted. */
export interface GapEntry {
  kind: 'gap';
  reason: GapReason;
  /** For a large file: its size and time, so that a change to it can at least be named. */
  stamp?: string;
}

/** What a snapshot holds at a path; `undefined` in its place means absent. */
export type Entry = FileEntry | LinkEntry | FolderEntry | GapEntry;
export type BlobEntry = FileEntry | LinkEntry;

/** One path that differs between two snapshots. A folder's content is reported path by path. */
export interface PathChange {
  path: string;
  before?: Entry;
  after?: Entry;
}

export function isBlob(entry: Entry | undefined): entry is BlobEntry {
  return entry?.kind === 'file' || entry?.kind === 'link';
}

/** Whether the path itself is the same on disk. What a folder holds, and whether git ignores a file, do not count. */
export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b || a.kind !== b.kind) return a === b;
  if (a.kind === 'gap') return a.stamp === (b as GapEntry).stamp;
  if (a.kind === 'folder') return a.mode === (b as FolderEntry).mode;
  return a.oid === (b as BlobEntry).oid && (a.kind === 'link' || a.mode === (b as FileEntry).mode);
}

export function sameSnapshot(a: Snapshot | undefined, b: Snapshot | undefined): boolean {
  return a?.tree === b?.tree && a?.extras === b?.extras;
}

export function gap(reason: GapReason): GapEntry {
  return { kind: 'gap', reason };
}
