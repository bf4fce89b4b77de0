// The first half of a scan: find what changed, and how much there is, without reading any file.
import type { Stats } from 'node:fs';
import { childPath, isGone, isUnreadable, listNames, modeOf, onDisk, statOf } from '../base';
import { sharedGitDirOf } from '../project/worktrees';
import { childOf, gap, isBlob, OTHERS, readFolder, sameSnapshot, type Entry, type Objects, type Snapshot } from '../store';
import { OverBudget, spend, spendLarge, type Budget } from './budget';
import type { Coverage, Scope, Verdict } from './coverage';
import { databaseOfLog, findLogs, withWholeDatabases, type FolderLogs } from './database-logs';
import type { Focus } from './focus';
import { sharesBudget } from './large-files';
import { isInvisible } from './names';
import { newPendingFolder, type PendingFolder } from './pending-folder';
import type { UnchangedExtent } from './stamp-check';
import {
  clearStamp,
  contentMatches,
  listingStamp,
  setContent,
  setStamp,
  STAMP_SIZE,
  stampMatches,
  type FolderStamps,
} from './stamps';
import { stampedGap } from './store-file';

/** With nothing pending, the folder is as it was. */
export interface Surveyed {
  stamps: FolderStamps;
  pending?: PendingFolder;
}

export interface SurveyContext {
  root: string;
  objects: Objects;
  coverage: Coverage;
  editsOnly: boolean;
  recheckGaps: boolean;
  /** What the stamp check found. Only a scan of the whole workspace has one. */
  unchanged?: UnchangedExtent;
  /** Called before a folder is looked at, so that no change falls between the look and the watch. */
  onFolder?: (path: string) => void;
  /** Lets other work run, and throws when the scan is cancelled. */
  breathe(): Promise<void> | undefined;
}

/** One folder to look at. */
export interface Visit {
  path: string;
  stat: Stats;
  previous?: Entry;
  known?: FolderStamps;
  outer: Scope;
  verdict: Verdict;
  focus?: Focus;
  budgets: Budget[];
}

type Look = Stats | undefined | 'unreadable';

export async function surveyFolder(context: SurveyContext, visit: Visit): Promise<Surveyed> {
  const { path, known, previous } = visit;
  await context.breathe();
  context.onFolder?.(path);
  const content = previous?.kind === 'folder' ? previous : undefined;
  if (visit.focus || context.editsOnly) {
    const entries = content
      ? await readFolder(context.objects, content)
      : new Map(previous?.kind === 'gap' ? [[OTHERS, previous]] : []);
    const scope = context.coverage.enter(visit.outer, path, visit.verdict);
    const partial = context.editsOnly && entries.get(OTHERS)?.kind === 'gap';
    if (partial) return surveySome(context, visit, scope, entries, new Map([...knownNames(entries), ...(visit.focus ?? [])]));
    const rulesHold = !known || known.signature === scope.signature;
    if (visit.focus && content && rulesHold && !entries.has(OTHERS))
      return surveySome(context, visit, scope, entries, visit.focus);
  }

  const now = Date.now();
  const listed = listingStamp(visit.stat, now);
  const names = namesIn(onDisk(context.root, path), listed, known);
  const scope = context.coverage.enter(visit.outer, path, visit.verdict, names);
  const surveyed = new Map<number, Surveyed>();
  const trusted =
    content && known?.names === names && known.signature === scope.signature && sameSnapshot(known.content, content);
  if (trusted && !(known.hasGaps && context.recheckGaps) && (await isUnchanged(context, visit, scope, surveyed))) {
    return { stamps: known };
  }
  const entries = content ? await readFolder(context.objects, content) : new Map<string, Entry>();
  const pending = newPendingFolder(visit, scope, new Map(), names, listed);
  const knownAt = new Map(known?.names.map((name, index) => [name, index]));
  const logs = findLogs(context.root, path, [...names, ...(known?.names ?? [])], known, (name) => !!entries.get(name));
  for (const [index, name] of names.entries()) {
    const was = entries.get(name) ?? undefined;
    const look = isInvisible(name) ? undefined : statOf(onDisk(context.root, childPath(path, name)));
    await surveyName(context, visit, scope, pending, {
      name,
      index,
      now,
      was,
      look,
      logs,
      knownAt: knownAt.get(name),
      surveyed: surveyed.get(index),
    });
  }
  return { stamps: pending.stamps, pending };
}

/** The very list in `known` where that still holds. A folder whose time proves nothing, as on Windows, is listed to find out. */
function namesIn(folder: string | Buffer, listed: number, known: FolderStamps | undefined): string[] {
  if (listed && known?.listed === listed) return known.names;
  const names = listNames(folder);
  return !listed && known?.names.join('/') === names.join('/') ? known.names : names;
}

function knownNames(entries: ReadonlyMap<string, Entry | null>): [string, Focus][] {
  return [...entries.keys()].filter((name) => name !== OTHERS).map((name) => [name, new Map()]);
}

