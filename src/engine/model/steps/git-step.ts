// The plan step that writes to repositories: refs, HEAD, the index, stashes, settings, worktrees and `.git` itself.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { refusalError, shortHash, TEMP_PREFIX } from '../../base';
import { applyEdits, reverseEdits, type ItemEdit } from '../../project/git-edits';
import { shortName, worktreeRootIn, type GitItems, type GitPlace } from '../../project/git-items';
import { bringBackObjects, objectsNamedBy, placeAt, placeOf, swapsBetween, withVault } from '../../project/git-objects';
import { rollBackIndex, writeIndexEntries, type IndexSwap } from '../../project/index-entries';
import { copyDroppedModule, copyMirror, findMirror } from '../../project/mirror';
import { dotGitIn, droppedModuleOf } from '../../project/repository-value';
import { moveFolder, noteCopy, placeAside } from '../../project/vault';
import { registrationsOf } from '../../project/worktrees';
import { latestRepositories } from '../git-moves';
import type { Period } from '../last-alive';
import type { Workspace } from '../workspace';
import type { PlanRow, Warning } from './description';
import { stalePlan } from './files-apply';
import { addWorktree, prepareWorktree, unregisterWorktree, type NewWorktree } from './git-worktrees';
import type { StepKind } from './kinds';

export interface RepositoryEdits {
  /** The folder in the workspace. */
  path: string;
  /** For a workspace that is a removed worktree: the repository in which it comes back. */
  commonDir?: string;
  /** With an edit of `repository`, the others apply to the one that comes back. */
  edits: ItemEdit[];
  /** HEAD and its branch, as they will be. */
  head: GitItems;
  /** When the worktrees that come back were removed, if that is known. */
  removal?: Period;
}

export interface GitStep {
  kind: 'git';
  repositories: RepositoryEdits[];
  rows: PlanRow[];
  warnings: Warning[];
}

interface GitJournal extends Pick<RepositoryEdits, 'path' | 'commonDir' | 'edits'> {
  /** Done first, in this order. Each has a temporary name at one end. */
  renames: [from: string, to: string][];
  index: IndexSwap[];
  worktrees: NewWorktree[];
}

const dotGitEdit = (edits: ItemEdit[]): ItemEdit | undefined => edits.find(({ key }) => key === 'repository');

function placeFor(ws: Workspace, { path, commonDir }: Pick<RepositoryEdits, 'path' | 'commonDir'>): GitPlace {
  return commonDir ? placeAt(ws, commonDir) : placeOf(ws, ws.scanner.repository(path));
}

export function refuseIfIndexLocked(ws: Workspace, repository: RepositoryEdits): void {
  const lock = join(placeFor(ws, repository).gitDir, 'index.lock');
  if (!repository.edits.some(({ key }) => key === 'index' || key === 'HEAD') || !existsSync(lock)) return;
  const hint = 'Wait for the git command that holds it. If none is running, delete that file and try again.';
  throw refusalError('locked', `git's index is locked by ${lock}, so nothing was written.`, hint);
}

function stageDotGit(ws: Workspace, value: string | undefined, staged: string): void {
  const dotGit = dotGitIn(value);
  mkdirSync(ws.root, { recursive: true });
  rmSync(staged, { recursive: true, force: true });
  if (dotGit?.kind === 'file') return writeFileSync(staged, dotGit.text);
  const mirror = dotGit?.kind === 'folder' && findMirror(ws, dotGit.mirror);
  if (!mirror) throw stalePlan('.git');
  copyMirror(mirror, staged);
  noteCopy(ws, staged, dotGit.mirror);
}

