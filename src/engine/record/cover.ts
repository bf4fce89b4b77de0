// What is not covered although it looks valuable is said once, with the way to cover it.
import {
  ancestorsOf,
  badUsage,
  byteSize,
  childPath,
  inert,
  isUnreadable,
  listNames,
  MB,
  noSuchPath,
  onDisk,
  refusalError,
  shellWord,
  someOf,
  statOf,
} from '../base';
import { readHistory, type History } from '../model/history';
import type { State } from '../model/state';
import { transact, type Transaction } from '../model/transaction';
import type { Workspace } from '../model/workspace';
import { GAP_REASONS } from '../scan/coverage';
import { roomOnDisk } from '../scan/large-files';
import { looksValuable } from '../scan/names';
import { breather } from '../scan/scanner';
import { listGaps, lookUp, type GapReason } from '../store';
import { catchUpIn } from './catch-up';
import { standingSnapshot } from './named-paths';

/** Gaps that the person can lift. */
const COVERABLE: GapReason[] = ['too-large', 'past-budget', 'over-budget', 'generated'];
const WORTH_TELLING: GapReason[] = ['too-large', 'past-budget', 'over-budget', 'no-room'];
const MOST_COUNTED = 20_000;
const MOST_REMEMBERED = 50;
const EDITS_ONLY = '.';

export interface CoverageNotice {
  /** For the person, with the way to cover it. */
  message: string;
  command?: string;
  /** Empty for an edits-only workspace. */
  paths: string[];
}

export interface Size {
  bytes: number;
  /** Counting was given up. */
  atLeast?: true;
}

export function coverCommand(path: string, reason: GapReason): string | undefined {
  return COVERABLE.includes(reason) ? `unturn cover ${shellWord(path.startsWith('-') ? `./${path}` : path)}` : undefined;
}

function measureOnDisk(root: string, path: string, most: number): Size & { files: number } {
  const queue = [path];
  let [bytes, isCut] = [0, false];
  for (const at of queue) {
    const stat = statOf(onDisk(root, at));
    if (typeof stat !== 'object') isCut ||= stat === 'unreadable';
    else if (!stat.isDirectory()) bytes += stat.size;
    else {
      try {
        const names = queue.length < most ? listNames(onDisk(root, at)) : undefined;
        isCut ||= !names || queue.length + names.length > most;
        for (const name of names?.slice(0, most - queue.length) ?? []) queue.push(childPath(at, name));
      } catch (error) {
        if (!isUnreadable(error)) throw error;
        isCut = true;
      }
    }
  }
  return { bytes, files: queue.length, ...(isCut && { atLeast: true }) };
}

export async function sizesOfUncovered({ root }: Workspace, paths: string[]): Promise<Map<string, Size>> {
  const breathe = breather(undefined);
  const sizes = new Map<string, Size>();
  for (const path of paths) {
    const { bytes, atLeast } = measureOnDisk(
      root,
      path === EDITS_ONLY ? '' : path,
      Math.max(200, MOST_COUNTED / Math.sqrt(paths.length)),
    );
    sizes.set(path, atLeast ? { bytes, atLeast } : { bytes });
    await breathe();
  }
  return sizes;
}

function noticeOfEditsOnly({ reason, canEnable }: NonNullable<State['editsOnly']>): CoverageNotice {
  const wayOut = canEnable
    ? '`unturn enable` covers all of it.'
    : 'Leave some of it out in .unturnignore to have the rest covered.';
  const message = `${reason} Unturn can bring back only the files that an edit or a command's own words name. ${wayOut}`;
  return { message, command: canEnable ? 'unturn enable' : undefined, paths: [] };
}

