import * as vscode from 'vscode';
import { getHunks } from '../../engine';
import { firstLine } from '../../review/queue';
import { openDiff } from '../diff/open';
import { flash } from '../feedback';
import type { Sessions, WorkspaceFile } from '../sessions/sessions';
import type { Target } from '../targets';
import type { Placement } from './placement';

/** Walks everything that is left to review: hunks in their files, and deleted or binary files in a diff. */
export class Navigation {
  private diff?: { file: WorkspaceFile; target: Target; tabLabel?: string };

  constructor(
    private readonly sessions: Sessions,
    private readonly placement: Placement,
  ) {}

  /** The change without hunks that the walk has stopped at, while its diff is in front. */
  get wholeFile(): { file: WorkspaceFile; target: Target } | undefined {
    return this.diff && this.diff.tabLabel === vscode.window.tabGroups.activeTabGroup.activeTab?.label ? this.diff : undefined;
  }

  async go(direction: 1 | -1): Promise<void> {
    const editor = this.wholeFile ? undefined : vscode.window.activeTextEditor;
    const here = this.wholeFile?.file ?? this.sessions.locate(editor?.document.uri);
    if (editor && here && (await this.stopInDocument(editor.document, direction, editor.selection.active.line))) return;
    for (const file of this.filesAfter(here, direction)) if (await this.stopInFile(file, direction)) return;
    flash('Nothing is left to review.');
  }

  /** Every file to review, starting after `here` and wrapping around to it. */
  private filesAfter(here: WorkspaceFile | undefined, direction: 1 | -1): WorkspaceFile[] {
    const { all } = this.sessions;
    const files = all.flatMap((session) => [...session.queue.pending.keys()].map((path) => ({ session, path })));
    if (direction === -1) files.reverse();
    if (!here) return files;
    const order = ({ session, path }: WorkspaceFile): number =>
      all.indexOf(session) - all.indexOf(here.session) || Number(path > here.path) - Number(path < here.path);
    return [...files.filter((file) => order(file) * direction > 0), ...files.filter((file) => order(file) * direction <= 0)];
  }

  private async stopInFile(file: WorkspaceFile, direction: 1 | -1): Promise<boolean> {
    const { session, path } = file;
    const [newest] = session.queue.pending.get(path) ?? [];
    if (!newest) return false;
    const { turn, change } = newest;
    if (change.after && (await getHunks(session.ws, turn.turn, change)).length > 0) {
      return this.stopInDocument(await vscode.workspace.openTextDocument(session.uriOf(path)), direction, -direction * Infinity);
    }
    const target = { root: session.root, turn: turn.turn, path: change.path };
    await openDiff(session, target);
    this.diff = { file, target, tabLabel: vscode.window.tabGroups.activeTabGroup.activeTab?.label };
    return true;
  }

  private async stopInDocument(document: vscode.TextDocument, direction: 1 | -1, from: number): Promise<boolean> {
    const lines = (await this.placement.unreviewed(document)).map((placed) =>
      Math.min(firstLine(placed), document.lineCount - 1),
    );
    const line = direction === 1 ? lines.find((candidate) => candidate > from) : lines.findLast((candidate) => candidate < from);
    if (line === undefined) return false;
    const selection = new vscode.Range(line, 0, line, 0);
    const editor = await vscode.window.showTextDocument(document, { selection, preview: true });
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    return true;
  }
}
