// Where the project's repository stands, and what is staged in it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, askGitFor } from '../base/git';
import { MB } from '../base/settings';
import type { Transaction } from '../model/transaction';
import type { GitPosition, GitState, StagedEntry } from '../model/turn';
import { BatchReader } from '../store/batch-reader';
import { blobItem } from '../store/commits';
import { isBlob } from '../store/entry';
import { lookUp } from '../store/snapshots';
import { BLOB_MODE, SUBMODULE_MODE, type TreeItem } from '../store/trees';
import { readRawDiff } from './raw-diff';
import { stampOf, type Repository } from './repository';

export const GIT_STATE = 'git';

type Reading = Pick<Transaction, 'ws' | 'state' | 'head'>;

export function hasRepository(repository: Repository): boolean {
  return existsSync(join(repository.folder, '.git'));
}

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
  if (!hasRepository(repository)) return {};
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
async function readStaged(tx: Reading, repository: Repository, head: string | undefined): Promise<GitState['staged']> {
  const base = head ?? (await askGitFor(repository.git, ['hash-object', '-t', 'tree', '--stdin']));
  const changes = base && (await readRawDiff(repository, 'diff-index', ['--cached', '--ita-invisible-in-index', base]));
  if (!changes) return undefined;
  const blobs = new BatchReader(repository.git);
  const staged: StagedEntry[] = [];
  try {
    for (const { path, to, status } of changes) {
      const { mode, oid } = to;
      const onDisk = await lookUp(tx.ws.objects, tx.head, path);
      if (status === 'U') staged.push({ path, mode: BLOB_MODE, conflict: true });
      else if (status === 'D' || onDisk?.kind === 'gap') staged.push({ path, mode });
      else if (mode === SUBMODULE_MODE || (isBlob(onDisk) && onDisk.oid === oid)) staged.push({ path, mode, oid });
      else {
        const bytes = await blobs.read(oid);
        staged.push({
          path,
          mode,
          oid: bytes && bytes.length <= tx.ws.settings.maxFileMB * MB ? tx.ws.objects.write('blob', bytes) : undefined,
        });
        await tx.ws.objects.drain();
      }
    }
  } finally {
    await blobs.close();
  }
  return staged;
}

export function gitStateItems(tx: Pick<Transaction, 'ws'>, state: GitState): TreeItem[] {
  const blobs = new Set(state.staged?.flatMap(({ mode, oid }) => (oid && mode !== SUBMODULE_MODE ? [oid] : [])));
  return [blobItem(GIT_STATE, tx.ws.objects.writeJson(state)), ...Array.from(blobs, (oid) => blobItem(`staged-${oid}`, oid))];
}

/** Nothing where there is no repository. */
export async function readGitState(tx: Reading): Promise<GitState | undefined> {
  const repository = tx.ws.scanner.repository();
  if (!hasRepository(repository)) return undefined;
  const { head, branch, unknown } = tx.state.git ?? {};
  if (unknown) return { unknown };
  const [branches, staged] = await Promise.all([
    readBranches(repository),
    tx.state.editsOnly ? undefined : readStaged(tx, repository, head),
  ]);
  return { head, branch, branches, staged };
}

/** The attachments that record the repository at one end of a turn, a mark or an operation. */
export async function captureGitState(tx: Transaction): Promise<TreeItem[]> {
  const state = await readGitState(tx);
  return state ? gitStateItems(tx, state) : [];
}
