import { posix } from 'node:path';
import * as vscode from 'vscode';
import { getHunks, getTurn, inert, noSuchPath, type Change, type WaitingFile } from '../../engine';
import { shorten } from '../../engine/base/words';
import { turnLabel } from '../../review/words';
import type { Session } from '../sessions/session';
import type { FileTarget, Target } from '../targets';
import { acceptedUri, hasContent, recordedUri } from './content';

async function changeOf(session: Session, { turn, path }: Target): Promise<Change> {
  const change = (await getTurn(session.ws, turn)).changes.find((candidate) => candidate.path === path);
  if (!change) throw noSuchPath(`Turn ${turn} did not change ${path}.`);
  return change;
}

/** One file of a turn in the native diff, scrolled to the target's hunk. */
export async function openDiff(session: Session, target: Target): Promise<void> {
  const change = await changeOf(session, target);
  const hunk = target.hunk && (await getHunks(session.ws, target.turn, change)).find(({ id }) => id === target.hunk);
  const line = hunk ? Math.max(hunk.afterStart - 1, 0) + hunk.lines.findIndex(({ kind }) => kind !== 'context') : undefined;
  const options: vscode.TextDocumentShowOptions = {
    preview: true,
    selection: line === undefined ? undefined : new vscode.Range(line, 0, line, 0),
  };
  const title = `${inert(posix.basename(change.path))} (turn ${target.turn})`;
  await vscode.commands.executeCommand(
    'vscode.diff',
    side(session, target.turn, change, 'before'),
    side(session, target.turn, change, 'after'),
    title,
    options,
  );
}

/** A whole turn in the native multi-file diff. */
export async function openChanges(session: Session, number: number): Promise<void> {
  const turn = await getTurn(session.ws, number);
  const files = turn.changes
    .filter(hasContent)
    .map((change) => [
      session.uriOf(change.path),
      change.before && side(session, number, change, 'before'),
      change.after && side(session, number, change, 'after'),
    ]);
  await vscode.commands.executeCommand('vscode.changes', `Turn ${number}: ${inert(shorten(turnLabel(turn), 40))}`, files);
}

/** The accepted version of a file, and the file itself. */
function waitingSides(
  session: Session,
  { path, status, layers }: Pick<WaitingFile, 'path' | 'status' | 'layers'>,
): (vscode.Uri | undefined)[] {
  const isText = layers.every(({ change, before, after }) => !change.binary && before?.kind !== 'link' && after?.kind !== 'link');
  const accepted = isText ? acceptedUri(session, path) : recordedUri(session, path, layers[0]?.before, 'accepted');
  return [status === 'added' ? undefined : accepted, status === 'deleted' ? undefined : session.uriOf(path)];
}

export async function openWaitingDiff(session: Session, file: Pick<WaitingFile, 'path' | 'status' | 'layers'>): Promise<void> {
  const sides = waitingSides(session, file).map((uri) => uri ?? recordedUri(session, file.path, undefined, 'absent'));
  const title = `${inert(posix.basename(file.path))} (to review)`;
  await vscode.commands.executeCommand('vscode.diff', ...sides, title, { preview: true });
}

/** All that waits in the native multi-file diff, with the real files on its right. */
export async function openWaitingChanges(sessions: Session[]): Promise<void> {
  const files = sessions.flatMap((session) =>
    [...session.queue.files.values()].map((file) => [session.uriOf(file.path), ...waitingSides(session, file)]),
  );
  await vscode.commands.executeCommand('vscode.changes', 'To Review', files);
}

export async function openVersion(session: Session, target: Target, at: 'before' | 'after'): Promise<void> {
  const change = await changeOf(session, target);
  if (!change[at]) throw noSuchPath(`${change.path} did not exist ${at} turn ${target.turn}.`);
  await vscode.commands.executeCommand('vscode.open', side(session, target.turn, change, at));
}

/** Today's file, or what the turn did to it when it is gone. */
export async function openFile(session: Session, target: FileTarget): Promise<void> {
  const uri = session.uriOf(target.path);
  const exists = await vscode.workspace.fs.stat(uri).then(Boolean, () => false);
  // A comparison has no turn to fall back on.
  await (exists || target.turn === 0 ? vscode.commands.executeCommand('vscode.open', uri) : openDiff(session, target));
}

function side(session: Session, turn: number, change: Change, at: 'before' | 'after'): vscode.Uri {
  return recordedUri(
    session,
    at === 'before' ? (change.from ?? change.path) : change.path,
    change[at],
    `${at} turn ${turn}`,
    turn,
  );
}
