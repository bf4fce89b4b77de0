import * as vscode from 'vscode';
import { personWillWrite, personWrote, type PersonWrite } from '../../engine';
import { encodeText } from '../documents';
import { inBackground, log } from '../feedback';
import type { Sessions } from '../sessions/sessions';
import type { Buffers } from './buffers';

/** An agent fills a file within this time of creating it. */
const FILLING_MS = 2000;
const LONGEST_COPY_MS = 10_000;

/**
 * Tells the engine which writes are the person's, so that no turn takes them in, whichever process records it.
 * A save waits only until its claim is written, and never fails on its account.
 */
export function handOverPersonsWrites(sessions: Sessions, buffers: Buffers): vscode.Disposable {
  const announced = new Map<string, Promise<unknown> | 'agent'>();
  /** Saves under way that are wholly the person's. */
  const wholeSaves = new WeakSet<vscode.TextDocument>();

  function announce(uri: vscode.Uri, write: Omit<PersonWrite, 'path'>): Promise<unknown> {
    return Promise.all(sessions.holding(uri).map(({ session, path }) => personWillWrite(session.ws, [{ path, ...write }])));
  }

  function willWrite(uri: vscode.Uri, announcement: Promise<unknown>): void {
    announced.set(uri.toString(), announcement);
    inBackground('Noting your edit', announcement);
  }

  async function wrote(uri: vscode.Uri, content?: Buffer): Promise<void> {
    const announcement = announced.get(uri.toString());
    announced.delete(uri.toString());
    if (announcement === 'agent') return;
    await announcement;
    await Promise.all(sessions.holding(uri).map(({ session, path }) => personWrote(session.ws, [path], content)));
  }

  function willSave(event: vscode.TextDocumentWillSaveEvent): void {
    const { document, reason } = event;
    const { uri } = document;
    if (!sessions.locate(uri)) return;
    const verdict = buffers.judge(document, reason);
    log.debug(`Saving ${uri.fsPath}, edited by ${verdict.by}`);
    wholeSaves.delete(document);
    if (verdict.by === 'agent') return void announced.set(uri.toString(), 'agent');
    if (verdict.by === 'person') wholeSaves.add(document);
    const announcing = (async (): Promise<void> => {
      const content = await encodeText(document);
      const part =
        verdict.by === 'both' ? { typed: await encodeText(document, verdict.typed) } : { yields: !verdict.keyed || undefined };
      await announce(uri, { content, ...part });
    })();
    willWrite(uri, announcing);
    // A failure is logged by `willWrite`.
    event.waitUntil(announcing.catch(() => undefined));
  }

  /** A formatter may have run after the save was announced, and some saves are not announced at all. */
  async function saved(document: vscode.TextDocument): Promise<void> {
    const isAllTheirs = wholeSaves.delete(document) || !announced.has(document.uri.toString());
    await wrote(document.uri, isAllTheirs && !document.isDirty ? await encodeText(document) : undefined);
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
  await Promise.all(files.map(({ session, path }) => personWillWrite(session.ws, [{ path, content: bytes }])));
  await vscode.workspace.fs.writeFile(uri, bytes);
  for (const { session, path } of files) inBackground('Noting your new file', personWrote(session.ws, [path]));
}
