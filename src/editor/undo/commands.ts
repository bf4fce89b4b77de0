import * as vscode from 'vscode';
import {
  badUsage,
  didSomething,
  fileLog,
  getTurn,
  hunkState,
  refusalError,
  selectTurns,
  type Turn,
  type UndoRequest,
} from '../../engine';
import { inert } from '../../engine/base/words';
import { actionFor } from '../../review/advice';
import { registerCommands, runCommand } from '../feedback';
import { pick, pickFiles, pickPoint, pickSession, pickTurn, turnPickItem } from '../pickers';
import { Decisions, waitingIn } from '../review/decisions';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import { onRow, selectedTargets, selectionOf, type FileTarget, type Target } from '../targets';
import type { NodeOf, TimelineNode } from '../timeline/nodes';
import { pickDeleted } from './deleted';
import type { Operations } from './operations';
import { rewindTo } from './rewind';

/** How far back the list of a path's turns looks. */
const SEARCHED_TURNS = 200;

export function registerUndoCommands(sessions: Sessions, operations: Operations, decisions: Decisions): vscode.Disposable {
  function undo(clicked: Target, selected?: unknown[]): Promise<boolean> {
    return decisions.undoOfTurn(sessions.get(clicked.root), requestOf(clicked, selected));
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
    const items = found.map(({ turn, files }) => ({
      ...turnPickItem(turn),
      run: () => decisions.undoOfTurn(session, { turns: [turn.turn], files }),
    }));
    if (items.length === 1) return items[0]!.run();
    const waiting = waitingIn(session, paths);
    const rest = {
      label: 'Undo the Rest',
      description: 'all that waits for review here',
      run: () => decisions.undoWaiting(session, waiting),
    };
    return (await pick([...(waiting.length > 0 ? [rest] : []), ...items], 'Undo Which Turn Here?')).run();
  }

  async function bringBack(session: Session, byTurn: Map<number, string[]>): Promise<void> {
    for (const [turn, files] of byTurn) if (!(await operations.undo(session, { turns: [turn], files }))) return;
    const [only, other] = [...byTurn.values()].flat();
    const uri = only !== undefined && other === undefined && session.uriOf(only);
    if (uri && (await vscode.workspace.fs.stat(uri)).type === vscode.FileType.File)
      await vscode.commands.executeCommand('vscode.open', uri);
  }

  function bringBackRows(clicked: FileTarget, selected?: unknown[]): Promise<void> {
    const { turns = [], files = [] } = requestOf(clicked, selected);
    return bringBack(sessions.get(clicked.root), new Map(turns.map((turn) => [turn, files])));
  }

  async function followAdvice(command: string, root?: string): Promise<unknown> {
    const action = actionFor(command);
    if ('command' in action) return runCommand(action.command);
    const session = await pickSession(sessions, { root });
    if ('request' in action) return operations[action.direction](session, action.request, 'always');
    // It is typed and not run, so the person has the last word.
    const terminal = vscode.window.createTerminal({ name: 'Unturn', cwd: session.root });
    terminal.show();
    return terminal.sendText(inert(action.terminal), false);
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
    followAdvice,
    rewind: async (clicked?: Target) => {
      const { root, turn } = await pickTurn(sessions, clicked, 'Rewind to Before a Turn', ({ source }) => source === 'hook');
      return rewindTo(operations, sessions.get(root), turn);
    },
    undoOutside: onRow(({ root, ofTurn, change: { path } }: NodeOf<'outside'>) =>
      operations.undo(sessions.get(root), { turns: [ofTurn], files: [path], outside: [path] }, 'always'),
    ),
    undoStep: onRow(({ root, turn, step }: NodeOf<'step'>) =>
      operations.undo(sessions.get(root), { turns: [turn], step: step.step }),
    ),
    undoConversation: onRow(async ({ root, conversation = '' }: NodeOf<'group'>) => {
      const session = sessions.get(root);
      return operations.undo(session, { turns: (await selectTurns(session.ws, { conversation })) ?? [] }, 'always');
    }),
    bringBack: async (focused?: TimelineNode) => {
      const session = await pickSession(sessions, focused);
      return bringBack(session, await pickDeleted(session));
    },
    bringBackRow: onRow(bringBackRows),
    restore,
    undoTurn: async () => undo(await pickTurn(sessions, undefined, 'Undo a Turn', (turn) => turn.state !== 'undone')),
    redoLast: async () => operations.redo(await pickSession(sessions), {}),
    restoreHere: onRow(restoreHere),
    undoLastTurn: async () => {
      const session = await pickSession(sessions);
      const last = session.recent.findLast((turn) => didSomething(turn) && turn.state !== 'undone')?.turn;
      return last !== undefined && (await decisions.isPartlyKept(session, last, {}))
        ? undo({ root: session.root, turn: last })
        : operations.undo(session, {});
    },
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
