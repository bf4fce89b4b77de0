// What a turn did to git, in the words that a person would use.
import { basename } from 'node:path';
import { LRUCache } from 'lru-cache';
import { count, type GitTarget } from '../base';
import {
  indexStateOf,
  isRef,
  shortName,
  targetOf,
  worktreeRootIn,
  type GitItems,
  type ProgressFiles,
} from '../project/git-items';
import { countCommits, objectsNamedBy, pathsBetween, placeOf, reasonFor, withVault } from '../project/git-objects';
import { UNREADABLE } from '../project/repository-value';
import { inRepository } from '../scan/coverage';
import { endsOf, gitChangesOf, otherEndOfMove, remoteOf, stashChanges, type GitChanges, type Span } from './git-moves';
import type { GitAction } from './turn';
import type { Work } from './work';
import type { Workspace } from './workspace';

/** Each needs several questions to git. Past this many, branches are only named. */
const MOST_EXAMINED = 10;
const MOST_OF_A_KIND = 3;
const UNDER_WAY: [file: string, name: string][] = [
  ['rebase-', 'rebase'],
  ['MERGE_HEAD', 'merge'],
  ['CHERRY_PICK_HEAD', 'cherry-pick'],
  ['REVERT_HEAD', 'revert'],
];

const summaries = new LRUCache<string, GitAction[]>({ max: 100 });

interface Subject extends GitChanges {
  git: GitTarget;
  /** The files that the turn changed. */
  paths: Set<string>;
}

const commits = (amount: number | undefined): string => (amount === undefined ? 'commits' : count(amount, 'commit'));
export const headInWords = (value = ''): string => shortName(targetOf(value) ?? value.slice(0, 8));

export function progressInWords(value: string | undefined): string {
  const names = (JSON.parse(value ?? '[]') as ProgressFiles).map(([name]) => name);
  return UNDER_WAY.find(([file]) => names.some((name) => name.startsWith(file)))?.[1] ?? 'cherry-pick';
}

/** `filter-branch` keeps what it rewrote under `refs/original`, which nobody would call a safe place. */
function tipsOf(items: GitItems): string[] {
  const refs = Object.entries(items).filter(([key]) => key === 'HEAD' || (isRef(key) && !key.startsWith('refs/original/')));
  return [...new Set(refs.flatMap(([key, value]) => objectsNamedBy(key, value)))];
}

async function aboutMovedBranch(
  { git, found, left }: Subject,
  key: string,
  { before = '', after = '' }: Span,
): Promise<GitAction> {
  const [name, isCurrent] = [shortName(key), key === 'HEAD' || key === targetOf(left.HEAD)];
  const [added, dropped, lost, made, reason] = await Promise.all([
    countCommits(git, [after], [before]),
    countCommits(git, [before], [after]),
    countCommits(git, [before], tipsOf(left)),
    countCommits(git, [after], tipsOf(found)),
    reasonFor(git, key, after),
  ]);
  if (dropped === 0) {
    if (/^(pull|merge|commit \(merge\))/.test(reason) || /^rebase/.test(reason))
      return {
        kind: reason.startsWith('pull') ? 'pulled' : 'merged',
        text: `${reason.startsWith('pull') ? 'pulled' : 'merged'} ${commits(added)} into ${name}`,
      };
    if (made === 0) return { kind: 'moved', text: `moved ${name} forward by ${commits(added)}` };
    return { kind: 'committed', text: `committed ${added ?? ''}${isCurrent ? '' : ` on ${name}`}`.trim() };
  }
  const loses = lost !== 0 || undefined;
  if (reason === 'commit (amend)' && dropped === 1) return { kind: 'amended', text: isCurrent ? 'amended' : `amended ${name}` };
  if (/^(rebase|pull)/.test(reason)) {
    const missing = (lost ?? 0) - (made ?? 0);
    return missing > 0
      ? { kind: 'rebased', text: `rebased ${name}, dropping ${commits(missing)}`, loses }
      : { kind: 'rebased', text: `rebased ${name}` };
  }
  if (reason.startsWith('filter-branch')) return { kind: 'rewrote', text: `rewrote ${commits(dropped)} of ${name}`, loses };
  return { kind: 'reset', text: `reset ${name}, dropping ${commits(dropped)}`, loses };
}

