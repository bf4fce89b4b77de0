import type * as vscode from 'vscode';
import { abortTurn, addMark, beginTurn, endTurn, ignoreProblems, setEnabled } from '../../engine';
import { count } from '../../engine/base/words';
import { flash, notify, registerCommands } from '../feedback';
import { ask, pick, pickSession, turnPickItem } from '../pickers';
import type { Session } from './session';
import type { Sessions } from './sessions';

type Row = { root?: string; turn?: number };

/** The clicked turn if it is open, else the only open one, else the one picked. */
async function pickOpenTurn(session: Session, row?: Row): Promise<number | undefined> {
  await session.refresh();
  const open = session.status?.open ?? [];
  const meant = open.length > 1 ? open.find(({ turn }) => turn === row?.turn) : open[0];
  return open.length > 1 && !meant ? (await pick(open.map(turnPickItem), 'End Which Turn?')).turn : meant?.turn;
}

/** Turns and marks made by hand, and the switch for recording. */
export function registerRecordingCommands(sessions: Sessions): vscode.Disposable {
  /** A command that says what it did. It goes to the one workspace that `fits`, if there is just one. */
  function recording(
    work: (session: Session, row?: Row) => Promise<string>,
    fits?: (session: Session) => boolean,
  ): (row?: Row) => Promise<void> {
    return async (row) => {
      const fitting = fits ? sessions.all.filter(fits) : [];
      const session = await pickSession(sessions, fitting.length === 1 ? fitting[0] : row);
      flash(await work(session, row));
      await session.refresh();
    };
  }
  const hasManualTurn = (session: Session): boolean => session.hasManualTurn;

  return registerCommands({
    beginTurn: recording(async ({ ws }) => {
      const label = await ask({ title: 'Begin a Turn', placeHolder: 'What is about to happen (optional)' });
      const { turn } = await beginTurn(ws, { label: label || undefined });
      for (const problem of await ignoreProblems(ws)) notify('warning', problem);
      return `Turn ${turn} is open.`;
    }),
    endTurn: recording(
      async (session, row) => {
        const { turn, files } = await endTurn(session.ws, await pickOpenTurn(session, row));
        return `Turn ${turn} changed ${count(files, 'file')}.`;
      },
      ({ status }) => !!status?.open.length,
    ),
    abortTurn: recording(async ({ ws }) => `Turn ${(await abortTurn(ws)).turn} is dropped. No file was changed.`, hasManualTurn),
    mark: recording(async ({ ws }) => {
      const validateInput = (text: string): string | undefined => (text.trim() === '' ? 'A mark needs a name.' : undefined);
      const label = await ask({ title: 'Mark This Moment', placeHolder: 'A name to restore to later', validateInput });
      return `Marked “${(await addMark(ws, label.trim())).label}”.`;
    }),
    enable: async (row?: Row) => sessions.recordingOf(await pickSession(sessions, row))?.enable(),
    disable: recording(async ({ ws }) => {
      await setEnabled(ws, false);
      return 'Recording is off. The history is kept.';
    }),
  });
}
