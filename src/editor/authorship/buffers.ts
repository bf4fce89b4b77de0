import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { BufferLog, type BufferEdit, type Verdict } from './buffer-log';

/** The cursor shows where the person is working for this long after they last moved it. */
const ATTENTION_MS = 60_000;
/** A refactoring edits all of its files within this time. */
const BURST_MS = 300;

/** Follows every open file's edits, and works out what led to each. The API does not say, so this goes by the cursor. */
export class Buffers implements vscode.Disposable {
  private readonly logs = new WeakMap<vscode.TextDocument, BufferLog>();
  private cursor?: { document: vscode.TextDocument; at: number };
  private editedForPerson?: vscode.TextDocument;
  private burst: { document: vscode.TextDocument; edit: BufferEdit }[] = [];
  private readonly listeners: vscode.Disposable;

  constructor() {
    for (const document of vscode.workspace.textDocuments) this.follow(document);
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidOpenTextDocument((document) => this.follow(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.onEdit(event)),
      vscode.window.onDidChangeTextEditorSelection((event) => this.onCursor(event)),
    );
  }

  /** Whose edits a save is about to write. */
  judge(document: vscode.TextDocument, reason: vscode.TextDocumentSaveReason): Verdict {
    const actions = vscode.workspace.getConfiguration('editor', document).get<object>('codeActionsOnSave') ?? {};
    const verdict = this.logs.get(document)?.judge({
      at: Date.now(),
      automatic: reason !== vscode.TextDocumentSaveReason.Manual,
      attended: this.isAttended(document),
      actionsOnSave: Object.values(actions).some((value) => value !== false && value !== 'never'),
    });
    if (!verdict || (verdict.by === 'agent' && isWrittenByTheEditor(document))) return { by: 'person', keyed: false };
    return verdict;
  }

  /** Whether a new file's buffer is written to within `ms`, by nothing of the person's. */
  async isFilledUnasked(uri: vscode.Uri, ms: number): Promise<boolean> {
    let first: BufferEdit | 'by the editor' | undefined;
    const listener = vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.toString() !== uri.toString()) return;
      first ??= isWrittenByTheEditor(document)
        ? 'by the editor'
        : this.burst.findLast((recent) => recent.document === document)?.edit;
    });
    await setTimeout(ms);
    listener.dispose();
    return typeof first === 'object' && first.cause === 'unknown';
  }

  /** Makes an edit on the person's behalf. */
  async asPersons(document: vscode.TextDocument, edit: () => Thenable<unknown>): Promise<void> {
    this.editedForPerson = document;
    try {
      await edit();
    } finally {
      this.editedForPerson = undefined;
    }
  }

  /** The text on disk that a dirty buffer started from. */
  baseOf(document: vscode.TextDocument): string | undefined {
    return this.logs.get(document)?.base;
  }

  dispose(): void {
    this.listeners.dispose();
  }

  private follow(document: vscode.TextDocument): void {
    // A change of language reports an open document as opened again.
    if (document.uri.scheme !== 'file' || this.logs.has(document)) return;
    this.logs.set(document, new BufferLog(document.uri.path, document.getText(), document.isDirty));
  }

  private onEdit({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const log = this.logs.get(document);
    if (!log) return;
    if (contentChanges.length === 0) return log.record(undefined, document);
    const isKey = reason !== undefined || document === this.editedForPerson;
    const cause = isKey ? 'key' : this.isAtCursor(document, contentChanges) ? 'command' : 'unknown';
    const edit: BufferEdit = { at: Date.now(), changes: contentChanges, cause };
    log.record(edit, document);
    this.burst = [...this.burst.filter((other) => other.edit.at > edit.at - BURST_MS), { document, edit }];
    this.spreadOverBurst();
    this.noticeReplaceAll();
  }

  /** Replace All in the search view puts one text in place of another, in one file right after the other. */
  private noticeReplaceAll(): void {
    const [previous, last] = this.burst.slice(-2);
    if (!previous || !last || previous.document === last.document) return;
    if (!isOneReplacement([...previous.edit.changes, ...last.edit.changes])) return;
    for (const { edit } of [previous, last]) if (edit.cause === 'unknown') edit.cause = 'command';
  }

  /** A refactoring edits at the cursor and, in the same moment, other files. Those edits are the person's too. */
  private spreadOverBurst(): void {
    const origin = this.burst.find(({ document, edit }) => edit.cause === 'command' && document === this.cursor?.document);
    if (!origin) return;
    for (const { document, edit } of this.burst) {
      if (document !== origin.document && edit.cause === 'unknown') edit.cause = 'command';
    }
  }

  private onCursor({ textEditor: { document }, kind }: vscode.TextEditorSelectionChangeEvent): void {
    if (kind === undefined) return;
    this.cursor = { document, at: Date.now() };
    // A keystroke is reported as an edit and, right after it, a move of the cursor by keyboard.
    const last = this.burst.findLast((recent) => recent.document === document)?.edit;
    if (kind === vscode.TextEditorSelectionChangeKind.Keyboard && last && this.cursor.at - last.at < BURST_MS) {
      if (last.changes.some((change) => endsAtCursor(document, change))) last.cause = 'key';
    }
  }

  private isAttended(document: vscode.TextDocument): boolean {
    const isActive = vscode.window.activeTextEditor?.document === document;
    return isActive && this.cursor?.document === document && Date.now() - this.cursor.at < ATTENTION_MS;
  }

  private isAtCursor(document: vscode.TextDocument, changes: readonly vscode.TextDocumentContentChangeEvent[]): boolean {
    if (!this.isAttended(document)) return false;
    const selections = vscode.window.activeTextEditor?.selections ?? [];
    // An edit that reaches well beyond the selection merely passes over the cursor.
    return changes.some(({ range }) =>
      selections.some(
        ({ start, end }) =>
          range.start.line <= end.line &&
          range.end.line >= start.line &&
          range.start.line >= start.line - 1 &&
          range.end.line <= end.line + 1,
      ),
    );
  }
}

/** Case is left aside, since Replace All can keep that of each match. */
function isOneReplacement(changes: BufferEdit['changes']): boolean {
  const kinds = new Set(changes.map(({ rangeLength, text }) => `${rangeLength}:${text.toLowerCase()}`));
  return kinds.size === 1 && changes.every(({ rangeLength }) => rangeLength > 0);
}

/** Tells a keystroke from an arrow key that merely followed someone else's edit. */
function endsAtCursor(document: vscode.TextDocument, change: BufferEdit['changes'][number]): boolean {
  const [first, last] = [change.rangeOffset, change.rangeOffset + change.text.length].map(
    (offset) => document.positionAt(offset).line,
  );
  const selections = vscode.window.activeTextEditor?.selections ?? [];
  return selections.some(({ active }) => active.line >= (first ?? 0) && active.line <= (last ?? 0));
}

/** The settings page, the merge view and Save As also fill a buffer and save it at once. */
function isWrittenByTheEditor(document: vscode.TextDocument): boolean {
  if (/(\/\.vscode\/(settings|extensions)\.json|\.code-workspace)$/.test(document.uri.path)) return true;
  const merge = vscode.window.tabGroups.activeTabGroup.activeTab?.input as { result?: vscode.Uri } | undefined;
  if (merge?.result?.toString() === document.uri.toString()) return true;
  const source = vscode.window.activeTextEditor?.document;
  return source !== undefined && source !== document && source.getText() === document.getText();
}