async function prepare(ws: Workspace, repository: RepositoryEdits, operation: number): Promise<GitJournal> {
  const { path, commonDir, edits } = repository;
  const entry: GitJournal = { path, commonDir, edits, renames: [], index: [], worktrees: [] };
  const tempFor = (file: string): string => `${TEMP_PREFIX}${operation}-${shortHash(file)}`;
  const setAside = (file: string, folder = dirname(file)): unknown =>
    entry.renames.push([file, join(folder, `${tempFor(file)}.old`)]);
  let place = placeFor(ws, repository);

  const replacement = dotGitEdit(edits);
  if (replacement) {
    const dotGit = join(ws.root, path, '.git');
    const staged = join(ws.root, `${tempFor(dotGit)}.new`);
    stageDotGit(ws, replacement.to, staged);
    if (replacement.from) setAside(dotGit, ws.root);
    entry.renames.push([staged, dotGit]);
    place = placeAt(ws, staged);
    const module = droppedModuleOf(ws, path, replacement.to);
    if (module?.copy) {
      const stagedModule = join(ws.root, `${tempFor(module.gitDir)}.new`);
      rmSync(stagedModule, { recursive: true, force: true });
      copyDroppedModule(module.copy, stagedModule);
      entry.renames.push([stagedModule, module.gitDir]);
    }
  }
  for (const { key, from, to } of edits) {
    const root = worktreeRootIn(key);
    if (key === 'index') entry.index = await swapsBetween(withVault(ws, place), from, to);
    else if (root && to) entry.worktrees.push(await prepareWorktree(ws, root, to, operation, repository.removal));
    else if (root) {
      setAside(root);
      for (const registration of registrationsOf(place.commonDir, root)) setAside(registration, place.commonDir);
    }
  }
  for (const { staged, root } of entry.worktrees) if (staged) entry.renames.push([staged, root]);
  return entry;
}

async function apply(ws: Workspace, entry: GitJournal): Promise<void> {
  for (const [from, to] of entry.renames) {
    if (existsSync(to)) throw stalePlan(to);
    moveFolder(from, to);
  }
  const place = placeFor(ws, entry);
  await bringBackObjects(
    ws,
    place,
    entry.edits.flatMap(({ key, to }) => objectsNamedBy(key, to)),
  );
  writeIndexEntries(place.git, entry.index, 'result');
  applyEdits(place, entry.edits);
  if (entry.worktrees.some(({ staged }) => !staged)) mkdirSync(ws.root, { recursive: true });
  for (const worktree of entry.worktrees) await addWorktree(ws, place, worktree);
}

function reverse(ws: Workspace, entry: GitJournal): void {
  const place = placeFor(ws, entry);
  for (const worktree of entry.worktrees)
    if (!worktree.staged || !existsSync(worktree.staged)) unregisterWorktree(place, worktree);
  // A repository that was put in place goes again as a whole, and one that is gone since has nothing to mend.
  if (!dotGitEdit(entry.edits) && existsSync(place.gitDir)) {
    reverseEdits(place, entry.edits);
    rollBackIndex(place.git, entry.index);
  }
  for (const [from, to] of entry.renames.toReversed()) if (existsSync(to) && !existsSync(from)) moveFolder(to, from);
}

/** A repository or worktree is never deleted. It waits in the vault until its turns are dropped. */
function cleanUp(ws: Workspace, entries: GitJournal[]): void {
  for (const temp of entries.flatMap(({ renames }) => renames.flat()))
    if (basename(temp).startsWith(TEMP_PREFIX) && existsSync(temp)) moveFolder(temp, placeAside(ws));
}

export const gitStep: StepKind<GitStep, GitJournal[]> = {
  journalKey: 'git',
  describe: ({ rows, warnings }) => ({ sections: [{ kind: 'git', heading: 'Will be done in git', rows }], warnings }),

  async recheck(tx, { repositories }) {
    const now = await latestRepositories(tx);
    for (const repository of repositories) {
      refuseIfIndexLocked(tx.ws, repository);
      const { path, edits, commonDir } = repository;
      const replacement = dotGitEdit(edits);
      const moved = (replacement ? [replacement] : commonDir ? [] : edits).find(({ key, from }) => now.get(path)?.[key] !== from);
      if (moved) throw stalePlan(`git's ${shortName(moved.key)}`);
    }
  },

  saveForOops: async (_, { repositories }) => ({ attachments: [], meta: { git: repositories } }),

  async journal({ ws }, { repositories }, operation) {
    const entries: GitJournal[] = [];
    for (const repository of repositories) entries.push(await prepare(ws, repository, operation));
    return entries;
  },
  async apply(ws, entries) {
    for (const entry of entries) await apply(ws, entry);
  },
  reverse: (ws, entries) => entries.toReversed().forEach((entry) => reverse(ws, entry)),
  cleanUp,
};
