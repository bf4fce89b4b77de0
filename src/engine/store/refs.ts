import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { replaceQuickly } from '../base/durable';
import { ifThere, namesIn, textIfThere } from '../base/if-there';
import type { Oid } from './entry';

/** The one commit point. Every other ref mirrors what it says, and is written before it. */
export const STATE_REF = 'refs/unturn/state';

export const turnRef = (turn: number, end: 'before' | 'after'): string => `refs/unturn/turns/${turn}/${end}`;
export const markRef = (commit: Oid): string => `refs/unturn/marks/${commit}`;
export const operationRef = (id: number): string => `refs/unturn/operations/${id}`;

export function refFile(storeDir: string, ref: string): string {
  return join(storeDir, ...ref.split('/'));
}

export function readRef(storeDir: string, ref: string): Oid | undefined {
  const loose = textIfThere(refFile(storeDir, ref));
  if (loose !== undefined) return /^[0-9a-f]{40}$/m.exec(loose)?.[0];
  return new RegExp(`^([0-9a-f]{40}) ${ref}$`, 'm').exec(textIfThere(join(storeDir, 'packed-refs')) ?? '')?.[1];
}

/** Only under the lock. */
export function writeRef(storeDir: string, ref: string, oid: Oid): void {
  replaceQuickly(storeDir, refFile(storeDir, ref), `${oid}\n`);
}

/** Every ref that can be read, and the files that hold something else. git would give up at the first of those. */
export function readAllRefs(storeDir: string): { refs: Map<string, Oid>; broken: string[] } {
  const refs = new Map<string, Oid>();
  const broken = new Set<string>();
  for (const line of textIfThere(join(storeDir, 'packed-refs'))?.match(/[^\n]*\n|[^\n]+/g) ?? []) {
    const [, oid, ref] = /^([0-9a-f]{40}) (refs\/\S+)\n$/.exec(line) ?? [];
    if (oid && ref) refs.set(ref, oid);
    else if (!/^# pack-refs with:.*\n$/.test(line)) broken.add('packed-refs');
  }
  const visit = (ref: string): void => {
    const stat = ifThere(() => statSync(refFile(storeDir, ref)));
    if (stat?.isDirectory()) return namesIn(refFile(storeDir, ref)).forEach((name) => visit(`${ref}/${name}`));
    const oid = stat && readRef(storeDir, ref);
    if (oid) refs.set(ref, oid);
    else if (stat) broken.add(ref);
  };
  visit('refs');
  return { refs, broken: [...broken] };
}

/** Replaces every ref but the state's by `refs`, as one packed file. Only under the lock. */
export function resetRefs(storeDir: string, refs: Map<string, Oid>): void {
  // `git pack-refs`, run by hand, leaves the state only in the file that is about to be replaced.
  const state = textIfThere(refFile(storeDir, STATE_REF)) === undefined && readRef(storeDir, STATE_REF);
  const lines = [...refs, ...(state ? [[STATE_REF, state] as const] : [])]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([ref, oid]) => `${oid} ${ref}\n`);
  replaceQuickly(storeDir, join(storeDir, 'packed-refs'), lines.join(''));
  for (const family of ['turns', 'marks', 'operations'])
    rmSync(refFile(storeDir, `refs/unturn/${family}`), { recursive: true, force: true });
}
