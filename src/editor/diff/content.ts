import * as vscode from 'vscode';
import { getHunks, getTurn, isBlob, isTooLargeToCompare, largeSize, readEntry, type Entry } from '../../engine';
import { byteSize } from '../../engine/base/words';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { Target } from '../targets';

const SCHEME = 'unturn';

interface Address {
  root: string;
  entry?: Entry;
  turn?: number;
  /** The text that the person last accepted, which follows every Keep. */
  accepted?: true;
  /** Shown in the tab's title; see `resourceLabelFormatters` in the manifest. */
  version: string;
}

/** A read-only file with the recorded bytes of `entry`. An absent one is empty. */
export function recordedUri(
  session: Session,
  path: string,
  entry: Entry | undefined,
  version: string,
  turn?: number,
): vscode.Uri {
  const address: Address = { root: session.root, entry, turn, version };
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(address) });
}

export function acceptedUri({ root }: Session, path: string): vscode.Uri {
  const address: Address = { root, accepted: true, version: 'accepted' };
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: JSON.stringify(address) });
}

/** The hunk at a line of either side of a turn's native diff. */
export async function hunkInDiff(sessions: Sessions, uri: vscode.Uri, line: number): Promise<Target | undefined> {
  const target = targetOfUri(uri);
  if (!target) return undefined;
  const { ws } = sessions.get(target.root);
  const side = (JSON.parse(uri.query) as Address).version.startsWith('before') ? 'before' : 'after';
  const change = (await getTurn(ws, target.turn)).changes.find(
    ({ path, from }) => target.path === ((side === 'before' && from) || path),
  );
  const hunks = change ? await getHunks(ws, target.turn, change) : [];
  const hunk = hunks.find((each) => line + 1 >= each[`${side}Start`] && line < each[`${side}Start`] + each[`${side}Count`]);
  return hunk && { ...target, path: change?.path, hunk: hunk.id };
}

/** The turn and file that a recorded version belongs to. */
export function targetOfUri(uri: vscode.Uri | undefined): Target | undefined {
  if (uri?.scheme !== SCHEME) return undefined;
  const { root, turn } = JSON.parse(uri.query) as Address;
  return turn === undefined ? undefined : { root, turn, path: uri.path.slice(1) };
}

/** A file system and not a text provider, so that images and other encodings open as they do from the disk. */
export function serveRecordedFiles(sessions: Sessions, ready: Promise<void>): vscode.Disposable {
  async function readFile(uri: vscode.Uri): Promise<Uint8Array> {
    if (uri.query === '') throw vscode.FileSystemError.FileNotFound(uri);
    // The editor reopens its tabs before the sessions exist.
    await ready;
    const { root, entry, accepted } = JSON.parse(uri.query) as Address;
    const { ws, queue } = sessions.get(root);
    if (isBlob(entry) && isTooLargeToCompare(ws, entry))
      return Buffer.from(`This version is too large to show (${byteSize(largeSize(entry.oid) ?? 0)}).\n`);
    if (!accepted) return readEntry(ws, entry);
    const path = uri.path.slice(1);
    const text = (await queue.reviewOf(path))?.text?.accepted ?? (await queue.textOf(path));
    return text instanceof Buffer ? text : Buffer.alloc(0);
  }
  function refuse(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }
  const changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  let reviews = 0;
  const isAccepted = ({ scheme, query }: vscode.Uri): boolean =>
    scheme === SCHEME && !!query && !!(JSON.parse(query) as Address).accepted;
  const listener = sessions.onDidChangeReview(() => {
    reviews++;
    const open = vscode.workspace.textDocuments.filter(({ uri }) => isAccepted(uri));
    if (open.length > 0) changed.fire(open.map(({ uri }) => ({ type: vscode.FileChangeType.Changed, uri })));
  });
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: changed.event,
    watch: () => new vscode.Disposable(() => undefined),
    stat: async (uri) => ({
      type: vscode.FileType.File,
      ctime: 0,
      mtime: isAccepted(uri) ? reviews : 0,
      size: (await readFile(uri)).length,
    }),
    readFile,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.Disposable.from(
    listener,
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isReadonly: true, isCaseSensitive: true }),
  );
}

export function hasContent({ before, after }: { before?: Entry; after?: Entry }): boolean {
  return isBlob(before) || isBlob(after);
}
