import * as vscode from 'vscode';
import { refusalError, searchTurns } from '../../engine';
import { shorten } from '../../engine/base/words';
import { inBackground, registerCommands, runCommand, withSpinner } from '../feedback';
import { ask, pick, pickSession, pickTurn, turnPickItem } from '../pickers';
import type { Sessions } from '../sessions/sessions';
import { selectedTargets, type Target } from '../targets';
import { asLabel } from '../text';
import { findBreakingTurn } from './bisect';
import { exportTurns, importOtherTools, offerImport, openReport } from './share';

export function registerHistoryCommands(sessions: Sessions, memory: vscode.Memento): vscode.Disposable {
  async function search(): Promise<void> {
    const { ws, root } = await pickSession(sessions);
    const text = await ask({ title: 'Search Turns', placeHolder: 'Text in a prompt, a path, a command or a changed line' });
    const found = await withSpinner('Searching', () => searchTurns(ws, text, { commands: true }));
    if (found.length === 0) throw refusalError('nothing-to-do', `No turn mentions “${text}”.`);
    const items = found.map(({ turn, matches }) => {
      const match = matches.find(({ where }) => where !== 'prompt') ?? matches[0];
      const detail = match?.where === 'text' ? `${match.path}: ${match.text.trim()}` : match?.text;
      return { ...turnPickItem(turn), detail: detail && asLabel(shorten(detail, 120)), path: match?.path };
    });
    const { turn, path } = await pick(
      items.sort((a, b) => b.turn - a.turn),
      'Search Turns',
    );
    await runCommand('reviewTurn', { root, turn, path });
  }

  async function report(clicked?: Target, selected?: unknown[]): Promise<void> {
    const target = await pickTurn(sessions, clicked, "Report on a Turn's Conversation");
    const rows = selectedTargets(target, selected).filter(({ root }) => root === target.root);
    await openReport(
      sessions.get(target.root),
      [...new Set(rows.map(({ turn }) => turn))].sort((a, b) => a - b),
    );
  }

  const offers = sessions.onDidOpen((session) => inBackground('Looking for turns to import', offerImport(session, memory)));
  const commands = registerCommands({
    search,
    report,
    bisect: async (command?: unknown) =>
      findBreakingTurn(await pickSession(sessions), memory, typeof command === 'string' ? command : undefined),
    import: async () => importOtherTools(await pickSession(sessions)),
    export: async (clicked?: Target, selected?: unknown[]) => {
      const target = await pickTurn(sessions, clicked, 'Export a Turn');
      const turns = selectedTargets(target, selected).flatMap(({ root, turn }) => (root === target.root ? turn : []));
      return exportTurns(
        sessions,
        target.root,
        [...new Set(turns)].sort((a, b) => a - b),
      );
    },
  });
  return vscode.Disposable.from(offers, commands);
}
