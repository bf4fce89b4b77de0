import { getHunks, hunkState, inert, type Change, type TurnDetail, type TurnSubset, type Workspace } from '../engine';
import type { FileView, ReviewState, ReviewView } from './view';
import { agentName, inertText } from './words';

type Marks = Pick<TurnDetail, 'undone' | 'kept'>;
export type IsPrivate = (change: Change) => boolean;

const NO_MARKS: Marks = { undone: {}, kept: {} };
const NAMED_PATHS = 5;

export async function turnView(ws: Workspace, key: string, turn: TurnDetail, isPrivate: IsPrivate): Promise<ReviewView> {
  const files = turn.changes.map((change) => fileView(change, turn, isPrivate));
  // A file is also reviewed once each of its hunks is. Only files with marked hunks are read for that.
  for (const [index, file] of files.entries()) {
    if (file.reviewed || Object.keys(file.hunks).length === 0) continue;
    const hunks = await getHunks(ws, turn.turn, turn.changes[index]!);
    file.reviewed = hunks.length > 0 && hunks.every(({ id }) => isReviewed(turn, file.path, id));
    if (file.reviewed && file.state === 'unreviewed') file.state = 'kept';
  }
  const allKept = files.length > 0 && files.every((file) => file.state === 'kept');
  const untouched = allKept ? 'kept' : 'unreviewed';
  return {
    key,
    title: `Turn ${turn.turn}`,
    turn: {
      state: turn.state === 'undone' || turn.state === 'partly-undone' ? turn.state : untouched,
      open: turn.state === 'open',
      prompt: inertText(turn.prompt || turn.label),
      answer: turn.answer && inertText(turn.answer),
      agent: agentName(turn.agent),
      startedAt: turn.startedAt,
      branch: turn.branch && inert(turn.branch),
    },
    notes: [
      ...listing(
        'Others changed these meanwhile, and an undo keeps their edits',
        turn.beside.map(({ path }) => path),
      ),
      ...listing(
        'Changed but not captured, so out of an undo’s reach',
        turn.uncovered.map(({ path }) => path),
      ),
      ...listing('Changed outside the workspace, which an undo takes back only where you tick it', turn.outside),
    ],
    ...withTotals(files),
  };
}

export function comparisonView(key: string, title: string, changes: Change[], isPrivate: IsPrivate): ReviewView {
  return { key, title: inert(title), notes: [], ...withTotals(changes.map((change) => fileView(change, NO_MARKS, isPrivate))) };
}

export function versionOf({ from, before, after }: Change): string {
  return JSON.stringify([before, after, from]);
}

export function withTotals(files: FileView[]): Pick<ReviewView, 'files' | 'added' | 'deleted'> {
  const total = (count: 'added' | 'deleted'): number => files.reduce((sum, file) => sum + file[count], 0);
  return { files, added: total('added'), deleted: total('deleted') };
}

function fileView(change: Change, marks: Marks, isPrivate: IsPrivate): FileView {
  const { path, status, added, deleted } = change;
  const marked = [...markedHunks(marks.undone, path), ...markedHunks(marks.kept, path)];
  const tags = { rewrite: change.rewrite, uncertain: change.uncertain, private: isPrivate(change) };
  return {
    path,
    name: inert(path),
    status,
    added,
    deleted,
    version: versionOf(change),
    state: stateOf(marks, path),
    reviewed: isReviewed(marks, path),
    hunks: Object.fromEntries(marked.map((id) => [id, stateOf(marks, path, id)])),
    otherHunks: stateOf(marks, path, 'unmarked'),
    tags: (Object.keys(tags) as FileView['tags']).filter((tag) => tags[tag]),
  };
}

function markedHunks(marks: TurnSubset, path: string): string[] {
  return marks === 'all' || !Object.hasOwn(marks, path) ? [] : Object.keys(marks[path]!);
}

function stateOf(marks: Marks, path: string, hunk?: string): ReviewState {
  const undone = hunkState(marks.undone, path, hunk);
  if (undone !== 'none') return undone === 'all' ? 'undone' : 'partly-undone';
  return hunkState(marks.kept, path, hunk) === 'all' ? 'kept' : 'unreviewed';
}

function isReviewed(marks: Marks, path: string, hunk?: string): boolean {
  return hunkState(marks.undone, path, hunk) === 'all' || hunkState(marks.kept, path, hunk) === 'all';
}

function listing(heading: string, paths: string[]): string[] {
  const unique = [...new Set(paths)];
  const more = unique.length > NAMED_PATHS ? ` and ${unique.length - NAMED_PATHS} more` : '';
  return unique.length ? [`${heading}: ${unique.slice(0, NAMED_PATHS).map(inert).join(', ')}${more}`] : [];
}
