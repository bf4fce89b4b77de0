import * as vscode from 'vscode';
import { personWillWrite, personWrote } from '../../engine';
import { encodeText } from '../documents';
import { inBackground, log } from '../feedback';
import type { Sessions } from '../sessions/sessions';
import type { Buffers } from './buffers';

/** An agent fills a file within this time of creating it. */
const FILLING_MS = 2000;
const LONGEST_COPY_MS = 10_000;

/**
 * Tells the engine which writes are the person's, so that no turn takes them in, whichever process records it.
 * A save never waits for the engine, and never fails on its account.
 */
export function handOverPersonsWrites(sessions: Sessions, buffers: Buffers): vscode.Disposable {
  const announced = new Map<string, Promise<unknown> | 'agent'>();
  /** Saves under way that are wholly the person's, each with whether it yields to an edit tool. */
  const wholeSaves = new WeakMap<vscode.TextDocument, true | undefined>();

  function announce(uri: vscode.Uri, write: { typed?: Buffer; yields?: true }): Promise<unknown> {
    return Promise.all(sessions.holding(uri).map(({ session, path }) => personWillWrite(session.ws, [{ path, ...write }])));
  }

  function willWrite(uri: vscode.Uri, announcement: Promise<unknown>): void {
    announced.set(uri.toString(), announcement);
    inBackground('Noting your edit', announcement);
  }

  async function wrote(uri: vscode.Uri): Promise<void> {
    const announcement = announced.get(uri.toString());
    announced.delete(uri.toString());
    if (announcement === 'agent') return;
    await announcement;
    await Promise.all(sessions.holding(uri).map(({ session, path }) => personWrote(session.ws, [path])));
  }

  function willSave(event: vscode.TextDocumentWillSaveEvent): void {
    const { document, reason } = event;
    const { uri } = document;
    if (!sessions.locate(uri)) return;
    const verdict = buffers.judge(document, reason);
    log.debug(`Saving ${uri.fsPath}, edited by ${verdict.by}`);
    if (verdict.by === 'agent') {
      announced.set(uri.toString(), 'agent');
    } else if (verdict.by === 'person') {
      const yields = verdict.keyed ? undefined : true;
      wholeSaves.set(document, yields);
      willWrite(uri, announce(uri, { yields }));
    } else {
      const announcing = encodeText(document, verdict.typed).then((typed) => willWrite(uri, announce(uri, { typed })));
      event.waitUntil(announcing.catch(() => undefined));
    }
  }

  /** An agent may write the file again before the engine looks, so it is told which bytes the save left. */
  async function saved(document: vscode.TextDocument): Promise<void> {
    const { uri } = document;
    const yields = wholeSaves.get(document);
    if (wholeSaves.delete(document) && !document.isDirty) await announce(uri, { yields, typed: await encodeText(document) });
    await wrote(uri);
  }

  /** An extension's new file is reported just like the Explorer's. What gives it away is being filled at once. */
  function willCreate(uri: vscode.Uri): void {
    if (holdBack(uri, LONGEST_COPY_MS).includes(false)) before([uri]);
  }

  async function created(uri: vscode.Uri): Promise<void> {
    if (announced.has(uri.toString()) || !(await buffers.isFilledUnasked(uri, FILLING_MS))) await wrote(uri);
    holdBack(uri, 0);
  }

  function holdBack(uri: vscode.Uri, ms: number): (boolean | undefined)[] {
    return sessions.holding(uri).map(({ session }) => sessions.recordingOf(session)?.holdBack(ms));
  }

  const before = (uris: readonly vscode.Uri[]): void => uris.forEach((uri) => willWrite(uri, announce(uri, { yields: true })));
  const after = (uris: readonly vscode.Uri[]): void => uris.forEach((uri) => inBackground('Noting your edit', wrote(uri)));
  const bothNames = (files: vscode.FileRenameEvent['files']): vscode.Uri[] =>
    files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);

  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument(willSave),
    workspace.onDidSaveTextDocument((document) => inBackground('Noting your edit', saved(document))),
    workspace.onWillSaveNotebookDocument(({ notebook }) => before([notebook.uri])),
    workspace.onDidSaveNotebookDocument(({ uri }) => after([uri])),
    workspace.onWillCreateFiles(({ files }) => files.forEach(willCreate)),
    workspace.onDidCreateFiles(({ files }) => files.forEach((uri) => inBackground('Noting your new file', created(uri)))),
    workspace.onWillDeleteFiles(({ files }) => before(files)),
    workspace.onDidDeleteFiles(({ files }) => after(files)),
    workspace.onWillRenameFiles(({ files }) => before(bothNames(files))),
    workspace.onDidRenameFiles(({ files }) => after(bothNames(files))),
  );
}

/** Writes a file that the person asked for. The editor sends no event for that, so a turn would take it in. */
export async function writeForPerson(sessions: Sessions, uri: vscode.Uri, bytes: Buffer): Promise<void> {
  const files = sessions.holding(uri);
  await Promise.all(files.map(({ session, path }) => personWillWrite(session.ws, [{ path }])));
  await vscode.workspace.fs.writeFile(uri, bytes);
  for (const { session, path } of files) inBackground('Noting your new file', personWrote(session.ws, [path]));
}
