import * as vscode from 'vscode';
import type { ReviewChoice, WaitingHunk } from '../../engine';
import { acceptedUri } from '../diff/content';
import { Session } from '../sessions/session';

/** Several old lines have to share one of today's, and may be cut short there. */
export function hasCrowdedOldLines({ edits }: WaitingHunk): boolean {
  return edits.some(({ aStart, aEnd, bStart, bEnd }) => aEnd - aStart > Math.max(bEnd - bStart, 1));
}

/** Shows a hunk's old lines in full, between today's. A comment thread could stand there too, but it opens the Comments panel. */
export async function peekOldLines(session: Session, { path, hunk: id }: ReviewChoice): Promise<void> {
  const hunk = (await session.queue.reviewOf(path))?.hunks.find((candidate) => candidate.id === id);
  if (!hunk) return;
  const old = new vscode.Location(acceptedUri(session, path), new vscode.Range(hunk.aStart, 0, hunk.aEnd, 0));
  const above = new vscode.Position(Math.max(hunk.bStart - 1, 0), 0);
  await vscode.commands.executeCommand('editor.action.peekLocations', session.uriOf(path), above, [old], 'peek');
}
