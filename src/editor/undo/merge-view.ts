import * as vscode from 'vscode';
import { isBlob, UnturnError, type Conflict, type Plan } from '../../engine';
import { writeForPerson } from '../authorship/hand-over';
import { recordedUri } from '../diff/content';
import { registerCommands } from '../feedback';
import { Session } from '../sessions/session';
import { Sessions } from '../sessions/sessions';
import { asLabel } from '../text';

const SCHEME = 'unturn-merge';

interface Draft {
  session: Session;
  path: string;
  /** The file with its conflict markers, as the operation left it. */
  marked: Buffer;
  bytes: Uint8Array;
  savedAt: number;
}

export function hasMergeView({ reason, current, wanted }: Conflict): boolean {
  return reason !== 'binary' && isBlob(current) && isBlob(wanted);
}

/**
 * The editor's three-way merge, on a draft. It starts each conflict from the base, a text that neither side has, and
 * auto-save would write that. So the real file keeps its markers until Complete Merge.
 */
export class MergeViews implements vscode.Disposable {
  private readonly drafts = new Map<string, Draft>();
  private opened = 0;
  private readonly registrations: vscode.Disposable;

  constructor(private readonly sessions: Sessions) {
    const draftAt = (uri: vscode.Uri): Draft => this.drafts.get(uri.toString()) ?? notFound(uri);
    const provider: vscode.FileSystemProvider = {
      onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
      watch: () => new vscode.Disposable(() => undefined),
      stat: (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: draftAt(uri).savedAt, size: draftAt(uri).bytes.length }),
      readFile: (uri) => draftAt(uri).bytes,
      writeFile: (uri, bytes) => void Object.assign(draftAt(uri), { bytes, savedAt: Date.now() }),
      readDirectory: () => [],
      createDirectory: () => undefined,
      delete: notFound,
      rename: notFound,
    };
    this.registrations = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isCaseSensitive: true }),
      registerCommands({ completeMerge: () => this.complete() }),
    );
  }

  async open(session: Session, plan: Plan, { path, base, current, wanted }: Conflict): Promise<void> {
    const file = session.uriOf(path);
    // The command is not part of the API, so an editor may lack it. The markers have lenses of their own there.
    if (!(await vscode.commands.getCommands()).includes('_open.mergeEditor'))
      return void (await vscode.window.showTextDocument(file));
    const output = vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: String(++this.opened) });
    const marked = Buffer.from(await vscode.workspace.fs.readFile(file));
    this.drafts.set(output.toString(), { session, path, marked, bytes: marked, savedAt: Date.now() });
    await vscode.commands.executeCommand('_open.mergeEditor', {
      base: recordedUri(session, path, base, 'base'),
      input1: { uri: recordedUri(session, path, wanted, 'planned'), title: asLabel(plan.title) },
      input2: { uri: recordedUri(session, path, current, 'now'), title: 'Later edits' },
      output,
    });
  }

  dispose(): void {
    this.registrations.dispose();
  }

  private async complete(): Promise<void> {
    const output = (vscode.window.tabGroups.activeTabGroup.activeTab?.input as { result?: vscode.Uri } | undefined)?.result;
    const draft = output && this.drafts.get(output.toString());
    if (!draft) throw new UnturnError('refused', 'nothing-to-do', 'No merge of an undo is in front.');
    const { session, path, marked } = draft;
    const file = session.uriOf(path);
    if (!marked.equals(await vscode.workspace.fs.readFile(file)))
      throw new UnturnError('refused', 'conflict', `${path} has changed since this merge began, so it is left as it is.`);
    // This asks about conflicts that are left, saves the draft and closes the view.
    const accepted = await vscode.commands.executeCommand<{ successful: boolean } | undefined>('mergeEditor.acceptMerge');
    if (!accepted?.successful) return;
    await writeForPerson(this.sessions, file, Buffer.from(draft.bytes));
    await vscode.window.showTextDocument(file);
  }
}

function notFound(uri: vscode.Uri): never {
  throw vscode.FileSystemError.FileNotFound(uri);
}
