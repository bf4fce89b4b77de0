// The editor's word that a write is the person's. A claim is a file, put down before the write without waiting for the
// lock, so that a hook in another process knows of it whenever it comes.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errnoOf, MB, modeOf, onDisk, readBytes, replaceQuickly, statOf } from '../base';
import type { Workspace } from '../model/workspace';

export interface PersonWrite {
  /** A file, or a folder with all in it. */
  path: string;
  /** For a save: the bytes that the buffer holds. Only those are claimed, not whichever write comes next. */
  content?: Buffer;
  /** For a buffer that also holds an agent's edits: the file with the person's edits alone. */
  typed?: Buffer;
  /** No keystroke is behind it, so an edit tool that names the path wins. */
  yields?: true;
}

/** Bytes are in base64. */
export interface Claim {
  path: string;
  /** A write after this time is not the claimed one. */
  until: number;
  yields?: true;
  /** The file just before the save: what came before that is not the person's. */
  found?: { bytes: string; mode: number };
  content?: string;
  typed?: string;
  /** Where the claim is kept. */
  file?: string;
  /** The editor has said that the save went through. */
  written?: boolean;
  /** A snapshot has seen the path change without this save, so `found` lies behind the history. */
  overtaken?: boolean;
}

/** Each is an empty file beside the claim's, so that two processes never write one file. */
type Flag = 'written' | 'overtaken';

export const PATH_CLAIM_MS = 10_000;
// Matching bytes are strong evidence, and a save over a slow line takes its time.
const CONTENT_CLAIM_MS = 60_000;
const LIFETIME_MS = 3600_000;

export function claimsFolder(storeDir: string): string {
  return join(storeDir, 'claims');
}

export function fileBeforeSave(ws: Workspace, path: string): Claim['found'] {
  const stat = statOf(onDisk(ws.root, path));
  if (typeof stat !== 'object' || !stat.isFile() || stat.size > ws.settings.maxDiffMB * MB) return undefined;
  return { bytes: readBytes(onDisk(ws.root, path), false).toString('base64'), mode: modeOf(stat) };
}

export function newClaim(ws: Workspace, { path, content, typed, yields }: PersonWrite, found: Claim['found']): Claim {
  return {
    path,
    yields,
    until: Date.now() + (content ? CONTENT_CLAIM_MS : PATH_CLAIM_MS),
    found,
    content: content?.toString('base64'),
    typed: typed?.toString('base64'),
    file: join(claimsFolder(ws.storeDir), `${Date.now()}-${String(process.hrtime.bigint()).padStart(20, '0')}`),
  };
}

export function putClaim(ws: Workspace, { file, ...claim }: Claim): void {
  mkdirSync(claimsFolder(ws.storeDir), { recursive: true });
  if (file) replaceQuickly(ws.storeDir, file, JSON.stringify(claim));
}

/** False once a snapshot has used the claim up. */
export function isWaiting({ file }: Claim): boolean {
  return !!file && existsSync(file);
}

export function flagClaim(claim: Claim, flag: Flag): void {
  if (isWaiting(claim)) writeFileSync(`${claim.file}.${flag}`, '');
}

function readClaim(file: string): Claim | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as Claim;
  } catch (error) {
    // Cut short by a power loss, or withdrawn a moment ago.
    if (error instanceof SyntaxError || errnoOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Oldest first. */
export function readClaims(storeDir: string): Claim[] {
  const folder = claimsFolder(storeDir);
  const names = statOf(folder) ? readdirSync(folder) : [];
  return [...new Set(names.map((name) => name.replace(/\.\w+$/, '')))].sort().flatMap((name) => {
    const file = join(folder, name);
    const claim = readClaim(file);
    const has = (flag: Flag): boolean => names.includes(`${name}.${flag}`);
    if (claim && Date.now() < claim.until + LIFETIME_MS)
      return [{ ...claim, file, written: has('written'), overtaken: has('overtaken') }];
    dropClaim({ file });
    return [];
  });
}

export function dropClaim({ file }: Pick<Claim, 'file'>): void {
  for (const suffix of file ? ['', '.written', '.overtaken'] : []) rmSync(file + suffix, { force: true });
}
