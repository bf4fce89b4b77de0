import { MAX_PAYLOAD_BYTES } from '../engine/hook';
import { isObject, type Payload } from './payload';

/** A payload with this field is `doctor`'s, and is only sent back. */
export const PROBE_FIELD = 'unturnProbe';

/** How long to wait for more from an agent that leaves standard input open. */
const SILENCE_MS = 3000;

/** Reads a hook's payload. A stream, since a blocking read could not give up on input that never ends. */
export function readPayload(input: NodeJS.ReadableStream): Promise<Payload> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const finish = (): void => {
      clearTimeout(silence);
      if (size > MAX_PAYLOAD_BYTES) return reject(new Error(`its payload is larger than ${MAX_PAYLOAD_BYTES / 2 ** 20} MB`));
      const payload = parsePayload(Buffer.concat(chunks).toString());
      if (payload) resolve(payload);
      else reject(new Error(size === 0 ? 'it was given no payload' : 'its payload is not a JSON object'));
    };
    const silence = setTimeout(finish, SILENCE_MS);

    input.on('end', finish).on('error', finish);
    input.on('data', (chunk: Buffer) => {
      // Nearly every payload comes in one piece, and then there is no need to wait for the end.
      const whole = size === 0 ? parsePayload(chunk.toString()) : undefined;
      if (whole) {
        clearTimeout(silence);
        return resolve(whole);
      }
      size += chunk.length;
      // Past the limit we read on for a moment, so that the agent's write does not fail.
      if (size > MAX_PAYLOAD_BYTES) return;
      chunks.push(chunk);
      silence.refresh();
    });
  });
}

export function parsePayload(input: string): Payload | undefined {
  try {
    // `trim` drops byte-order marks too.
    const value: unknown = JSON.parse(input.trim());
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
