// A turn's row: what a list shows of it.
import { basename } from 'node:path';
import { count, nameOf, shorten, someOf } from '../base';
import { measuredWorkOf } from './chain';
import { summarizeGit } from './git-summary';
import { isCaptured, totalsOf, visibleChanges } from './measure';
import { visibleOutside } from './outside';
import type { TurnRecord } from './state';
import type { Transaction } from './transaction';
import type { Change, GitAction, Turn, WorktreePart } from './turn';

const MAX_LABEL = 120;

export function labelOf(prompt: string): string {
  return shorten((/\S.*/.exec(prompt.slice(0, 10_000))?.[0] ?? '').trim(), MAX_LABEL);
}

/** The turn's parts in other worktrees, as far as they did anything. */
export function partsElsewhere({ worktrees = [] }: Pick<Turn, 'worktrees'>): WorktreePart[] {
  return worktrees.filter(({ files, movedGit, origin }) => (files > 0 || movedGit) && !origin);
}

/** Such as `2 files` or `git's state`. */
export const partInWords = ({ files }: WorktreePart): string => (files ? count(files, 'file') : "git's state");

/** It changed files, whether or not they were captured, or git, or another worktree. */
export function didSomething({ files, uncaptured, outsideFiles, git, worktrees }: Turn): boolean {
  return files > 0 || !!uncaptured || !!outsideFiles || !!git || partsElsewhere({ worktrees }).length > 0;
}

/** What a turn did to git and in other worktrees, each in a few words. */
export function gitInWords({ git = [], worktrees = [] }: Turn): string[] {
  return [
    ...git.map(({ text }) => text),
    ...partsElsewhere({ worktrees }).map(
      (part) => `changed ${partInWords(part)} in worktree ${basename(part.root)} (turn ${part.turn} there)`,
    ),
  ];
}

/** The public part of a record. */
export function rowOf(record: TurnRecord): Turn {
  return {
    turn: record.turn,
    label: record.label,
    agent: record.agent,
    source: record.source,
    conversation: record.conversation,
    state: record.state,
    startedAt: record.startedAt,
    endedAt: record.endedAt,
    files: record.files,
    added: record.added,
    deleted: record.deleted,
    rewrites: record.rewrites,
    uncaptured: record.uncaptured,
    outsideFiles: record.outsideFiles,
    formatting: record.formatting,
    markers: record.markers,
    git: record.git,
    worktrees: record.worktrees,
    steps: record.steps,
    branch: record.branch,
    tip: record.tip,
  };
}

function detectedLabel(changes: Change[], [action]: GitAction[]): string {
  if (action && !changes.length) return labelOf(action.text.replace(/^./, (first) => first.toUpperCase()));
  const paths = changes.map(({ path }) => path);
  const verb = changes.every(({ after }) => !after) ? 'Deleted' : changes.every(({ before }) => !before) ? 'Added' : 'Changed';
  return labelOf(paths.length ? `${verb} ${someOf(paths.map(nameOf), 2)}` : 'Changes from outside');
}

/** A turn's row as of its tip; an open turn's totals are worked out on demand, to keep steps quick. */
export async function currentRecord(ws: Transaction['ws'], record: TurnRecord): Promise<TurnRecord> {
  if (record.state !== 'open') return record;
  const work = await measuredWorkOf(ws, record.tip);
  const changes = visibleChanges(work.changes);
  const outsideFiles = visibleOutside(work.outsideChanges ?? []).filter(isCaptured).length;
  const uncaptured =
    work.changes.filter((change) => change.before && !isCaptured(change)).length +
    Math.max(0, work.outside.length - outsideFiles);
  const git = await summarizeGit(ws, work);
  const label = record.source === 'detected' ? detectedLabel(changes, git) : record.label;
  return {
    ...record,
    ...totalsOf(changes),
    uncaptured: uncaptured || undefined,
    outsideFiles: outsideFiles || undefined,
    git: git.length ? git : undefined,
    movedGit: !!work.git?.length || undefined,
    label,
  };
}
