import * as vscode from 'vscode';
import {
  badUsage,
  fileLog,
  getTurn,
  hunkState,
  isBlob,
  listTurns,
  refusalError,
  type Turn,
  type UndoRequest,
} from '../../engine';
import { turnLabel } from '../../review/words';
import { registerCommands } from '../feedback';
import { pick, pickFiles, pickPoint, pickSession, pickTurn, turnPickItem } from '../pickers';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { onRow, selectedTargets, selectionOf, type FileTarget, type Target } from '../targets';
import { asLabel } from '../text';
import type { NodeOf, TimelineNode } from '../timeline/nodes';
import type { Operations } from './operations';

/** How far back the lists of deleted files and of a path's turns look. */
const SEARCHED_TURNS = 200;

export function registerUndoCommands(sessions: Sessions, operations: Operations): vscode.Disposable {
  function undo(clicked: Target, selected?: unknown[]): Promise<boolean> {
    return operations.undo(sessions.get(clicked.root), requestOf(clicked, selected));
  }

  function redo(clicked: Target, selected?: unknown[]): Promise<boolean> {
    return operations.redo(sessions.get(clicked.root), requestOf(clicked, selected));
  }

  /** From the Explorer or an editor: what a turn did to these files or folders. */
  async function undoFile(clicked?: vscode.Uri, selected?: unknown): Promise<boolean> {
    const { session, paths } = pickFiles(sessions, clicked, selected);
    const found = await undoableIn(session, paths);
    if (found.length === 0) {
      const where = paths.length > 1 ? 'these files' : paths[0] || session.name;
      throw refusalError('nothing-to-do', `No turn has anything left to undo in ${where}.`);
    }
    const items = found.map((entry) => ({ ...turnPickItem(entry.turn), chosen: [entry] }));
    const unreviewed = found.filter(({ turn, files }) => files.some((file) => session.queue.hasPending(turn.turn, file)));
    const all = unreviewed.length > 1 ? [{ label: `All ${unreviewed.length} unreviewed turns`, chosen: unreviewed }] : [];
    const chosen = found.length === 1 ? found : (await pick([...items, ...all], 'Undo Which Turn Here?')).chosen;
    return operations.undo(session, { turns: chosen.map(({ turn }) => turn.turn), files: chosen.flatMap(({ files }) => files) });
  }

  async function bringBack({ root, turn, path }: FileTarget): Promise<void> {
    const session = sessions.get(root);
    if (await operations.undo(session, { turns: [turn], files: [path] }))
      await vscode.commands.executeCommand('vscode.open', session.uriOf(path));
  }

  async function restore(focused?: TimelineNode): Promise<boolean> {
    const session = await pickSession(sessions, focused);
    const { point: to } = await pickPoint(session, 'Restore the Workspace', { now: false });
    return to !== 'now' && operations.restore(session, { to });
  }

  function restoreHere(row: NodeOf<'mark' | 'step'>): Promise<boolean> {
    const to = row.kind === 'mark' ? { mark: row.mark.label } : { turn: row.turn, beforeStep: row.step.step };
    return operations.restore(sessions.get(row.root), { to });
  }

  async function restoreTurn(clicked: Target | undefined, at: 'before' | 'after', staged = false): Promise<boolean> {
    const { root, turn } = await pickTurn(sessions, clicked, `Restore to ${at === 'before' ? 'Before' : 'After'} a Turn`);
    return operations.restore(sessions.get(root), { to: { turn, at }, staged });
  }

  return registerCommands({
    undo: onRow(undo),
    redo: onRow(redo),
    undoFile,
    bringBack: async (focused?: TimelineNode) => bringBack(await pickDeleted(await pickSession(sessions, focused))),
    bringBackRow: onRow(bringBack),
    restore,
    undoTurn: async () => undo(await pickTurn(sessions, undefined, 'Undo a Turn', (turn) => turn.state !== 'undone')),
    redoLast: async () => operations.redo(await pickSession(sessions), {}),
    restoreHere: onRow(restoreHere),
    undoLastTurn: async () => operations.undo(await pickSession(sessions), {}),
    restoreBefore: (clicked?: Target) => restoreTurn(clicked, 'before'),
    restoreAfter: (clicked?: Target) => restoreTurn(clicked, 'after'),
    restoreStaged: (clicked?: Target) => restoreTurn(clicked, 'before', true),
    oops: async () => operations.oops(await pickSession(sessions)),
    takeBack: onRow(({ root, operation }: NodeOf<'operation'>) => operations.oops(sessions.get(root), operation.id)),
  });
}

/** One request for all the selected rows. */
function requestOf(clicked: Target, selected: unknown[] | undefined): UndoRequest {
  const rows = selectedTargets(clicked, selected);
  const turns = [...new Set(rows.map(({ turn }) => turn))];
  if (rows.some(({ root }) => root !== clicked.root) || (turns.length > 1 && rows.some(({ path }) => path !== undefined))) {
    throw badUsage('Select whole turns of one workspace, or parts of a single turn.');
  }
  return { turns, ...selectionOf(rows) };
}

/** Newest first, each turn with the names that it knew the files by. */
async function undoableIn({ ws }: Session, paths: string[]): Promise<{ turn: Turn; files: string[] }[]> {
  const found = new Map<number, { turn: Turn; files: string[] }>();
  for (const path of paths) {
    const log = (await fileLog(ws, path)).filter(({ turn }) => turn.state !== 'undone').slice(0, SEARCHED_TURNS);
    for (const { turn, change } of log) {
      const { changes, undone } = await getTurn(ws, turn.turn);
      const inside = change ? [change] : changes.filter((candidate) => path === '' || candidate.path.startsWith(`${path}/`));
      const files = inside.map((candidate) => candidate.path).filter((file) => hunkState(undone, file) !== 'all');
      if (files.length > 0) found.set(turn.turn, { turn, files: [...(found.get(turn.turn)?.files ?? []), ...files] });
    }
  }
  return [...found.values()].sort((a, b) => b.turn.turn - a.turn.turn);
}

async function pickDeleted({ ws, root }: Session): Promise<FileTarget> {
  const seen = new Set<string>();
  const items: (vscode.QuickPickItem & FileTarget)[] = [];
  for (const row of (await listTurns(ws, { limit: SEARCHED_TURNS })).reverse().filter(({ files }) => files > 0)) {
    const { turn, changes, undone } = await getTurn(ws, row.turn);
    for (const { path, status, before } of changes) {
      if (!seen.has(path) && status === 'deleted' && isBlob(before) && hunkState(undone, path) !== 'all') {
        items.push({ label: asLabel(path), description: asLabel(`turn ${turn}: ${turnLabel(row)}`), root, turn, path });
      }
      seen.add(path);
    }
  }
  if (items.length === 0) throw refusalError('nothing-to-do', 'No recent turn deleted a file.');
  return pick(items, 'Bring Back a Deleted File');
}
