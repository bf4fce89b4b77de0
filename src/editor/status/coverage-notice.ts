import * as vscode from 'vscode';
import { coverPath, takeCoverageNotice } from '../../engine';
import { splitHint } from '../../review/advice';
import { inBackground, notify, runCommand, withSpinner } from '../feedback';
import { Session } from '../sessions/session';
import { Sessions } from '../sessions/sessions';

/** Says once, before anything is lost, what valuable-looking data Unturn could not bring back. */
export function tellOfUncovered(sessions: Sessions): vscode.Disposable {
  return sessions.onDidOpen((session) => {
    const look = (): void => inBackground('Looking at what is not covered', tell(session));
    let lastClosed: number | undefined;
    void sessions.recordingOf(session)?.started.then(() => {
      look();
      session.onDidChangeHistory(() => {
        const closed = session.recent.findLast(({ state }) => state !== 'open')?.turn;
        if (closed !== lastClosed) look();
        lastClosed = closed;
      });
    });
  });
}

async function tell(session: Session): Promise<void> {
  const notice = await takeCoverageNotice(session.ws);
  if (!notice) return;
  const { message, command, paths } = notice;
  const { root } = session;
  const cover = paths.length > 0 ? { [paths.length > 1 ? 'Cover Them' : 'Cover It']: () => coverPaths(session, paths) } : {};
  notify('warning', `${session.name}: ${splitHint(message).text}`, {
    ...(command && (paths.length > 0 ? cover : { 'Record Everything': () => runCommand('enable', { root }) })),
    'Show Coverage': () => runCommand('coverage.focus'),
  });
}

export async function coverPaths(session: Session, paths: string[], on = true): Promise<void> {
  for (const path of paths) await withSpinner(`Copying ${path}`, () => coverPath(session.ws, path, on));
  await session.refresh();
}
