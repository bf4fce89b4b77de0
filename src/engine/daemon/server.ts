import { chmodSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { messageOf, socketPath, type Location } from '../base';
import type { EventReply } from '../model/event';
import { PATIENCE_MS, send } from './client';
import { lineReader, PROTOCOL, type Request } from './protocol';

export interface Handlers {
  onEvent(request: Extract<Request, { type: 'event' }>): Promise<EventReply>;
  onRelay(call: string): Promise<object | null | undefined> | undefined;
  onStandBy(resident: 'editor' | 'headless'): void;
}

function serve(socket: Socket, handlers: Handlers): void {
  const answer = async (line: string): Promise<void> => {
    const working = setInterval(() => send(socket, { working: true }), PATIENCE_MS / 4);
    try {
      const request = JSON.parse(line) as Request;
      if (request.type === 'stand-by') handlers.onStandBy(request.resident);
      else if (request.type === 'relay') {
        const relayed = await handlers.onRelay(request.call);
        send(socket, relayed === undefined ? { error: 'The hook must do this itself.' } : { relayed });
      } else if (request.protocol !== PROTOCOL) send(socket, { error: `This recorder speaks protocol ${PROTOCOL}.` });
      else send(socket, { reply: await handlers.onEvent(request) });
    } catch (error) {
      send(socket, { error: messageOf(error) });
    } finally {
      clearInterval(working);
    }
  };
  socket
    .on('error', () => {})
    .on(
      'data',
      lineReader((line) => void answer(line)),
    );
}

/** Only the holder of the recorder's lock may call it. Where no socket can be had, hooks do their own work. */
export async function listen(location: Location, handlers: Handlers): Promise<{ close(): void }> {
  const path = socketPath(location);
  const sockets = new Set<Socket>();
  const server = process.getBuiltinModule('node:net').createServer((socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    serve(socket, handlers);
  });
  if (path) {
    rmSync(path, { force: true });
    const listening = await new Promise<boolean>((resolve) =>
      server.on('error', () => resolve(false)).listen(path, () => resolve(true)),
    );
    if (listening) chmodSync(path, 0o600);
  }
  return {
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
