// The editor's word that a write is the person's. A claim is a file, put down before the save without waiting for the
// lock, so that a hook in another process knows of it whenever it comes.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { modeOf, readBytes, statOf } from '../capture/disk';
import { hasStore } from '../location';
import { onDisk } from '../paths';
import { MB } from '../settings';
import { replaceQuickly } from '../store/durable';
import type { Workspace } from '../workspace';

export interface PersonWrite {
  /** A file, or a folder with all in it. */
  path: string;
  /** For a buffer that also holds an agent's edits: the file with the person's edits alone. */
  typed?: Buffer;
  /** No keystroke is behind it, so an edit tool that names the path wins. */
  yields?: true;
}

export interface Claim {
  path: string;
  until: number;
  yields?: true;
  /** The file just before the save, in base64: what came before that is not the person's. */
  found?: { bytes: string; mode: number };
  typed?: string;
  /** Where the claim is kept. */
  file?: string;
}

const VALID_FOR_MS = 10_000;
const KEPT_FOR_MS = 3600_000;

export function claimsFolder(storeDir: string): string {
  return join(storeDir, 'claims');
}

function fileBeforeSave(ws: Workspace, path: string): Claim['found'] {
  const stat = statOf(onDisk(ws.root, path));
  if (typeof stat !== 'object' || !stat.isFile() || stat.size > ws.settings.maxDiffMB * MB) return undefined;
  return { bytes: readBytes(onDisk(ws.root, path), false).toString('base64'), mode: modeOf(stat) };
}

/** Returns the claim's file. */
export function putClaim(ws: Workspace, { path, typed, yields }: PersonWrite): string | undefined {
  if (!hasStore(ws)) return undefined;
  const claim: Claim = {
    path,
    yields,
    until: Date.now() + VALID_FOR_MS,
    found: fileBeforeSave(ws, path),
    typed: typed?.toString('base64'),
  };
  const file = join(claimsFolder(ws.storeDir), `${Date.now()}-${String(process.hrtime.bigint()).padStart(20, '0')}`);
  mkdirSync(claimsFolder(ws.storeDir), { recursive: true });
  replaceQuickly(ws.storeDir, file, JSON.stringify(claim));
  return file;
}

/** Oldest first. */
export function readClaims(storeDir: string): Claim[] {
  const folder = claimsFolder(storeDir);
  return (statOf(folder) ? readdirSync(folder) : []).sort().flatMap((name) => {
    const file = join(folder, name);
    try {
      const claim = JSON.parse(readFileSync(file, 'utf8')) as Claim;
      if (Date.now() < claim.until + KEPT_FOR_MS) return [{ ...claim, file }];
    } catch {
      // Cut short by a power loss.
    }
    dropClaim(file);
    return [];
  });
}

export function dropClaim(file: string | undefined): void {
  if (file) rmSync(file, { force: true });
}