/** Passes a folder without reading any object, if the stamp check allows. Subfolders that it surveys go in `surveyed`. */
async function isUnchanged(
  context: SurveyContext,
  visit: Visit,
  scope: Scope,
  surveyed: Map<number, Surveyed>,
): Promise<boolean> {
  const known = visit.known as FolderStamps;
  let [files, bytes] = [known.files, known.bytes];
  const extent = context.unchanged?.(known);
  if (!extent) return false;
  for (let index = 0; extent === 'names' && index < known.folders.length; index++) {
    const inner = known.folders[index];
    if (!inner) continue;
    // A folder that has a budget, or is left out, cannot be skipped.
    if (!inner.content || inner.standing !== known.standing || scope.leftOut) return false;
    const path = childPath(visit.path, known.names[index] as string);
    const stat = statOf(onDisk(context.root, path));
    if (typeof stat !== 'object' || !stampMatches(known.stamps, index, stat)) return false;
    const previous: Entry = { kind: 'folder', mode: modeOf(stat), ...inner.content };
    const result = await surveyFolder(context, {
      path,
      stat,
      previous,
      known: inner,
      outer: scope,
      verdict: { ignored: scope.ignored },
      budgets: visit.budgets,
    }).catch((error: unknown) => (isUnreadable(error) ? undefined : Promise.reject(error)));
    if (!result) return false;
    surveyed.set(index, result);
    if (result.pending) return false;
    files -= inner.files;
    bytes -= inner.bytes;
  }
  spend(visit.budgets, files, bytes);
  return true;
}

/** Looks at the names in `focus` only, and takes the rest as they were. */
async function surveySome(
  context: SurveyContext,
  visit: Visit,
  scope: Scope,
  entries: ReadonlyMap<string, Entry | null>,
  asked: Focus,
): Promise<Surveyed> {
  const { known } = visit;
  const knownLogs = new Set(known?.names.filter(databaseOfLog));
  const focus = withWholeDatabases(context.root, visit.path, asked, (name) => knownLogs.has(name) || !!entries.get(name));
  const logs = findLogs(context.root, visit.path, [...focus.keys()], known, (name) => !!entries.get(name));
  const now = Date.now();
  const pending = newPendingFolder(
    visit,
    scope,
    new Map(entries),
    [...new Set([...(known?.names ?? []), ...focus.keys()])],
    known?.listed ?? 0,
  );
  const { stamps } = pending;
  pending.exact = !!known && sameSnapshot(known.content, pending.previous);
  if (known) {
    stamps.stamps.set(known.stamps);
    Object.assign(stamps, { folders: known.folders.slice(), hasGaps: known.hasGaps, files: known.files, bytes: known.bytes });
  }
  // A disk that folds case would find `a` under the name `A`. On Linux that is rare, so only a new name is doubted.
  const mayFold = process.platform !== 'linux' || [...focus.keys()].some((name) => !childOf(entries, name));
  const spelled = mayFold ? new Set(listNames(onDisk(context.root, visit.path))) : undefined;
  const positions = focus.size > 8 ? new Map(stamps.names.map((name, index) => [name, index])) : undefined;
  for (const [name, inner] of focus) {
    if (isInvisible(name)) continue;
    const index = positions?.get(name) ?? stamps.names.indexOf(name);
    const knownAt = known && index < known.names.length ? index : undefined;
    const was = childOf(entries, name);
    if (knownAt !== undefined && was && was.kind !== 'gap') {
      stamps.files -= known?.folders[index]?.files ?? 1;
      const size = stamps.stamps[index * STAMP_SIZE + 2] || 0;
      stamps.bytes -= known?.folders[index]?.bytes ?? (sharesBudget(size, isBlob(was) && was.ignored) ? 0 : size);
    }
    clearStamp(stamps.stamps, index);
    stamps.folders[index] = undefined;
    const look = spelled?.has(name) === false ? undefined : statOf(onDisk(context.root, childPath(visit.path, name)));
    await surveyName(context, visit, scope, pending, { name, index, now, was, look, logs, knownAt, focus: inner });
  }
  return { stamps, pending };
}

interface NameVisit {
  name: string;
  index: number;
  now: number;
  look: Look;
  logs: FolderLogs;
  was?: Entry;
  /** Its index in the folder's earlier stamps. */
  knownAt?: number;
  focus?: Focus;
  surveyed?: Surveyed;
}

