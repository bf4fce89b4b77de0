import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { replaceQuickly } from './durable';
import type { Oid } from './entry';
import { runGit } from './git';
import type { Objects } from './objects';

/** The one commit point. Every other ref mirrors what it says, and is written before it. */
export const STATE_REF = 'refs/unturn/state';

export const turnRef = (turn: number, end: 'before' | 'after'): string => `refs/unturn/turns/${turn}/${end}`;
export const markRef = (commit: Oid): string => `refs/unturn/marks/${commit}`;
export const operationRef = (id: number): string => `refs/unturn/operations/${id}`;

export function refFile(storeDir: string, ref: string): string {
  return join(storeDir, ...ref.split('/'));
}

function textOf(file: string): string | undefined {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return undefined;
  }
}

export function readRef(storeDir: string, ref: string): Oid | undefined {
  const loose = textOf(refFile(storeDir, ref));
  if (loose !== undefined) return /^[0-9a-f]{40}$/m.exec(loose)?.[0];
  return new RegExp(`^([0-9a-f]{40}) ${ref}$`, 'm').exec(textOf(join(storeDir, 'packed-refs')) ?? '')?.[1];
}

/** Only under the lock. */
export function writeRef(storeDir: string, ref: string, oid: Oid): void {
  replaceQuickly(storeDir, refFile(storeDir, ref), `${oid}\n`);
}

export async function listRefs(objects: Objects): Promise<Map<string, Oid>> {
  const output = await runGit(objects.git, ['for-each-ref', '--format=%(objectname) %(refname)']);
  return new Map(Array.from(output.toString().matchAll(/^(\w+) (.+)$/gm), ([, oid = '', ref = '']) => [ref, oid]));
}

/** Replaces every ref but the state's by `refs`, as one packed file. Only under the lock. */
export function resetRefs(storeDir: string, refs: Map<string, Oid>): void {
  const lines = [...refs].sort(([a], [b]) => (a < b ? -1 : 1)).map(([ref, oid]) => `${oid} ${ref}\n`);
  replaceQuickly(storeDir, join(storeDir, 'packed-refs'), lines.join(''));
  for (const family of ['turns', 'marks', 'operations'])
    rmSync(refFile(storeDir, `refs/unturn/${family}`), { recursive: true, force: true });
}
