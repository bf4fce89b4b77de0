import { byPath, refusalError, UnturnError } from '../base';
import { readHistory } from '../model/history';
import { ignoreProblems } from '../model/ignore-problems';
import { isPrivateChange, privacy } from '../model/privacy';
import type { Change, TurnDetail } from '../model/turn';
import type { Workspace } from '../model/workspace';
import type { SharedChange } from '../project/plumbing';
import { getPart, type Part } from '../query/part';
import { catchUp } from '../record/catch-up';
import { gitModeOf, isBlob, type BlobEntry, type Entry } from '../store';

export interface Shareable {
  title: string;
  turns: TurnDetail[];
  changes: SharedChange[];
  /** The turn's paths that are private or were not captured. */
  withheld: string[];
  isPrivate: (path: string) => boolean;
}

/** What may leave the store of a turn, or of the part that is asked for. */
export async function shareable(ws: Workspace, asked: number | Part): Promise<Shareable> {
  const part = typeof asked === 'number' ? { turns: [asked] } : asked;
  const { ledger } = await readHistory(ws);
  for (const turn of part.turns) await ledger.turn(turn);
  // A file that git has only just been told to ignore is private too.
  await catchUp(ws, { extent: 'whole' });
  const [found, isPrivate] = await Promise.all([getPart(ws, part), privacy(ws)]);
  const isWithheld = (change: Change): boolean =>
    isPrivateChange(isPrivate, change) || [change.before, change.after].some((entry) => isBlob(entry) && entry.ignored);
  const blob = (entry: Entry | undefined): BlobEntry | undefined => (isBlob(entry) ? entry : undefined);
  const inGit = (entry: BlobEntry | undefined): string | undefined => entry && gitModeOf(entry) + entry.oid;
  const changes = found.changes
    .filter((change) => !isWithheld(change))
    .map(({ path, from, before, after }) => ({ path, from, before: blob(before), after: blob(after) }))
    .filter(({ from, before, after }) => from !== undefined || inGit(before) !== inGit(after));
  const withheld = [...found.changes.filter(isWithheld), ...found.uncovered].sort(byPath).map(({ path }) => path);
  return { title: found.title, turns: found.turns, changes, withheld, isPrivate };
}

export async function nothingToShare(
  ws: Workspace,
  { title, withheld }: Pick<Shareable, 'title' | 'withheld'>,
  why = 'changed nothing that git can hold',
): Promise<UnturnError> {
  const hint = withheld.length > 0 && [
    `Files that are private or not captured stay out, such as ${withheld[0]}.`,
    ...(await ignoreProblems(ws)),
  ];
  return refusalError('nothing-to-do', `${title} ${why}.`, hint ? hint.join(' ') : undefined);
}
