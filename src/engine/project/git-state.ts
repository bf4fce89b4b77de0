// Where the project's repository stands, and what is staged in it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, askGitFor, MB, stampOf } from '../base';
import { BatchReader, BLOB_MODE, isBlob, lookUp, SUBMODULE_MODE, type Oid, type Snapshot } from '../store';
import { DELETED, MOST_BLOB_BYTES } from './plumbing';
import { readRawDiff } from './raw-diff';
import type { Project, Repository } from './repository';

/** Changes whenever HEAD may have moved. */
export function positionStamp(repository: Repository): string {
  const { gitDir, commonDir } = repository;
  const log = join(gitDir, 'logs', 'HEAD');
  const shared = existsSync(log)
    ? []
    : [join(gitDir, 'index'), join(commonDir, 'refs', 'heads'), join(commonDir, 'reftable', 'tables.list')];
  return stampOf(join(gitDir, 'HEAD'), log, join(gitDir, 'reftable', 'tables.list'), ...shared);
}

export async function readPosition(repository: Repository): Promise<GitPosition> {
  if (!repository.exists()) return {};
  const [head, branch] = await Promise.all([
    askGitFor(repository.git, ['rev-parse', '-q', '--verify', 'HEAD']),
    askGitFor(repository.git, ['symbolic-ref', '-q', 'HEAD']),
  ]);
  if (head === undefined || branch === undefined) return { unknown: true };
  return { head: head ?? undefined, branch: branch?.replace(/^refs\/heads\//, '') };
}

async function readBranches(repository: Repository): Promise<GitState['branches']> {
  const output = await askGit(repository.git, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads']);
  const rows = output?.toString().matchAll(/^(\w+) refs\/heads\/(.+)$/gm);
  return rows && Object.fromEntries(Array.from(rows, ([, oid, name]) => [name, oid]));
}

/** Copies each staged blob into the store, unless the snapshot has the same bytes already. */
async function readStaged(ws: Project, onDisk: Snapshot, head: string | undefined): Promise<GitState['staged']> {
  const { repository } = ws;
  const base = head ?? (await askGitFor(repository.git, ['hash-object', '-t', 'tree', '--stdin']));
  const changes = base && (await readRawDiff(repository, 'diff-index', ['--cached', '--ita-invisible-in-index', base]));
  if (!changes) return undefined;
  const blobs = new BatchReader(repository.git, MOST_BLOB_BYTES);
  const staged: StagedEntry[] = [];
  try {
    for (const { path, to, status } of changes) {
      const { mode, oid } = to;
      const entry = await lookUp(ws.objects, onDisk, path);
      if (status === 'U') staged.push({ path, mode: BLOB_MODE, conflict: true });
      else if (status === 'D' || entry?.kind === 'gap') staged.push({ path, mode });
      else if (mode === SUBMODULE_MODE || (isBlob(entry) && entry.oid === oid)) staged.push({ path, mode, oid });
      else {
        const bytes = await blobs.read(oid);
        staged.push({
          path,
          mode,
          oid: bytes && bytes.length <= ws.settings.maxFileMB * MB ? ws.objects.write('blob', bytes) : undefined,
        });
        await ws.objects.drain();
      }
    }
  } finally {
    await blobs.close();
  }
  return staged;
}

export interface GitPosition {
  /** Absent before the first commit. */
  head?: string;
  /** Absent when HEAD is detached. */
  branch?: string;
  /** There is a repository, but git would not say where it stands. */
  unknown?: true;
}

/** One path where the project's index differs from its HEAD. */
export interface StagedEntry {
  path: string;
  /** git's mode, such as `100644`; `000000` for a staged deletion. */
  mode: string;
  /** The blob in the store; for a submodule, its commit. Absent for a deletion, a conflict, and a blob that was not captured. */
  oid?: Oid;
  conflict?: true;
}

/** The project's repository at one end of a turn. */
export interface GitState extends GitPosition {
  /** Every local branch with its commit. Absent where that is unknown. */
  branches?: Record<string, string>;
  /** Absent where the index was not captured. */
  staged?: StagedEntry[];
}

/** Nothing where there is no repository. The index is read only given the snapshot of the files, which holds most of its blobs. */
export async function readGitState(
  ws: Project,
  { head, branch, unknown }: GitPosition,
  onDisk?: Snapshot,
): Promise<GitState | undefined> {
  if (!ws.repository.exists()) return undefined;
  if (unknown) return { unknown };
  const [branches, staged] = await Promise.all([readBranches(ws.repository), onDisk && readStaged(ws, onDisk, head)]);
  return { head, branch, branches, staged };
}

/** Its content is not in the store, so it can neither be put back nor be replaced. */
export function isUncaptured({ mode, oid }: StagedEntry): boolean {
  return !oid && mode !== DELETED;
}
