import * as vscode from 'vscode';
import { openWaitingDiff } from '../diff/open';
import { flash, notify, runCommand } from '../feedback';
import { Sessions, type WorkspaceFile } from '../sessions/sessions';
import { behindInWords } from './lenses';
import { lineOf, Placement } from './placement';

/** Walks everything that is left to review: hunks in their files, and deleted or binary files in a diff. */
export class Navigation {
  private diff?: { file: WorkspaceFile; tabLabel?: string };

  constructor(
    private readonly sessions: Sessions,
    private readonly placement: Placement,
  ) {}

  /** The file without lines to stand on that the walk has stopped at, while its diff is in front. */
  get wholeFile(): WorkspaceFile | undefined {
    return this.diff && this.diff.tabLabel === vscode.window.tabGroups.activeTabGroup.activeTab?.label
      ? this.diff.file
      : undefined;
  }

  /** `fromCursor`: the hunk that was there has just been decided, so one that starts on that line now is the next. */
  async go(direction: 1 | -1, { fromCursor = false } = {}): Promise<void> {
    await this.placement.unsaved.sync();
    const editor = this.wholeFile ? undefined : vscode.window.activeTextEditor;
    const here = this.wholeFile ?? this.sessions.locate(editor?.document.uri);
    const line = (editor?.selection.active.line ?? 0) - Number(fromCursor);
    if (editor && here && (await this.stopInDocument(editor.document, direction, line))) return;
    for (const file of this.filesAfter(here, direction)) if (await this.stopInFile(file, direction)) return;
    flash('Nothing is left to review.');
  }

  /** Opens a file at the first or last thing that waits in it. */
  async stopInFile(file: WorkspaceFile, direction: 1 | -1): Promise<boolean> {
    const { session, path } = file;
    const [waiting, review] = [session.queue.files.get(path), await session.queue.reviewOf(path)];
    if (!waiting || !review) return false;
    if (!review.text || review.status === 'deleted') {
      await openWaitingDiff(session, review);
      this.diff = { file, tabLabel: vscode.window.tabGroups.activeTabGroup.activeTab?.label };
      return true;
    }
    const document = await vscode.workspace.openTextDocument(session.uriOf(path));
    if (!this.placement.unsaved.isBehind(document)) return this.stopInDocument(document, direction, -direction * Infinity);
    await this.show(document, 0);
    notify('info', `${behindInWords(waiting)}.`, {
      'Load It, Keeping My Text': () => this.placement.unsaved.catchUp(document),
      'Review on Disk': () => runCommand('reviewWaiting', { root: session.root, path }),
    });
    return true;
  }

  /** Every file to review, starting after `here` and wrapping around to it. */
  private filesAfter(here: WorkspaceFile | undefined, direction: 1 | -1): WorkspaceFile[] {
    const { all } = this.sessions;
    const files = all.flatMap((session) => [...session.queue.files.keys()].map((path) => ({ session, path })));
    if (direction === -1) files.reverse();
    if (!here) return files;
    const order = ({ session, path }: WorkspaceFile): number =>
      all.indexOf(session) - all.indexOf(here.session) || Number(path > here.path) - Number(path < here.path);
    return [...files.filter((file) => order(file) * direction > 0), ...files.filter((file) => order(file) * direction <= 0)];
  }

  private async stopInDocument(document: vscode.TextDocument, direction: 1 | -1, from: number): Promise<boolean> {
    const review = await this.placement.reviewOf(document);
    const lines = [...(review?.itself.length ? [0] : []), ...(review?.hunks ?? []).map((hunk) => lineOf(hunk, document))];
    const line = direction === 1 ? lines.find((candidate) => candidate > from) : lines.findLast((candidate) => candidate < from);
    if (line !== undefined) await this.show(document, line);
    return line !== undefined;
  }

  /** In the editor that is in front if it has the document, since that may be a diff. */
  private async show(document: vscode.TextDocument, line: number): Promise<void> {
    const selection = new vscode.Selection(line, 0, line, 0);
    const active = vscode.window.activeTextEditor;
    const editor =
      active?.document === document ? active : await vscode.window.showTextDocument(document, { selection, preview: true });
    editor.selection = selection;
    editor.revealRange(selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }
}
