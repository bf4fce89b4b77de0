import * as vscode from 'vscode';
import {
  conversationReport,
  exportCommit,
  exportPatch,
  exportRefs,
  getTurn,
  importable,
  importTurns,
  inert,
  suggestedMessage,
} from '../../engine';
import { count, shorten, turnsInWords } from '../../engine/base/words';
import { capitalised } from '../../review/words';
import { writeForPerson } from '../authorship/hand-over';
import { flash, notify, setContext, withSpinner } from '../feedback';
import { answered, ask, pick } from '../pickers';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';

/** Several turns as they were selected, or the whole conversation of one. */
export async function openReport({ ws }: Session, turns: number[]): Promise<void> {
  const conversation = turns.length === 1 && turns[0] ? (await getTurn(ws, turns[0])).conversation : undefined;
  const content = await withSpinner('Writing the report', () =>
    conversationReport(ws, conversation === undefined ? { turns } : { conversation }),
  );
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
}

export async function exportTurns(sessions: Sessions, root: string, turns: number[]): Promise<void> {
  const [turn = 0] = turns;
  const [part, name] = [turns.length > 1 ? { turns } : turn, turnsInWords(turns)];
  const session = sessions.get(root);
  const { ws } = session;
  const ways = [
    {
      label: '$(file) Patch File…',
      description: 'for git apply',
      run: async () => {
        const { patch, withheld } = await exportPatch(ws, part);
        const uri = answered(await vscode.window.showSaveDialog({ defaultUri: session.uriOf(`turn-${turns.join('-')}.patch`) }));
        await writeForPerson(sessions, uri, patch);
        return { done: `Saved ${name} as ${uri.fsPath}.`, withheld };
      },
    },
    {
      label: '$(git-commit) Commit…',
      description: `of just ${turns.length > 1 ? 'these turns' : 'this turn'}; your other work stays as it is`,
      run: async () => {
        const message = await ask({
          title: `Commit ${capitalised(name)}`,
          value: await suggestedMessage(ws, turn),
          prompt: 'The commit message',
        });
        const { commit, withheld } = await exportCommit(ws, part, { message });
        return { done: `Committed ${name} as ${commit.slice(0, 7)}.`, withheld };
      },
    },
    {
      label: '$(git-branch) Hidden Refs',
      description: "in the project's repository",
      run: async () => {
        const { refs, withheld } = await exportRefs(ws, turn);
        return { done: `Wrote ${refs.join(' and ')}.`, withheld };
      },
    },
  ];
  const { done, withheld } = await (await pick(turns.length > 1 ? ways.slice(0, -1) : ways, `Export ${capitalised(name)}`)).run();
  notify('info', withheld.length === 0 ? done : `${done} Left out as private: ${shorten(inert(withheld.join(', ')), 200)}.`);
}

export async function importOtherTools(session: Session): Promise<void> {
  const turns = await withSpinner('Importing turns', () => importTurns(session.ws));
  flash(turns.length === 0 ? 'There are no new turns to import.' : `Imported ${count(turns.length, 'turn')}.`);
  await session.refresh();
}

/** Asked once in each workspace that holds another tool's refs. */
export async function offerImport(session: Session, memory: vscode.Memento): Promise<void> {
  const key = `offeredImport:${session.root}`;
  const amount = await importable(session.ws);
  if (amount > 0) setContext('canImport', true);
  if (amount === 0 || memory.get(key)) return;
  await memory.update(key, true);
  notify('info', `${session.name} holds ${count(amount, 'turn')} recorded by another tool. Add to the timeline?`, {
    Import: () => importOtherTools(session),
    'Not Now': () => undefined,
  });
}
