import { setTimeout } from 'node:timers/promises';
import * as vscode from 'vscode';
import { isBlob, isTooLargeToCompare, merge, personWillWrite, readEntry, type Plan } from '../../engine';
import type { Buffers } from '../authorship/buffers';
import { encodeText, sameLines, textOnDisk } from '../documents';
import { inBackground } from '../feedback';
import type { Session } from '../sessions/session';

/** How long the editor's own watcher gets to reload a file. */
const RELOAD_MS = 600;

/** Keeps buffers and the disk in step around an operation, which itself only knows the disk. */
export class OpenFiles implements vscode.Disposable {
  /** The texts that operations left and found in each buffer. */
  private readonly versions = new WeakMap<vscode.TextDocument, Set<string>>();
  /** The version at which Ctrl+Z last brought a buffer to one of them. */
  private readonly crossed = new WeakMap<vscode.TextDocument, number>();
  private readonly listener = vscode.workspace.onDidChangeTextDocument((event) => this.onEdit(event));

  constructor(private readonly buffers: Buffers) {}

  /** The unsaved buffers that `saveFor` would save. It changes nothing, since the person may yet cancel. */
  async unsavedIn(session: Session, plan: Plan, planned: string[] = []): Promise<{ path: string; isInTheWay: boolean }[]> {
    const files: { path: string; isInTheWay: boolean }[] = [];
    for (const { document, path } of await this.savable(session, plan, planned)) {
      const action = planned.includes(path) ? undefined : plan.actions.find((candidate) => candidate.path === path);
      if (action && [action.expected, action.result].some((entry) => isBlob(entry) && isTooLargeToCompare(session.ws, entry))) {
        files.push({ path, isInTheWay: true });
        continue;
      }
      const [base, theirs] = [await readEntry(session.ws, action?.expected), await readEntry(session.ws, action?.result)];
      const isInTheWay =
        !!action && (!action.result || merge({ path, base, ours: await encodeText(document), theirs }).kind !== 'clean');
      files.push({ path, isInTheWay });
    }
    return files;
  }

  /** Saves the unsaved buffers that a plan touches, so that a new plan merges around their text and the safety snapshot holds it. */
  async saveFor(session: Session, plan: Plan, planned: string[] = []): Promise<string[]> {
    const saved: string[] = [];
    for (const { document, path } of await this.savable(session, plan, planned)) {
      // Saving without formatting sends no will-save event, so nothing else says in time that this is the person's.
      await personWillWrite(session.ws, [{ path, content: await encodeText(document) }]);
      if (await saveAsItIs(document)) saved.push(path);
    }
    return saved;
  }

  /** Applies an operation, and lets Ctrl+Z in an open file take it back. */
  async around<T>(session: Session, plan: Plan, apply: () => Promise<T>): Promise<T> {
    const open = documentsIn(session, plan).map((document) => ({ document, before: document.getText() }));
    const result = await apply();
    for (const { document, before } of open) {
      const after = await textOnDisk(document);
      if (after === undefined || document.isDirty) continue;
      this.versions.set(document, new Set([...[...(this.versions.get(document) ?? [])].slice(-20), before, after]));
      if (document === vscode.window.activeTextEditor?.document) await reloaded(document, after);
    }
    return result;
  }

  dispose(): void {
    this.listener.dispose();
  }

  /** A buffer whose file has changed underneath it cannot be saved, and stays as it is. */
  private async savable(
    session: Session,
    plan: Plan,
    planned: string[],
  ): Promise<{ document: vscode.TextDocument; path: string }[]> {
    const found: { document: vscode.TextDocument; path: string }[] = [];
    for (const document of documentsIn(session, plan, planned).filter(({ isDirty }) => isDirty)) {
      if (sameLines(await textOnDisk(document), this.buffers.baseOf(document)))
        found.push({ document, path: session.pathOf(document.uri) ?? '' });
    }
    return found;
  }

  /** The operation wrote the file, so Ctrl+Z across it writes the file too. The timeline follows the save. */
  private onEdit({ document, reason }: vscode.TextDocumentChangeEvent): void {
    const { version } = document;
    if (reason !== undefined && this.versions.get(document)?.has(document.getText())) this.crossed.set(document, version);
    // A buffer is reported dirty only in a second event, after its first edit.
    if (this.crossed.get(document) !== version || !document.isDirty) return;
    // Someone who holds the key down is only passing through.
    inBackground(
      'Saving after Ctrl+Z',
      setTimeout(100).then(() => document.version === version && document.isDirty && saveAsItIs(document)),
    );
  }
}

function documentsIn(session: Session, plan: Plan, more: string[] = []): vscode.TextDocument[] {
  const paths = new Set([...more, ...[...plan.actions, ...plan.conflicts].map(({ path }) => path)]);
  return vscode.workspace.textDocuments.filter(({ uri }) => paths.has(session.pathOf(uri) ?? ''));
}

async function saveAsItIs(document: vscode.TextDocument): Promise<boolean> {
  if (document !== vscode.window.activeTextEditor?.document) return document.save();
  await vscode.commands.executeCommand('workbench.action.files.saveWithoutFormatting');
  return true;
}

/** Waits for the active buffer to show `text`. The editor's watcher misses files in new folders, so then it is told. */
async function reloaded(document: vscode.TextDocument, text: string): Promise<void> {
  const isBehind = (): boolean => !document.isDirty && !sameLines(document.getText(), text);
  for (let waited = 0; waited < RELOAD_MS && isBehind(); waited += 50) await setTimeout(50);
  const isInFront = (): boolean => {
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    return tab?.input instanceof vscode.TabInputText && tab.input.uri.toString() === document.uri.toString() && !tab.isDirty;
  };
  if (!isBehind() || !isInFront()) return;
  // Revert File is the only reload there is. With the focus in Open Editors it acts on that list's selection,
  // which may be unsaved. Moving the focus closes menus, so it is done only when there is something to lose.
  if (vscode.window.tabGroups.all.some(({ tabs }) => tabs.some(({ isDirty }) => isDirty)))
    await vscode.commands.executeCommand('workbench.action.focusActiveEditorGroup');
  if (isBehind() && isInFront()) await vscode.commands.executeCommand('workbench.action.files.revert');
}
