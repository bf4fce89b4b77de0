import type * as vscode from 'vscode';
import { setKept } from '../../engine';
import { reportingErrors } from '../feedback';
import { DiffPanel } from '../panel';
import type { Sessions } from '../sessions/sessions';
import type { Operations } from '../undo/operations';
import { openFile } from './open';

/** The diff panel, with its buttons doing what the lenses and the timeline do. */
export function createPanel(context: vscode.ExtensionContext, sessions: Sessions, operations: Operations): DiffPanel {
  const attempt = async (work: () => Promise<unknown>): Promise<void> => void (await reportingErrors(work));
  const panel = new DiffPanel(context, {
    undo: ({ root }, turn, selection) => attempt(() => operations.undo(sessions.get(root), { turns: [turn], ...selection })),
    redo: ({ root }, turn, selection) => attempt(() => operations.redo(sessions.get(root), { turns: [turn], ...selection })),
    keep: ({ root }, turn, selection) =>
      attempt(() => setKept(sessions.get(root).ws, turn, selection).then(sessions.get(root).refresh)),
    openFile: ({ root }, turn, path) => attempt(() => openFile(sessions.get(root), { root, turn, path })),
  });
  context.subscriptions.push(
    panel,
    sessions.onDidChangeHistory(() => panel.refresh()),
  );
  return panel;
}