async function aboutBranch(subject: Subject, key: string, span: Span, examine: boolean): Promise<GitAction[]> {
  const { git, found, left } = subject;
  const name = shortName(key);
  if (span.before && span.after)
    return [examine ? await aboutMovedBranch(subject, key, span) : { kind: 'moved', text: `moved ${name}` }];
  if (span.before) {
    const lost = examine ? await countCommits(git, [span.before], tipsOf(left)) : undefined;
    return [
      {
        kind: 'branch-deleted',
        text: `deleted branch ${name}${lost ? ` (${commits(lost)})` : ''}`,
        loses: lost !== 0 || undefined,
      },
    ];
  }
  const made = examine ? await countCommits(git, [span.after ?? ''], tipsOf(found)) : 0;
  const committed = made ? [{ kind: 'committed', text: `committed ${made}` }] : [];
  const text = `${key === targetOf(left.HEAD) ? 'switched to new' : 'made'} branch ${name}`;
  return key === targetOf(found.HEAD) ? committed : [...committed, { kind: 'branch-made', text }];
}

async function aboutStashes({ git, paths }: Subject, spans: Span[]): Promise<GitAction[]> {
  const { gone, made } = stashChanges(spans);
  let popped = 0;
  for (const { oid } of gone.slice(0, MOST_EXAMINED)) {
    const stashed = await pathsBetween(git, `${oid}^`, oid);
    if (stashed?.length && stashed.every((path) => paths.has(path))) popped++;
  }
  const some = (amount: number): string => (amount === 1 ? 'a stash' : `${amount} stashes`);
  return [
    ...(made.length ? [{ kind: 'stashed', text: made.length === 1 ? 'stashed' : `stashed ${made.length} times` }] : []),
    ...(popped ? [{ kind: 'stash-popped', text: `popped ${some(popped)}` }] : []),
    ...(gone.length > popped
      ? [{ kind: 'stash-dropped', text: `dropped ${some(gone.length - popped)}`, loses: true as const }]
      : []),
  ];
}

function aboutRepository({ before, after }: Span): GitAction {
  if (after === UNREADABLE) return { kind: 'repository-broken', text: 'left the git repository unreadable', loses: true };
  if (before === UNREADABLE)
    return { kind: 'repository-unknown', text: 'changed a git repository that could not be read before' };
  if (!before) return { kind: 'repository-made', text: 'made a git repository' };
  return {
    kind: after ? 'repository-replaced' : 'repository-deleted',
    text: `${after ? 'replaced' : 'deleted'} the git repository`,
    loses: true,
  };
}

function aboutIndex({ before, after }: Span): GitAction[] {
  const [was, is] = [indexStateOf(before), indexStateOf(after)];
  if (was.base !== is.base) return [];
  const rows = new Map(was.staged.map(([path, stages]) => [path, String(stages)]));
  const staged = is.staged.filter(([path, stages]) => rows.get(path) !== String(stages));
  for (const [path] of is.staged) rows.delete(path);
  return [
    ...(staged.length ? [{ kind: 'staged', text: `staged ${count(staged.length, 'file')}` }] : []),
    ...(rows.size ? [{ kind: 'unstaged', text: `unstaged ${count(rows.size, 'file')}` }] : []),
  ];
}

/** Such as `tag` and `v1`. */
export function itemInWords(key: string): [noun: string, name: string] {
  const [, type = 'ref', name = key] =
    /^(refs\/heads\/|refs\/tags\/|config remote\.|config |worktree |file )(.*)$/s.exec(key) ?? [];
  const nouns: Record<string, string> = {
    'refs/heads/': 'branch',
    'refs/tags/': 'tag',
    'config remote.': 'remote',
    'config ': 'git setting',
    'file ': 'git file',
  };
  // A section's name can be a URL with a password in it.
  return [nouns[type] ?? type.trim(), type === 'config ' ? name.replace(/\/\/[^/]*@/, '//') : name];
}