async function surveyName(
  context: SurveyContext,
  visit: Visit,
  scope: Scope,
  pending: PendingFolder,
  item: NameVisit,
): Promise<void> {
  const { name, index, look, was, knownAt } = item;
  const { stamps } = pending;
  const put = (entry: Entry | undefined): void => {
    if (entry || pending.entries.has(OTHERS)) pending.entries.set(name, entry ?? null);
    else pending.entries.delete(name);
    if (entry) setContent(stamps.stamps, index, entry);
    if (entry?.kind === 'gap') stamps.hasGaps = true;
    if (entry?.kind === 'gap' && entry.reason === 'unreadable') clearStamp(stamps.stamps, index);
  };
  const log = item.logs.stats.get(name);
  // The stamp that decided whether its database is read.
  if (log) setStamp(stamps.stamps, index, log, item.now);
  if (log) return put(undefined);
  if (typeof look !== 'object') return put(look && gap('unreadable'));
  setStamp(stamps.stamps, index, look, item.now);

  const path = childPath(visit.path, name);
  const known = knownAt === undefined ? undefined : visit.known;
  const sameRules = known?.signature === scope.signature;
  const untouched =
    !!known &&
    !!was &&
    !item.logs.touched.has(name) &&
    stampMatches(known.stamps, knownAt as number, look) &&
    contentMatches(known.stamps, knownAt as number, was);
  if (
    untouched &&
    sameRules &&
    was.kind === 'gap' &&
    !known.folders[knownAt as number] &&
    !context.recheckGaps &&
    was.reason !== 'forgotten'
  )
    return put(was);

  const mayBeWorktree = look.isDirectory() && (!untouched || was.kind === 'gap');
  if (mayBeWorktree && sharedGitDirOf(onDisk(context.root, path))) return put(gap('worktree'));
  const inner = known?.folders[knownAt as number];
  let verdict: Verdict;
  // Only the outermost repository's index is watched for changes.
  const mayBeUntracked = known?.hasGaps && (context.recheckGaps || (!untouched && !!scope.repository?.at));
  if (
    sameRules &&
    !mayBeUntracked &&
    isBlob(was) &&
    (untouched || look.isFile()) &&
    context.coverage.fits(path, look, was.ignored)
  )
    verdict = { ignored: was.ignored, onlyTracked: known.hasGaps };
  else if (sameRules && was?.kind === 'folder' && look.isDirectory() && inner && inner.standing !== 'left-out')
    verdict = { ignored: inner.standing === 'ignored' };
  else verdict = await context.coverage.judge(scope, path, look, was);

  if (verdict.onlyTracked) stamps.hasGaps = true;
  if (verdict.gap) return put(verdict.gap === 'too-large' ? stampedGap('too-large', look) : gap(verdict.gap));
  if (!look.isDirectory()) {
    const { ignored } = verdict;
    const isBudgeted = sharesBudget(look.size, ignored);
    if (isBudgeted && !spendLarge(visit.budgets, look.size)) return put(stampedGap('too-large', look));
    spend(visit.budgets, 1, isBudgeted ? 0 : look.size);
    stamps.files++;
    stamps.bytes += isBudgeted ? 0 : look.size;
    const isUnchanged = untouched && isBlob(was) && !!was.ignored === !!ignored;
    if (isUnchanged && (sameRules || !isBudgeted)) return put(was);
    const size = look.size + (item.logs.stats.get(`${name}-wal`)?.size ?? 0);
    return void pending.reads.push({ name, index, stat: look, size, ignored, isUnchanged });
  }
  const previous = was?.kind === 'gap' && was.reason !== 'edits-only' ? undefined : was;
  const subfolder: Visit = {
    path,
    stat: look,
    previous,
    known: inner,
    outer: scope,
    verdict,
    focus: item.focus,
    budgets: visit.budgets,
  };
  const result = item.surveyed ?? (await surveySubfolder(context, subfolder));
  if (!result || 'kind' in result) return put(result);
  stamps.folders[index] = result.stamps;
  stamps.files += result.stamps.files;
  stamps.bytes += result.stamps.bytes;
  if (result.pending) pending.subfolders.push({ name, mode: modeOf(look), pending: result.pending });
  else put({ ...(was as Entry & Snapshot), kind: 'folder', mode: modeOf(look) });
}

/** An ignored folder gets a budget. Past it, only the tracked files in it are captured. */
async function surveySubfolder(context: SurveyContext, visit: Visit): Promise<Surveyed | Entry | undefined> {
  const isOutermost = visit.verdict.ignored && !visit.outer.ignored && !visit.verdict.leftOut;
  const budget = isOutermost ? context.coverage.budgetOf(visit.path) : undefined;
  const before = visit.budgets.map((outer) => ({ ...outer }));
  try {
    return await surveyFolder(context, budget ? { ...visit, budgets: [...visit.budgets, budget] } : visit);
  } catch (error) {
    if (error instanceof OverBudget && error.budget === budget) {
      visit.budgets.forEach((outer, index) => Object.assign(outer, before[index]));
      if (!(await context.coverage.isTracked(visit.outer, visit.path))) return gap('over-budget');
      return surveySubfolder(context, { ...visit, verdict: { ignored: true, leftOut: 'over-budget' } });
    }
    if (isGone(error)) return undefined;
    if (isUnreadable(error)) return gap('unreadable');
    throw error;
  }
}
