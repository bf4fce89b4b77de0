import { basename } from 'node:path';
import * as vscode from 'vscode';
import { entryAt, getTurn, isBlob, noSuchPath, selectTurns, snapshotAt, UnturnError, type WorktreePart } from '../../engine';
import { inert } from '../../engine/base/words';
import { registerCommands } from '../feedback';
import { pick, pickFile, pickPoint, pickSession, pickTurn, turnPickItem, type NamedPoint } from '../pickers';
import { isWaitingTarget, type WaitingTarget } from '../review/placement';
import type { Sessions } from '../sessions/sessions';
import { isTarget, onRow, selectedTargets, type FileTarget, type Target } from '../targets';
import type { NodeOf, TimelineNode } from '../timeline/nodes';
import { recordedUri } from './content';
import { openChanges, openDiff, openFile, openVersion, openWaitingChanges, openWaitingDiff } from './open';
import type { DiffPanel } from './panel';

export function registerDiffCommands(sessions: Sessions, panel: DiffPanel): vscode.Disposable {
  async function reviewTurn(clicked?: Target, selected?: unknown[]): Promise<void> {
    const rows = isTarget(clicked) ? selectedTargets(clicked, selected).filter(({ root }) => root === clicked.root) : [];
    const turns = [...new Set(rows.map(({ turn }) => turn))].sort((a, b) => a - b);
    if (clicked && turns.length > 1) return panel.showPart(sessions.get(clicked.root).ws, { turns });
    const { root, turn, path } = await pickTurn(sessions, clicked, 'Review a Turn');
    panel.showTurn(sessions.get(root).ws, turn, path);
  }

  async function compareTries({ root, turn }: Target): Promise<void> {
    const { ws } = sessions.get(root);
    const others = ((await getTurn(ws, turn)).tries ?? []).filter((other) => other !== turn);
    const items = await Promise.all(others.map(async (other) => turnPickItem(await getTurn(ws, other))));
    if (!items[0]) throw new UnturnError('refused', 'nothing-to-do', `The prompt of turn ${turn} was tried only once.`);
    const other = (items[1] ? await pick(items, 'Compare with Which Try?') : items[0]).turn;
    const endOf = (number: number): NamedPoint => ({ point: { turn: number, at: 'after' }, name: `the try in turn ${number}` });
    panel.showComparison(ws, endOf(Math.min(turn, other)), endOf(Math.max(turn, other)));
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
    openOutside: onRow(({ root, ofTurn, change }: NodeOf<'outside'>) => {
      const name = basename(change.path);
      const sides = (['before', 'after'] as const).map((at) =>
        recordedUri(sessions.get(root), name, change[at], `${at} turn ${ofTurn}`),
      );
      return vscode.commands.executeCommand('vscode.diff', ...sides, `${inert(name)} (turn ${ofTurn})`, { preview: true });
    }),
    compareTries: onRow(compareTries),
    reviewStep: onRow(({ root, turn, step }: Target & { step: number }) =>
      panel.showPart(sessions.get(root).ws, { turns: [turn], step }),
    ),
    reviewConversation: onRow(async ({ root, conversation = '' }: NodeOf<'group'>) => {
      const { ws } = sessions.get(root);
      panel.showPart(ws, { turns: (await selectTurns(ws, { conversation })) ?? [] });
    }),
    openWorktreePart: ({ root, turn }: WorktreePart) =>
      sessions.shown.some((session) => session.root === root)
        ? reviewTurn({ root, turn })
        : vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root), { forceNewWindow: true }),
    reviewWaiting: async (at?: { root?: string; path?: string }) => panel.showWaiting(await pickSession(sessions, at), at?.path),
    openWaitingChanges: () => openWaitingChanges(sessions.all),
    openWaitingDiff: (clicked?: vscode.Uri | WaitingTarget) => {
      const { session, path } = isWaitingTarget(clicked)
        ? { session: sessions.get(clicked.root), ...clicked.waiting }
        : pickFile(sessions, clicked);
      const file = session.queue.files.get(path);
      return file && openWaitingDiff(session, file);
    },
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
