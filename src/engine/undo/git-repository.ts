// Bringing back a `.git` that was deleted, broken or made anew. No plan ever deletes one.
import { existsSync } from 'node:fs';
import { GitFailure, gitVersion, runGit, shellWord } from '../base';
import { endsOf, type Span } from '../model/git-moves';
import { headInWords } from '../model/git-summary';
import { lastAlive } from '../model/last-alive';
import type { Warning } from '../model/steps/description';
import type { Workspace } from '../model/workspace';
import {
  ASK_REFS,
  isRef,
  readItems,
  refsIn,
  shortName,
  targetOf,
  worktreeRootIn,
  type GitItems,
  type GitPlace,
} from '../project/git-items';
import { placeAt, withVault } from '../project/git-objects';
import { findMirror, type Mirror } from '../project/mirror';
import { dotGitIn, droppedModuleOf, UNREADABLE } from '../project/repository-value';
import { fateOf, oldTipAsBranch, type GitChoices, type Situation } from './git-choices';

export interface Revival extends GitChoices {
  /** The repository that comes back, against which the other items are judged. */
  situation?: Situation;
  place?: GitPlace;
  commonDir?: string;
  warnings?: Warning[];
}

const staying = (reason: string): Revival => ({ choices: [], staying: [{ what: '.git', reason }] });

/** Nothing where git cannot read it. */
export async function itemsOfMirror(ws: Workspace, { gitDir }: Mirror): Promise<GitItems | undefined> {
  const place = placeAt(ws, gitDir);
  try {
    return (await readItems({ ...place, git: withVault(ws, place) })).items;
  } catch (error) {
    if (error instanceof GitFailure) return undefined;
    throw error;
  }
}

async function situationIn(ws: Workspace, mirror: Mirror, situation: Situation): Promise<Situation> {
  const { left, spans } = situation;
  const now = (await itemsOfMirror(ws, mirror)) ?? left;
  // The mirror may have been brought up to date while the folder was being deleted.
  const lost = Object.keys(left).filter(
    (key) => !(key in now) && !spans.has(key) && (isRef(key) || key === 'stashes' || worktreeRootIn(key)),
  );
  return {
    ...situation,
    now,
    spans: new Map([...spans, ...lost.map((key): [string, Span[]] => [key, [{ before: left[key] }]])]),
  };
}

async function reviveWorktree(ws: Workspace, commonDir: string): Promise<Revival> {
  const { items } = (await lastAlive(ws)) ?? {};
  if (!items?.HEAD || !existsSync(commonDir))
    return staying(`It was a worktree of ${commonDir}. Bring that repository back first.`);
  const place = placeAt(ws, commonDir);
  const branch = targetOf(items.HEAD);
  const isBranchGone = branch && !(branch in refsIn(await runGit(place.git, ASK_REFS)));
  const edits = [...(isBranchGone ? [{ key: branch, to: items[branch] }] : []), { key: `worktree ${ws.root}`, to: items.HEAD }];
  return {
    place,
    commonDir,
    staying: [],
    choices: [{ what: '.git', effect: `comes back as a worktree on ${headInWords(items.HEAD)}`, edits, adds: true }],
  };
}

function hasMovedOn({ now, successor = {} }: Situation): boolean {
  const branches = Object.keys(successor.repository ? { ...now, ...successor } : successor).filter((key) =>
    key.startsWith('refs/heads/'),
  );
  return branches.some((key) => now[key] !== successor[key]);
}

/** Nothing where the repository itself needs nothing. */
export async function revivalOf(ws: Workspace, path: string, situation: Situation): Promise<Revival | undefined> {
  const { now, spans, left } = situation;
  const [from, to] = [now.repository, endsOf(spans.get('repository')).before];
  if (!spans.has('repository') || from === to)
    return from && from !== UNREADABLE
      ? undefined
      : staying('The repository is gone or cannot be read, so nothing can be done in it.');
  const wanted = dotGitIn(to);
  if (!wanted) return staying('A repository is never deleted. Delete it yourself if you do not want it.');
  if (wanted.kind === 'unreadable') return staying('git could not read the repository before, so what it held is unknown.');
  if (from && (fateOf(situation, 'repository').is !== 'due' || hasMovedOn(situation) || wanted.kind === 'worktree')) {
    const branches = Object.keys(left).filter((key) => key.startsWith('refs/heads/'));
    const choices = from === UNREADABLE ? [] : branches.flatMap((key) => oldTipAsBranch(situation, shortName(key), left[key]));
    return { ...staying('Another repository with later work stands in its place.'), choices };
  }
  if (wanted.kind === 'worktree') return reviveWorktree(ws, wanted.commonDir);

  const effect = from ? 'comes back, and the present one is set aside' : 'comes back';
  const choices = [
    {
      what: '.git',
      effect,
      edits: [{ key: 'repository', from, to }],
      adds: !from,
      doubt: spans.get('repository')?.at(-1)?.doubt,
    },
  ];
  const module = droppedModuleOf(ws, path, to);
  if (module && !module.copy) return staying("The submodule's repository is gone from .git/modules, and is not in the vault.");
  if (wanted.kind === 'file') return { choices, staying: [] };
  const mirror = findMirror(ws, wanted.mirror);
  if (!mirror) return staying('Its copy is no longer in the vault.');
  const message = 'Some objects had not been copied yet. Those that a remote has can be fetched again.';
  const canRefetch = (await gitVersion(ws.env)).localeCompare('2.36', 'en', { numeric: true }) >= 0;
  const command = canRefetch ? `git ${path ? `-C ${shellWord(path)} ` : ''}fetch --refetch --all` : undefined;
  const place = placeAt(ws, mirror.gitDir);
  return {
    choices,
    place,
    staying: [],
    situation: await situationIn(ws, mirror, situation),
    warnings: mirror.incomplete ? [{ kind: 'git', remains: "some of git's objects", message, command }] : [],
  };
}
