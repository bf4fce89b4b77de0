// Keeps the ledger's repositories and the vault up to date, and finds whose each move is.
import { existsSync } from 'node:fs';
import {
  childPath,
  GitFailure,
  hasStore,
  isUnreadable,
  locationOf,
  logFailure,
  messageOf,
  onDisk,
  realPath,
  startBackground,
} from '../base';
import {
  changedKeys,
  gitChangesOf,
  latestRepositories,
  REPOSITORIES,
  setRepositories,
  type GitMove,
  type Repositories,
} from '../model/git-moves';
import type { CallEnd, OpenTurn } from '../model/state';
import type { Transaction } from '../model/transaction';
import { settled } from '../model/work';
import type { Workspace } from '../model/workspace';
import type { Write } from '../model/write';
import { followHead } from '../project/arrivals';
import {
  differingKeys,
  hasMovedSince,
  readItems,
  stampsOf,
  worktreeRootIn,
  type GitItems,
  type GitPlace,
  type GitStamps,
} from '../project/git-items';
import { copyLocalWork, placeOf } from '../project/git-objects';
import { positionStamp } from '../project/git-state';
import { updateMirror } from '../project/mirror';
import { Repository } from '../project/repository';
import { dotGitIn, repositoryValue, UNREADABLE } from '../project/repository-value';
import { noteGone, outermostGitDir } from '../project/vault';
import { sharedGitDirOf } from '../project/worktrees';
import { bareFolder } from '../store';
import { detectedTurn, openDetected } from './detect';
import { turnRules } from './turn-rules';

export type OwnedMove = GitMove & Pick<Write, 'by'>;

interface Seen {
  items: GitItems;
  stamps: GitStamps;
}

/** Recording files must go on whatever becomes of the vault. */
async function keepObjects(ws: Workspace, place: GitPlace, items: GitItems, known: GitItems | undefined): Promise<void> {
  try {
    if (updateMirror(ws, realPath(outermostGitDir(place))) || !differingKeys(known, items).length) return;
    await copyLocalWork(ws, place, items);
    startBackground('fill-vault', ws.root, ws.env);
  } catch (error) {
    logFailure(ws, `git's objects could not be kept, so what git drops may not come back: ${messageOf(error)}`);
  }
}

/** `operation`: after one has written to git. A kill may yet roll that back, and the vault must then be as it was. */
type Look = 'stamps' | 'all' | 'operation';

async function readRepository(tx: Transaction, repository: Repository, known: Seen | undefined, look: Look): Promise<Seen> {
  const { ws } = tx;
  const [place, value] = [placeOf(ws, repository), repositoryValue(ws, repository)];
  try {
    const { items, stamps } = await readItems(place, known?.items.repository === value ? known : undefined);
    items.repository = value;
    const keep = (): Promise<void> => keepObjects(ws, place, items, known?.items);
    if (look === 'operation') tx.afterCommit.push(keep);
    else await keep();
    return { items, stamps };
  } catch (error) {
    if (!(error instanceof GitFailure) && !isUnreadable(error)) throw error;
    // Its items stay as last seen, so that none of them counts as deleted.
    return { items: { ...known?.items, repository: UNREADABLE }, stamps: stampsOf(place, ['refs']) };
  }
}

/** Reads the repositories whose stamps have changed. Nothing where no item has. A look at all also tries again what failed. */
async function readMoved(tx: Transaction, look: Look): Promise<Repositories | undefined> {
  const { ws, state, ledger } = tx;
  const stamps = new Map(ledger.oidOf(REPOSITORIES) ? state.repositories : []);
  const paths = [...new Set([...ws.scanner.repositoryPaths, ...stamps.keys()])].sort();
  const isThere = (path: string): boolean =>
    ws.scanner.repository(path).exists() && !(path && sharedGitDirOf(onDisk(ws.root, path)));
  const hasMoved = (path: string, known = stamps.get(path)): boolean =>
    isThere(path) ? look !== 'stamps' || !known || hasMovedSince(placeOf(ws, ws.scanner.repository(path)), known) : !!known;
  const moved = paths.filter((path) => hasMoved(path));
  state.repositories ??= [];
  if (!moved.length) return undefined;

  const was = await latestRepositories(tx);
  const now = new Map(was);
  for (const path of moved) {
    const [items, known] = [was.get(path), stamps.get(path)];
    const seen =
      isThere(path) && (await readRepository(tx, ws.scanner.repository(path), items && known && { items, stamps: known }, look));
    if (seen) {
      stamps.set(path, seen.stamps);
      now.set(path, seen.items);
    } else for (const map of [stamps, now]) map.delete(path);
    const old = dotGitIn(items?.repository);
    if (old?.kind === 'folder' && items?.repository !== now.get(path)?.repository) noteGone(ws, old.mirror);
  }
  state.repositories = [...stamps];
  return moved.some((path) => differingKeys(was.get(path), now.get(path)).length > 0) ? now : undefined;
}

