// Part of the hook's small bundle.
import type { Socket } from 'node:net';
import type { Location } from '../base/location';
import { connectToRecorder } from '../base/socket';
import type { AgentEvent, Delivery, EventReply } from '../model/event';
import { lineReader, PROTOCOL, type Request, type Response } from './protocol';

/** A recorder that says nothing for this long is passed over. */
export const PATIENCE_MS = 1000;

export function send(socket: Socket, message: Request | Response): void {
  socket.write(`${JSON.stringify(message)}\n`);
}

/** Such an event need not be delivered at all. */
export const changesNothing = (event: AgentEvent): boolean => event.type === 'tool-end' && event.call.kind === 'passive';

/** `absent` where nobody listens, `failed` where the recorder did not record the event. */
export function askRecorder(
  location: Location,
  event: AgentEvent,
  delivery: Delivery,
  relayed?: boolean,
): Promise<EventReply | 'absent' | 'failed'> {
  const socket = connectToRecorder(location);
  if (!socket) return Promise.resolve('absent');
  let timer: NodeJS.Timeout | undefined;
  return new Promise<EventReply | 'absent' | 'failed'>((resolve) => {
    timer = setTimeout(() => resolve('failed'), PATIENCE_MS);
    socket.on('error', () => resolve('absent')).on('close', () => resolve('failed'));
    socket.on(
      'data',
      lineReader((line) => {
        const response = JSON.parse(line) as Response;
        if ('working' in response) timer?.refresh();
        else resolve('reply' in response ? response.reply : 'failed');
      }),
    );
    send(socket, { protocol: PROTOCOL, type: 'event', event, delivery, relayed });
  }).finally(() => {
    clearTimeout(timer);
    // A hook's process is about to end, and need not spend time on this.
    if (relayed) socket.destroy();
  });
}
