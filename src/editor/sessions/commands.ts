import type * as vscode from 'vscode';
import { abortTurn, addMark, beginTurn, endTurn, setEnabled } from '../../engine';
import { count } from '../../engine/words';
import { flash, registerCommands } from '../feedback';
import { ask, pickSession } from '../pickers';
import type { Session } from './session';
import type { Sessions } from './sessions';

type Row = { root?: string };

/** Turns and marks made by hand, and the switch for recording. */
export function registerRecordingCommands(sessions: Sessions): vscode.Disposable {
  /** A command that says what it did. It goes to the one workspace that `fits`, if there is just one. */
  function recording(
    work: (session: Session) => Promise<string>,
    fits?: (session: Session) => boolean,
  ): (row?: Row) => Promise<void> {
    return async (row) => {
      const fitting = fits ? sessions.all.filter(fits) : [];
      const session = await pickSession(sessions, fitting.length === 1 ? fitting[0] : row);
      flash(await work(session));
      await session.refresh();
    };
  }
  const hasManualTurn = (session: Session): boolean => session.hasManualTurn;

  return registerCommands({
    beginTurn: recording(async ({ ws }) => {
      const label = await ask({ title: 'Begin a Turn', placeHolder: 'What is about to happen (optional)' });
      return `Turn ${(await beginTurn(ws, { label: label || undefined })).turn} is open.`;
    }),
    endTurn: recording(async ({ ws }) => {
      const { turn, files } = await endTurn(ws);
      return `Turn ${turn} changed ${count(files, 'file')}.`;
    }, hasManualTurn),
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
