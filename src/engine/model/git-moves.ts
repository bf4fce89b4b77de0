// What turns did to repositories. The ledger holds each repository's items as last seen, and every commit of a chain
// has that list attached, so a move needs only to name two of them.
import { LRUCache } from 'lru-cache';
import { differingKeys, stashesOf, targetOf, worktreeRootIn, type GitItems, type Stashes } from '../project/git-items';
import { UNREADABLE } from '../project/repository-value';
import { blobItem, Objects, type Oid, type TreeItem } from '../store';
import type { History } from './history';
import type { Transaction } from './transaction';
import type { Doubt } from './turn';
import { asItStands } from './work';
import type { Write } from './write';

/** By the folder in the workspace, which is '' for its own repository. */
export type Repositories = ReadonlyMap<string, GitItems>;

/** One repository changed between two snapshots. */
export interface GitMove extends Pick<Write, 'doubt' | 'named' | 'suspects' | 'changedAt'> {
  repository: string;
  /** The list of all repositories at each end. */
  before: Oid;
  after: Oid;
}

/** An item went from one value to another with nobody else's change between. Either is absent where the item was. */
export interface Span {
  before?: string;
  after?: string;
  doubt?: Doubt;
}

/** What some moves did to one repository. */
export interface GitChanges {
  /** By item, oldest first. */
  spans: Map<string, Span[]>;
  /** Its items before the first move and after the last. */
  found: GitItems;
  left: GitItems;
  /** Where it was deleted or replaced: the items of whatever stands in its place. */
  successor?: GitItems;
}

export const REPOSITORIES = 'repositories';

const lists = new LRUCache<Oid, Repositories>({ max: 16 });

export async function repositoriesIn(objects: Objects, list: Oid): Promise<Repositories> {
  const repositories = lists.get(list) ?? new Map(await objects.readJson<[string, GitItems][]>(list));
  lists.set(list, repositories);
  return repositories;
}

/** As last seen. */
export async function latestRepositories({ ledger }: History): Promise<Repositories> {
  return lists.get(ledger.oidOf(REPOSITORIES) ?? '') ?? new Map(await ledger.list(REPOSITORIES));
}

export function setRepositories({ ledger }: History, repositories: Repositories): void {
  ledger.setList(REPOSITORIES, [...repositories]);
  lists.set(ledger.oidOf(REPOSITORIES) as Oid, repositories);
}

/** With no repository the list is empty. Its absence means that nothing was recorded. */
export function repositoryAttachments({ ws, ledger, state }: Transaction): TreeItem[] {
  return state.repositories ? [blobItem(REPOSITORIES, ledger.oidOf(REPOSITORIES) ?? ws.objects.writeJson([]))] : [];
}

export const remoteOf = (key: string): string | undefined => /^(?:refs\/remotes\/|config remote\.)([^/]+)/.exec(key)?.[1];

/** The items that differ, less what a fetch or the work in another worktree changes. */
export function changedKeys(before: GitItems = {}, after: GitItems = {}): string[] {
  const isReadableAgain = before.repository === UNREADABLE && !!before.HEAD && !!after.HEAD;
  if (before.repository !== after.repository && !isReadableAgain) return ['repository'];
  const worktrees = Object.keys(before).filter((key) => key.startsWith('worktree ') && key in after);
  const elsewhere = new Set(worktrees.flatMap((key) => [key, targetOf(before[key]), targetOf(after[key])]));
  const fetched = new Set(['fetched', ...(after.fetched?.split('\n') ?? []).filter((tag) => !(tag in before))]);
  const cameOrWent = (key: string): boolean => key in before !== key in after;
  return differingKeys(before, after).filter(
    (key) =>
      !elsewhere.has(key) &&
      !fetched.has(key) &&
      (!key.startsWith('refs/remotes/') || cameOrWent(`config remote.${remoteOf(key)}`)),
  );
}

/** `moves` are oldest first. Those of a call that seems not to have been running are left out. */
export async function gitChangesOf(objects: Objects, moves: GitMove[]): Promise<Map<string, GitChanges>> {
  const all = new Map<string, GitChanges>();
  for (const move of moves.flatMap((logged) => asItStands(logged) ?? [])) {
    const [before = {}, after = {}] = await Promise.all(
      [move.before, move.after].map(async (list) => (await repositoriesIn(objects, list)).get(move.repository)),
    );
    const changes = all.get(move.repository) ?? { spans: new Map<string, Span[]>(), found: before, left: before };
    all.set(move.repository, changes);
    const isOriginal = after.repository === changes.found.repository;
    if (isOriginal) changes.left = after;
    changes.successor = isOriginal ? undefined : after;
    for (const key of changedKeys(before, after).filter((key) => isOriginal || key === 'repository')) {
      const spans = changes.spans.get(key) ?? [];
      const earlier = spans.length && spans.at(-1)?.after === before[key] ? spans.pop() : undefined;
      const span = { before: earlier ? earlier.before : before[key], after: after[key], doubt: earlier?.doubt ?? move.doubt };
      if (span.before !== span.after) spans.push(span);
      if (spans.length) changes.spans.set(key, spans);
      else changes.spans.delete(key);
    }
  }
  return new Map([...all].filter(([, { spans }]) => spans.size > 0));
}

export const endsOf = (spans: Span[] = []): Span => ({ before: spans[0]?.before, after: spans.at(-1)?.after });

/** The stashes that these spans took off the list for good, and those that they left on it. */
export function stashChanges(spans: Span[]): { gone: Stashes; made: Stashes } {
  const [gone, made] = [new Map<string, Stashes[number]>(), new Map<string, Stashes[number]>()];
  for (const span of spans) {
    const [before, after] = [stashesOf(span.before), stashesOf(span.after)];
    for (const stash of before)
      if (!after.some(({ oid }) => oid === stash.oid) && !made.delete(stash.oid)) gone.set(stash.oid, stash);
    for (const stash of after)
      if (!before.some(({ oid }) => oid === stash.oid) && !gone.delete(stash.oid)) made.set(stash.oid, stash);
  }
  return { gone: [...gone.values()], made: [...made.values()] };
}

/** `git worktree move` shows as one worktree that went and one that came, on the same HEAD. Gives the other end's key. */
export function otherEndOfMove(spans: Map<string, Span[]>, key: string): string | undefined {
  const { before, after } = endsOf(spans.get(key));
  if (!worktreeRootIn(key) || !before === !after) return undefined;
  return [...spans.keys()].find((other) => {
    const ends = endsOf(spans.get(other));
    return worktreeRootIn(other) && ends.before === after && ends.after === before;
  });
}
