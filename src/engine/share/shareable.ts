import { byPath, refusalError, UnturnError } from '../base';
import { readHistory } from '../model/history';
import { ignoreProblems } from '../model/ignore-problems';
import { isPrivateChange, privacy } from '../model/privacy';
import type { Change, TurnDetail } from '../model/turn';
import type { Workspace } from '../model/workspace';
import type { SharedChange } from '../project/plumbing';
import { getTurn } from '../query/turns';
import { catchUp } from '../record/catch-up';
import { gitModeOf, isBlob, type BlobEntry, type Entry } from '../store';

export interface Shareable {
  turn: TurnDetail;
  changes: SharedChange[];
  /** The turn's paths that are private or were not captured. */
  withheld: string[];
  isPrivate: (path: string) => boolean;
}

/** The part of a turn that may leave the store. */
export async function shareable(ws: Workspace, number: number): Promise<Shareable> {
  await (await readHistory(ws)).ledger.turn(number);
  // A file that git has only just been told to ignore is private too.
  await catchUp(ws, { extent: 'whole' });
  const [turn, isPrivate] = await Promise.all([getTurn(ws, number), privacy(ws)]);
  const isWithheld = (change: Change): boolean =>
    isPrivateChange(isPrivate, change) || [change.before, change.after].some((entry) => isBlob(entry) && entry.ignored);
  const blob = (entry: Entry | undefined): BlobEntry | undefined => (isBlob(entry) ? entry : undefined);
  const inGit = (entry: BlobEntry | undefined): string | undefined => entry && gitModeOf(entry) + entry.oid;
  const changes = turn.changes
    .filter((change) => !isWithheld(change))
    .map(({ path, from, before, after }) => ({ path, from, before: blob(before), after: blob(after) }))
    .filter(({ from, before, after }) => from !== undefined || inGit(before) !== inGit(after));
  const withheld = [...turn.changes.filter(isWithheld), ...turn.uncovered].sort(byPath).map(({ path }) => path);
  return { turn, changes, withheld, isPrivate };
}

export async function nothingToShare(
  ws: Workspace,
  turn: number,
  withheld: string[],
  why = 'changed nothing that git can hold',
): Promise<UnturnError> {
  const hint = withheld.length > 0 && [
    `Files that are private or not captured stay out, such as ${withheld[0]}.`,
    ...(await ignoreProblems(ws)),
  ];
  return refusalError('nothing-to-do', `Turn ${turn} ${why}.`, hint ? hint.join(' ') : undefined);
}
