// Just enough JSON-RPC to ask an agent's server a few things.
import type { Readable, Writable } from 'node:stream';
import type { Rpc } from '../chats';
import { object, text, type Payload } from '../payload';
import { parsePayload } from '../stdin';

type Framing = 'lines' | 'headers';

/** Where the first whole message starts and ends. */
function firstMessage(bytes: Buffer, framing: Framing): [start: number, end: number] | undefined {
  if (framing === 'lines') return bytes.includes('\n') ? [0, bytes.indexOf('\n') + 1] : undefined;
  const headerEnd = bytes.indexOf('\r\n\r\n');
  if (headerEnd < 0) return undefined;
  const start = headerEnd + 4;
  const end = start + Number(/Content-Length: *(\d+)/i.exec(bytes.toString('latin1', 0, headerEnd))?.[1] ?? 0);
  return end <= bytes.length ? [start, end] : undefined;
}

/** `ended` rejects once the server has gone, and with it every call that still waits. */
export function rpcOver(input: Writable, output: Readable, framing: Framing, ended: Promise<never>): Rpc {
  const waiting = new Map<unknown, (reply: Payload) => void>();
  let unread = Buffer.alloc(0);
  output.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    for (let span = firstMessage(unread, framing); span; span = firstMessage(unread, framing)) {
      const message = parsePayload(unread.toString('utf8', ...span));
      unread = unread.subarray(span[1]);
      if (message && !('method' in message)) waiting.get(message.id)?.(message);
    }
  });
  const send = (message: object): void => {
    const json = JSON.stringify({ jsonrpc: '2.0', ...message });
    input.write(framing === 'lines' ? `${json}\n` : `Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
  };
  return {
    notify: (method) => send({ method }),
    async call(method, params) {
      const id = waiting.size + 1;
      const replied = new Promise<Payload>((resolve) => waiting.set(id, resolve));
      send({ id, method, params });
      const { error, result } = await Promise.race([replied, ended]);
      if (error) throw new Error(`it refused ${method}: ${text(object(error).message) ?? JSON.stringify(error)}`);
      return object(result);
    },
  };
}
