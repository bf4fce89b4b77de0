import * as vscode from 'vscode';
import { isBlob, type Conflict, type Plan } from '../../engine';
import { recordedUri } from '../diff/content';
import type { Session } from '../sessions/session';
import { asLabel } from '../text';

export function hasMergeView({ reason, current, wanted }: Conflict): boolean {
  return reason !== 'binary' && isBlob(current) && isBlob(wanted);
}

/** The file holds conflict markers by now, which is how the merge view finds git's conflicts too. */
export async function openMergeView(session: Session, plan: Plan, { path, base, current, wanted }: Conflict): Promise<void> {
  const output = session.uriOf(path);
  // The command is not part of the API, so an editor may lack it. The markers have lenses of their own there.
  if (!(await vscode.commands.getCommands()).includes('_open.mergeEditor'))
    return void (await vscode.window.showTextDocument(output));
  await vscode.commands.executeCommand('_open.mergeEditor', {
    base: recordedUri(session, path, base, 'base'),
    input1: { uri: recordedUri(session, path, wanted, 'planned'), title: asLabel(plan.title) },
    input2: { uri: recordedUri(session, path, current, 'now'), title: 'Later edits' },
    output,
  });
}
