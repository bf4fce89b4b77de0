// Between a buffer's text and its file's bytes.
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';

/** Cursor may lack `encoding`, and `encode` and `decode` with it. */
function encodingOf(document: vscode.TextDocument): string {
  return document.encoding ?? 'utf8';
}

/** A document's text as the bytes that saving it would write. */
export async function encodeText(document: vscode.TextDocument, text = document.getText()): Promise<Buffer> {
  const encoding = encodingOf(document);
  return encoding === 'utf8' ? Buffer.from(text) : Buffer.from(await vscode.workspace.encode(text, { encoding }));
}

/** The bytes behind a document's text. A saved file's own are used, since a buffer evens out mixed line endings. */
export async function bytesOf(document: vscode.TextDocument): Promise<Buffer> {
  const text = await encodeText(document);
  const saved = document.isDirty ? undefined : await readFile(document.uri.fsPath).catch(() => undefined);
  return saved && sameLines(saved.toString('latin1'), text.toString('latin1')) ? saved : text;
}

export async function decodeText(document: vscode.TextDocument, bytes: Uint8Array): Promise<string> {
  const encoding = encodingOf(document);
  return encoding === 'utf8' ? new TextDecoder().decode(bytes) : vscode.workspace.decode(bytes, { encoding });
}

export async function textOnDisk(document: vscode.TextDocument): Promise<string | undefined> {
  try {
    return await decodeText(document, await vscode.workspace.fs.readFile(document.uri));
  } catch {
    return undefined;
  }
}

/** A buffer has one kind of line ending, whatever its file has. */
export function sameLines(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && a.replaceAll('\r\n', '\n') === b?.replaceAll('\r\n', '\n');
}
