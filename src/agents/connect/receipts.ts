import fs from 'node:fs';
import path from 'node:path';
import { readOwnJson, writeText } from './files';

/** What `install` found at a path, so that `uninstall` can tell its own scaffolding from the person's. */
export interface Receipt {
  fileExisted: boolean;
  /** The text of a file that held nothing. */
  blank?: string;
  /** Keys that were in the file. */
  found: string[];
  /** The outermost folder that had to be made. */
  madeFolder?: string;
}

export function readReceipt(home: string, file: string): Receipt | undefined {
  return readOwnJson<Record<string, Receipt>>(receiptsFile(home))[file];
}

export function writeReceipt(home: string, file: string, receipt: Receipt | undefined): void {
  const receipts = readOwnJson<Record<string, Receipt>>(receiptsFile(home));
  if (!receipt && !receipts[file]) return;
  fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  writeText(receiptsFile(home), `${JSON.stringify({ ...receipts, [file]: receipt }, null, 2)}\n`, 0o600);
}

/** Removes the folders from `file` up to `outermost`, as far as they are empty now. */
export function removeMadeFolders(file: string, outermost: string): void {
  for (let folder = path.dirname(file); folder.startsWith(outermost); folder = path.dirname(folder)) {
    if (!fs.existsSync(folder)) continue;
    if (fs.readdirSync(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

/** The outermost folder above `file` that is missing, or that only an earlier install made. */
export function folderToMake(home: string, file: string): string | undefined {
  const made = Object.values(readOwnJson<Record<string, Receipt>>(receiptsFile(home))).map((receipt) => receipt?.madeFolder);
  let outermost: string | undefined;
  for (let folder = path.dirname(file); folder !== path.dirname(folder); folder = path.dirname(folder)) {
    if (!fs.existsSync(folder) || made.includes(folder)) outermost = folder;
  }
  return outermost;
}

function receiptsFile(home: string): string {
  return path.join(home, 'connected.json');
}
