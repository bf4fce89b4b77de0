import * as vscode from 'vscode';
import type { FileReview, ReviewChoice, WaitingHunk } from '../../engine';
import { bytesOf, decodeText } from '../documents';
import { Sessions } from '../sessions/sessions';
import { Unsaved } from './unsaved';

/** Something that waits for review. Plain data, and no range, so that a click acts on the file as it is by then. */
export interface WaitingTarget {
  root: string;
  waiting: ReviewChoice;
}

export function isWaitingTarget(value: unknown): value is WaitingTarget {
  return typeof (value as WaitingTarget | undefined)?.waiting?.path === 'string';
}

/** What waits in open documents. Lenses, marks, hovers and commands share one scan for each version. */
export class Placement implements vscode.Disposable {
  private scans = new WeakMap<vscode.TextDocument, { version: number; review: Promise<FileReview | undefined> }>();
  private readonly listener: vscode.Disposable;

  constructor(
    private readonly sessions: Sessions,
    readonly unsaved: Unsaved,
  ) {
    this.listener = sessions.onDidChangeReview(() => (this.scans = new WeakMap()));
  }

  /** Nothing for a buffer that is behind the disk, whose lines are not the ones that wait. */
  reviewOf(document: vscode.TextDocument): Promise<FileReview | undefined> {
    let scan = this.scans.get(document);
    if (scan?.version !== document.version)
      this.scans.set(document, (scan = { version: document.version, review: this.scan(document) }));
    return scan.review;
  }

  async hunkAt(document: vscode.TextDocument, line: number): Promise<WaitingHunk | undefined> {
    const hunks = (await this.reviewOf(document))?.hunks ?? [];
    const isOn = (hunk: WaitingHunk): boolean => line >= lineOf(hunk, document) && line < Math.max(hunk.bEnd, hunk.bStart + 1);
    // A deletion's old text is drawn on the line above it.
    return hunks.find(isOn) ?? hunks.find(({ edits: [first] }) => first?.bStart === first?.bEnd && first?.bStart === line + 1);
  }

  dispose(): void {
    this.listener.dispose();
  }

  private async scan(document: vscode.TextDocument): Promise<FileReview | undefined> {
    const file = this.sessions.locate(document.uri);
    if (!file?.session.queue.mayWait(file.path) || this.unsaved.isBehind(document)) return undefined;
    const review = await file.session.queue.reviewOf(file.path, await bytesOf(document));
    return review?.text && review;
  }
}

/** The line that bears a hunk's lens. */
export function lineOf({ bStart }: WaitingHunk, document: vscode.TextDocument): number {
  return Math.min(bStart, document.lineCount - 1);
}

/** The accepted text's lines, decoded as the document is. */
export async function acceptedLines(document: vscode.TextDocument, review: FileReview): Promise<string[]> {
  return (await decodeText(document, review.text?.accepted ?? Buffer.alloc(0))).split(/\r?\n/);
}
