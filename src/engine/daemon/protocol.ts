// Part of the hook's small bundle. One line of JSON each way, over the recorder's socket.
import type { AgentEvent, Delivery, EventReply } from '../model/event';

/** Raise it whenever the same event would be recorded differently: hooks of another version then do the work themselves. */
export const PROTOCOL = 3;

export type Request =
  /** `relayed`: it comes from a recorder, not from a hook's own process. */
  | { protocol: number; type: 'event'; event: AgentEvent; delivery: Delivery; relayed?: boolean }
  /** Asks a headless recorder to make way for an editor. An editor's keeps the line open until it stops. */
  | { protocol: number; type: 'stand-by'; resident: 'editor' | 'headless' }
  /** A hook call, straight from the launcher. */
  | { type: 'relay'; call: string };

/** `working` comes first where the answer takes a while, to tell a busy recorder from a stuck one. */
export type Response = { reply: EventReply } | { relayed: object | null } | { error: string } | { working: true };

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
