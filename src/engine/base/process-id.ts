import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { errnoOf } from './errors';
import { shortHash } from './location';

let machine: string | undefined;

/** Elsewhere, a folder of that name does not speak of our processes. */
function fromProc(read: () => string | undefined): string | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** Process ids mean something only on one host and, on Linux, in one sandbox. */
function thisMachine(): string {
  return (machine ??= shortHash(hostname() + (fromProc(() => readlinkSync('/proc/self/ns/pid')) ?? '')));
}

/** On Linux, the start time tells a process from a later one with its id. A zombie has none. */
function startOf(pid: number | 'self'): string | undefined {
  return fromProc(() => {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? 'ended' : fields[19];
  });
}

let self: string | undefined;

/** Names this process, in a form fit for a file name. */
export function processId(): string {
  return (self ??= `${thisMachine()}-${process.pid}-${startOf('self') ?? 0}`);
}

/** `maybe`: its id is in use, perhaps by another process. `unknown`: it ran elsewhere. */
export function livenessOf(id: string): 'alive' | 'dead' | 'maybe' | 'unknown' {
  const [host, pid, start] = id.split('-');
  if (host !== thisMachine() || !Number(pid)) return 'unknown';
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (errnoOf(error) === 'ESRCH') return 'dead';
  }
  const started = startOf(Number(pid));
  if (!started) return 'maybe';
  return started === start ? 'alive' : 'dead';
}
