import * as vscode from 'vscode';
import { merge } from '../../engine';
import { coalesced, Debounce } from '../../review/pacing';
import { Buffers } from '../authorship/buffers';
import { encodeText, sameLines, textOnDisk } from '../documents';
import { inBackground, notify } from '../feedback';
import { Session } from '../sessions/session';
import { Sessions } from '../sessions/sessions';

const AFTER_TYPING_MS = 150;

/** Lets review go by the text in a buffer where it is unsaved, and knows where the disk has moved on underneath it. */
export class Unsaved implements vscode.Disposable {
  private readonly texts = new Map<Session, Map<string, { version: number; bytes: Buffer }>>();
  private behind = new Set<vscode.TextDocument>();
  private readonly afterTyping = new Debounce(() => inBackground('Following unsaved text', this.sync()), AFTER_TYPING_MS, 1000);
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly sessions: Sessions,
    private readonly buffers: Buffers,
  ) {
    const follow = ({ uri }: vscode.TextDocument): void => void (uri.scheme === 'file' && this.afterTyping.trigger());
    this.listeners = vscode.Disposable.from(
      this.afterTyping,
      sessions.onDidOpen((session) => (session.queue.unsaved = (path) => this.texts.get(session)?.get(path))),
      sessions.onDidChangeReview(() => this.afterTyping.trigger()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document)),
      vscode.workspace.onDidSaveTextDocument(follow),
      vscode.workspace.onDidCloseTextDocument(follow),
    );
  }

  /** Its file was written after its unsaved edits began, so it cannot be saved, and review goes by the disk. */
  isBehind(document: vscode.TextDocument): boolean {
    return document.isDirty && this.behind.has(document);
  }

  /** Settles once the queues have the buffers' text as it is now. */
  readonly sync = coalesced(async () => {
    const behind = new Set<vscode.TextDocument>();
    const stale = new Map<Session, string[]>();
    for (const session of this.sessions.all) {
      const [had, has] = [this.texts.get(session), new Map<string, { version: number; bytes: Buffer }>()];
      for (const document of vscode.workspace.textDocuments) {
        const path = document.isDirty ? session.pathOf(document.uri) : undefined;
        if (path === undefined) continue;
        const { version } = document;
        const bytes = await encodeText(document);
        const onDisk = await textOnDisk(document);
        const isBehind = !sameLines(onDisk, this.buffers.baseOf(document)) && !sameLines(onDisk, document.getText());
        if (isBehind) behind.add(document);
        else has.set(path, { version, bytes });
      }
      this.texts.set(session, has);
      const paths = [...new Set([...(had?.keys() ?? []), ...has.keys()])];
      stale.set(
        session,
        paths.filter((path) => had?.get(path)?.version !== has.get(path)?.version && session.queue.mayWait(path)),
      );
    }
    const movedOn = behind.size !== this.behind.size || [...behind].some((document) => !this.behind.has(document));
    this.behind = behind;
    for (const [session, paths] of stale) if (paths.length > 0 || movedOn) await session.recount(paths);
  });

  /** Loads what was written to a file into its unsaved buffer, and leaves the person's edits there, still unsaved. */
  async catchUp(document: vscode.TextDocument): Promise<void> {
    const [base, mine, onDisk] = [this.buffers.baseOf(document), document.getText(), await textOnDisk(document)];
    if (base === undefined || onDisk === undefined || !this.isBehind(document)) return;
    const merged = merge({
      path: document.uri.path,
      base: Buffer.from(base),
      ours: Buffer.from(mine),
      theirs: Buffer.from(onDisk),
    });
    await vscode.window.showTextDocument(document);
    if (merged.kind === 'conflict') {
      return notify('warning', 'Your unsaved text and the file on disk changed the same lines, so your text is left as it is.', {
        Compare: () => vscode.commands.executeCommand('workbench.files.action.compareWithSaved', document.uri),
      });
    }
    if (document.getText() !== mine || vscode.window.activeTextEditor?.document !== document) return;
    // Only a revert tells the editor that it has seen the file on disk. Ctrl+Z leads back across it.
    await vscode.commands.executeCommand('workbench.action.files.revert');
    const edit = new vscode.WorkspaceEdit();
    edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), merged.bytes.toString());
    await this.buffers.asPersons(document, () => vscode.workspace.applyEdit(edit));
    await this.sync();
  }

  dispose(): void {
    this.listeners.dispose();
  }
}
