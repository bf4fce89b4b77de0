// Part of the hook's small bundle. Reads for which only "there is no such file" means absent: any other failure is thrown.
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { errnoOf, isGone } from './errors';

export function ifThere<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}

export function textIfThere(file: string): string | undefined {
  return ifThere(() => readFileSync(file, 'utf8'));
}

export function namesIn(folder: string): string[] {
  return ifThere(() => readdirSync(folder)) ?? [];
}

/** Never makes the parent: a store that was moved or erased must not come back as an empty folder. */
export function ensureFolder(folder: string): void {
  try {
    mkdirSync(folder);
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST') throw error;
  }
}
