import * as vscode from 'vscode';
import { FILE_ITSELF, UnturnError, type ReviewChoice } from '../../engine';
import { hunkAtLine } from '../../review/placed-hunks';
import { hunkInDiff, targetOfUri } from '../diff/content';
import { DiffPanel } from '../diff/panel';
import { bytesOf } from '../documents';
import { flash, registerCommands } from '../feedback';
import { pickFile, pickFiles, pickSession } from '../pickers';
import { preference, setPreference } from '../preferences';
import { Session } from '../sessions/session';
import { Sessions } from '../sessions/sessions';
import { isTarget, onRow, requestFor, selectedTargets, selectionOf, type Target } from '../targets';
import { Operations } from '../undo/operations';
import { Decisions, waitingIn } from './decisions';
import { Navigation } from './navigation';
import { peekOldLines } from './old-lines';
import { isWaitingTarget, Placement, type WaitingTarget } from './placement';

export interface ReviewParts {
  sessions: Sessions;
  placement: Placement;
  decisions: Decisions;
  operations: Operations;
  panel: DiffPanel;
}

export function registerReviewCommands({ sessions, placement, decisions, operations, panel }: ReviewParts): vscode.Disposable {
  const navigation = new Navigation(sessions, placement);

  /** What waits at the cursor, in a file or in a diff. */
  async function waitingAtCursor(): Promise<WaitingTarget | Target | undefined> {
    await placement.unsaved.sync();
    const whole = navigation.wholeFile;
    if (whole) return { root: whole.session.root, waiting: { path: whole.path } };
    const editor = vscode.window.activeTextEditor;
    if (!editor) return undefined;
    const { document, selection } = editor;
    const file = sessions.locate(document.uri);
    if (!file) return hunkInDiff(sessions, document.uri, selection.active.line);
    const isItself = selection.active.line === 0 && (await placement.reviewOf(document))?.itself.length;
    const hunk = (await placement.hunkAt(document, selection.active.line))?.id ?? (isItself ? FILE_ITSELF : undefined);
    return hunk === undefined ? undefined : { root: file.session.root, waiting: { path: file.path, hunk } };
  }

  /** A hunk that no longer waits. */
  async function turnHunkAtCursor(status: 'standing' | 'undone'): Promise<Target> {
    const { session, path } = pickFile(sessions);
    const { document, selection } = vscode.window.activeTextEditor!;
    const placed = await hunkAtLine(session.ws, { path, now: await bytesOf(document), line: selection.active.line }, status);
    if (!placed)
      throw nothingHere(status === 'standing' ? 'No turn changed the lines at the cursor.' : 'No undone hunk is at the cursor.');
    return { root: session.root, turn: placed.turn.turn, path: placed.change.path, hunk: placed.hunk.id };
  }

  /** One command serves a lens, which names its hunk, and the cursor. */
  async function hunkOf(clicked: unknown): Promise<WaitingTarget | Target> {
    return isWaitingTarget(clicked) || isTarget(clicked) ? clicked : ((await waitingAtCursor()) ?? turnHunkAtCursor('standing'));
  }

  function undo(target: WaitingTarget | Target): Promise<boolean> {
    const session = sessions.get(target.root);
    return isWaitingTarget(target)
      ? decisions.undoWaiting(session, [target.waiting])
      : decisions.undoOfTurn(session, requestFor(target));
  }

  function keep(target: WaitingTarget | Target): Promise<boolean> {
    const session = sessions.get(target.root);
    return isWaitingTarget(target)
      ? decisions.keepWaiting(session, [target.waiting])
      : decisions.keepOfTurn(session, target.turn, selectionOf([target]));
  }

  async function keepRows(clicked: Target, selected?: unknown[]): Promise<void> {
    const rows = selectedTargets(clicked, selected);
    for (const { root, turn } of new Map(rows.map((row) => [`${row.turn}:${row.root}`, row])).values()) {
      const own = rows.filter((row) => row.root === root && row.turn === turn);
      await decisions.keepOfTurn(sessions.get(root), turn, selectionOf(own));
    }
  }

  /** From a row of To Review, the Explorer or an editor. */
  function filesOf(clicked?: vscode.Uri | WaitingTarget, selected?: unknown): [Session, ReviewChoice[]] {
    if (isWaitingTarget(clicked)) {
      const rows = Array.isArray(selected) && selected.includes(clicked) ? selected.filter(isWaitingTarget) : [clicked];
      return [sessions.get(clicked.root), rows.filter(({ root }) => root === clicked.root).map(({ waiting }) => waiting)];
    }
    const { session, paths } = pickFiles(sessions, clicked, selected);
    return [session, waitingIn(session, paths)];
  }

  async function keepAll(): Promise<void> {
    for (const session of sessions.all) await decisions.keepWaiting(session, waitingIn(session));
    flash('Everything is kept. It can still be undone.');
  }

  async function undoAll(): Promise<boolean> {
    const [only, other] = sessions.all.filter(({ queue }) => queue.files.size > 0);
    const session = only && !other ? only : await pickSession(sessions);
    return decisions.undoWaiting(session, waitingIn(session));
  }

  async function undoLines(): Promise<void> {
    const { session, path } = pickFile(sessions);
    const { document, selections } = vscode.window.activeTextEditor!;
    await decisions.undoWaiting(session, [
      { path, selection: { lines: selections.flatMap(linesOf), text: await bytesOf(document) } },
    ]);
  }

  async function go(direction: 1 | -1, fromCursor = false): Promise<void> {
    if (panel.press(direction === 1 ? 'next' : 'previous')) return;
    if (!targetOfUri(vscode.window.activeTextEditor?.document.uri) || navigation.wholeFile)
      return navigation.go(direction, { fromCursor });
    await vscode.commands.executeCommand(`workbench.action.compareEditor.${direction === 1 ? 'next' : 'previous'}Change`);
  }

  /** From the keyboard, a decision moves on to the next hunk. Where nothing waits at the cursor, it only moves on. */
  function andNext(action: 'keep' | 'undo'): () => Promise<void> {
    return async () => {
      if (panel.press(action)) return;
      const target = await waitingAtCursor();
      if (!target || (await { keep, undo }[action](target))) await go(1, true);
    };
  }

  return registerCommands({
    undoLines,
    keepAll,
    undoAll,
    keepFile: (clicked?: vscode.Uri | WaitingTarget, selected?: unknown) => decisions.keepWaiting(...filesOf(clicked, selected)),
    undoRest: (clicked?: vscode.Uri | WaitingTarget, selected?: unknown) => decisions.undoWaiting(...filesOf(clicked, selected)),
    undoHunk: async (clicked?: unknown) => undo(await hunkOf(clicked)),
    keepHunk: async (clicked?: unknown) => keep(await hunkOf(clicked)),
    redoHunk: async () => {
      const target = await turnHunkAtCursor('undone');
      return operations.redo(sessions.get(target.root), requestFor(target));
    },
    keep: onRow(keepRows),
    undoShownFile: (uri?: vscode.Uri) => {
      const target = targetOfUri(uri);
      return target && undo(target);
    },
    undoAndNext: andNext('undo'),
    keepAndNext: andNext('keep'),
    nextHunk: () => go(1),
    previousHunk: () => go(-1),
    openWaiting: onRow(({ root, waiting }: WaitingTarget) =>
      navigation.stopInFile({ session: sessions.get(root), path: waiting.path }, 1),
    ),
    loadChanges: async (uri: vscode.Uri) => placement.unsaved.catchUp(await vscode.workspace.openTextDocument(uri)),
    peekOldLines: ({ root, waiting }: WaitingTarget) => peekOldLines(sessions.get(root), waiting),
    toggleLenses: () => setPreference('review.lenses', !preference('review.lenses')),
  });
}

function nothingHere(message: string): UnturnError {
  return new UnturnError('refused', 'nothing-to-do', message);
}

/** A selection that ends at the start of a line does not hold that line. */
function linesOf({ start, end }: vscode.Selection): number[] {
  const last = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  return Array.from({ length: last - start.line + 1 }, (_, index) => start.line + index);
}
