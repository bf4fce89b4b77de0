import fs from 'node:fs';
import type { Payload } from './payload';
import { parsePayload } from './stdin';

const TAIL_BYTES = 256 * 1024;
const HEAD_BYTES = 16 * 1024;

/** The last entries of an agent's log, which has one JSON object a line. None where there is no such file. */
export function logTail(file: string | undefined): Payload[] {
  // The first line may be cut off, and the last may still be being written.
  return linesAt(file, 'end', TAIL_BYTES)
    .map(parsePayload)
    .filter((entry) => !!entry);
}

/** Its first entry. */
export function logHead(file: string | undefined): Payload | undefined {
  return parsePayload(linesAt(file, 'start', HEAD_BYTES)[0] ?? '');
}

function linesAt(file: string | undefined, side: 'start' | 'end', bytes: number): string[] {
  const stat = file === undefined ? undefined : fs.statSync(file, { throwIfNoEntry: false });
  if (file === undefined || !stat?.isFile()) return [];
  const part = Buffer.alloc(Math.min(stat.size, bytes));
  const descriptor = fs.openSync(file, 'r');
  fs.readSync(descriptor, part, 0, part.length, side === 'end' ? stat.size - part.length : 0);
  fs.closeSync(descriptor);
  return part.toString().split('\n');
}
