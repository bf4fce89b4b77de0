import * as vscode from 'vscode';
import { badUsage, locateWorkspace, messageOf, otherWorktrees, refusalError, UnturnError } from '../../engine';
import { coalesced } from '../../review/pacing';
import { inBackground, log, setContext } from '../feedback';
import { onPreferenceChange, preference } from '../preferences';
import { Recording } from './recording';
import { Session, type ReviewChange } from './session';

export interface WorkspaceFile {
  session: Session;
  path: string;
}

/** The window's workspaces. Folders that share a history share a session. */
export class Sessions {
  /** Folders that have no session, each with the reason. `failed`: it should have one, as when git is missing. */
  declined: { name: string; reason: string; failed: boolean }[] = [];
  private readonly recordings = new Map<string, Recording>();
  private readonly worktrees = new Map<string, Session>();

  private readonly historyChanged = new vscode.EventEmitter<Session | undefined>();
  private readonly reviewChanged = new vscode.EventEmitter<ReviewChange>();
  private readonly opened = new vscode.EventEmitter<Session>();
  /** Without a session when the set of sessions changed. */
  readonly onDidChangeHistory = this.historyChanged.event;
  readonly onDidChangeReview = this.reviewChanged.event;
  readonly onDidOpen = this.opened.event;
  private readonly listeners: vscode.Disposable;

  constructor() {
    const sync = (): void => inBackground('Opening the workspaces', this.sync());
    this.listeners = vscode.Disposable.from(
      vscode.workspace.onDidChangeWorkspaceFolders(sync),
      onPreferenceChange('timeline.otherWorktrees', sync),
    );
  }

  /** The workspaces that this window records. */
  get all(): Session[] {
    return [...this.recordings.values()].map((recording) => recording.session);
  }

  /** Those, and the other worktrees that the timeline shows. */
  get shown(): Session[] {
    return [...this.all, ...this.worktrees.values()];
  }

  get(root: string): Session {
    const session = this.shown.find((candidate) => candidate.root === root);
    if (!session) throw badUsage(`${root} is not open in this window.`);
    return session;
  }

  recordingOf(session: Session): Recording | undefined {
    return this.recordings.get(session.root);
  }

  /** Every workspace that holds a file, the innermost first. */
  holding(uri: vscode.Uri): WorkspaceFile[] {
    return this.shown
      .map((session) => ({ session, path: session.pathOf(uri) }))
      .filter((file): file is WorkspaceFile => file.path !== undefined)
      .sort((a, b) => a.path.length - b.path.length);
  }

  locate(uri: vscode.Uri | undefined): WorkspaceFile | undefined {
    return uri && this.holding(uri)[0];
  }

  /** Opens and closes sessions to match the window's folders. */
  readonly sync = coalesced(async () => {
    const wanted = new Set<string>();
    this.declined = [];
    for (const folder of vscode.workspace.workspaceFolders ?? []) {
      try {
        if (folder.uri.scheme !== 'file')
          throw refusalError('declined', 'Unturn runs git on real files, and this folder is virtual.');
        const { root } = locateWorkspace(folder.uri.fsPath);
        wanted.add(root);
        if (!this.recordings.has(root)) await this.record(folder.uri);
      } catch (error) {
        const isRefusal = error instanceof UnturnError && error.code === 'declined';
        const reason = isRefusal ? `${error.message} Open a project's folder instead.` : messageOf(error);
        log.warn(`${folder.name} is not recorded: ${reason}`);
        this.declined.push({ name: folder.name, reason, failed: !isRefusal });
      }
    }
    for (const [root, recording] of this.recordings) {
      if (wanted.has(root)) continue;
      this.recordings.delete(root);
      await recording.close();
    }
    await this.syncWorktrees();
    setContext('state', this.recordings.size > 0 ? 'ready' : 'declined');
    this.historyChanged.fire(undefined);
    this.reviewChanged.fire('all');
  });

  async close(): Promise<void> {
    this.listeners.dispose();
    await Promise.all([...this.recordings.values(), ...this.worktrees.values()].map((open) => open.close()));
  }

  private async record(folder: vscode.Uri): Promise<void> {
    const session = await this.openSession(folder, true);
    this.recordings.set(session.root, new Recording(session));
    log.info(`Recording ${session.root} in ${session.ws.storeDir}`);
    this.opened.fire(session);
  }

  private async syncWorktrees(): Promise<void> {
    const found = preference('timeline.otherWorktrees') ? this.all.map(({ ws }) => otherWorktrees(ws)) : [];
    const wanted = new Set(found.flat().filter((root) => !this.recordings.has(root)));
    for (const [root, session] of this.worktrees) {
      if (wanted.delete(root)) continue;
      this.worktrees.delete(root);
      await session.close();
    }
    for (const root of wanted) {
      try {
        this.worktrees.set(root, await this.openSession(vscode.Uri.file(root), false));
      } catch (error) {
        log.warn(`The worktree ${root} cannot be shown: ${messageOf(error)}`);
      }
    }
  }

  private async openSession(folder: vscode.Uri, detect: boolean): Promise<Session> {
    const session = await Session.open(folder, { detect });
    await session.refresh();
    session.onDidChangeHistory(() => this.historyChanged.fire(session));
    session.onDidChangeReview((change) => this.reviewChanged.fire(change));
    return session;
  }
}
