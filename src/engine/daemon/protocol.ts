// Part of the hook's small bundle. One line of JSON each way, over a socket in a folder that only the user can enter.
import { lstatSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { shortHash, type Location } from '../base/location';
import type { AgentEvent, EventReply } from '../model/event';
import type { Delivery } from '../record/agent-events';

/** Raise it whenever the same event would be recorded differently: hooks of another version then do the work themselves. */
export const PROTOCOL = 2;

export type Request =
  /** `relayed`: it comes from a recorder, not from a hook's own process. */
  | { protocol: number; type: 'event'; event: AgentEvent; delivery: Delivery; relayed?: boolean }
  /** Asks a headless recorder to make way for an editor. An editor's keeps the line open until it stops. */
  | { protocol: number; type: 'stand-by'; resident: 'editor' | 'headless' }
  /** A hook call, straight from the launcher. */
  | { type: 'relay'; call: string };

/** `working` comes first where the answer takes a while, to tell a busy recorder from a stuck one. */
export type Response = { reply: EventReply } | { relayed: object | null } | { error: string } | { working: true };

// The longest socket path that macOS takes is 103 bytes.
const MAX_SOCKET_PATH = 100;

/** `undefined` where there is no safe place for it. */
export function socketPath({ storeDir }: Location): string | undefined {
  // Other users can open a named pipe, and Node cannot narrow that. With no barrier there, it would only spare the start.
  if (process.platform === 'win32') return undefined;
  const beside = join(storeDir, 'socket');
  if (Buffer.byteLength(beside) <= MAX_SOCKET_PATH) return beside;
  const folder = `/tmp/unturn-${process.getuid?.()}`;
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const stat = lstatSync(folder);
    return stat.isDirectory() && stat.uid === process.getuid?.() && !(stat.mode & 0o077)
      ? join(folder, shortHash(storeDir))
      : undefined;
  } catch {
    return undefined;
  }
}

/** Calls back for each whole line. */
export function lineReader(onLine: (line: string) => void): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  return (chunk) => {
    let rest = chunk;
    for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10)) {
      const line = Buffer.concat([...parts, rest.subarray(0, end)]).toString();
      [parts, rest] = [[], rest.subarray(end + 1)];
      onLine(line);
    }
    parts.push(rest);
  };
}
