// Failures to record are kept outside the store, since the store may be what failed.
import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errnoOf, messageOf } from './errors';
import type { Location } from './location';

export interface Failure {
  at: number;
  message: string;
}

const SHOWN_FOR_MS = 24 * 3600_000;
const SHOWN_AT_MOST = 10;
const MAX_LOG_BYTES = 256 * 1024;

export function failureLog(location: Location): string {
  return join(location.home, 'failures', basename(location.storeDir));
}

export function logFailure(location: Location, message: string): void {
  const file = failureLog(location);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) rmSync(file);
    appendFileSync(file, `${Date.now()} ${message.replace(/\s+/g, ' ').slice(0, 600)}\n`);
  } catch {
    // On a full disk the file is still created, and an empty log says as much.
  }
}

export function readFailures(location: Location): Failure[] {
  const file = failureLog(location);
  try {
    return failuresIn(file);
  } catch (error) {
    const message = `Whether recording failed is not known: ${file} cannot be read (${errnoOf(error) ?? messageOf(error)}).`;
    return [{ at: Date.now(), message }];
  }
}

function failuresIn(file: string): Failure[] {
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat) return [];
  const failures = stat.size
    ? Array.from(readFileSync(file, 'utf8').matchAll(/^(\d+) (.*)$/gm), ([, at, message = '']) => ({ at: Number(at), message }))
    : [{ at: stat.mtimeMs, message: 'Recording failed, and so did writing down why. The disk may be full.' }];
  return failures.filter(({ at }) => Date.now() - at < SHOWN_FOR_MS).slice(-SHOWN_AT_MOST);
}

export function clearFailures(location: Location): void {
  rmSync(failureLog(location), { force: true });
}
