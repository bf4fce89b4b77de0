import * as vscode from 'vscode';
import { getTurn, listTurns } from '../../engine';
import { agentName } from '../../review/words';
import { registerCommands } from '../feedback';
import { ask, pick, pickFile } from '../pickers';
import { preference, setPreference } from '../preferences';
import type { Sessions } from '../sessions/sessions';
import { onRow, type Target } from '../targets';
import { asLabel } from '../text';
import type { TimelineFilter } from './nodes';
import type { Timeline } from './timeline';

export function registerTimelineCommands(sessions: Sessions, timeline: Timeline): vscode.Disposable {
  async function show(filter: TimelineFilter): Promise<void> {
    timeline.setFilter(filter);
    await vscode.commands.executeCommand('unturn.timeline.focus');
  }

  function fileHistory(clicked?: vscode.Uri | Target): Promise<void> {
    const { session, path } = pickFile(sessions, clicked);
    return show({ by: 'file', root: session.root, path, follows: clicked === undefined });
  }

  async function filter(): Promise<void> {
    const turns = await Promise.all(sessions.shown.map(({ ws }) => listTurns(ws, { limit: 1000 })));
    const byText = async (): Promise<void> => {
      const text = await ask({
        title: 'Filter the Timeline',
        placeHolder: 'Text in a prompt, a path, a command or a changed line',
      });
      if (text !== '') await show({ by: 'text', text });
    };
    const choices = [
      { label: '$(search) Text…', run: byText },
      { label: '$(file) Current File', description: 'follows the active editor', run: () => fileHistory() },
      ...[...new Set(turns.flat().map(({ agent }) => agent))].map((agent) => ({
        label: `$(hubot) ${asLabel(agentName(agent))}`,
        run: () => show({ by: 'agent', agent }),
      })),
    ];
    await (await pick(choices, 'Filter the Timeline')).run();
  }

  async function groupBy(): Promise<void> {
    const choices = [
      { label: 'No Groups', value: 'none' },
      { label: 'Conversation', value: 'conversation' },
      { label: 'Day', value: 'day' },
    ] as const;
    const items = choices.map((choice) => ({
      ...choice,
      description: choice.value === preference('timeline.groupBy') ? 'current' : '',
    }));
    await setPreference('timeline.groupBy', (await pick(items, 'Group the Timeline')).value);
  }

  return registerCommands({
    filter,
    fileHistory,
    groupBy,
    clearFilter: () => timeline.setFilter(undefined),
    showMore: (id: string) => timeline.showMore(id),
    toggleWorktrees: () => setPreference('timeline.otherWorktrees', !preference('timeline.otherWorktrees')),
    refresh: () => sessions.sync().then(() => Promise.all(sessions.shown.map((session) => session.settle()))),
    copyPrompt: onRow(async ({ root, turn }: Target) =>
      vscode.env.clipboard.writeText((await getTurn(sessions.get(root).ws, turn)).prompt),
    ),
  });
}