/** What the person has not been told yet. */
async function pendingNotice(ws: Workspace, history: History): Promise<CoverageNotice | undefined> {
  const { editsOnly, toldUncovered = [], enabled } = history.state;
  if (enabled === false || toldUncovered.length >= MOST_REMEMBERED) return undefined;
  if (editsOnly) return toldUncovered.includes(EDITS_ONLY) ? undefined : noticeOfEditsOnly(editsOnly);
  if (history.state.toldAll === history.latest.extras) return undefined;
  const gaps = (await listGaps(ws.objects, await standingSnapshot(ws.objects, history))).filter(
    ({ path, gap: { reason } }) => WORTH_TELLING.includes(reason) && looksValuable(path) && !toldUncovered.includes(path),
  );
  const [first] = gaps;
  if (!first) return undefined;
  const paths = gaps.map(({ path }) => path);
  const command = coverCommand(first.path, first.gap.reason);
  const [it, next] = paths.length === 1 ? ['it', 'it'] : ['they', 'the first'];
  const wayOut = command ? `\`${inert(command)}\` covers ${next}.` : 'Free some space on that disk.';
  const message = `Unturn does not cover ${inert(someOf(paths))} (${GAP_REASONS[first.gap.reason]}), so ${it} may not come back after a mishap. ${wayOut}`;
  return { message, command, paths };
}

export async function takeNoticeIn(tx: Transaction): Promise<CoverageNotice | undefined> {
  const notice = await pendingNotice(tx.ws, tx);
  if (tx.state.enabled !== false) tx.state.toldAll = tx.latest.extras;
  const told = notice?.paths.length ? notice.paths : [EDITS_ONLY];
  if (notice) tx.state.toldUncovered = [...(tx.state.toldUncovered ?? []), ...told].slice(0, MOST_REMEMBERED);
  return notice;
}

/** Each notice is given once for a workspace, whichever front end asks first. */
export async function takeCoverageNotice(ws: Workspace): Promise<CoverageNotice | undefined> {
  return (await pendingNotice(ws, await readHistory(ws))) && transact(ws, takeNoticeIn);
}

async function checkCoverable(tx: Transaction, path: string): Promise<void> {
  const { ws, state } = tx;
  if (state.editsOnly)
    throw refusalError(
      'too-large',
      state.editsOnly.reason,
      state.editsOnly.canEnable ? 'Run `unturn enable` to cover all of it.' : 'Leave some of it out in .unturnignore.',
    );
  const standing = await standingSnapshot(ws.objects, tx);
  const entry = await lookUp(ws.objects, standing, path);
  if (!entry || !statOf(onDisk(ws.root, path)))
    throw noSuchPath(`${path} does not exist.`, 'See what is not covered with `unturn status`.');
  if (entry.kind === 'gap' && !COVERABLE.includes(entry.reason) && entry.reason !== 'waiting')
    throw refusalError('declined', `${path} cannot be covered: ${GAP_REASONS[entry.reason]}.`);
  for (const folder of ancestorsOf(path).reverse()) {
    if ((await lookUp(ws.objects, standing, folder))?.kind === 'gap')
      throw badUsage(
        `${path} lies in ${folder}, which is not covered.`,
        `Cover that with \`${coverCommand(folder, 'over-budget')}\`; .unturnignore can leave parts of it out.`,
      );
  }
  const { files, bytes } = measureOnDisk(ws.root, path, ws.settings.maxFiles + 1);
  const { maxFiles, maxWorkspaceMB } = ws.settings;
  if (state.files + files > maxFiles || (state.bytes ?? 0) + bytes > maxWorkspaceMB * MB)
    throw refusalError(
      'too-large',
      `With ${path}, the workspace would hold more than ${maxFiles} files or ${maxWorkspaceMB} MB.`,
      'Raise maxFiles or maxWorkspaceMB in the settings.',
    );
  if (bytes > roomOnDisk(ws.storeDir))
    throw refusalError('too-large', `${path} takes ${byteSize(bytes)}, and the store's disk has too little room for that.`);
}

/** From now on the path is captured whatever its size, or with `on` false, by the usual limits again. Copies it at once. */
export async function coverPath(ws: Workspace, path: string, on = true): Promise<void> {
  if (!path) throw badUsage('That is the whole workspace.', 'Name a file or folder that `unturn status` lists.');
  await transact(ws, async (tx) => {
    const { state } = tx;
    await catchUpIn(tx, { extent: 'whole', ifDisabled: 'refuse' });
    if (on) await checkCoverable(tx, path);
    else if (!state.covered?.includes(path)) throw noSuchPath(`${path} is not among the paths that were asked to be covered.`);
    const covered = [...(state.covered ?? []).filter((other) => other !== path), ...(on ? [path] : [])];
    state.covered = covered.length ? covered : undefined;
    await catchUpIn(tx, { extent: 'whole', rejudged: path });
  });
}
