import * as vscode from 'vscode';
import type { WaitingHunk } from '../../engine';
import { count } from '../../engine/base/words';
import { inBackground } from '../feedback';
import { Sessions } from '../sessions/sessions';
import { appendLines } from './markdown';
import { acceptedLines, Placement } from './placement';

const MOST_LINES = 200;

/** A hunk's old lines in full, between today's. A comment thread is the one thing in the API that can stand there. */
export class OldLines implements vscode.Disposable {
  private controller?: vscode.CommentController;
  /** By document, then by hunk. */
  private readonly threads = new Map<vscode.TextDocument, Map<string, vscode.CommentThread>>();
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private readonly listeners: vscode.Disposable;

  constructor(
    sessions: Sessions,
    private readonly placement: Placement,
  ) {
    this.listeners = vscode.Disposable.from(
      sessions.onDidChangeReview(() => inBackground('Showing old lines', this.closeStale())),
      vscode.workspace.onDidCloseTextDocument(() => inBackground('Showing old lines', this.closeStale())),
    );
  }

  /** Where several old lines have to share one of today's. */
  isOffered({ edits }: WaitingHunk): boolean {
    return edits.some(({ aStart, aEnd, bStart, bEnd }) => aEnd - aStart > Math.max(bEnd - bStart, 1));
  }

  isShown(document: vscode.TextDocument, { id }: WaitingHunk): boolean {
    return this.threads.get(document)?.has(id) ?? false;
  }

  async toggle(document: vscode.TextDocument, id: string | undefined): Promise<void> {
    const review = await this.placement.reviewOf(document);
    const hunk = review?.hunks.find((candidate) => candidate.id === id);
    if (!review || !hunk) return;
    if (this.isShown(document, hunk)) return this.close(document, hunk.id);
    const lines = (await acceptedLines(document, review)).slice(hunk.aStart, hunk.aEnd);
    const body = appendLines(
      new vscode.MarkdownString(),
      lines.map((line) => `-${line}`),
      MOST_LINES,
    );
    const above = Math.max(hunk.bStart - 1, 0);
    this.controller ??= vscode.comments.createCommentController('unturn.oldLines', 'Unturn');
    const thread = this.controller.createCommentThread(document.uri, new vscode.Range(above, 0, above, 0), [
      { body, mode: vscode.CommentMode.Preview, author: { name: `Before turn ${hunk.turns[0]}` } },
    ]);
    Object.assign(thread, {
      label: count(lines.length, 'old line'),
      canReply: false,
      collapsibleState: vscode.CommentThreadCollapsibleState.Expanded,
    });
    this.threads.set(document, (this.threads.get(document) ?? new Map()).set(hunk.id, thread));
    this.changed.fire();
  }

  dispose(): void {
    this.listeners.dispose();
    this.controller?.dispose();
  }

  private close(document: vscode.TextDocument, id: string): void {
    const own = this.threads.get(document);
    own?.get(id)?.dispose();
    own?.delete(id);
    if (own?.size === 0) this.threads.delete(document);
    this.changed.fire();
  }

  private async closeStale(): Promise<void> {
    for (const [document, own] of this.threads) {
      const hunks = document.isClosed ? [] : ((await this.placement.reviewOf(document))?.hunks ?? []);
      for (const id of own.keys()) if (!hunks.some((hunk) => hunk.id === id)) this.close(document, id);
    }
  }
}
