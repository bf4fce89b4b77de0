// What an undo, a redo, a restore and an oops each want of git, as changes to take back.
import { childPath } from '../base';
import { attachmentOf, workOf } from '../model/chain';
import {
  changedKeys,
  gitChangesOf,
  latestRepositories,
  REPOSITORIES,
  repositoriesIn,
  stashChanges,
  type GitChanges,
  type GitMove,
  type Span,
} from '../model/git-moves';
import type { History } from '../model/history';
import type { TurnRecord } from '../model/state';
import type { RepositoryEdits } from '../model/steps/git-step';
import type { TurnsWork } from '../model/work-between';
import type { Workspace } from '../model/workspace';
import type { ItemEdit } from '../project/git-edits';
import { stashesOf, targetOf, type GitItems } from '../project/git-items';
import { findMirror } from '../project/mirror';
import { dotGitIn, type DotGit } from '../project/repository-value';
import type { Oid } from '../store';
import { itemsOfMirror } from './git-repository';
import type { Direction } from './parts';

async function movesOf(ws: Workspace, records: TurnRecord[]): Promise<GitMove[]> {
  const works = await Promise.all(
    records.filter(({ movedGit, state }) => movedGit || state === 'open').map(({ tip }) => workOf(ws.objects, tip)),
  );
  return works.flatMap(({ git = [] }) => git);
}

function reversed({ spans, found, left, successor }: GitChanges): GitChanges {
  const keys = spans.has('repository') ? ['repository'] : [...spans.keys()];
  const flipped = (key: string): Span[] =>
    (spans.get(key) ?? []).map((span) => ({ ...span, before: span.after, after: span.before })).reverse();
  return {
    spans: new Map(keys.map((key) => [key, flipped(key)])),
    found: successor ?? left,
    left: successor ?? found,
    successor: successor && left,
  };
}

/** `works` are oldest first. */
export async function gitToUndo(ws: Workspace, works: TurnsWork[], direction: Direction): Promise<Map<string, GitChanges>> {
  const changes = await gitChangesOf(
    ws.objects,
    works.flatMap(({ work }) => work.git ?? []),
  );
  return direction === 'undo' ? changes : new Map(Array.from(changes, ([path, own]) => [path, reversed(own)]));
}

export function gitToReverse(repositories: RepositoryEdits[] = []): Map<string, GitChanges> {
  return new Map(
    repositories.map(({ path, edits, head, commonDir }) => {
      const own = commonDir
        ? [{ key: 'repository', to: JSON.stringify({ kind: 'worktree', commonDir } satisfies DotGit) }]
        : edits;
      const replacement = own.filter(({ key }) => key === 'repository');
      const spans = new Map(
        (replacement.length ? replacement : own).map(({ key, from, to }: ItemEdit) => [key, [{ before: from, after: to }]]),
      );
      const found = { ...head, ...Object.fromEntries(edits.map(({ key, from }) => [key, from])) } as GitItems;
      return [path, { spans, found, left: replacement.length ? {} : head, successor: head }];
    }),
  );
}

/** Whether turns' own changes, taken forwards or backwards, lead from one value to the other. */
function areLinked(spans: Span[], from: string | undefined, to: string | undefined): boolean {
  const reached = new Set([from]);
  for (const value of reached)
    for (const { before, after } of spans) if (before === value || after === value) reached.add(before).add(after);
  return reached.has(to);
}

/** Each turn's changes apart, since a restore may stop between any two. */
async function spansByItem(ws: Workspace, records: TurnRecord[]): Promise<Map<string, Span[]>> {
  const all = new Map<string, Span[]>();
  for (const move of await movesOf(ws, records)) {
    for (const [key, spans] of (await gitChangesOf(ws.objects, [move])).get(move.repository)?.spans ?? []) {
      const id = childPath(move.repository, key);
      all.set(id, [...(all.get(id) ?? []), ...spans]);
    }
  }
  return all;
}

/**
 * What turns did between that moment and now. The person's own changes to git stay, but a repository that is gone always
 * comes back, and with `whole` so do HEAD and the index. Nothing where git's state was not recorded then.
 */
export async function gitToRestore(
  ws: Workspace,
  history: History,
  commit: Oid,
  turns: TurnRecord[],
  whole: boolean,
): Promise<Map<string, GitChanges> | undefined> {
  const list = await attachmentOf(ws.objects, commit, REPOSITORIES);
  if (!list) return undefined;
  const [then, repositories] = [await repositoriesIn(ws.objects, list), await latestRepositories(history)];
  const changes = new Map<string, GitChanges>();
  let byTurns: Map<string, Span[]> | undefined;
  for (const path of new Set([...then.keys(), ...repositories.keys()])) {
    const [found = {}, now = {}] = [then.get(path), repositories.get(path)];
    if (!changedKeys(found, now).length) continue;
    byTurns ??= await spansByItem(ws, turns);
    // Where the repository comes back, the items go on from what it held when it went.
    const left = found.repository === now.repository ? now : ((await itemsWhenGone(ws, found)) ?? found);
    const spans = new Map<string, Span[]>();
    for (const key of new Set([...changedKeys(found, now), ...changedKeys(found, left)])) {
      const [own, after] = [byTurns.get(childPath(path, key)) ?? [], (key === 'repository' ? now : left)[key]];
      const isPosition = key === 'index' || key === 'progress' || (key === 'HEAD' && !!targetOf(after));
      const isDue = areLinked(own, after, found[key]) || (whole && isPosition) || (key === 'repository' && !after);
      if (isDue) spans.set(key, [{ before: found[key], after }]);
      else if (key === 'stashes') spans.set(key, stashSpan(own, found[key], after));
      else if (!isPosition && (whole ? key === targetOf(found.HEAD) : own.some(({ before }) => before === found[key])))
        spans.set(key, [{ before: found[key], after: MOVED_ON }]);
    }
    if (spans.size) changes.set(path, { spans, found, left, successor: now });
  }
  return changes;
}

/** No item has this value, so the item counts as having moved on. */
const MOVED_ON = 'moved on';

/** Leaves out the stashes that the person made or dropped. */
function stashSpan(byTurns: Span[], then: string | undefined, now: string | undefined): Span[] {
  const touched = new Set(byTurns.flatMap((span) => Object.values(stashChanges([span])).flat()).map(({ oid }) => oid));
  const [before, after] = [then, now].map((value) => JSON.stringify(stashesOf(value).filter(({ oid }) => touched.has(oid))));
  return [{ before, after }];
}

async function itemsWhenGone(ws: Workspace, { repository }: GitItems): Promise<GitItems | undefined> {
  const dotGit = dotGitIn(repository);
  const mirror = dotGit?.kind === 'folder' && findMirror(ws, dotGit.mirror);
  const items = mirror && (await itemsOfMirror(ws, mirror));
  return items ? { ...items, repository: repository as string } : undefined;
}
