import {
  getHunks,
  getTurn,
  hunkState,
  pathMatcher,
  pathsOf,
  type Change,
  type Hunk,
  type Selection,
  type Workspace,
} from '../../engine';
import type { WorkspaceContext } from '../command';
import { changeHeading, hunkLines } from '../render/diff';
import { ask } from '../terminal/ask';
import { print, printToStderr } from '../terminal/output';
import { style } from '../terminal/style';

type Way = 'undo' | 'redo';

/** A hunk, or a change that has none: a binary file, a link, a rename, a mode. */
interface Piece {
  change: Change;
  hunk?: Hunk;
}

/** Asks about each piece that `kind` could still act on. Undefined when none is chosen. */
export async function pick(
  context: WorkspaceContext,
  kind: Way,
  turn: number,
  within: Selection,
): Promise<Selection | undefined> {
  const pieces = await piecesOf(context.ws, kind, turn, within);
  const show = context.json ? printToStderr : print;
  const chosen: Piece[] = [];
  for (const [index, piece] of pieces.entries()) {
    const place = `(${index + 1}/${pieces.length})`;
    show([changeHeading(piece.change), ...(piece.hunk ? hunkLines(piece.hunk, style.dim(`hunk ${piece.hunk.id}`)) : [])]);
    const answer = await yesNoQuit(
      `${place} ${kind === 'undo' ? 'Undo' : 'Redo'} this ${piece.hunk ? 'hunk' : 'change'}? [y/n/q]`,
    );
    show('');
    if (answer === 'q') break;
    if (answer === 'y') chosen.push(piece);
  }
  if (!chosen.length) return undefined;
  const files = chosen.filter((piece) => !piece.hunk).map((piece) => piece.change.path);
  const ids = chosen.flatMap((piece) => (piece.hunk ? [piece.hunk.id] : []));
  return { files: files.length ? files : undefined, hunks: wholeHunks(ids) };
}

export function wholeHunks(ids: string[] | undefined): Selection['hunks'] {
  return ids?.length ? Object.fromEntries(ids.map((id) => [id, true])) : undefined;
}

async function piecesOf(ws: Workspace, kind: Way, turn: number, { files, except = [], hunks: ids }: Selection): Promise<Piece[]> {
  const { changes, undone } = await getTurn(ws, turn);
  const nothingLeft = kind === 'undo' ? 'all' : 'none';
  const known = changes.flatMap(pathsOf);
  const [isNamed, isExcepted] = [pathMatcher(files ?? [], known), pathMatcher(except, known)];
  const pieces: Piece[] = [];
  for (const change of changes.filter((change) => !pathsOf(change).some(isExcepted))) {
    const named = files ? pathsOf(change).some(isNamed) : !ids;
    if (!named && !ids) continue;
    const hunks = await getHunks(ws, turn, change);
    // As in a plan, --hunk narrows down the file that it is in.
    const byId = hunks.filter((hunk) => ids?.[hunk.id]);
    const wanted = byId.length || !named ? byId : hunks.length ? hunks : [undefined];
    for (const hunk of wanted) {
      if (hunkState(undone, change.path, hunk?.id) !== nothingLeft) pieces.push({ change, hunk });
    }
  }
  return pieces;
}

async function yesNoQuit(question: string): Promise<'y' | 'n' | 'q'> {
  for (;;) {
    const answer = (await ask(question)) ?? 'q';
    if (answer === 'y' || answer === 'yes') return 'y';
    if (answer === 'n' || answer === 'no' || answer === '') return 'n';
    if (answer === 'q' || answer === 'quit') return 'q';
    printToStderr('y takes this one, n leaves it, q leaves it and all the rest.');
  }
}