/** `keeper` is a turn that was opened for a loss that nobody owns, and must be closed at once. */
export async function recordGitMoves(tx: Transaction, checkAll: boolean): Promise<{ moves: OwnedMove[]; keeper?: OpenTurn }> {
  const { ws, ledger } = tx;
  const isFirstLook = !tx.state.repositories;
  const now = await readMoved(tx, checkAll ? 'all' : 'stamps');
  if (!now) return { moves: [] };
  const was = await latestRepositories(tx);
  const lists = { before: ledger.oidOf(REPOSITORIES) ?? ws.objects.writeJson([]), after: ws.objects.writeJson([...now]) };
  const rules = turnRules(tx);
  const moves = (isFirstLook ? [] : [...new Set([...was.keys(), ...now.keys()])])
    .filter((path) => changedKeys(was.get(path), now.get(path)).length > 0)
    .map((repository) => {
      // A move gets its author by the rules for files, as if it were a change to the `.git` folder.
      const dotGit = { path: childPath(repository, '.git'), before: bareFolder(), after: bareFolder() };
      return { repository, ...lists, ...rules.ownerOf(dotGit) };
    });
  const keeper = await placeUnownedMoves(tx, moves);
  setRepositories(tx, now);
  return { moves, keeper };
}

/** What an operation has just done to git is no turn's. */
export async function acceptGitState(tx: Transaction): Promise<void> {
  const now = await readMoved(tx, 'operation');
  if (now) setRepositories(tx, now);
  tx.state.git = (await followHead(tx.ws.repository, undefined, positionStamp(tx.ws.repository))).seen;
}

/** The workspace's own repository went, or a worktree that has a history. */
async function isLoss({ ws }: Transaction, move: GitMove): Promise<boolean> {
  const spans = (await gitChangesOf(ws.objects, [{ ...move, suspects: undefined }])).get(move.repository)?.spans ?? [];
  return [...spans].some(([key, [span]]) => {
    if (span?.after !== undefined) return false;
    if (key === 'repository') return !move.repository && existsSync(ws.root);
    const root = worktreeRootIn(key);
    return !!root && hasStore(locationOf(root, ws.home));
  });
}

/** Gives the moves that nobody owns to a turn that the editor opened. A loss gets a turn of its own, which is returned. */
async function placeUnownedMoves(tx: Transaction, moves: OwnedMove[]): Promise<OpenTurn | undefined> {
  const seen = tx.state.open.find(({ record }) => record.source === 'git') ?? detectedTurn(tx);
  let keeper: OpenTurn | undefined;
  for (const move of moves.filter(({ by }) => by[0] === 'outside')) {
    if (!seen && !(await isLoss(tx, move))) continue;
    const turn = seen ?? (keeper ??= await openDetected(tx));
    move.by = [turn.record.turn];
  }
  return keeper;
}

/** The turn's moves, with the new ones that may be its own, and with the verdicts of the calls that have ended. */
export function extendMoves(
  earlier: GitMove[] = [],
  moves: OwnedMove[],
  turn: number,
  ends: Map<string, CallEnd>,
): [all: GitMove[], added: GitMove[]] {
  const added = moves.flatMap(({ by, suspects: all, ...move }) => {
    const suspects = all?.filter((suspect) => suspect.turn === turn);
    return suspects?.length ? [{ ...move, suspects }] : by.includes(turn) ? [move] : [];
  });
  return [[...earlier.map((move) => settled(move, ends)).filter(({ suspects }) => suspects?.length !== 0), ...added], added];
}
