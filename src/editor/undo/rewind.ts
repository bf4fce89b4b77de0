import * as vscode from 'vscode';
import { applyRewind, planRewind, type Rewind, type Rewound } from '../../agents';
import { UnturnError } from '../../engine';
import { notify, withSpinner } from '../feedback';
import { Session } from '../sessions/session';
import { Operations, type Job } from './operations';

/** Takes a conversation back to before a turn, files and chat, and ends in a terminal with the agent resumed. */
export async function rewindTo(operations: Operations, session: Session, turn: number, only?: 'files'): Promise<void> {
  const { ws } = session;
  let rewind!: Rewind;
  let rewound: Rewound | undefined;
  const job: Job = {
    session,
    manner: 'always',
    plan: async (answers) => (rewind = await planRewind(ws, turn, { ...answers, only })).plan,
    beyondFiles: {
      inWords: () => rewind.chatInWords,
      button: () => (rewind.chat === 'fork' ? 'Rewind' : undefined),
      carryOut: async (apply) => {
        rewound = await withSpinner('Rewinding', () => applyRewind(ws, rewind, { apply }));
        if (rewind.prompt) await vscode.env.clipboard.writeText(rewind.prompt);
        const chat = rewound.resume ? 'The chat is rewound, in the terminal.' : 'The chat stays as it is.';
        return {
          operation: rewound.operation,
          outcome: rewind.prompt ? `${chat} The prompt is on the clipboard, to reword.` : chat,
        };
      },
    },
  };
  try {
    await operations.run(job);
  } catch (error) {
    if (!(error instanceof UnturnError && error.code === 'no-fork')) throw error;
    return notify('warning', error.message, { 'Files Only': () => rewindTo(operations, session, turn, 'files') });
  }
  if (!rewound?.resume) return;
  const { command, args, cwd, name } = rewound.resume;
  // No shell comes between, so the chat's id stays an argument.
  vscode.window
    .createTerminal({ name, shellPath: command, shellArgs: args, cwd, iconPath: new vscode.ThemeIcon('history') })
    .show();
}