/** The item that this one comes and goes with: a branch's settings, a remote's branches. */
export function leaderOf(key: string, spans: Map<string, Span[]>): string {
  const leader = key.startsWith('refs/remotes/')
    ? `config remote.${remoteOf(key)}`
    : key.replace(/^config branch\./, 'refs/heads/');
  const { before, after } = endsOf(spans.get(leader));
  return !before !== !after ? leader : key;
}

async function aboutItem(subject: Subject, key: string, spans: Span[], examine: boolean): Promise<GitAction[]> {
  const span = endsOf(spans);
  const { before, after } = span;
  if (key === 'repository') return [aboutRepository(span)];
  if (key === 'stashes') return aboutStashes(subject, spans);
  if (key === 'index') return subject.spans.has('progress') ? [] : aboutIndex(span);
  if (key === 'progress')
    return [
      { kind: 'progress', text: after ? `left a ${progressInWords(after)} half done` : `ended a ${progressInWords(before)}` },
    ];
  if (key.startsWith('refs/heads/')) return aboutBranch(subject, key, span, examine);
  if (key === 'HEAD') {
    const branch = subject.spans.get(targetOf(after) ?? '');
    if (subject.spans.has('progress') || (branch && !endsOf(branch).before)) return [];
    return [
      targetOf(before) || targetOf(after)
        ? { kind: 'switched', text: `switched to ${headInWords(after)}` }
        : await aboutMovedBranch(subject, key, span),
    ];
  }
  const [noun, name] = itemInWords(key);
  const movedTo = worktreeRootIn(otherEndOfMove(subject.spans, key) ?? '');
  if (movedTo)
    return before ? [{ kind: 'worktree-moved', text: `moved worktree ${basename(name)} to ${basename(movedTo)}` }] : [];
  const verb = !before ? 'made' : after ? 'changed' : noun === 'tag' || noun === 'ref' ? 'deleted' : 'removed';
  const isWorktree = noun === 'worktree';
  return [
    {
      kind: `${noun.replace('git ', '')}-${verb}`,
      text: `${verb} ${noun} ${isWorktree ? basename(name) : name}`,
      ...(isWorktree && !after && { loses: true }),
    },
  ];
}

/** `deleted tag a`, and so on a hundred times, becomes one line. */
function condensed(actions: GitAction[]): GitAction[] {
  return actions.flatMap((action) => {
    const alike = actions.filter(({ kind }) => kind === action.kind);
    if (alike.length <= MOST_OF_A_KIND) return [action];
    if (action !== alike[0]) return [];
    return [
      { ...action, text: `${action.text} and ${alike.length - 1} more`, loses: alike.some(({ loses }) => loses) || undefined },
    ];
  });
}

/** Losses come first. */
export async function summarizeGit(ws: Workspace, work: Work): Promise<GitAction[]> {
  const key = JSON.stringify(work.git ?? []);
  const known = work.git ? summaries.get(key) : [];
  if (known) return known;
  const actions: GitAction[] = [];
  for (const [repository, changes] of await gitChangesOf(ws.objects, work.git ?? [])) {
    const paths = new Set(work.changes.map(({ path }) => inRepository({ at: repository }, path)));
    const subject = { ...changes, paths, git: withVault(ws, placeOf(ws, ws.scanner.repository(repository))) };
    const isGone = changes.spans.has('repository');
    const items = [...changes.spans].filter(([item]) =>
      isGone ? item === 'repository' : leaderOf(item, changes.spans) === item,
    );
    const own: GitAction[] = [];
    for (const [index, [item, spans]] of items.entries())
      own.push(...(await aboutItem(subject, item, spans, index < MOST_EXAMINED)));
    actions.push(
      ...condensed(own).map((action) =>
        repository ? { ...action, repository, text: `${action.text} in ${repository}` } : action,
      ),
    );
  }
  const summary = actions.toSorted((a, b) => Number(!!b.loses) - Number(!!a.loses));
  summaries.set(key, summary);
  return summary;
}
