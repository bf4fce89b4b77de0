import * as vscode from 'vscode';
import { gitFolderOf } from '../../agents';

/** The folder of the git that the editor's own setting names, which may be on no PATH. */
export function configuredGitFolder(): string | undefined {
  return gitFolderOf(vscode.workspace.getConfiguration('git').get('path'));
}
