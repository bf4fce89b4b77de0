import * as vscode from 'vscode';
import { isBlob, readEntry, type Entry } from '../../engine';
import type { Session } from '../sessions/session';
import type { Sessions } from '../sessions/sessions';
import type { Target } from '../targets';

const SCHEME = 'unturn';

interface Address {
  root: string;
  entry?: Entry;
  turn?: number;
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
    const { root, entry } = JSON.parse(uri.query) as Address;
    return readEntry(sessions.get(root).ws, entry);
  }
  function refuse(uri: vscode.Uri): never {
    throw vscode.FileSystemError.NoPermissions(uri);
  }
  const provider: vscode.FileSystemProvider = {
    onDidChangeFile: new vscode.EventEmitter<vscode.FileChangeEvent[]>().event,
    watch: () => new vscode.Disposable(() => undefined),
    stat: async (uri) => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: (await readFile(uri)).length }),
    readFile,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, { isReadonly: true, isCaseSensitive: true });
}

export function hasContent({ before, after }: { before?: Entry; after?: Entry }): boolean {
  return isBlob(before) || isBlob(after);
}
