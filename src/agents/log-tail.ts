import fs from 'node:fs';
import type { Payload } from './payload';
import { parsePayload } from './stdin';

const TAIL_BYTES = 256 * 1024;

/** The last entries of an agent's log, which has one JSON object a line. None where there is no such file. */
export function logTail(file: string | undefined): Payload[] {
  const stat = file === undefined ? undefined : fs.statSync(file, { throwIfNoEntry: false });
  if (file === undefined || !stat?.isFile()) return [];
  const tail = Buffer.alloc(Math.min(stat.size, TAIL_BYTES));
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, tail, 0, tail.length, stat.size - tail.length);
  fs.closeSync(descriptor);
  // The first line may be cut off, and the last may still be being written.
  return tail
    .toString()
    .split('\n')
    .flatMap((line) => [parsePayload(line)].filter((entry) => !!entry));
}
