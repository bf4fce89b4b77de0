import * as vscode from 'vscode';
import { entryAt, isBlob, noSuchPath, snapshotAt } from '../../engine';
import { registerCommands } from '../feedback';
import { pickFile, pickPoint, pickSession, pickTurn, type NamedPoint } from '../pickers';
import type { Sessions } from '../sessions/sessions';
import { onRow, type FileTarget, type Target } from '../targets';
import type { TimelineNode } from '../timeline/nodes';
import { recordedUri } from './content';
import { openChanges, openDiff, openFile, openVersion } from './open';
import type { DiffPanel } from './panel';

export function registerDiffCommands(sessions: Sessions, panel: DiffPanel): vscode.Disposable {
  async function reviewTurn(clicked?: Target): Promise<void> {
    const { root, turn, path } = await pickTurn(sessions, clicked, 'Review a Turn');
    panel.showTurn(sessions.get(root).ws, turn, path);
  }

  async function openAsItWas(clicked?: vscode.Uri): Promise<void> {
    const { session, path } = pickFile(sessions, clicked);
    const { point, name } = await pickPoint(session, 'Open the File as It Was', { now: false });
    const entry = await entryAt(session.ws, await snapshotAt(session.ws, point), path);
    if (!isBlob(entry)) throw noSuchPath(`${path} ${entry ? 'was not recorded' : 'did not exist'} (${name}).`);
    await vscode.commands.executeCommand('vscode.open', recordedUri(session, path, entry, name));
  }

  async function compare(focused?: TimelineNode): Promise<void> {
    const session = await pickSession(sessions, focused);
    const from = await pickPoint(session, 'Compare: From', { now: false });
    panel.showComparison(session.ws, from, await pickPoint(session, 'Compare: To', { now: true }));
  }

  /** Several rows: from before the oldest to after the newest. One row: from there to now. */
  function compareRows(clicked: TimelineNode, selected: unknown[] = [clicked]): void {
    const rows = (selected as TimelineNode[]).filter(({ root }) => root === clicked.root);
    const [first, ...later] = rows.flatMap((row) => spanOf(row) ?? []).sort((a, b) => a.at - b.at);
    if (first) panel.showComparison(sessions.get(clicked.root).ws, first.from, later.at(-1)?.to ?? { point: 'now', name: 'now' });
  }

  return registerCommands({
    reviewTurn,
    openAsItWas,
    compare,
    compareRows: onRow(compareRows),
    openDiff: onRow((target: Target) => openDiff(sessions.get(target.root), target)),
    openFile: onRow((target: FileTarget) => openFile(sessions.get(target.root), target)),
    openBefore: onRow((target: Target) => openVersion(sessions.get(target.root), target, 'before')),
    openAfter: onRow((target: Target) => openVersion(sessions.get(target.root), target, 'after')),
    openChanges: async (clicked?: Target) => {
      const { root, turn } = await pickTurn(sessions, clicked, 'Open a Turn in the Multi-File Diff');
      await openChanges(sessions.get(root), turn);
    },
  });
}

function spanOf(row: TimelineNode): { at: number; from: NamedPoint; to: NamedPoint } | undefined {
  if (row.kind === 'mark') {
    const point = { point: { mark: row.mark.label }, name: row.mark.label };
    return { at: row.mark.at, from: point, to: point };
  }
  if (row.kind !== 'turn') return undefined;
  const end = (at: 'before' | 'after'): NamedPoint => ({ point: { turn: row.turn, at }, name: `${at} turn ${row.turn}` });
  return { at: row.row.startedAt, from: end('before'), to: end('after') };
}
