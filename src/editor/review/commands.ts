import * as vscode from 'vscode';
import { refusalError, setKept, type HunkSubset, type PlacedEdit } from '../../engine';
import type { PlacedHunk } from '../../review/queue';
import { targetOfUri } from '../diff/content';
import { flash, registerCommands } from '../feedback';
import { pickFile } from '../pickers';
import { preference, setPreference } from '../preferences';
import type { Sessions } from '../sessions/sessions';
import { isTarget, onRow, requestFor, selectedTargets, selectionOf, type Target } from '../targets';
import type { Operations } from '../undo/operations';
import { Navigation } from './navigation';
import { targetOfHunk, type Placement } from './placement';

export function registerReviewCommands(sessions: Sessions, placement: Placement, operations: Operations): vscode.Disposable {
  const navigation = new Navigation(sessions, placement);

  /** One command serves a lens, which names its hunk, and the cursor. */
  async function hunkOf(clicked: unknown, status: 'standing' | 'undone' = 'standing'): Promise<Target> {
    if (isTarget(clicked)) return clicked;
    if (navigation.wholeFile) return navigation.wholeFile.target;
    const editor = vscode.window.activeTextEditor;
    const { session } = pickFile(sessions);
    const placed = editor && (await placement.at(editor.document, editor.selection.active.line, status));
    if (!placed)
      throw refusalError(
        'nothing-to-do',
        status === 'standing' ? 'No turn changed the lines at the cursor.' : 'No undone hunk is at the cursor.',
      );
    return targetOfHunk(session, placed);
  }

  function undo(target: Target): Promise<boolean> {
    return operations.undo(sessions.get(target.root), requestFor(target));
  }

  async function keep(targets: Target[]): Promise<true> {
    const byTurn = new Map<string, Target[]>();
    for (const target of targets)
      byTurn.set(`${target.turn}:${target.root}`, [...(byTurn.get(`${target.turn}:${target.root}`) ?? []), target]);
    for (const same of byTurn.values())
      if (same[0]) await setKept(sessions.get(same[0].root).ws, same[0].turn, selectionOf(same));
    await Promise.all([...new Set(targets.map(({ root }) => root))].map((root) => sessions.get(root).settle()));
    return true;
  }

  async function keepFile(clicked?: vscode.Uri): Promise<void> {
    const { session, path } = pickFile(sessions, clicked);
    const inside = [...session.queue.pending].filter(([file]) => file === path || path === '' || file.startsWith(`${path}/`));
    await keep(
      inside.flatMap(([, items]) =>
        items.map(({ turn, change }) => ({ root: session.root, turn: turn.turn, path: change.path })),
      ),
    );
  }

  async function keepAll(): Promise<void> {
    await keep(
      sessions.all.flatMap(({ root, queue, recent }) =>
        recent.filter(({ turn }) => queue.hasPending(turn)).map(({ turn }) => ({ root, turn })),
      ),
    );
    flash('Everything is kept. It can still be undone.');
  }

  async function undoLines(): Promise<void> {
    const { session } = pickFile(sessions);
    const editor = vscode.window.activeTextEditor;
    if (!editor) return;
    const lines = new Set(editor.selections.flatMap(linesOf));
    const atCursor = await placement.at(editor.document, editor.selection.start.line, 'standing');
    const candidates = [...(atCursor ? [atCursor] : []), ...(await placement.unreviewed(editor.document))];
    const chosen = candidates
      .map((placed) => ({ placed, indexes: selectedIn(placed, lines) }))
      .filter(({ indexes }) => indexes.length > 0);
    if (chosen.length === 0) throw refusalError('nothing-to-do', 'No turn changed the selected lines.');
    const hunks: HunkSubset = Object.fromEntries(chosen.map(({ placed, indexes }) => [placed.hunk.id, indexes]));
    await operations.undo(session, { turns: [...new Set(chosen.map(({ placed }) => placed.turn.turn))], hunks });
  }

  /** From the keyboard, a decision moves on to the next hunk. */
  function andNext(decide: (target: Target) => Promise<boolean>): () => Promise<void> {
    return async () => {
      if (await decide(await hunkOf(undefined))) await navigation.go(1);
    };
  }

  return registerCommands({
    undoLines,
    keepFile,
    keepAll,
    undoHunk: async (clicked?: unknown) => undo(await hunkOf(clicked)),
    keepHunk: async (clicked?: unknown) => keep([await hunkOf(clicked)]),
    redoHunk: async () => {
      const target = await hunkOf(undefined, 'undone');
      return operations.redo(sessions.get(target.root), requestFor(target));
    },
    keep: onRow((clicked: Target, selected) => keep(selectedTargets(clicked, selected))),
    undoShownFile: (uri?: vscode.Uri) => {
      const target = targetOfUri(uri);
      return target && undo(target);
    },
    undoAndNext: andNext(undo),
    keepAndNext: andNext((target) => keep([target])),
    nextHunk: () => navigation.go(1),
    previousHunk: () => navigation.go(-1),
    toggleLenses: () => setPreference('review.lenses', !preference('review.lenses')),
  });
}

/** A selection that ends at the start of a line does not hold that line. */
function linesOf({ start, end }: vscode.Selection): number[] {
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return Array.from({ length: last - start.line + 1 }, (_, index) => start.line + index);
}

/** Indexes into a hunk's lines. A new line goes with the old one in its place, and the last with all old ones left over. */
function selectedIn({ place }: PlacedHunk, lines: Set<number>): number[] {
  const ofEdit = ({ line, count, addedLines, removedLines }: PlacedEdit): number[] => {
    if (count === 0) return lines.has(line) ? removedLines : [];
    return addedLines.flatMap((added, offset) =>
      lines.has(line + offset) ? [added, ...removedLines.slice(offset, offset === count - 1 ? undefined : offset + 1)] : [],
    );
  };
  return place.edits.flatMap(ofEdit).sort((a, b) => a - b);
}
